"""Changes which remotes a project is known by, when a person binds or unbinds a folder."""

from vault_tools.core.session import Session
from vault_tools.vault import paths, remote_records
from vault_tools.vault.change import Change
from vault_tools.vault.commit_message import Message
from vault_tools.vault.git import project_repository
from vault_tools.vault.revisions import revision_of


def records_of_checkout(session: Session, slug: str) -> list[str]:
    """Return the record that gives the caller's repository to a project, in a list that may be empty."""
    remote = project_repository.remotes(session.checkout.root).own if session.checkout else None
    if remote is None:
        return []
    path = remote_records.path_of(slug, remote)
    return [path] if (session.vault.root / path).exists() else []


def remove_records(session: Session, records: list[str]) -> None:
    """Stop recognising clones by these records."""
    changes = [Change(path, revision_of(paths.read(session.vault.root, path)), None) for path in records]
    if changes:
        # `session.write` would bind the folder, and record its remote again.
        message = Message("project: remove a remote", "", source=session.caller.source, approval="not needed")
        session.writer.write(changes, message, [remote_records.FOLDER], False)

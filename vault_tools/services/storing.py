"""The common end of every write of one entry: seal it if need be, look for conflicts, commit."""

import math
import shutil
import time
from collections.abc import Collection, Sequence

from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.services.conflicts import find_conflicts
from vault_tools.services.loading import load_unfiltered
from vault_tools.vault import commit_policy, layout, naming, paths, scan
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.documents import Document
from vault_tools.vault.git import history
from vault_tools.vault.revisions import NEW, revision_of
from vault_tools.vault.secrets import sealing
from vault_tools.vault.writer import Change


def store(
    session: Session,
    path: str,
    base: str,
    data: bytes,
    within: Collection[str],
    *,
    verb: str | None = None,
    title: str | None = None,
    reason: str = "",
    allow_secret: bool = False,
    also: Sequence[Change] = (),
) -> Written:
    """The commit's subject is `verb: title`; by default the operation's name and the entry's title."""
    document = documents.parse(path, data)
    verb = verb or session.command.name
    if document.restricted and not document.sealed:
        if document.doubt:
            raise commit_policy.unsealed(document)
        return store_sealed(session, document, data, base, within, verb, also)
    for problem in document.problems:
        session.warn(f"{path}, line {problem.line}: {problem.message}")
    warn_if_expired(session, document)
    related = find_conflicts(session, document, ignoring=[change.path for change in also])
    subject = f"{verb}: {title or document.title}"
    commit = session.write([Change(path, base, data), *also], subject, within, reason, allow_secret)
    return Written(session.vault.workspace, path, document.revision, commit, document.id, "active", related)


def warn_if_expired(session: Session, entry: Document) -> None:
    if layout.is_guidance(entry.path) and (entry.access.valid_until or math.inf) < time.time():
        session.warn(f"{entry.path} is past its valid_until, so it is not recalled.")


def store_sealed(
    session: Session,
    document: Document,
    data: bytes,
    base: str,
    within: Collection[str],
    verb: str,
    also: Sequence[Change] = (),
) -> Written:
    """Nothing in the clear says what it is about: not the file's name, the subject or the reason."""
    with session.writer.locked() as repository:
        path, entry_id, cipher = encrypt_entry(session, document, data)
        replaced = [] if base == NEW else [Change(document.path, base, None, sealing=True)]
        was_committed = replaced and history.versions(repository, document.path)
        copies = _copies(session, document.path) if replaced else []
        changes, within = (
            [Change(path, NEW, cipher), *replaced, *copies, *also],
            [*within, *(c.path for c in copies)],
        )
        commit = session.write(changes, f"{verb}: a sealed entry", within)
    if copies:
        session.warn(f"Candidates and rejections that held its text were removed: {len(copies)}.")
    if replaced:
        # A deleted document stays in the index's segments. It is only a cache, so the surest purge is cheap.
        shutil.rmtree(session.vault.cache, ignore_errors=True)
    if was_committed:
        session.warn(f"Git history still holds the plain text of {document.path}.")
    return Written(session.vault.workspace, path, revision_of(cipher), commit, entry_id, "active", [])


def _copies(session: Session, path: str) -> list[Change]:
    """Removes the candidates that would change or merge this entry, waiting or rejected: they quote it."""
    root, rejected = session.vault.root, candidates.rejections_folder(layout.slug_of(path))
    listed = (name for folder in (layout.INBOX, rejected) for name, _ in scan.markdown(root, folder))
    return [
        Change(its.file.path, its.file.revision, None)
        for its in map(candidates.read, load_unfiltered(session, listed))
        if its.proposal.action != "add" and (its.proposal.target == path or path in (its.proposal.note or ""))
    ]


def encrypt_entry(session: Session, document: Document, data: bytes) -> tuple[str, str, bytes]:
    """The opaque path, the id and the bytes of the sealed file."""
    root, entry_id = session.vault.root, sealing.opaque_id(document.id)
    folder = document.path.removesuffix(layout.below_folder(document.path)).rstrip("/") or "global"
    if paths.read(root, sealing.sealed_path(folder, entry_id)) is not None:
        entry_id = naming.new_id()
    keys = sealing_keys(session)
    return (
        sealing.sealed_path(folder, entry_id),
        entry_id,
        keys.seal(layout.below_folder(document.path), data, entry_id),
    )


def sealing_keys(session: Session) -> sealing.Keys:
    """A key is made only for a vault that has never held a sealed entry."""
    with session.writer.locked() as repository:
        keys = sealing.Keys(session.vault)
        if not keys.keys:
            names = [*scan.all_markdown(session.vault.root), *repository.differing()]
            names += [step.path for step in history.removals(repository)]
            if any(map(sealing.has_sealed_name, names)):
                raise keys.missing("This vault has sealed entries, but their key is not on this machine.")
            keys.create()
            session.warn("A sealing key was made. Back it up with `memory restricted key export FILE`.")
    return keys

"""`memory review edit`: reword a candidate, which then still waits."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, NewText, Request
from vault_tools.core.results import Written
from vault_tools.core.session import Session
from vault_tools.errors import VaultError
from vault_tools.services import editor, entry_changes, sealed_entries, unsaved_text
from vault_tools.services.inbox import named_candidates
from vault_tools.text.decoding import decode
from vault_tools.vault import layout
from vault_tools.vault.change import Change
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.format.candidates import Candidate, Proposal
from vault_tools.vault.format.documents import Document
from vault_tools.vault.revisions import NEW


@dataclass(frozen=True)
class Reword(Request[Written]):
    """The arguments of `memory review edit`."""

    id: Annotated[str, Arg("a candidate's id or path", "ID")]
    _: KW_ONLY
    content: NewText = None


def edit(session: Session, request: Reword) -> Written:
    """Give a candidate the request's text, or the one that the person leaves in their editor."""
    [candidate] = named_candidates(session, [request.id])
    path = candidate.file.path
    entry_changes.require_unsealed(path, candidate.file.text.encode())
    if request.content:
        return _reword(session, candidate, request.content)
    file_name = path.rpartition("/")[2]
    text = decode(editor.edit_in_editor(candidate.text.encode(), file_name), path)
    try:
        return _reword(session, candidate, text)
    except VaultError as error:
        raise unsaved_text.keep_text(session, error, text) from None


def _reword(session: Session, candidate: Candidate, text: str) -> Written:
    """Write a candidate's new text. If that is marked restricted, a sealed candidate takes its place."""
    proposal = candidate.proposal
    entry = documents.parse(proposal.target or candidate.file.path, text.encode())
    can_be_sealed = not entry.doubt and proposal.target and proposal.action in ("add", "replace")
    with session.writer.locked():
        if entry.restricted and can_be_sealed:
            return _replace_with_sealed(session, candidate.file, entry, text)
        change = Change(candidate.file.path, candidate.file.revision, candidate.reworded(text))
        commit = session.write([change], f"reword: {entry.title}", [layout.INBOX])
    return _report_waiting(session, candidate, change, commit)


def _replace_with_sealed(session: Session, old_file: Document, entry: Document, text: str) -> Written:
    sealed = sealed_entries.encrypt_entry(session, entry, text.encode())
    candidate, data = candidates.make(documents.parse(sealed.path, sealed.data), Proposal("add", sealed.path))
    addition = Change(candidate.file.path, NEW, data)
    removal = Change(old_file.path, old_file.revision, None, sealing=True)
    session.warn(f"Git history still holds the plain text of {old_file.path}.")
    commit = session.write([addition, removal], "reword: a sealed entry", [layout.INBOX])
    return _report_waiting(session, candidate, addition, commit)


def _report_waiting(session: Session, candidate: Candidate, change: Change, commit: str) -> Written:
    """Return the result for a candidate that `change` has written."""
    return Written(
        workspace=session.vault.workspace,
        path=change.path,
        revision=change.revision,
        commit=commit,
        id=candidate.id,
        status="candidate",
        conflicts=[],
    )

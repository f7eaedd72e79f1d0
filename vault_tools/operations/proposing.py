"""The common end of everything that learns: candidates go into the inbox, and outdated ones leave it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from vault_tools.operations.requests import Arg
from vault_tools.operations.session import Session
from vault_tools.vault import layout, projects, unfinished

if TYPE_CHECKING:
    from vault_tools.operations.inbox import Offer
    from vault_tools.vault.candidates import Candidate
    from vault_tools.vault.documents import Document

Conversation = Annotated[str, Arg("the conversation's id", "ID", limit=500)]


@dataclass(frozen=True)
class Proposed:
    """A candidate that has just been queued."""

    id: str
    path: str
    title: str
    action: str
    target: str


def is_held(session: Session) -> bool:
    """Nothing is proposed in a paused project, or from evidence that is being erased."""
    if session.slug in projects.bindings(session.vault).paused:
        session.warn(f"The project {session.slug} is paused, so nothing is proposed.")
        return True
    return unfinished.of(session.vault.root) is not None


def offer(
    session: Session, offers: "Sequence[Offer]", outdated: "Sequence[Candidate]" = ()
) -> list[Proposed]:
    """One commit. What is waiting, or was rejected, is not queued; what a person has reworded stays."""
    if not (offers or outdated) or is_held(session):
        return []
    from vault_tools.operations import inbox
    from vault_tools.vault.writer import Change

    with session.writer.locked():
        queued, changes = inbox.prepare(session, offers)
        kept = {its.path for its in queued}
        leaving = [c.file for c in outdated if c.is_as_proposed and c.file.path not in kept]
        new = [
            Proposed(its.id, its.path, entry.title, proposal.action, proposal.target)
            for its, (entry, proposal) in zip(queued, offers, strict=True)
            if its.is_new
        ]
        if changes := [*changes, *(Change(file.path, file.revision, None) for file in leaving)]:
            titles = [its.title for its in new or leaving]
            what = titles[0] if len(titles) == 1 else f"{len(titles)} candidates"
            session.only_proposes = True
            session.write(changes, f"{'propose' if new else 'withdraw'}: {what}", [layout.INBOX])
    return new


def is_known(session: Session, entry: "Document") -> bool:
    """Whether guidance in force already says it."""
    from vault_tools.operations import conflicts

    same = session.library.lookup(
        session.given_view(), layout.GUIDANCE, fingerprint=entry.sections[0].fingerprint
    )
    return bool(same) or any(c.relation == "duplicate" for c in conflicts.of_draft(session, entry))

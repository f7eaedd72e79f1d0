"""`memory review undo`: take back a review decision."""

from dataclasses import dataclass
from typing import Annotated

from vault_tools.core.requests import Arg, Request
from vault_tools.core.results import Done
from vault_tools.core.session import Session
from vault_tools.errors import ECHOED_CHARS, NotFoundError, StaleError
from vault_tools.services.review import WRITABLE_AREAS
from vault_tools.vault import layout
from vault_tools.vault.change import Change
from vault_tools.vault.commit_message import REVIEW_DECISIONS, REVIEW_UNDO
from vault_tools.vault.format import candidates, documents
from vault_tools.vault.git import history


@dataclass(frozen=True)
class Undo(Request[Done]):
    """The argument of `memory review undo`."""

    commit: Annotated[str, Arg("the commit that the decision made", "COMMIT")]


def undo(session: Session, request: Undo) -> Done:
    """Put the files of a decision's commit back as they were, unless one has changed since."""
    with session.writer.locked() as repository:
        steps = history.steps_of(repository, request.commit)
        if not steps or steps[0].message.review not in REVIEW_DECISIONS:
            raise NotFoundError(
                f"{request.commit[:ECHOED_CHARS]} is not a review decision.",
                "Pass the commit that the decision printed; `git log` in the vault has it too.",
            )
        decision = steps[0].message
        reversals = [Change(step.path, step.after, repository.blob(step.before)) for step in steps]
        if decision.review == "accept" and any(map(_concerns_the_log, reversals)):
            session.warn("Accepted decisions stay, since the log is never changed.")
            reversals = [change for change in reversals if not _concerns_the_log(change)]
        reason = f"Takes back {steps[0].commit}."
        try:
            session.write(reversals, f"undo {decision.subject}", WRITABLE_AREAS, reason, review=REVIEW_UNDO)
        except StaleError as error:
            message = (
                f"The decision cannot be taken back, since a later change is in the way: {error.message}"
            )
            raise StaleError(message, "Use `memory rollback` or `memory retire`.", error.revision) from None
    return Done(f"Took back {decision.subject}")


def _concerns_the_log(change: Change) -> bool:
    """Return whether a change is to an entry of the decision log, or to a candidate for one."""
    path = change.path
    if change.data and layout.area_of(path) == layout.INBOX:
        path = candidates.read(documents.parse(path, change.data)).proposal.target
    return layout.area_of(path) == "logs"

"""`memory review accept`: make candidates guidance."""

from vault_tools.core.blocks import place
from vault_tools.core.session import Session
from vault_tools.services import confirmations, inbox, review, team_review
from vault_tools.services.confirmations import Question
from vault_tools.services.review import Accept, Decided
from vault_tools.vault.format import candidates


def accept(session: Session, request: Accept) -> Decided:
    """Do what the candidates propose, in one commit, or put versions in the team's folder in force."""
    if team_review.names_team_files(request):
        return team_review.accept(session, request)
    return review.accept(session, request)


def confirm_accept(session: Session, request: Accept) -> Question:
    """Return the question that shows a person each candidate, and pins the call to those revisions."""
    if team_review.names_team_files(request):
        return _confirm_team_files(session, request)
    chosen = review.chosen_candidates(session, request)
    paragraphs = [f"Accept this in the workspace {session.vault.workspace}?"]
    for candidate in chosen:
        if candidate.file.restricted:
            raise confirmations.cannot_show_error(candidate.file.path)
        proposal = candidate.proposal
        target = place(request.target or proposal.target, proposal.section)
        paragraphs += [f"{proposal.action.capitalize()} {target}:", candidate.text]
        paragraphs += inbox.describe_triggers(candidate)
        if proposal.action == candidates.AIM and proposal.note:
            paragraphs.append(proposal.note)
    pins: dict[str, object] = {
        "ids": [candidate.file.path for candidate in chosen],
        "base": [candidate.file.revision for candidate in chosen],
        "batch": None,
    }
    return Question("\n\n".join(paragraphs), pins)


def _confirm_team_files(session: Session, request: Accept) -> Question:
    entries = team_review.chosen_entries(session, request)
    paragraphs = ["Put these files of the team's folder in force for you?"]
    for entry in entries:
        paragraphs += [f"{entry.path}:", entry.text]
    return Question("\n\n".join(paragraphs), {"base": [entry.revision for entry in entries]})

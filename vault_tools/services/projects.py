"""Says which projects exist."""

from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError
from vault_tools.learning import scratch_notes
from vault_tools.local import bindings
from vault_tools.vault.format import candidates


def known_slugs(session: Session) -> list[str]:
    """Over MCP a project needs no folder, so it may have nothing but candidates or notes."""
    proposed = (candidate.proposal.slug for candidate in candidates.waiting(session.vault.root))
    return sorted(
        {*bindings.slugs(session.vault), *filter(None, proposed), *scratch_notes.slugs(session.vault)}
    )


def require_known(session: Session, slug: str) -> None:
    if slug not in known_slugs(session):
        raise NotFoundError(f"There is no project {slug}.", "`memory project list` shows them.")

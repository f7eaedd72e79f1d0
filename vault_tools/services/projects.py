"""Says which projects exist."""

from vault_tools.core.session import Session
from vault_tools.errors import NotFoundError
from vault_tools.learning import scratch_notes
from vault_tools.local import bindings
from vault_tools.vault.format import candidates


def known_slugs(session: Session) -> list[str]:
    """Return every project's slug, sorted.

    Over MCP a project needs no folder, so it may have nothing but candidates or scratch notes.
    """
    slugs = {*bindings.slugs(session.vault), *scratch_notes.slugs(session.vault)}
    for candidate in candidates.waiting(session.vault.root):
        if candidate.proposal.slug:
            slugs.add(candidate.proposal.slug)
    return sorted(slugs)


def require_known(session: Session, slug: str) -> None:
    """Raise NotFoundError unless the project exists."""
    if slug not in known_slugs(session):
        raise NotFoundError(f"There is no project {slug}.", "`memory project list` shows them.")

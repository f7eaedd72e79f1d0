"""`memory review merge`: add what candidates say to an existing entry."""

from vault_tools.core.session import Session
from vault_tools.services import review
from vault_tools.services.review import Combine, Decided


def merge(session: Session, request: Combine) -> Decided:
    """Merge the candidates into the entry, in one commit."""
    return review.merge(session, request)

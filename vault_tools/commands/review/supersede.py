"""`memory review supersede`: put candidates in the place of an existing entry."""

from vault_tools.core.session import Session
from vault_tools.services import review
from vault_tools.services.review import Combine, Decided


def supersede(session: Session, request: Combine) -> Decided:
    """Remove the entry and write the candidates, in one commit."""
    return review.supersede(session, request)

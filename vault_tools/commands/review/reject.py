"""`memory review reject`: turn candidates down for good."""

from vault_tools.core.session import Session
from vault_tools.services import review
from vault_tools.services.review import Decided, Reject


def reject(session: Session, request: Reject) -> Decided:
    """Take the candidates out of the inbox, and record them so that they are not proposed again."""
    return review.reject(session, request)

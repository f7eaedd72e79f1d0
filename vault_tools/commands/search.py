"""`memory search`: find entries by keywords or by a question."""

from dataclasses import dataclass

from vault_tools.core.entry_results import Hits
from vault_tools.core.requests import Kinds
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.services import searching
from vault_tools.services.searching import Query, find_hits
from vault_tools.vault import layout


@dataclass(frozen=True, kw_only=True)
class Search(Query):
    kinds: Kinds = ()


def search(session: Session, request: Search) -> Hits:
    found = find_hits(session, request, searching.known_kinds(request.kinds) or list(layout.GUIDANCE_KINDS))
    usage.note(session.vault, [hit.path for hit in found.hits])
    return found

"""`memory search`: find entries by keywords or by a question."""

from dataclasses import dataclass

from vault_tools.core.hit_results import Hits
from vault_tools.core.requests import Kinds
from vault_tools.core.session import Session
from vault_tools.learning import usage
from vault_tools.search.results import POINTED_KINDS
from vault_tools.services.searching import Query, find_hits, known_kinds
from vault_tools.vault import layout


@dataclass(frozen=True, kw_only=True)
class Search(Query):
    """The arguments of `memory search`."""

    kinds: Kinds = ()


def search(session: Session, request: Search) -> Hits:
    """Search guidance and notes, or the kinds asked for, and note that the hits were used."""
    if kinds := known_kinds(request.kinds):
        found = find_hits(session, request, kinds)
    else:
        found = find_hits(session, request, list(layout.GUIDANCE_KINDS), compared_kinds=POINTED_KINDS)
    if session.traits.reads_are_uses:
        usage.record_lookup(session.vault, [hit.path for hit in found.hits])
    return found

"""Compares all entries in view with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.guards.relations import Claim, Relation, relate
from vault_tools.services import loading
from vault_tools.services.conflicts import GRAVEST_FIRST, claim_of, local_embedder
from vault_tools.vault import layout
from vault_tools.vault.format.documents import Document
from vault_tools.vault.visibility import View


@dataclass(frozen=True)
class Side:
    """One of two entries that conflict, and what it claims."""

    path: str
    section: str | None
    revision: str
    text: str


@dataclass(frozen=True)
class Pair:
    """Two entries that conflict. `a` is the newer."""

    relation: Relation
    a: Side
    b: Side


class _StoredClaim(NamedTuple):
    claim: Claim
    side: Side


def conflicting_pairs(session: Session, view: View) -> list[Pair]:
    """Return every pair of entries in view that repeat, contradict or refine each other, gravest first."""
    from vault_tools.guards.similar_pairs import close_pairs

    entries = loading.load_visible(session, view, loading.guidance_paths(session, view))
    newest_first = sorted(entries, key=lambda entry: -(entry.created or 0))
    claims = list(_find_claims(newest_first))
    embedder = local_embedder(session)
    pairs: dict[tuple[Side, Side], Pair] = {}
    for slug in sorted({layout.slug_of(entry.path) or "" for entry in newest_first}):
        # Two projects may disagree; only what one reader sees together can conflict.
        together = [stored for stored in claims if layout.slug_of(stored.side.path) in (None, slug)]
        for first, second in close_pairs([stored.claim.text for stored in together], embedder):
            newer = together[first]
            older = together[second]
            if (newer.side, older.side) in pairs:
                continue
            relation = relate(newer.claim, older.claim, embedder)
            if relation:
                pairs[newer.side, older.side] = Pair(relation=relation, a=newer.side, b=older.side)
    return sorted(
        pairs.values(), key=lambda pair: (GRAVEST_FIRST.index(pair.relation), pair.a.path, pair.b.path)
    )


def _find_claims(entries: list[Document]) -> Iterator[_StoredClaim]:
    for entry in entries:
        for section in entry.sections:
            claim = claim_of(entry, section)
            if claim:
                side = Side(path=entry.path, section=section.name, revision=entry.revision, text=claim.text)
                yield _StoredClaim(claim=claim, side=side)

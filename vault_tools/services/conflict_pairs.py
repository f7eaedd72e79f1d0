"""Compares all entries in view with each other."""

from dataclasses import dataclass

from vault_tools.core.session import Session
from vault_tools.guards.relations import Relation, relate
from vault_tools.services import loading
from vault_tools.services.conflicts import GRAVITY, claim_of, local_embedder
from vault_tools.services.loading import load_visible
from vault_tools.vault import layout
from vault_tools.vault.visibility import View


@dataclass(frozen=True)
class Side:
    path: str
    section: str | None
    revision: str
    text: str


@dataclass(frozen=True)
class Pair:
    """`a` is the newer of the two."""

    relation: Relation
    a: Side
    b: Side


def conflicting_pairs(session: Session, view: View) -> list[Pair]:
    """Return every pair of entries in view that repeat, contradict or refine each other, gravest first."""
    from vault_tools.guards.similar_pairs import close_pairs

    entries = sorted(
        load_visible(session, view, loading.guidance_paths(session, view)), key=lambda e: -(e.created or 0)
    )
    claims = [
        (e, section, claim) for e in entries for section in e.sections if (claim := claim_of(e, section))
    ]
    embedder, pairs = local_embedder(session), {}
    for slug in sorted({layout.slug_of(entry.path) or "" for entry in entries}):
        # Two projects may disagree; only what one reader sees together can conflict.
        seen = [item for item in claims if layout.slug_of(item[0].path) in (None, slug)]
        for first, second in close_pairs([claim.text for _, _, claim in seen], embedder):
            a, b = (
                Side(e.path, s.name, e.revision, claim.text) for e, s, claim in (seen[first], seen[second])
            )
            if (a, b) not in pairs and (relation := relate(seen[first][2], seen[second][2], embedder)):
                pairs[a, b] = Pair(relation, a, b)
    return sorted(pairs.values(), key=lambda pair: (GRAVITY.index(pair.relation), pair.a.path, pair.b.path))

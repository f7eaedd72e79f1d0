"""Compares all entries in a list with each other."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.guards.relations import Claim, relate
from vault_tools.guards.similar_pairs import close_pairs
from vault_tools.local.conflict_cache import FoundPair
from vault_tools.models.embedder import Embedder
from vault_tools.models.remembering import RememberingEmbedder
from vault_tools.search.results import IndexedFile
from vault_tools.services.conflict_claims import read_claims
from vault_tools.services.conflicts import GRAVEST_FIRST, local_embedder
from vault_tools.vault import layout


class Compared(NamedTuple):
    """The pairs that conflict, gravest first and then by path."""

    pairs: list[FoundPair]
    # False if a file has changed since it was listed, and so was left out.
    is_complete: bool


class _StoredClaim(NamedTuple):
    claim: Claim
    slug: str | None
    # The positions of its file among those compared, and of the claim among those of the file.
    file: int
    position: int


def compare_all(session: Session, files: list[IndexedFile]) -> Compared:
    """Return the pairs of claims in these files that conflict."""
    newest_first = []
    is_complete = True
    for number in sorted(range(len(files)), key=lambda number: -(files[number].created or 0)):
        claims = read_claims(session, files[number])
        if claims is None:
            is_complete = False
            continue
        slug = layout.slug_of(files[number].path)
        for position, (_section, claim) in enumerate(claims):
            newest_first.append(_StoredClaim(claim=claim, slug=slug, file=number, position=position))

    def rank(pair: FoundPair) -> tuple[int, str, str]:
        return GRAVEST_FIRST.index(pair.relation), files[pair.newer_file].path, files[pair.older_file].path

    embedder = local_embedder(session)
    if embedder:
        embedder = RememberingEmbedder(embedder)
    return Compared(pairs=sorted(_find_pairs(newest_first, embedder), key=rank), is_complete=is_complete)


def _find_pairs(newest_first: list[_StoredClaim], embedder: Embedder | None) -> Iterator[FoundPair]:
    """Yield each pair of claims that conflict, once."""
    compared = set()
    for slug in sorted({stored.slug or "" for stored in newest_first}):
        # Two projects may disagree; only what one reader sees together can conflict.
        together = [stored for stored in newest_first if stored.slug in (None, slug)]
        for first, second in close_pairs([stored.claim.text for stored in together], embedder):
            newer = together[first]
            older = together[second]
            positions = (newer.file, newer.position, older.file, older.position)
            if positions in compared:
                continue
            compared.add(positions)
            if relation := relate(newer.claim, older.claim, embedder):
                yield FoundPair(relation, *positions)

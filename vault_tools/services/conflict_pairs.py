"""Compares all entries in view with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.guards.relations import Claim, Relation, relate
from vault_tools.local.conflict_cache import ConflictCache, FoundPair
from vault_tools.models.embedder import Embedder
from vault_tools.services import loading
from vault_tools.services.conflict_claims import SectionClaim, read_claims
from vault_tools.services.conflicts import GRAVEST_FIRST, local_embedder
from vault_tools.vault import layout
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
    path: str
    # The positions of its file among those compared, and of the claim among those of the file.
    file: int
    position: int


class ConflictingPairs:
    """The pairs of entries in view that repeat, contradict or refine each other, gravest first.

    The entries are compared only if one has changed since the last time, and opened only when needed.
    """

    def __init__(self, session: Session, view: View) -> None:
        self._session = session
        self._view = view
        self._files = loading.guidance_files(session, view)
        self._claims: dict[int, list[SectionClaim] | None] = {}
        self._found = self._recall_or_compare()

    def __len__(self) -> int:
        return len(self._found)

    def load(self, relation: Relation | None = None) -> Iterator[Pair]:
        """Yield the pairs, or those of one relation."""
        for found in self._found:
            if relation not in (None, found.relation):
                continue
            newer = self._load_side(found.newer_file, found.newer_claim)
            older = self._load_side(found.older_file, found.older_claim)
            if newer and older:
                yield Pair(relation=found.relation, a=newer, b=older)

    def _recall_or_compare(self) -> list[FoundPair]:
        embedder = local_embedder(self._session)
        revisions = [(file.path, file.revision) for file in self._files]
        model = embedder.identity if embedder else ""
        cache = ConflictCache(self._session.vault, self._view, revisions, model)
        found = cache.read()
        if found is None:
            found = _compare(list(self._find_claims()), embedder)
            if None not in self._claims.values():
                cache.write(found)
        return found

    def _find_claims(self) -> Iterator[_StoredClaim]:
        """Yield the claims of all entries, the newest first."""
        ages = [-(file.created or 0) for file in self._files]
        for number in sorted(range(len(ages)), key=ages.__getitem__):
            path = self._files[number].path
            for position, found in enumerate(self._read_claims(number) or []):
                yield _StoredClaim(claim=found.claim, path=path, file=number, position=position)

    def _load_side(self, number: int, position: int) -> Side | None:
        claims = self._read_claims(number)
        if claims is None:
            return None
        file = self._files[number]
        section, claim = claims[position]
        return Side(path=file.path, section=section, revision=file.revision, text=claim.text)

    def _read_claims(self, number: int) -> list[SectionClaim] | None:
        """Return the claims of the file at this position, or None if it has changed since it was listed."""
        if number not in self._claims:
            self._claims[number] = read_claims(self._session, self._files[number])
        return self._claims[number]


def _compare(newest_first: list[_StoredClaim], embedder: Embedder | None) -> list[FoundPair]:
    """Return the pairs of claims that conflict, gravest first and then by path."""
    from vault_tools.guards.similar_pairs import close_pairs
    from vault_tools.models.remembering import RememberingEmbedder

    if embedder:
        embedder = RememberingEmbedder(embedder)
    # Each pair that was found, and what it sorts by.
    ranks: dict[FoundPair, tuple[int, str, str]] = {}
    compared = set()
    for slug in sorted({layout.slug_of(stored.path) or "" for stored in newest_first}):
        # Two projects may disagree; only what one reader sees together can conflict.
        together = [stored for stored in newest_first if layout.slug_of(stored.path) in (None, slug)]
        for first, second in close_pairs([stored.claim.text for stored in together], embedder):
            newer = together[first]
            older = together[second]
            positions = (newer.file, newer.position, older.file, older.position)
            if positions in compared:
                continue
            compared.add(positions)
            if relation := relate(newer.claim, older.claim, embedder):
                ranks[FoundPair(relation, *positions)] = (
                    GRAVEST_FIRST.index(relation),
                    newer.path,
                    older.path,
                )
    return sorted(ranks, key=ranks.__getitem__)

"""Compares all entries in view with each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vault_tools.core.session import Session
from vault_tools.guards.relations import Claim, Relation, relate
from vault_tools.local.conflict_cache import ConflictCache, FoundPair
from vault_tools.models.embedder import Embedder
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
    path: str
    # The positions of its file among those compared, and of its section in the file.
    file: int
    section: int


class ConflictingPairs:
    """The pairs of entries in view that repeat, contradict or refine each other, gravest first.

    The entries are compared only if one has changed since the last time, and opened only when needed.
    """

    def __init__(self, session: Session, view: View) -> None:
        self._session = session
        self._view = view
        self._files = loading.guidance_files(session, view)
        self._entries: dict[int, Document | None] = {}
        self._found = self._recall_or_compare()

    def __len__(self) -> int:
        return len(self._found)

    def load(self, relation: Relation | None = None) -> Iterator[Pair]:
        """Yield the pairs, or those of one relation."""
        for found in self._found:
            if relation not in (None, found.relation):
                continue
            newer = self._load_side(found.newer_file, found.newer_section)
            older = self._load_side(found.older_file, found.older_section)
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
            if all(self._entries.values()):
                cache.write(found)
        return found

    def _find_claims(self) -> Iterator[_StoredClaim]:
        """Yield the claims of all entries, the newest first."""
        ages = [-(file.created or 0) for file in self._files]
        for number in sorted(range(len(ages)), key=ages.__getitem__):
            if entry := self._load_entry(number):
                for position, section in enumerate(entry.sections):
                    if claim := claim_of(entry, section):
                        yield _StoredClaim(claim=claim, path=entry.path, file=number, section=position)

    def _load_side(self, number: int, position: int) -> Side | None:
        entry = self._load_entry(number)
        if entry is None:
            return None
        section = entry.sections[position]
        claim = claim_of(entry, section)
        if claim is None:
            return None
        return Side(path=entry.path, section=section.name, revision=entry.revision, text=claim.text)

    def _load_entry(self, number: int) -> Document | None:
        """Return the file at this position, or None if it has changed since it was listed."""
        if number not in self._entries:
            file = self._files[number]
            loaded = loading.load_visible(self._session, self._view, [file.path])
            self._entries[number] = next((entry for entry in loaded if entry.revision == file.revision), None)
        return self._entries[number]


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
            positions = (newer.file, newer.section, older.file, older.section)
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

"""Lists the pairs of entries in view that conflict, from the cache if no entry has changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from vault_tools.core.session import Session
from vault_tools.local.conflict_cache import ConflictCache, FoundPair, Relation
from vault_tools.services import loading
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


class ConflictingPairs:
    """The pairs of entries in view that repeat, contradict or refine each other, gravest first.

    Entries are opened, and the parser of claims is imported, only when that is needed.
    """

    def __init__(self, session: Session, view: View) -> None:
        self._session = session
        self._files = loading.guidance_files(session, view)
        self._found = self._recall_or_compare(view)

    def __len__(self) -> int:
        return len(self._found)

    def paths(self, relation: Relation) -> Iterator[tuple[str, str]]:
        """Yield the paths of the newer and the older entry of each pair of one relation."""
        for found in self._found:
            if found.relation == relation:
                yield self._files[found.newer_file].path, self._files[found.older_file].path

    def load(self) -> Iterator[Pair]:
        """Yield the pairs with their texts, but for those with an entry that has changed meanwhile."""
        from vault_tools.services.conflict_claims import read_claims

        @cache
        def load_sides(number: int) -> list[Side]:
            file = self._files[number]
            return [
                Side(path=file.path, section=section, revision=file.revision, text=claim.text)
                for section, claim in read_claims(self._session, file) or []
            ]

        for found in self._found:
            newer = load_sides(found.newer_file)
            older = load_sides(found.older_file)
            if newer and older:
                yield Pair(relation=found.relation, a=newer[found.newer_claim], b=older[found.older_claim])

    def _recall_or_compare(self, view: View) -> list[FoundPair]:
        embedder = self._session.embedder
        revisions = [(file.path, file.revision) for file in self._files]
        stored = ConflictCache(self._session.vault, view, revisions, embedder.identity if embedder else "")
        found = stored.read()
        if found is not None:
            return found

        from vault_tools.services.conflict_search import compare_all

        found, is_complete = compare_all(self._session, self._files)
        if is_complete:
            stored.write(found)
        return found

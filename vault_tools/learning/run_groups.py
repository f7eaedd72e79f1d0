"""Groups runs by the advice that they end in, and finds the groups that oppose each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from vault_tools.guards.claims.parsed_claim import parse_claim
from vault_tools.guards.relations import Claim, relate
from vault_tools.guards.similar_pairs import close_pairs
from vault_tools.learning.runs import Run
from vault_tools.models.embedder import Embedder

# Up to this many wordings, every pair is compared. Beyond it, only the pairs that look alike.
_ALL_PAIRS_UP_TO = 40
# A wording repeats a longer one only if it has this share of its words, and at least this many.
_MIN_SHARE_OF_WORDS = 0.6
_MIN_WORDS = 2

_Relation = Literal["same", "opposite"] | None


@dataclass(eq=False)
class Group:
    """Runs that end in the same advice, oldest first."""

    runs: list[Run] = field(default_factory=list)
    opponents: list["Group"] = field(default_factory=list)

    @property
    def advice(self) -> str:
        """The advice in the words of the oldest run, which stand for all."""
        return self.runs[0].next_change

    @property
    def support(self) -> int:
        """The number of distinct runs."""
        return len({run.fingerprint for run in self.runs})

    def add_opponent(self, other: "Group") -> None:
        """Record, once, that `other` advises the opposite."""
        if other not in self.opponents:
            self.opponents.append(other)


def group_by_advice(runs: Sequence[Run], embedder: Embedder | None) -> list[Group]:
    """Return the groups of the runs that give advice, oldest first.

    Advice joins the oldest group whose first wording it repeats, so near misses cannot drift.
    """
    advising = sorted((run for run in runs if run.next_change), key=lambda run: (run.created, run.path))
    wordings = list(dict.fromkeys(run.next_change for run in advising))
    relations = _relate_wordings(wordings, embedder)

    by_first_wording: dict[str, Group] = {}
    by_wording: dict[str, Group] = {}
    for wording in wordings:
        repeated = (first for first in by_first_wording if relations.get((first, wording)) == "same")
        by_wording[wording] = by_first_wording.setdefault(next(repeated, wording), Group())
    for run in advising:
        by_wording[run.next_change].runs.append(run)
    for (older, newer), relation in relations.items():
        if relation == "opposite":
            by_wording[older].add_opponent(by_wording[newer])
            by_wording[newer].add_opponent(by_wording[older])
    return list(by_first_wording.values())


def _relate_wordings(wordings: list[str], embedder: Embedder | None) -> dict[tuple[str, str], _Relation]:
    """Return the relation of each pair that is worth comparing, keyed by the older wording and the newer."""
    if len(wordings) <= _ALL_PAIRS_UP_TO:
        pairs = list(combinations(wordings, 2))
    else:
        pairs = [(wordings[older], wordings[newer]) for older, newer in close_pairs(wordings, embedder)]
    return {(older, newer): _relate_pair(older, newer, embedder) for older, newer in pairs}


def _relate_pair(older: str, newer: str, embedder: Embedder | None) -> _Relation:
    relation = relate(Claim(newer), Claim(older), embedder)
    if relation == "contradicts":
        return "opposite"
    if relation or _only_adds_words(older, newer):
        return "same"
    return None


def _only_adds_words(one: str, other: str) -> bool:
    """Return whether one wording has the other's words in any order, perhaps with a few more.

    A word that is exchanged makes it other advice.
    """
    claims = [parse_claim(one, ""), parse_claim(other, "")]
    forbids = {any(statement.force == "not" for statement in claim.statements) for claim in claims}
    if forbids == {True, False}:
        return False
    word_sets = [{term.key for term in claim.terms if term.kind != "light"} for claim in claims]
    fewer, more = sorted(word_sets, key=len)
    return fewer <= more and len(fewer) >= max(_MIN_WORDS, _MIN_SHARE_OF_WORDS * len(more))

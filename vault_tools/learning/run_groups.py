"""Groups runs by the advice that they end in, and finds the groups that oppose each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from vault_tools.guards.claims.parsed_claim import parse_claim
from vault_tools.guards.relations import Claim, relate
from vault_tools.guards.similar_pairs import close_pairs
from vault_tools.learning.runs import Run
from vault_tools.models.embedder import Embedder

ENOUGH = 3

_ALL_PAIRS_UP_TO = 40
_SHARED_WORDS = 0.6


@dataclass(eq=False)
class Group:
    """`runs` are oldest first, and the first one's words stand for all."""

    runs: list[Run] = field(default_factory=list)
    opponents: list["Group"] = field(default_factory=list)

    @property
    def advice(self) -> str:
        return self.runs[0].next_change

    @property
    def support(self) -> int:
        return len({run.fingerprint for run in self.runs})


def grouped(runs: Sequence[Run], embedder: Embedder | None) -> list[Group]:
    """Advice joins the oldest group whose first wording it repeats, so near misses cannot drift."""
    runs = sorted((run for run in runs if run.next_change), key=lambda run: (run.created, run.path))
    texts = list(dict.fromkeys(run.next_change for run in runs))
    is_few = len(texts) <= _ALL_PAIRS_UP_TO
    pairs = list(combinations(range(len(texts)), 2)) if is_few else close_pairs(texts, embedder)
    relations = {(texts[a], texts[b]): _relation(texts[a], texts[b], embedder) for a, b in pairs}
    groups: dict[str, Group] = {}
    group_of: dict[str, Group] = {}
    for text in texts:
        leader = next((first for first in groups if relations.get((first, text)) == "same"), text)
        group_of[text] = groups.setdefault(leader, Group())
    for run in runs:
        group_of[run.next_change].runs.append(run)
    for (one, other), relation in relations.items():
        for group, opponent in ((group_of[one], group_of[other]), (group_of[other], group_of[one])):
            if relation == "opposite" and opponent not in group.opponents:
                group.opponents.append(opponent)
    return list(groups.values())


def _relation(older: str, newer: str, embedder: Embedder | None) -> str | None:
    relation = relate(Claim(newer), Claim(older), embedder)
    if relation == "contradicts":
        return "opposite"
    return "same" if relation or _only_adds_words(older, newer) else None


def _only_adds_words(one: str, other: str) -> bool:
    """The same words in another order, perhaps with a few more. A word exchanged makes it other advice."""
    readings = [parse_claim(text, "") for text in (one, other)]
    bans = [any(statement.force == "not" for statement in read.statements) for read in readings]
    fewer, more = sorted(({t.key for t in read.terms if t.kind != "light"} for read in readings), key=len)
    return bans[0] == bans[1] and fewer <= more and len(fewer) >= max(2, _SHARED_WORDS * len(more))

"""`memory conflicts`: list entries that repeat or contradict each other."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line, Quote, place
from vault_tools.core.requests import AllProjects, AsOf, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.services.conflict_pairs import Pair, conflicting_pairs
from vault_tools.vault import limits


@dataclass(frozen=True)
class Pairs(Recalled):
    pairs: list[Pair]

    def blocks(self) -> Iterator[Block]:
        for pair in self.pairs:
            a, b = (place(side.path, side.section) for side in (pair.a, pair.b))
            yield Quote(pair.relation, (), f"{a}\n  {pair.a.text}\n{b}\n  {pair.b.text}")
        if not self.pairs:
            yield Line("No conflicts found.")


@dataclass(frozen=True, kw_only=True)
class Conflicts(Request[Pairs]):
    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def conflicts(session: Session, request: Conflicts) -> Pairs:
    found = conflicting_pairs(session, session.view(request.all or not session.slug, request.as_of))
    kept = capped(found, lambda pair: 100 + len(pair.a.text) + len(pair.b.text), request.budget)
    return Pairs(kept, omitted=len(found) - len(kept))

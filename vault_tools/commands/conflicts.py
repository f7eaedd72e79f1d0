"""`memory conflicts`: list entries that repeat or contradict each other."""

from collections.abc import Iterator
from dataclasses import dataclass

from vault_tools.core.blocks import Block, Line, Quote, place
from vault_tools.core.requests import AllProjects, AsOf, Budget, Request
from vault_tools.core.results import Recalled, capped
from vault_tools.core.session import Session
from vault_tools.services.conflict_pairs import ConflictingPairs, Pair
from vault_tools.vault import layout, limits

# About what the paths and labels of a pair take in the output.
_PAIR_OVERHEAD_CHARS = 100


@dataclass(frozen=True)
class Pairs(Recalled):
    """The pairs of entries that conflict, gravest first."""

    pairs: list[Pair]

    def blocks(self) -> Iterator[Block]:
        """Show each pair under its relation."""
        for pair in self.pairs:
            sides = [f"{place(side.path, side.section)}\n  {side.text}" for side in (pair.a, pair.b)]
            yield Quote(heading=pair.relation, facts=_precedence(pair), text="\n".join(sides))
        if not self.pairs:
            yield Line("No conflicts found.")


@dataclass(frozen=True, kw_only=True)
class Conflicts(Request[Pairs]):
    """The options of `memory conflicts`."""

    all: AllProjects = False
    as_of: AsOf = None
    budget: Budget = limits.OUTPUT_CHARS


def conflicts(session: Session, request: Conflicts) -> Pairs:
    """List the conflicts that a project's reader would meet, or without a project those of every project."""
    view = session.view(request.all or not session.slug, request.as_of)
    found = ConflictingPairs(session, view)
    kept = capped(found.load(), _output_chars, request.budget)
    return Pairs(pairs=kept, omitted=len(found) - len(kept))


def _precedence(pair: Pair) -> tuple[str, ...]:
    """Return which side wins, where one is the person's own and the other the team's."""
    own = [side for side in (pair.a, pair.b) if not layout.is_team(side.path)]
    if len(own) == 1:
        return (f"your own {own[0].path} wins over the team's",)
    return ()


def _output_chars(pair: Pair) -> int:
    return _PAIR_OVERHEAD_CHARS + len(pair.a.text) + len(pair.b.text)

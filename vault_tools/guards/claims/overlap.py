"""How much two statements share, and whether what they do not share sets them apart."""

from collections.abc import Collection, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from vault_tools.guards.claims.lexicon import Family, lexicon
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING, Term

# The weight of a word that alone can make two statements be about different things.
TELLING = 0.75
# How much wording may go unexplained in a contradiction, as a share of the wording in common.
SLACK = 0.4
_KIND_WEIGHTS = {"light": 0.2, "han": 0.5, "number": 0.5}
_ROLE_WEIGHTS = {"verb": 0.6, "object": 0.8, "place": 0.8, "tail": 0.3, "exception": 0.0}


class Overlap(NamedTuple):
    shared: list[Term]
    left: list[Term]
    right: list[Term]

    @property
    def common(self) -> float:
        return mass(self.shared)

    @property
    def contrasted(self) -> bool:
        """Whether both fill one slot with different words: `access tokens` and `refresh tokens`."""
        return any(_same_slot(one, other) for one, other in product(self.left, self.right))


def overlap(one: Statement, other: Statement, ignored: Collection[str] = ()) -> Overlap:
    shared = [term for term in one.terms if term.key in other.known]
    shared += [term for term in other.terms if term.key in one.known]
    return Overlap(
        shared,
        [term for term in one.terms if term.key not in other.known and term.key not in ignored],
        [term for term in other.terms if term.key not in one.known and term.key not in ignored],
    )


def mass(terms: Iterable[Term]) -> float:
    """How much the terms say, wherever they stand."""
    return sum({term.key: _KIND_WEIGHTS.get(term.kind, 1.0) for term in terms}.values())


def weight(terms: Iterable[Term]) -> float:
    """How much the terms narrow what their statement is about."""
    return sum(
        {
            term.key: _KIND_WEIGHTS.get(term.kind, 1.0) * _ROLE_WEIGHTS.get(term.role, 1.0) for term in terms
        }.values()
    )


def acts(terms: Iterable[Term]) -> bool:
    return any(term.role == "verb" and term.kind != "light" for term in terms)


def rivals(left: list[Term], right: list[Term]) -> Iterator[tuple[Term, Term, Family]]:
    """Alternatives of one family, where the two sides name none of that family in common."""
    ours, theirs = _by_family(left), _by_family(right)
    for family, members in ours.items():
        if family in theirs and not members.keys() & theirs[family].keys():
            for one, other in product(members.values(), theirs[family].values()):
                yield one, other, family


def scopes_differ(one: Statement, other: Statement) -> bool:
    """Production against staging, unit tests against integration tests, Go files against YAML files."""
    return any(
        family.kind == "scopes" or (family.kind == "settings" and (_limits(first) or _limits(second)))
        for first, second, family in rivals(_scoped(one), _scoped(other))
        if not (first.role == second.role == "place" and first in one.terms and _is_target(first, second))
    )


def _is_target(first: Term, second: Term) -> bool:
    return any(family.kind == "settings" for family in first.families & second.families)


def _limits(term: Term) -> bool:
    return term.role in LIMITING or (term.role == "subject" and term.following is not None)


def _scoped(statement: Statement) -> list[Term]:
    own = [term for term in statement.terms if term.families and term.role != "exception"]
    named = {family for term in own for family in term.families}
    return own + [term for term in statement.setting if term.families and not term.families & named]


def _by_family(terms: list[Term]) -> dict[Family, dict[str, Term]]:
    members: dict[Family, dict[str, Term]] = {}
    for term in terms:
        for family in term.families:
            members.setdefault(family, {}).setdefault(term.key, term)
    return members


def _same_slot(one: Term, other: Term) -> bool:
    if {one.role, other.role} & {"tail", "exception"} or {one.key, other.key} & lexicon().verbs:
        return False
    if one.kind == other.kind == "light" or (one.quantity and other.quantity and one.role == "object"):
        return False
    if "new" in (one.key, other.key):
        return False
    if one.following and other.following and one.following.key == other.following.key:
        return "verb" not in (one.role, other.role) and not (one.quantity or other.quantity)
    if "light" in (one.kind, other.kind):
        return False
    if one.previous and other.previous and one.previous.key == other.previous.key:
        return True
    if one.role == other.role == "object" and one.families and other.families:
        return not one.families & other.families
    return (one.role == other.role == "subject") or (one.role in LIMITING and other.role in LIMITING)

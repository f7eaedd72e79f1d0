"""Measures how much two statements share, and whether what they do not share sets them apart."""

from collections.abc import Collection, Container, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from vault_tools.guards.claims.lexicon import Family, lexicon
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING, Term

# The unit of every mass and weight: one ordinary word.
ONE_WORD = 1.0
# The weight of a word that alone can make two statements be about different things.
# If it is higher, this contradiction is missed:
#     Never use `any`. | Using `any` is acceptable.
TELLING = 0.75
# How much wording may go unexplained in a contradiction, as a share of the wording in common.
# If it is higher, this unrelated pair is reported:
#     Builds are cached in CI. | Don't cache the release build.
SLACK = 0.4

_MASS_BY_KIND = {
    # If it is higher, this contradiction is missed:
    #     Mobile screens are built in SwiftUI. | Build new screens with UIKit.
    "light": 0.2,
    # A Chinese word is mostly two characters.
    # If it is lower, this unrelated pair is reported:
    #     构建产物不要提交。 | 构建脚本要提交。
    "han": 0.5,
    # If it is lower, this unrelated pair is reported:
    #     Never store card numbers. | Store the last four digits of the card for display.
    "number": 0.5,
}
# How much a role narrows a statement, beside a subject or a condition.
_WEIGHT_BY_ROLE = {
    # If it is lower, this unrelated pair is reported:
    #     Alerts page the on-call engineer after 5 minutes. |
    #     Alerts escalate to the manager after 30 minutes.
    "verb": 0.6,
    # If it is lower, this unrelated pair is reported:
    #     Run database migrations before deploying. | Run smoke tests after deploying.
    "object": 0.8,
    # If it is lower, this contradiction is missed:
    #     Debug logging is only enabled in development. | Turn on debug logging in production.
    "place": 0.8,
    # If it is much higher, this contradiction is missed:
    #     Use British spelling (colour, behaviour). | Use US spelling throughout.
    "tail": 0.3,
    # If it is much higher, this contradiction is missed:
    #     Line length is 100, except in tables and URLs. | Line length is 80.
    "exception": 0.0,
}


class Overlap(NamedTuple):
    """The terms that two statements share, and those that only the first or only the second has."""

    shared: list[Term]
    left: list[Term]
    right: list[Term]

    @property
    def unshared(self) -> list[Term]:
        """The terms that only one side has."""
        return self.left + self.right

    @property
    def common(self) -> float:
        """The mass of the shared terms."""
        return mass(self.shared)

    @property
    def lesser_weight(self) -> float:
        """The weight of the unshared terms, on the side that has less."""
        return min(weight(self.left), weight(self.right))

    @property
    def greater_weight(self) -> float:
        """The weight of the unshared terms, on the side that has more."""
        return max(weight(self.left), weight(self.right))

    @property
    def contrasted(self) -> bool:
        """Whether both fill one position with different words: `access tokens` and `refresh tokens`."""
        return any(_fill_one_position(one, other) for one, other in product(self.left, self.right))


class Rivals(NamedTuple):
    """Two alternatives of one family, such as npm and pnpm."""

    first: Term
    second: Term
    family: Family


def overlap(one: Statement, other: Statement, ignored: Collection[str] = ()) -> Overlap:
    """Sort the terms of two statements into shared and unshared. `ignored` keys are never unshared."""
    shared = [term for term in one.terms if term.key in other.known]
    shared += [term for term in other.terms if term.key in one.known]
    return Overlap(
        shared=shared,
        left=[term for term in one.terms if term.key not in other.known and term.key not in ignored],
        right=[term for term in other.terms if term.key not in one.known and term.key not in ignored],
    )


def mass(terms: Iterable[Term]) -> float:
    """Return how much the terms say, whatever their roles. A key counts once."""
    return sum(masses(terms).values())


def masses(terms: Iterable[Term]) -> dict[str, float]:
    """Return the mass of each term, by its key."""
    return {term.key: _MASS_BY_KIND.get(term.kind, ONE_WORD) for term in terms}


def mass_outside(by_key: dict[str, float], keys: Container[str]) -> float:
    """Return the sum of the masses whose key is not among `keys`."""
    return sum([amount for key, amount in by_key.items() if key not in keys])


def weight(terms: Iterable[Term]) -> float:
    """Return how much the terms narrow what their statement is about. A key counts once."""
    by_key = {
        term.key: _MASS_BY_KIND.get(term.kind, ONE_WORD) * _WEIGHT_BY_ROLE.get(term.role, 1.0)
        for term in terms
    }
    return sum(by_key.values())


def drop_light(terms: Iterable[Term]) -> list[Term]:
    """Return the terms that are not light words."""
    return [term for term in terms if not term.is_light]


def has_action(terms: Iterable[Term]) -> bool:
    """Return whether the terms include a verb that is not a light one."""
    return any(term.role == "verb" and not term.is_light for term in terms)


def implied_keys(terms: Iterable[Term]) -> set[str]:
    """Return the keys that go without saying beside these terms: `pnpm` implies `dependency`."""
    families = {family for term in terms for family in term.families if family.kind != "settings"}
    return {key for family in families for key in family.about}


def find_rivals(left: list[Term], right: list[Term]) -> Iterator[Rivals]:
    """Yield the alternatives of each family of which the two sides name no member in common."""
    ours = _group_by_family(left)
    theirs = _group_by_family(right)
    for family, members in ours.items():
        if family in theirs and members.keys().isdisjoint(theirs[family]):
            for first, second in product(members.values(), theirs[family].values()):
                yield Rivals(first=first, second=second, family=family)


def have_rivals(one: Statement, other: Statement) -> bool:
    """Return whether two statements name different alternatives of some family."""
    return any(find_rivals(one.terms, other.terms))


def orders_differ(one: Statement, other: Statement) -> bool:
    """Return whether a term comes earlier in one statement and later in the other."""
    return any(
        first.key == second.key and first.order and first.order == -second.order
        for first, second in product(one.terms, other.terms)
    )


def scopes_differ(one: Statement, other: Statement) -> bool:
    """Return whether two statements apply apart: in production and staging, or to Go and YAML files."""
    for first, second, family in find_rivals(_possible_scopes(one), _possible_scopes(other)):
        if first in one.terms and _are_targets(first, second):
            continue
        if family.kind == "scopes":
            return True
        if family.kind == "settings" and (_is_limiting(first) or _is_limiting(second)):
            return True
    return False


def _are_targets(first: Term, second: Term) -> bool:
    """Return whether two terms say where something goes, as in `Merge into main`, and not when."""
    are_settings = any(family.kind == "settings" for family in first.families & second.families)
    return are_settings and first.role == second.role == "place"


def _is_limiting(term: Term) -> bool:
    """Return whether a term says when a rule applies: `for Go`, or `Go files are ...`."""
    return term.role in LIMITING or (term.role == "subject" and term.following is not None)


def _possible_scopes(statement: Statement) -> list[Term]:
    """Return a statement's members of families, and its context's for the families that it does not name."""
    own = [term for term in statement.terms if term.families and term.role != "exception"]
    named = {family for term in own for family in term.families}
    return own + [term for term in statement.context if term.families and not term.families & named]


def _group_by_family(terms: list[Term]) -> dict[Family, dict[str, Term]]:
    members: dict[Family, dict[str, Term]] = {}
    for term in terms:
        for family in term.families:
            members.setdefault(family, {}).setdefault(term.key, term)
    return members


def _fill_one_position(one: Term, other: Term) -> bool:
    """Return whether two different words have the same position in their statements."""
    roles = {one.role, other.role}
    keys = {one.key, other.key}
    if roles & {"tail", "exception"} or keys & lexicon().light_verbs or "new" in keys:
        return False
    if (one.is_light and other.is_light) or (one.quantity and other.quantity and one.role == "object"):
        return False
    if one.following and other.following and one.following.key == other.following.key:
        # `access tokens` and `refresh tokens`.
        return "verb" not in roles and not (one.quantity or other.quantity)
    if one.is_light or other.is_light:
        return False
    if one.previous and other.previous and one.previous.key == other.previous.key:
        # `user ids` and `user emails`.
        return True
    if roles == {"object"} and one.families and other.families:
        return not one.families & other.families
    return roles == {"subject"} or roles.issubset(LIMITING)

"""The rules for when two statements cannot both be followed."""

from collections.abc import Iterator
from itertools import product

from vault_tools.guards.claims import quantities
from vault_tools.guards.claims.lexicon import Family, lexicon
from vault_tools.guards.claims.overlap import TELLING, mass, overlap, rivals, scopes_differ, weight
from vault_tools.guards.claims.statements import LIMITING, Statement, Term

_POSITIVE = ("must", "may")


def opposed(one: Statement, other: Statement) -> bool:
    if scopes_differ(one, other) or _excused(one, other) or _excused(other, one):
        return False
    if one.force in _POSITIVE and other.force in _POSITIVE:
        if _reversed(one, other):
            return True
        return any(_one_question(one, other, *answers) for answers in _answers(one, other))
    ban, call = (one, other) if one.force not in _POSITIVE else (other, one)
    wanted = _POSITIVE if ban.force == "not" else ("must",)
    return call.force in wanted and _forbids(ban, call)


def _excused(one: Statement, other: Statement) -> bool:
    excepted = [term for term in one.terms if term.role == "exception"]
    return mass(term for term in excepted if term.key in other.known) > mass(excepted) / 3


def _forbids(ban: Statement, call: Statement) -> bool:
    """Whether `call` asks for the very thing that `ban` rules out."""
    found = overlap(ban, call)
    asked = [term for term in call.terms if term.key in ban.keys]
    if not any(term.role not in LIMITING for term in asked) or mass(asked) < TELLING:
        return False
    if found.contrasted or any(rivals(ban.terms, call.terms)) or _reversed(ban, call):
        return False
    if any(term.quantity for term in found.left) and any(term.quantity for term in found.right):
        return False
    missing = mass(
        term for term in found.left if term.role not in ("exception", "tail") and term.kind != "light"
    )
    if missing > found.common / 3 or any(term.role == "verb" and term.kind != "light" for term in found.left):
        return False
    if any(term.kind == "name" for term in asked):
        return not (ban.aside and _settings_differ(ban, call))
    extra = [term for term in found.right if term.kind != "light"]
    if call.force == "must" and extra and all(term.role == "subject" for term in asked):
        return False
    if ban.aside and (found.common < 2 or _settings_differ(ban, call)):
        return False
    return weight(extra) <= found.common + 0.25


def _settings_differ(aside: Statement, other: Statement) -> bool:
    main = [term for term in aside.setting if term.role in (*LIMITING, "subject")]
    return overlap(Statement(aside.force, main, aside.terms + aside.setting), other).contrasted


def _reversed(one: Statement, other: Statement) -> bool:
    """`A before B` against `A after B`."""
    moved = [
        (first.order, first.order == second.order)
        for first, second in product(one.terms, other.terms)
        if first.key == second.key and first.order and second.order and first.kind != "light"
    ]
    found = overlap(one, other)
    return set(moved) == {(-1, False), (1, False)} and min(weight(found.left), weight(found.right)) < TELLING


def _answers(one: Statement, other: Statement) -> Iterator[tuple[Term, Term, Family | None]]:
    """Pairs of terms that could be two answers to one question."""
    for first, second, family in rivals(one.terms, other.terms):
        if _fits(first, family, one) and _fits(second, family, other):
            yield first, second, family
    left = [term for term in one.terms if term.key not in other.keys]
    right = [term for term in other.terms if term.key not in one.keys]
    for first, second in product(left, right):
        if _other_number(first, second, one, other) or _other_name(first, second, one, other):
            yield first, second, None


def _fits(term: Term, family: Family, statement: Statement) -> bool:
    """A tool with several uses is an answer only for the use that the statement names."""
    uses = [known for known in term.families if known.kind == "tools" and known.about & statement.known]
    return family.kind != "scopes" and (family.kind != "tools" or not uses or family in uses)


def _other_number(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    if not first.quantity or not second.quantity or quantities.agree(first.quantity, second.quantity):
        if not (first.quantity and second.quantity and first.quantity.unit not in ("version", "count")):
            return False
        if first.quantity.value == second.quantity.value or {first.quantity.bound, second.quantity.bound} == {
            "most",
            "least",
        }:
            return False
    units = {first.quantity.unit, second.quantity.unit}
    if not units <= {"count", "version"}:
        return len(units) == 1
    versioned = [
        term.previous.key for term in (first, second) if term.previous and _is_product(term.previous)
    ]
    if versioned:
        return all(key in one.keys and key in other.keys for key in versioned)
    counted = first.following, second.following
    if counted[0] and counted[1]:
        return counted[0].key in other.known or counted[1].key in one.known
    return True


def _is_product(term: Term) -> bool:
    return term.kind == "name" or any(family.kind == "settings" for family in term.families)


def _other_name(first: Term, second: Term, one: Statement, other: Statement) -> bool:
    """Two places, or two names that the word lists do not relate, in statements that are otherwise one."""
    if not {first.kind, second.kind} <= {"name", "path"} or "subject" in (first.role, second.role):
        return False
    if first.kind == second.kind == "path":
        return not (first.key.startswith(second.key) or second.key.startswith(first.key))
    if one.open_ended or other.open_ended or first.role != second.role:
        return False
    found = overlap(one, other, (first.key, second.key))
    if first.families and second.families and first.role != "place":
        return False
    return found.common >= 1 and weight(found.left + found.right) < TELLING


def _one_question(one: Statement, other: Statement, first: Term, second: Term, family: Family | None) -> bool:
    kind = family.kind if family else ""
    if "condition" in (first.role, second.role) or (kind != "tools" and first.role == second.role == "scope"):
        return False
    if one.force == other.force == "may" and not first.quantity:
        return False
    about = family.about if family else frozenset()
    found = overlap(one, other, {first.key, second.key} | about)
    left, right = weight(found.left), weight(found.right)
    if found.contrasted or min(left, right) >= max(TELLING, found.common * 0.4):
        return False
    if (
        kind != "tools"
        and first.role == second.role == "subject"
        and (not first.quantity or found.common > 1.5)
    ):
        return False
    if kind in ("opposites", "settings") and _describes(first, other) and _describes(second, one):
        return False
    topic = found.common + bool(about & one.known and about & other.known)
    if kind in ("tools", "values"):
        return topic >= TELLING or max(left, right) < (1.7 if kind == "tools" else 1.1)
    return topic >= 0.4 and max(left, right) <= topic + 1.2 and (topic >= TELLING or max(left, right) < 1.1)


def _describes(term: Term, other: Statement) -> bool:
    """`Review large changes` picks out some changes; `Keep changes large` says what they should be."""
    following = term.following
    verb = (
        term.previous is not None
        and term.previous.role == "verb"
        and term.previous.key not in lexicon().verbs
    )
    return following is not None and following.key in other.known and verb and term.role != "verb"

"""Whether two claims cannot both be followed."""

from itertools import product

from vault_tools.guards.claims.bans import forbids
from vault_tools.guards.claims.overlap import TELLING, mass, overlap, rivals, scopes_differ, weight
from vault_tools.guards.claims.parsed_claim import ParsedClaim
from vault_tools.guards.claims.rival_answers import answer_differently
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING

_POSITIVE = ("must", "may")


def opposed(new: ParsedClaim, old: ParsedClaim) -> bool:
    return any(_opposed(*pair) for pair in product(_unshared(new, old), _unshared(old, new)))


def _unshared(claim: ParsedClaim, other: ParsedClaim) -> list[Statement]:
    """What both claims say cannot be what they disagree on."""
    said = {(statement.force, statement.keys) for statement in other.statements if not _is_ordered(statement)}
    return [statement for statement in claim.statements if (statement.force, statement.keys) not in said]


def _is_ordered(statement: Statement) -> bool:
    return any(term.order for term in statement.terms)


def _opposed(one: Statement, other: Statement) -> bool:
    if one.force in _POSITIVE and other.force in _POSITIVE:
        if _oversteps(one, other) or _oversteps(other, one):
            return True
        clash = _reversed(one, other) or answer_differently(one, other)
    else:
        ban, call = (one, other) if other.force in _POSITIVE else (other, one)
        clash = call.force in _POSITIVE and forbids(ban, call)
    return (
        clash
        and _in_context(one, other)
        and not (scopes_differ(one, other) or _excused(one, other) or _excused(other, one))
    )


def _in_context(one: Statement, other: Statement) -> bool:
    """A later clause speaks of what the clauses before it spoke of."""
    if one.leading and other.leading:
        return True
    ours, theirs = [
        Statement(
            "must",
            [term for term in side.setting + side.terms if term.role in ("subject", "scope")],
            side.setting + side.terms,
        )
        for side in (one, other)
    ]
    found = overlap(one, other)
    tool = any(term.kind == "name" and term.families for term in found.shared) or any(
        family.kind == "tools" for *_, family in rivals(one.terms, other.terms)
    )
    return not overlap(ours, theirs).contrasted and (
        found.common > 1 or tool or weight(found.left + found.right) < TELLING
    )


def _excused(one: Statement, other: Statement) -> bool:
    excepted = [term for term in one.terms if term.role == "exception"]
    return mass(term for term in excepted if term.key in other.known) > mass(excepted) / 3


def _oversteps(limit: Statement, other: Statement) -> bool:
    """`Only in A` against `in B` or `always`."""
    if not limit.only:
        return False
    found = overlap(limit, other)
    circumstances = ("place", *LIMITING, *(["subject"] if other.universal else []))
    if any(term.role not in circumstances for term in found.left + found.right if term.kind != "light"):
        return False
    if other.universal:
        return found.common >= 1 and any(term.role in circumstances for term in found.left)
    return found.common >= 2 and min(weight(found.left), weight(found.right)) >= TELLING


def _reversed(one: Statement, other: Statement) -> bool:
    """`A before B` against `A after B`."""
    places = [
        {(term.key, term.order) for term in statement.terms if term.order} for statement in (one, other)
    ]
    moved = {order for key, order in places[0] - places[1] if (key, -order) in places[1] - places[0]}
    if len(moved) < 2:
        return False
    found = overlap(one, other)
    return found.common > 1 and min(weight(found.left), weight(found.right)) < TELLING

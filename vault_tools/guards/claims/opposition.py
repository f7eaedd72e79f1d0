"""Decides whether two claims cannot both be followed."""

from itertools import product

from vault_tools.guards.claims.bans import forbids
from vault_tools.guards.claims.overlap import (
    ONE_WORD,
    TELLING,
    drop_light,
    mass,
    mass_outside,
    overlap,
    scopes_differ,
)
from vault_tools.guards.claims.parsed_claim import ParsedClaim
from vault_tools.guards.claims.rival_answers import answer_differently
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import EARLIER, LATER, LIMITING

# Two claims that each have this many words of their own are about different things.
# If it is lower, this contradiction is missed:
#     Mobile screens are built in SwiftUI. | Build new screens with UIKit.
_OWN_SUBJECT = 2.5
# An exception covers a statement that has more than this share of its words.
# If it is much higher, this unrelated pair is reported:
#     No default exports, except for Next.js pages. | Next.js pages use a default export.
_EXCEPTION_SHARE = 1 / 3
# `Only in A` rules out `in B` if the two have this much in common.
# If it is higher, this contradiction is missed:
#     Debug logging is only enabled in development. | Turn on debug logging in production.
_COMMON_AGAINST_ONLY = 2.0

_POSITIVE = ("must", "may")


def are_opposed(new: ParsedClaim, old: ParsedClaim) -> bool:
    """Return whether two claims are about one thing, and a statement of one contradicts one of the other."""
    if _has_own_subject(new, old) and _has_own_subject(old, new):
        return False
    pairs = product(_own_statements(new, old), _own_statements(old, new))
    # A claim's later clauses explain its first, so two of those are no disagreement.
    return any(_contradict(one, other) for one, other in pairs if one.leading or other.leading)


def _has_own_subject(claim: ParsedClaim, other: ParsedClaim) -> bool:
    """Return whether a claim says much in words that the other does not have."""
    return mass_outside(claim.masses, other.masses) >= _OWN_SUBJECT


def _own_statements(claim: ParsedClaim, other: ParsedClaim) -> list[Statement]:
    """Return the statements that `other` does not make too: what both say is not what they disagree on."""
    said = {(statement.force, statement.keys) for statement in other.statements if not _is_ordered(statement)}
    return [statement for statement in claim.statements if (statement.force, statement.keys) not in said]


def _is_ordered(statement: Statement) -> bool:
    return any(term.order for term in statement.terms)


def _contradict(one: Statement, other: Statement) -> bool:
    if one.force in _POSITIVE and other.force in _POSITIVE:
        if _exceeds_only(one, other) or _exceeds_only(other, one):
            return True
        clash = _reverse_order(one, other) or answer_differently(one, other)
    elif other.force in _POSITIVE:
        clash = forbids(ban=one, demand=other)
    elif one.force in _POSITIVE:
        clash = forbids(ban=other, demand=one)
    else:
        clash = False
    return clash and _apply_together(one, other)


def _apply_together(one: Statement, other: Statement) -> bool:
    """Return whether there is a situation to which both statements apply."""
    has_exception = _makes_exception_for(one, other) or _makes_exception_for(other, one)
    return not (scopes_differ(one, other) or has_exception)


def _makes_exception_for(one: Statement, other: Statement) -> bool:
    excepted = [term for term in one.terms if term.role == "exception"]
    return mass(term for term in excepted if term.key in other.known) > mass(excepted) * _EXCEPTION_SHARE


def _exceeds_only(limit: Statement, other: Statement) -> bool:
    """Return whether `limit` says `only in A`, and `other` says `in B` or `always`."""
    if not (limit.only and other.leading):
        return False
    found = overlap(limit, other)
    circumstances = {"place", *LIMITING}
    if other.universal:
        circumstances.add("subject")
    if any(term.role not in circumstances for term in drop_light(found.unshared)):
        return False
    if other.universal:
        return found.common >= ONE_WORD and any(term.role in circumstances for term in found.left)
    return found.common >= _COMMON_AGAINST_ONLY and found.lesser_weight >= TELLING


def _reverse_order(one: Statement, other: Statement) -> bool:
    """Return whether one says `A before B`, and the other `A after B`."""
    postponed = _keys_only_at(one, EARLIER, other) & _keys_only_at(other, LATER, one)
    advanced = _keys_only_at(one, LATER, other) & _keys_only_at(other, EARLIER, one)
    if not (postponed and advanced):
        return False
    found = overlap(one, other)
    return found.common > ONE_WORD and found.lesser_weight < TELLING


def _keys_only_at(statement: Statement, order: int, other: Statement) -> set[str]:
    """Return the keys that have this order in `statement`, and do not have it in `other`."""
    ours = {term.key for term in statement.terms if term.order == order}
    return ours - {term.key for term in other.terms if term.order == order}

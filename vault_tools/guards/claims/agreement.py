"""Decides whether one claim repeats another, or repeats it and adds detail."""

from itertools import product
from typing import Literal

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import (
    ONE_WORD,
    TELLING,
    Overlap,
    drop_light,
    find_rivals,
    have_rivals,
    implied_keys,
    mass,
    mass_outside,
    orders_differ,
    overlap,
    scopes_differ,
)
from vault_tools.guards.claims.parsed_claim import ParsedClaim
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING, Term

# A claim's own words are mere wording up to this share of what the two have in common.
# If it is much higher, this unrelated pair is reported:
#     Tag Docker images with the version. | Scan Docker images with Trivy.
_WORDING_SHARE = 0.25
# With more than this in common, a duplicate may have one word of its own.
# If it is higher, this duplicate is missed:
#     API responses are JSON. | The API always returns JSON.
_COMMON_FOR_SPARE_WORD = 1.5


def find_agreement(new: ParsedClaim, old: ParsedClaim) -> Literal["duplicate", "refines"] | None:
    """Return how two claims agree, or None if each says something that the other does not."""
    if _are_far_apart(new, old):
        return None
    found = _compare(new, old)
    if found is None:
        return None
    less, more = sorted((_detail(found.left), _detail(found.right)))
    wording = found.common * _WORDING_SHARE
    if less > wording or (less and found.contrasted):
        return None
    if found.common > _COMMON_FOR_SPARE_WORD:
        wording = max(wording, ONE_WORD)
    if more <= wording and not _narrows(found):
        if _differ_in_light_word(found) or (more and not _share_instruction(new, old)):
            return None
        return "duplicate"
    if _share_instruction(new, old) and not _share_only_topic(found):
        return "refines"
    return None


def _are_far_apart(new: ParsedClaim, old: ParsedClaim) -> bool:
    """Return whether each claim would have more than wording of its own, even if all statements agreed.

    This changes no answer. It spares most pairs the comparison of their statements.
    """
    most_agreed = (new.known & old.known).union(new.opposites, old.opposites)
    most_wording = len(most_agreed) * ONE_WORD * _WORDING_SHARE
    explained = most_agreed.union(new.implied, old.implied)
    least_own = min(mass_outside(new.telling_masses, explained), mass_outside(old.telling_masses, explained))
    return least_own > most_wording


def _compare(new: ParsedClaim, old: ParsedClaim) -> Overlap | None:
    """Return what two claims share and what only one says, or None if they agree on nothing telling."""
    if not (new.whole and old.whole):
        return None
    agreed = _agreed_keys(new, old)
    shared = [term for term in new.terms + old.terms if term.key in agreed]
    if mass(shared) < TELLING:
        return None
    left = [term for term in new.main_terms if term.key not in agreed]
    right = [term for term in old.main_terms if term.key not in agreed]
    # `Use pnpm` implies `dependencies`, so saying it adds nothing, unless each names a different use.
    implied = implied_keys(shared)
    if not (_names_any(left, implied) and _names_any(right, implied)):
        left = [term for term in left if term.key not in implied]
        right = [term for term in right if term.key not in implied]
    return Overlap(shared=shared, left=left, right=right)


def _agreed_keys(new: ParsedClaim, old: ParsedClaim) -> set[str]:
    """Return the keys that are shared by statements that point the same way."""
    agreed: set[str] = set()
    for one, other in product(new.statements, old.statements):
        if one.keys.isdisjoint(other.known) or (one.aside and other.aside):
            continue
        if _point_same_way(one, other):
            agreed |= _mirrored_keys(one, other)
            agreed |= one.keys & other.known
            agreed |= other.keys & one.known
    return agreed


def _names_any(terms: list[Term], keys: set[str]) -> bool:
    return any(term.key in keys and term.role != "verb" for term in terms)


def _point_same_way(one: Statement, other: Statement) -> bool:
    """Return whether two statements ask for, or forbid, the same in the same situation."""
    if scopes_differ(one, other) or orders_differ(one, other):
        return False
    found = overlap(one, other)
    if (one.aside and _detail(found.right)) or (other.aside and _detail(found.left)):
        return False
    if one.force == other.force:
        return not have_rivals(one, other)
    return bool(_mirrored_keys(one, other))


def _mirrored_keys(one: Statement, other: Statement) -> set[str]:
    """Return the keys of opposites that a negation makes equal: `Never keep it` and `Delete it`."""
    keys: set[str] = set()
    if {one.force, other.force} != {"must", "not"}:
        return keys
    for first, second, family in find_rivals(one.terms, other.terms):
        if family.kind == "opposites" and not (_describes_noun(first) and _describes_noun(second)):
            keys |= {first.key, second.key}
    return keys


def _describes_noun(term: Term) -> bool:
    return term.role != "verb" and term.following is not None


def _detail(terms: list[Term]) -> float:
    """Return how much the terms add to a claim. Light words add nothing, and a number counts twice."""
    telling = drop_light(terms)
    return mass(telling) + mass(term for term in telling if term.quantity)


def _narrows(found: Overlap) -> bool:
    """Return whether an unshared word is a number, a name or a circumstance, or picks out a shared thing."""
    shared = {term.key for term in found.shared}
    for term in found.unshared:
        if term.kind in ("light", "han"):
            continue
        if term.kind in ("number", "name", "path") or term.role in ("condition", "exception"):
            return True
        if term.role in ("scope", "place") and not (term.previous and term.previous.key in shared):
            return True
        if term.role != "verb" and term.following and term.following.key in shared:
            return True
    return False


def _share_instruction(new: ParsedClaim, old: ParsedClaim) -> bool:
    """Return whether two claims share part of what they ask for, and not only a subject or an occasion."""
    return _asks_for_part_of(new, old) and _asks_for_part_of(old, new)


def _asks_for_part_of(claim: ParsedClaim, other: ParsedClaim) -> bool:
    asked = [term for term in claim.terms if term.role not in ("subject", *LIMITING)]
    return any(term.key in other.known for term in asked)


def _share_only_topic(found: Overlap) -> bool:
    """Return whether one ordinary word is all that two claims have in common."""
    if found.common > ONE_WORD or any(term.kind == "name" or term.code for term in found.shared):
        return False
    return any(term.role != "exception" for term in found.unshared)


def _differ_in_light_word(found: Overlap) -> bool:
    """Return whether a light word makes the difference: files or folders, writing tests or running them."""
    verbs = lexicon().light_verbs
    for one, other in product(found.left, found.right):
        if one.role != other.role:
            continue
        keys = {one.key, other.key}
        if keys <= verbs and "run" in keys:
            return True
        if keys.isdisjoint(verbs) and one.role == "subject":
            return True
    return False

"""The rules for when one claim repeats another, or repeats it and adds detail."""

from itertools import product
from typing import Literal

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import TELLING, Overlap, mass, overlap, rivals, scopes_differ
from vault_tools.guards.claims.parsed_claim import ParsedClaim
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING, Term


def agreement(new: ParsedClaim, old: ParsedClaim) -> Literal["duplicate", "refines"] | None:
    found = _difference(new, old)
    if found is None:
        return None
    less, more = sorted((_said(found.left), _said(found.right)))
    if less > found.common / 4 or (less and found.contrasted):
        return None
    if more <= max(found.common > 1.5, found.common / 4) and not _narrows(found):
        return None if _other_object(found) or (more and not _says_something(new, old)) else "duplicate"
    # One ordinary word in common is a shared topic and no more.
    named = any(term.kind == "name" or term.code for term in found.shared)
    slight = (
        found.common <= 1 and not named and any(term.role != "exception" for term in found.left + found.right)
    )
    return "refines" if _says_something(new, old) and not slight else None


def _narrows(found: Overlap) -> bool:
    """Whether a word of one side is a number, a name, a circumstance, or picks out part of a shared thing."""
    shared = {term.key for term in found.shared}
    return any(
        term.kind in ("number", "name", "path")
        or term.role in ("condition", "exception")
        or (term.role in ("scope", "place") and not (term.previous and term.previous.key in shared))
        or (term.role != "verb" and term.following is not None and term.following.key in shared)
        for term in found.left + found.right
        if term.kind not in ("light", "han")
    )


def _says_something(new: ParsedClaim, old: ParsedClaim) -> bool:
    """Two rules for one subject or one occasion share those words, but neither adds to the other."""
    return all(
        any(term.key in other.premise.known and term.role not in ("subject", *LIMITING) for term in one.terms)
        for one, other in ((new, old), (old, new))
    )


def _difference(new: ParsedClaim, old: ParsedClaim) -> Overlap | None:
    """What they share and what only one says. None if they part ways over something they share."""
    pairs = [
        (one, other)
        for one, other in product(new.statements, old.statements)
        if mass(term for term in one.terms if term.key in other.known) and not (one.aside and other.aside)
    ]
    aligned = [pair for pair in pairs if _same_way(*pair)]
    if not aligned or not (new.whole and old.whole):
        return None
    same = {term.key for one, other in aligned for pair in _mirrored(one, other) for term in pair}
    same |= {key for one, other in aligned for key in (one.keys & other.known) | (other.keys & one.known)}
    shared = [term for term in new.terms + old.terms if term.key in same]
    if mass(shared) < TELLING:
        return None
    left, right = _own(new, same), _own(old, same)
    implied = {
        key
        for term in shared
        for family in term.families
        if family.kind != "settings"
        for key in family.about
    }
    if all(any(term.key in implied for term in side if term.role != "verb") for side in (left, right)):
        return Overlap(shared, left, right)
    return Overlap(shared, _own(new, same | implied), _own(old, same | implied))


def _same_way(one: Statement, other: Statement) -> bool:
    if scopes_differ(one, other):
        return False
    found = overlap(one, other)
    if (one.aside and _said(found.right)) or (other.aside and _said(found.left)):
        return False
    if any(a.key == b.key and a.order * b.order < 0 for a, b in product(one.terms, other.terms)):
        return False
    if one.force == other.force:
        return not any(rivals(one.terms, other.terms))
    return bool(_mirrored(one, other))


def _mirrored(one: Statement, other: Statement) -> list[tuple[Term, Term]]:
    """`Never keep it` says what `Delete it` says."""
    if {one.force, other.force} != {"must", "not"}:
        return []
    return [
        (a, b)
        for a, b, family in rivals(one.terms, other.terms)
        if family.kind == "opposites" and not all(term.role != "verb" and term.following for term in (a, b))
    ]


def _own(claim: ParsedClaim, known: set[str]) -> list[Term]:
    main = [term for statement in claim.statements if not statement.aside for term in statement.terms]
    return [term for term in main if term.key not in known]


def _said(terms: list[Term]) -> float:
    telling = [term for term in terms if term.kind != "light"]
    return mass(telling) + mass(term for term in telling if term.quantity)


def _other_object(found: Overlap) -> bool:
    """Light words count when they are all that differs: files or folders, writing tests or running them."""
    verbs = lexicon().verbs
    return any(
        one.role == other.role
        and ("run" in (one.key, other.key) if one.key in verbs else one.role == "subject")
        for one, other in product(found.left, found.right)
        if (one.key in verbs) == (other.key in verbs)
    )

"""The rules for when one claim repeats another, or repeats it and adds detail."""

from itertools import product
from typing import Literal

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import TELLING, Overlap, mass, rivals, scopes_differ
from vault_tools.guards.claims.reading import Reading
from vault_tools.guards.claims.statements import LIMITING, Statement, Term


def agreement(new: Reading, old: Reading) -> Literal["duplicate", "refines"] | None:
    found = difference(new, old)
    if found is None:
        return None
    less, more = sorted((_said(found.left), _said(found.right)))
    if less > found.common / 4 or (less and found.contrasted):
        return None
    if more < max(TELLING, found.common / 4) and not any(term.quantity for term in found.left + found.right):
        return None if _other_object(found) else "duplicate"
    return "refines" if _says_something(new, old) and (found.common > 1 or more < 4) else None


def _says_something(new: Reading, old: Reading) -> bool:
    """Two rules for one subject or one occasion share those words, but neither adds to the other."""
    return all(
        any(term.key in _known(other) and term.role not in ("subject", *LIMITING) for term in one.terms)
        for one, other in ((new, old), (old, new))
    )


def difference(new: Reading, old: Reading) -> Overlap | None:
    """What only one of them says, or None unless they point the same way about something."""
    pairs = [
        (one, other)
        for one, other in product(new.statements, old.statements)
        if not (one.aside and other.aside) and mass(term for term in one.terms if term.key in other.known)
    ]
    aligned = [pair for pair in pairs if _same_way(*pair)]
    if not aligned:
        return None
    same = {term.key for one, other in aligned for pair in _mirrored(one, other) for term in pair}
    shared = [term for term in new.terms if term.key in same or term.key in _known(old)]
    if mass(shared) < TELLING:
        return None
    same |= {
        key
        for term in shared
        for family in term.families
        if family.kind != "settings"
        for key in family.about
    }
    return Overlap(shared, _own(new, same | _known(old)), _own(old, same | _known(new)))


def _same_way(one: Statement, other: Statement) -> bool:
    if scopes_differ(one, other):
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
    return [(a, b) for a, b, family in rivals(one.terms, other.terms) if family.kind == "opposites"]


def _known(claim: Reading) -> frozenset[str]:
    return claim.premise.known


def _own(claim: Reading, known: set[str] | frozenset[str]) -> list[Term]:
    main = [term for statement in claim.statements if not statement.aside for term in statement.terms]
    return [term for term in main if term.key not in known]


def _said(terms: list[Term]) -> float:
    telling = [term for term in terms if term.kind != "light" and term.key != "keep"]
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

"""The rule for when one statement asks for the very thing that another rules out."""

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import SLACK, TELLING, Overlap, acts, mass, overlap, rivals, weight
from vault_tools.guards.claims.statements import Statement
from vault_tools.guards.claims.terms import LIMITING, Term


def forbids(ban: Statement, call: Statement) -> bool:
    if ban.force == "optional" and call.force == "may":
        return False
    found = overlap(ban, call)
    asked = [term for term in call.terms if term.key in ban.keys]
    if mass(asked) < TELLING or all(term.role in LIMITING for term in asked):
        return False
    if _apart(ban, call, found) or (ban.open_ended and all(term.role == "subject" for term in ban.terms)):
        return False
    missing = [term for term in found.left if term.role not in ("exception", "tail") and term.kind != "light"]
    if mass(missing) > found.common * SLACK or acts(missing) or any(term.code for term in missing):
        return False
    objects = [term for term in ban.terms if term.role == "object"]
    if (
        objects
        and all(term in found.left for term in objects)
        and any(term.role == "object" for term in found.right)
    ):
        return False
    return _names_a_tool(ban, asked) or _is_the_point(ban, call, asked, found)


def _apart(ban: Statement, call: Statement, found: Overlap) -> bool:
    if found.contrasted or any(rivals(ban.terms, call.terms)):
        return True
    everywhere = lexicon().keys("code repo app everyone")
    somewhere = any(term.role in ("subject", "place") and term.key not in everywhere for term in found.left)
    if somewhere and any(term.role in ("place", *LIMITING) for term in found.right):
        return True
    if all(any(term.quantity for term in side) for side in (found.left, found.right)):
        return True
    return any(
        one.key == other.key and one.order * other.order < 0 for one in ban.terms for other in call.terms
    )


def _names_a_tool(ban: Statement, asked: list[Term]) -> bool:
    """`Never use X` is broken by any use of X."""
    if any(term.role == "verb" and term.key != "run" for term in ban.terms):
        return False
    return any(term.kind == "name" and (term.families or term.role != "subject") for term in asked)


def _is_the_point(ban: Statement, call: Statement, asked: list[Term], found: Overlap) -> bool:
    """`Reset mocks` and `Mocks are slow` take mocks for granted, and do not ask for them."""
    extra = [term for term in found.right if term.kind != "light"]
    if call.force == "may":
        return not acts(extra)
    described = any(term.role not in LIMITING for term in extra)
    if described and all(term.role == "subject" for term in asked):
        return False
    if acts(extra):
        if any(term.role == "verb" and term.key not in ("add", "run") for term in found.left):
            return False
        return found.common >= 2 and weight(extra) <= found.common
    return weight(extra) <= found.common * (1 if ban.aside else 2) + 0.5

"""A whole claim, read once, and whether two claims rest on plainly different premises."""

import re
from functools import lru_cache
from typing import NamedTuple

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import TELLING, mass, overlap, rivals, weight
from vault_tools.guards.claims.statements import Statement, read
from vault_tools.guards.claims.terms import Term

# Statements are compared in pairs, so a long text is judged by its beginning.
READ_CHARS = 1_500
_STATEMENTS = 20
_TERMS = 40
_SITUATION = re.compile(r"(?i)\W*(?:when|whenever|if|while|in|on|for|during|\w+ing)\b|在|当|如果|.*时\W*$")


class ParsedClaim(NamedTuple):
    statements: list[Statement]
    premise: Statement
    # How the premise begins: alike for two that name a situation, or that speak of the same thing.
    opening: str
    whole: bool

    @property
    def terms(self) -> list[Term]:
        return [term for statement in self.statements for term in statement.terms]


# A reading takes about 10 kB, and a resident process sees new claims for as long as it runs.
@lru_cache(maxsize=128)
def parse_claim(text: str, premise: str) -> ParsedClaim:
    assumed = read(premise[:READ_CHARS], [])
    terms = [term for statement in assumed if not statement.aside for term in statement.terms][:_TERMS]
    for term in terms:
        term.role = "condition"
    denied = any(statement.force == "not" for statement in assumed[:1])
    found = read(text[:READ_CHARS], terms)
    statements = [statement for statement in found if len(statement.terms) <= _TERMS][:_STATEMENTS]
    said = [term for statement in statements for term in statement.terms]
    return ParsedClaim(
        statements,
        Statement("not" if denied else "must", terms, said),
        "when" if _SITUATION.match(premise[:READ_CHARS]) else " ".join(premise.lower().split()[:2]),
        len(text) <= READ_CHARS and statements == found,
    )


def premises_differ(new: ParsedClaim, old: ParsedClaim) -> bool:
    """Two premises that merely give different reasons are not different in this sense."""
    one, other = new.premise, old.premise
    if not one.terms or not other.terms:
        return False
    shared = mass(term for term in one.terms if term.key in other.keys)
    found = overlap(one, other)
    if (
        one.force != other.force
        and shared >= TELLING
        and min(weight(found.left), weight(found.right)) < TELLING
    ):
        return True
    if any(rivals(one.terms, other.terms)):
        return True
    numbers = [{term.key for term in premise.terms if term.quantity} for premise in (one, other)]
    if all(numbers) and not numbers[0] & numbers[1] and shared >= TELLING:
        return True
    if shared >= TELLING and (found.left, found.right) == (one.terms[-1:], other.terms[-1:]):
        return found.left[0].kind != "light" or found.right[0].kind != "light"
    nouns = ({term.key for term in side} - lexicon().verbs for side in (found.left, found.right))
    if new.opening == old.opening == "when" and shared < TELLING and all(nouns):
        return True
    own = min(mass(term for term in side if term.kind != "light") for side in (found.left, found.right))
    return own >= max(TELLING, shared * 0.5) and (shared >= TELLING or new.opening == old.opening)

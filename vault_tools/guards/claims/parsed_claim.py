"""Parses a whole claim, and says whether two claims rest on plainly different premises."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.overlap import (
    TELLING,
    Overlap,
    drop_light,
    have_rivals,
    implied_keys,
    mass,
    masses,
    overlap,
)
from vault_tools.guards.claims.statements import Statement, parse_statements
from vault_tools.guards.claims.terms import Term

# Statements are compared in pairs, so a long text is judged by its beginning.
READ_CHARS = 1_500
_MAX_STATEMENTS = 20
_MAX_TERMS = 40
# A parsed claim takes about 10 kB, and a resident process sees new claims for as long as it runs.
_CACHED_CLAIMS = 128

# Premises differ if each has this much of its own, as a share of what they have in common.
# If it is higher, this unrelated pair is reported:
#     The customer is on the enterprise plan => Keep logs for a year. |
#     The customer is on the free plan => Keep logs for 7 days.
_OWN_SHARE = 0.5

_NAMES_SITUATION = re.compile(
    r"(?i)\W*(?:when|whenever|if|while|in|on|for|during|\w+ing)\b|在|当|如果|.*时\W*$"
)
# The opening of every premise that names a situation.
_SITUATION = "when"


@dataclass(eq=False, kw_only=True)
class ParsedClaim:
    """The statements of a claim, and its premise. It is compared with many others, so it keeps its totals."""

    statements: list[Statement]
    # Its context is the whole claim.
    premise: Statement
    # How the premise begins: alike for two that name a situation, or that speak of the same thing.
    opening: str
    # False if part of the text was left unread.
    whole: bool

    @property
    def terms(self) -> list[Term]:
        """The terms of all its statements."""
        return self.premise.context

    @property
    def known(self) -> frozenset[str]:
        """The keys of its terms and of its premise."""
        return self.premise.known

    @cached_property
    def masses(self) -> dict[str, float]:
        """The mass of each of its terms, by key."""
        return masses(self.terms)

    @cached_property
    def main_terms(self) -> list[Term]:
        """Its terms, without those of rejected alternatives."""
        return _main_terms(self.statements)

    @cached_property
    def telling_masses(self) -> dict[str, float]:
        """The mass of each of its main terms that is not a light word, by key."""
        return masses(drop_light(self.main_terms))

    @cached_property
    def opposites(self) -> set[str]:
        """The keys of its terms that have an opposite."""
        return {term.key for term in self.terms for family in term.families if family.kind == "opposites"}

    @cached_property
    def implied(self) -> set[str]:
        """The keys that its terms imply."""
        return implied_keys(self.terms)

    @cached_property
    def ordinary_terms(self) -> list[Term]:
        """Its terms that are one plain word, and no listed alternative."""
        plain = [term for term in self.terms if term.kind == "plain" and term.text.isalpha()]
        return [term for term in plain if not term.code and not term.families]


@lru_cache(maxsize=_CACHED_CLAIMS)
def parse_claim(text: str, premise: str) -> ParsedClaim:
    """Parse a claim's text, with its premise as the condition of every statement."""
    assumed = parse_statements(premise[:READ_CHARS], [])
    conditions = _main_terms(assumed)[:_MAX_TERMS]
    for term in conditions:
        term.role = "condition"
    is_denied = bool(assumed) and assumed[0].force == "not"

    found = parse_statements(text[:READ_CHARS], conditions)
    kept = [statement for statement in found if len(statement.terms) <= _MAX_TERMS][:_MAX_STATEMENTS]
    return ParsedClaim(
        statements=kept,
        premise=Statement(force="not" if is_denied else "must", terms=conditions, context=_all_terms(kept)),
        opening=_find_opening(premise),
        whole=len(text) <= READ_CHARS and kept == found,
    )


def premises_differ(new: ParsedClaim, old: ParsedClaim) -> bool:
    """Return whether two claims apply in plainly different situations.

    Two premises that merely give different reasons are not different in this sense.
    """
    one = new.premise
    other = old.premise
    if not one.terms or not other.terms:
        return False
    if have_rivals(one, other):
        return True
    found = overlap(one, other)
    shared = mass(term for term in one.terms if term.key in other.keys)
    own = min(mass(drop_light(found.left)), mass(drop_light(found.right)))
    each_has_its_own = own >= max(TELLING, shared * _OWN_SHARE)
    if shared >= TELLING:
        return each_has_its_own or _differ_in_one_point(one, other, found)
    if new.opening != old.opening:
        return False
    return each_has_its_own or (
        new.opening == _SITUATION and _has_noun(found.left) and _has_noun(found.right)
    )


def _differ_in_one_point(one: Statement, other: Statement, found: Overlap) -> bool:
    """Return whether premises about one thing differ by a negation, by their numbers or by the last word."""
    if one.force != other.force and found.lesser_weight < TELLING:
        return True
    our_numbers = {term.key for term in one.terms if term.quantity}
    their_numbers = {term.key for term in other.terms if term.quantity}
    if our_numbers and their_numbers and our_numbers.isdisjoint(their_numbers):
        return True
    # `The queue is empty` and `The queue is full`.
    only_last_differs = found.left == [one.terms[-1]] and found.right == [other.terms[-1]]
    return only_last_differs and bool(drop_light(found.unshared))


def _has_noun(terms: list[Term]) -> bool:
    return any(term.key not in lexicon().light_verbs for term in terms)


def _find_opening(premise: str) -> str:
    if _NAMES_SITUATION.match(premise[:READ_CHARS]):
        return _SITUATION
    return " ".join(premise.lower().split()[:2])


def _all_terms(statements: list[Statement]) -> list[Term]:
    return [term for statement in statements for term in statement.terms]


def _main_terms(statements: list[Statement]) -> list[Term]:
    return _all_terms([statement for statement in statements if not statement.aside])

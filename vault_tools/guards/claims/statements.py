"""Parses a text into statements, each of which asks for, allows or forbids one thing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from vault_tools.guards.claims.clauses import split_clauses
from vault_tools.guards.claims.roles import Force, parse_clause
from vault_tools.guards.claims.terms import EARLIER, LATER, Term
from vault_tools.guards.claims.tokens import tokenize

_UNIVERSAL = {"all", "any", "every", "each", "always", "anyone", "everyone", "everywhere", "所 有", "任 何"}
# These two bound the work of a comparison.
_REMEMBERED_TERMS = 20
_LISTED_ITEMS = 8


@dataclass(eq=False, kw_only=True)
class Statement:
    """One thing that a claim asks for, allows or forbids."""

    force: Force
    terms: list[Term]
    # What the premise and the earlier clauses said.
    context: list[Term]
    # Whether it is in the claim's first clause, and so needs nothing before it to be understood.
    leading: bool = True
    # The `B` of `A instead of B`.
    aside: bool = False
    # `A uses B` leaves room for A to use C as well.
    open_ended: bool = False
    # Whether it says `only`.
    only: bool = False
    # Whether it says `all`, `always` or the like.
    universal: bool = False

    @cached_property
    def keys(self) -> frozenset[str]:
        """The keys of its terms."""
        return frozenset(term.key for term in self.terms)

    @cached_property
    def known(self) -> frozenset[str]:
        """The keys of its terms and of its context."""
        return self.keys | {term.key for term in self.context}


def parse_statements(text: str, premise: list[Term]) -> list[Statement]:
    """Return the statements of a text, in order."""
    statements: list[Statement] = []
    earlier: list[Term] = []
    for tokens in split_clauses(tokenize(text)):
        clause = parse_clause(tokens)
        whole = Statement(
            force=clause.force, terms=clause.terms, context=premise + earlier, leading=not statements
        )
        if tokens[0].kind == "instead":
            # `Use A instead of B` forbids B, and `Never use A instead of B` allows it.
            follows_ban = bool(statements) and statements[-1].force == "not"
            whole.force = "may" if follows_ban else "not"
            whole.aside = True
        else:
            whole.open_ended = clause.open_ended
            whole.only = any(token.kind == "only" for token in tokens)
            whole.universal = any(token.text in _UNIVERSAL for token in tokens)
            earlier = (clause.terms + earlier)[:_REMEMBERED_TERMS]
        for part in _expand_without(whole):
            statements += [statement for statement in _expand_listed_bans(part) if statement.terms]
    return statements


def _expand_without(statement: Statement) -> Iterator[Statement]:
    """Yield what `X without Y` says of X, and what it says of having Y before X."""
    lacking = [term for term in statement.terms if term.role == "without"]
    if not lacking:
        yield statement
        return
    rest = [term for term in statement.terms if term.role != "without"]
    in_order = [replace(term, role="object", order=EARLIER) for term in lacking]
    in_order += [replace(term, role="scope", order=LATER) for term in rest]
    if statement.force == "not":
        yield replace(statement, force="must", terms=in_order)
        return
    yield replace(statement, terms=rest)
    yield replace(statement, force="optional" if statement.force == "may" else "not", terms=in_order)


def _expand_listed_bans(statement: Statement) -> Iterator[Statement]:
    """Yield one ban for each item of `Never use A or B`. They share what is before the list and after it."""
    terms = statement.terms
    items = sorted({term.item for term in terms})
    if statement.force != "not" or not 1 < len(items) <= _LISTED_ITEMS:
        yield statement
        return
    # The second item is the first that starts with a listed term.
    listed_role = next(term.role for term in terms if term.item == items[1])
    shared = [term for term in terms if term.item in (items[0], items[-1]) and term.role != listed_role]
    for item in items:
        yield replace(statement, terms=[term for term in terms if term.item == item or term in shared])

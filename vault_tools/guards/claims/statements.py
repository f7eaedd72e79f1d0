"""A text as a list of statements, each of which asks for, allows or forbids one thing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from vault_tools.guards.claims.clauses import clauses
from vault_tools.guards.claims.terms import Clause, Term
from vault_tools.guards.claims.tokens import Token, tokenize

_UNIVERSAL = {"all", "any", "every", "each", "always", "anyone", "everyone", "everywhere", "所 有", "任 何"}
_REMEMBERED_TERMS = 20
_LISTED_ITEMS = 8


@dataclass(eq=False)
class Statement:
    """`force` is must, may, optional or not. `setting` is what the premise and earlier clauses said."""

    force: str
    terms: list[Term]
    setting: list[Term]
    # Whether it is in the claim's first clause, and so needs nothing before it to be understood.
    leading: bool = True
    # The `B` of `A instead of B`.
    aside: bool = False
    # `A uses B` leaves room for A to use C as well.
    open_ended: bool = False
    only: bool = False
    universal: bool = False

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def known(self) -> frozenset[str]:
        return self.keys | {term.key for term in self.setting}


def read(text: str, premise: list[Term]) -> list[Statement]:
    statements: list[Statement] = []
    earlier: list[Term] = []
    for tokens in clauses(tokenize(text)):
        clause = Clause(tokens)
        whole = Statement(clause.force, clause.terms, premise + earlier, leading=not statements)
        if tokens[0].kind == "instead":
            whole.force, whole.aside = "may" if statements and statements[-1].force == "not" else "not", True
        else:
            _mark(whole, clause, tokens)
            earlier = (clause.terms + earlier)[:_REMEMBERED_TERMS]
        statements += [each for part in _without(whole) for each in _each(part) if each.terms]
    return statements


def _mark(statement: Statement, clause: Clause, tokens: list[Token]) -> None:
    statement.open_ended = clause.open_ended
    statement.only = any(token.kind == "only" for token in tokens)
    statement.universal = any(token.text in _UNIVERSAL for token in tokens)


def _without(statement: Statement) -> Iterator[Statement]:
    """`X without Y` waives Y, and `never X without Y` asks for Y before X."""
    lacking = [term for term in statement.terms if term.role == "without"]
    if not lacking:
        yield statement
        return
    rest = [term for term in statement.terms if term.role != "without"]
    needed = [replace(term, role="object", order=-1) for term in lacking]
    both = needed + [replace(term, role="scope", order=1) for term in rest]
    if statement.force != "not":
        yield replace(statement, terms=rest)
    force = {"not": "must", "may": "optional"}.get(statement.force, "not")
    yield replace(statement, force=force, terms=both)


def _each(statement: Statement) -> Iterator[Statement]:
    """`Never use A or B` is two bans. The items share what comes before the list and after it."""
    terms = statement.terms
    items = sorted({term.item for term in terms})
    if statement.force != "not" or not 1 < len(items) <= _LISTED_ITEMS:
        yield statement
        return
    role = next(term.role for term in terms if term.item == items[1])
    shared = [term for term in terms if term.item in (items[0], items[-1]) and term.role != role]
    for item in items:
        yield replace(statement, terms=[term for term in terms if term.item == item or term in shared])

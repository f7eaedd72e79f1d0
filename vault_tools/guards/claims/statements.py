"""What one clause asks for or forbids, and the part that each of its words plays."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from vault_tools.guards.claims.clauses import FORCES, VERBS, clauses
from vault_tools.guards.claims.lexicon import Family, lexicon
from vault_tools.guards.claims.quantities import Quantity
from vault_tools.guards.claims.tokens import CONTENT, Token, tokenize

LIMITING = ("scope", "condition")
_ROLES = {"for": "scope", "in": "place", "if": "condition", "except": "exception", "without": "without"}


@dataclass
class Term:
    """Roles: subject, verb, object, place, scope, condition, exception, without, tail."""

    key: str
    kind: str
    text: str
    role: str
    families: frozenset[Family]
    quantity: Quantity | None
    previous: "Term | None" = field(default=None, repr=False, compare=False)
    following: "Term | None" = field(default=None, repr=False, compare=False)
    # Negative if it comes earlier in time than the rest of the statement, positive if later.
    order: int = 0


@dataclass
class Statement:
    """`force` is must, may, optional or not. `setting` is what earlier clauses and the premise said."""

    force: str
    terms: list[Term]
    setting: list[Term]
    aside: bool = False
    # "A uses B" leaves room for A to use C as well.
    open_ended: bool = False

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def known(self) -> frozenset[str]:
        return self.keys | {term.key for term in self.setting}


def read(text: str, premise: list[Term]) -> list[Statement]:
    statements: list[Statement] = []
    setting = premise
    for clause in clauses(tokenize(text)):
        reader = _Reader(clause)
        terms = reader.terms
        if not terms:
            continue
        if clause[0].kind == "instead":
            banned = statements and statements[-1].force == "not"
            statements.append(Statement("may" if banned else "not", terms, setting, aside=True))
            continue
        force = reader.force
        lacking = [term for term in terms if term.role == "without"]
        if lacking and force == "not":
            # "Never X without Y" asks for Y before X.
            force = "must"
            for term in terms:
                term.role, term.order = ("object", -1) if term.role == "without" else ("scope", 1)
        elif lacking:
            whole = [replace(term, role="object" if term in lacking else "scope") for term in terms]
            statements.append(Statement("optional" if force == "may" else "not", whole, setting))
            terms = [term for term in terms if term not in lacking]
        statements.append(Statement(force, terms, setting, open_ended=reader.open_ended))
        setting = premise + terms + setting[len(premise) :][:20]
    return statements


class _Reader:
    """Goes through a clause once. Grammar words decide the role of the terms around them."""

    def __init__(self, clause: list[Token]) -> None:
        self.terms: list[Term] = []
        self.open_ended = False
        self._forces: list[str] = []
        self._role, self._order, self._bound = "object", 0, ""
        self._has_verb = False
        self._verb_next = True
        self._last: Term | None = None
        for at, token in enumerate(clause):
            pronoun = token.text == "one" and (at + 1 == len(clause) or clause[at + 1].kind == "comma")
            if token.kind in CONTENT and not pronoun:
                self._term(token)
            elif token.kind != "filler":
                self._grammar(token, [later.kind for later in clause[at + 1 : at + 3]])
            elif token.text.isascii() and self._last:
                self._last = None
        self._finish()

    @property
    def force(self) -> str:
        if self._forces.count("not") % 2:
            return "not"
        if "optional" in self._forces:
            return "optional"
        return "may" if "may" in self._forces and not self._bound else "must"

    def _term(self, token: Token) -> None:
        role = self._role
        families = lexicon().families.get(token.key, frozenset())
        inflected = token.text.endswith(("s", "ed"))
        if role == "object" and token.kind in ("light", "plain") and token.text.isascii():
            chosen = any(family.kind != "opposites" for family in families)
            if (
                self._verb_next
                and not chosen
                and (not inflected or (self._has_verb and token.text.endswith("ed")))
            ):
                role = "verb"
            elif token.kind == "light" and token.text.endswith("s") and self._is_verb(token):
                self._subject()
                role = "verb"
        quantity = token.quantity and token.quantity._replace(bound=self._bound)
        term = Term(
            token.key, token.kind, token.text, role, families, quantity, self._last, order=self._order
        )
        if self._last:
            self._last.following = term
        self.terms.append(term)
        self._last, self._verb_next = term, False

    def _is_verb(self, token: Token) -> bool:
        return bool(self.terms) and not self._has_verb and token.key in lexicon().verbs

    def _subject(self) -> None:
        if not self._has_verb:
            for term in self.terms:
                term.role = "subject" if term.role in ("verb", "object") else term.role
        self._has_verb, self._last = True, None

    def _grammar(self, token: Token, ahead: list[str]) -> None:
        kind = token.kind
        self._last, self._verb_next = None, False
        if kind in ("most", "least", "more", "less") or (
            token.text in ("under", "over", "within") and "number" in ahead
        ):
            self._limit(token)
        elif kind in VERBS or kind == "colon":
            self._verb(token)
        elif kind == "comma":
            leading = not any(term.role in ("subject", "verb", "object") for term in self.terms)
            for term in self.terms if leading else ():
                term.role = "scope" if term.role == "place" else term.role
            self._role, self._order, self._verb_next = "object" if leading else "tail", 0, leading
        elif kind in ("before", "after"):
            self._role, self._order = "scope", 1 if kind == "before" else -1
        elif kind == "next" and not any(term.role == "condition" for term in self.terms):
            self._role, self._order = "object", 1
        elif kind in ("then", "earlier", "later"):
            for term in self.terms:
                term.role, term.order = "scope", {"earlier": 1, "later": -1}.get(kind, 0)
            self._role = "object"
        elif kind == "excepted":
            for term in self.terms:
                term.role = "exception" if term.role == "tail" else term.role
        elif kind in _ROLES and (self._role not in ("condition", "exception", "without") or kind == "except"):
            self._role = _ROLES[kind]

    def _verb(self, token: Token) -> None:
        if self._role in ("condition", "exception") and token.text.isascii():
            if token.kind == "not":
                self._term(token._replace(key="not", kind="plain"))
            return
        subject = bool(self.terms) and not self._has_verb
        self._subject()
        self.open_ended |= subject and token.kind == "use"
        self._forces += [token.kind] if token.kind in FORCES else []
        self._role = "object"
        self._verb_next = token.kind not in ("use", "prefer", "colon") and token.text not in _TAKE_NOUNS

    def _limit(self, token: Token) -> None:
        upper = token.kind in ("most", "less") or token.text in ("under", "within")
        if token.kind not in ("most", "least") and self.force == "not":
            self._forces.remove("not")
            upper = not upper
        self._bound = "most" if upper else "least"

    def _finish(self) -> None:
        order = next((term.order for term in self.terms if term.order), 0)
        for term in self.terms:
            term.order = term.order or -order
            if term.quantity and not term.quantity.bound:
                term.quantity = term.quantity._replace(bound=self._bound)


_TAKE_NOUNS = frozenset(
    {"no", "avoid", "enable", "disable", "skip", "omit", "need", "needs", "require", "requires"}
)

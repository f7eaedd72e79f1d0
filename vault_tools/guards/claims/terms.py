"""The part that each word plays in its clause, and whether the clause asks or forbids."""

import re
from dataclasses import dataclass, field

from vault_tools.guards.claims.clauses import FORCES, VERBS
from vault_tools.guards.claims.lexicon import Family, lexicon, stem
from vault_tools.guards.claims.quantities import Quantity
from vault_tools.guards.claims.tokens import CONTENT, Token

LIMITING = ("scope", "condition")
_ROLES = {"for": "scope", "in": "place", "if": "condition", "except": "exception", "without": "without"}
_BEFORE_A_VERB = ("object", "place", "scope")
_PARTICIPLE = re.compile(r"[^e]ed$|^(?:built|sent|kept|written|made|held|thrown|caught|given|shown|cut)$")
_TAKES_NOUN = re.compile("no|avoid|enable|disable|skip|omit|needs?|requires?|.*用|是|为")


@dataclass(eq=False)
class Term:
    """Roles: subject, verb, object, place, scope, condition, exception, without, tail."""

    key: str
    kind: str
    text: str
    role: str
    families: frozenset[Family]
    quantity: Quantity | None
    code: bool
    # Negative if it comes earlier in time than the rest of the statement, positive if later.
    order: int
    # Its position in a list such as `A, B or C`.
    item: int
    # Its neighbours within one phrase.
    previous: "Term | None" = field(default=None, repr=False)
    following: "Term | None" = field(default=None, repr=False)


class Clause:
    """Goes through the tokens once. Grammar words decide the role of the terms around them."""

    def __init__(self, tokens: list[Token]) -> None:
        self.terms: list[Term] = []
        self.open_ended = False
        self._forces: list[str] = []
        self._role, self._order, self._item, self._bound = "object", 0, 0, ""
        self._has_verb = self._marked = self._plural = False
        self._verb_next = True
        self._last: Term | None = None
        for at, token in enumerate(tokens):
            ahead = tokens[at + 1 : at + 8]
            if token.kind in CONTENT:
                if token.text != "one" or (ahead and ahead[0].kind in CONTENT):
                    self._term(
                        token,
                        noun=bool(ahead)
                        and ahead[0].kind in ("verb", "must", "may", "use")
                        and not self._marked,
                    )
            elif _is_adjective(token, tokens[at - 1 : at], ahead):
                self._term(token._replace(kind="plain"))
            elif token.kind not in ("filler", "only"):
                self._grammar(token, ahead)
            elif token.text in ("that", "which", "who") and self._last and self._last.role != "verb":
                self._role, self._last = "condition", None
            elif token.text in ("里", "中", "内", "上", "里 面") and self._role == "place":
                self._role, self._last, self._verb_next = "object", None, True
            elif token.text.isascii():
                self._last, self._verb_next = None, self._verb_next and token.text not in ("a", "an", "the")
        self._finish()

    @property
    def force(self) -> str:
        if self._forces.count("not") % 2:
            return "not"
        if "optional" in self._forces:
            return "optional"
        return "may" if "may" in self._forces and not self._bound else "must"

    def _term(self, token: Token, noun: bool = False) -> None:
        role = self._role
        if token.kind in ("light", "plain", "name") and not token.code and not noun and self._is_verb(token):
            self._doubt_the_verb(not self._verb_next)
            self._subject()
            self._role, role = "object", "verb"
        families = lexicon().families.get(token.key, frozenset())
        quantity = token.quantity and token.quantity._replace(bound=self._bound)
        term = Term(
            token.key, token.kind, token.text, role, families, quantity, token.code, self._order, self._item
        )
        if self._last:
            term.previous, self._last.following = self._last, term
        self.terms.append(term)
        self._last, self._verb_next, self._plural = term, False, token.text.endswith("s")

    def _is_verb(self, token: Token) -> bool:
        if not token.text.isascii():
            return self._verb_next and self._has_verb and token.key in lexicon().actions
        word = token.text.split()[0].lower()
        certain = lexicon().actions.get(stem(word))
        if _PARTICIPLE.search(word):
            return self._verb_next and self._has_verb
        if self._verb_next:
            return certain is not None and not word.endswith("s")
        overrules = certain and not self._marked and self._role == "object"
        if (self._has_verb and not overrules) or not self._last or self._last.role not in _BEFORE_A_VERB:
            return False
        # A verb agrees with its subject: `the server runs`, `the servers run`.
        agrees = word.endswith("s") != self._plural and not word.endswith("ing")
        return agrees and certain is not None and (certain or self._role == "object")

    def _subject(self) -> None:
        if not self._has_verb:
            self._recast("object", "subject")
        self._has_verb, self._last = True, None

    def _doubt_the_verb(self, found_another: bool) -> None:
        """What looked like a verb may turn out to be a noun: `Test data is kept`."""
        if found_another and not self._marked:
            self._recast("verb", "object")
            self._has_verb = False

    def _recast(self, old: str, new: str) -> None:
        for term in self.terms:
            term.role = new if term.role == old else term.role

    def _grammar(self, token: Token, ahead: list[Token]) -> None:
        kind, after_verb = token.kind, self._last is not None and self._last.role == "verb"
        self._last, self._verb_next = None, False
        numeric = token.text in ("under", "over", "within") and any(later.quantity for later in ahead[:2])
        if numeric or kind in ("most", "least", "more", "less"):
            self._limit(token)
        elif kind in VERBS or kind == "colon":
            self._verb(token)
        elif kind == "comma" and not any(term.role in ("subject", "verb", "object") for term in self.terms):
            self._recast("place", "scope")
            self._role, self._order, self._verb_next = "object", 0, True
        elif kind == "and" or token.text == "、" or (kind == "comma" and _continues_list(ahead)):
            self._item, self._verb_next = self._item + 1, after_verb
        elif kind == "comma":
            self._role = "object" if all(term.kind == "light" for term in self.terms) else "tail"
        elif kind in ("before", "after"):
            self._role, self._order = "scope", 1 if kind == "before" else -1
        elif kind == "next" and not any(term.role == "condition" for term in self.terms):
            self._role, self._order = "object", 1
        elif kind in ("then", "earlier", "later"):
            for term in self.terms:
                term.role, term.order = "scope", {"earlier": 1, "later": -1}.get(kind, 0)
            self._role = "object"
        elif kind == "excepted":
            self._recast("tail", "exception")
        elif kind == "except" or (kind in _ROLES and self._role not in ("condition", "exception", "without")):
            self._role = _ROLES[kind]

    def _verb(self, token: Token) -> None:
        if self._role in ("condition", "exception") and token.text.isascii():
            if token.kind == "not":
                self._term(token._replace(key="not", kind="plain"))
            return
        self._doubt_the_verb(token.kind != "colon" and token.text not in ("no", "off", "out of"))
        self.open_ended |= bool(self.terms) and token.kind == "use"
        self._subject()
        self._forces += [token.kind] if token.kind in FORCES else []
        self._role, self._marked = "object", True
        self._verb_next = token.kind not in ("use", "prefer") and not _TAKES_NOUN.fullmatch(token.text)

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


def _is_adjective(token: Token, behind: list[Token], ahead: list[Token]) -> bool:
    """In `Remove deprecated flags` and `a required field`, nothing is forbidden or required."""
    if token.kind not in FORCES or not re.search("(?:[^e]ed|en|al|[ao]ry)$", token.text):
        return False
    predicate = any(earlier.kind == "verb" or earlier.text in ("we", "I", "have") for earlier in behind)
    return bool(ahead) and ahead[0].kind in CONTENT and not predicate


def _continues_list(ahead: list[Token]) -> bool:
    joints = [token.kind for token in ahead if token.kind not in CONTENT | {"filler", "comma"}]
    return joints[:1] == ["and"]

"""Finds the role of each word in a clause, and whether the clause asks or forbids.

The tokens are read once, from left to right. A word of grammar sets the role of the terms that follow:
after `in` they are a place, after `if` a condition. Terms start out as objects, and when the verb is
found, those before it become the subject.
"""

import re
from typing import Literal, NamedTuple

from vault_tools.guards.claims.clauses import FORCES, VERBS
from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.terms import EARLIER, LATER, UNORDERED, Role, Term
from vault_tools.guards.claims.tokens import CONTENT, Token
from vault_tools.guards.claims.word_forms import base_form

Force = Literal["must", "may", "optional", "not"]

# How far to look for the `or` that shows a comma to be part of a list.
_LOOKAHEAD_TOKENS = 7

_ROLE_AFTER: dict[str, Role] = {"for": "scope", "in": "place", "if": "condition", "without": "without"}
# A preposition does not end these: all of `when running in CI` is the condition.
_LASTING_ROLES = ("condition", "exception", "without")
# Chinese puts these words after their phrase: 测试时, 合并前, 合并后.
_ORDER_OF_PHRASE_BEFORE = {"then": UNORDERED, "earlier": LATER, "later": EARLIER}
_ENDS_CHINESE_PLACE = ("里", "中", "内", "上", "里 面")

_IRREGULAR_PARTICIPLES = {
    "built",
    "sent",
    "kept",
    "written",
    "made",
    "held",
    "thrown",
    "caught",
    "given",
    "shown",
    "cut",
}
_ADJECTIVE_ENDING = re.compile("(?:[^e]ed|en|al|[ao]ry)$")
# A noun follows these (`avoid mocks`), where a verb follows the others (`never mock`).
_TAKES_NOUN = re.compile("no|avoid|enable|disable|skip|omit|needs?|requires?|.*用|是|为")


class Clause(NamedTuple):
    """The terms of a clause, and what it says of them."""

    force: Force
    terms: list[Term]
    # `A uses B` leaves room for A to use C as well.
    open_ended: bool


def parse_clause(tokens: list[Token]) -> Clause:
    """Return a clause's terms with their roles, and its force."""
    parser = _Parser()
    previous = None
    for at, token in enumerate(tokens):
        parser.read(token, previous, ahead=tokens[at + 1 : at + 1 + _LOOKAHEAD_TOKENS])
        previous = token
    return parser.finish()


class _Parser:
    """What is known of a clause after the tokens that have been read so far."""

    def __init__(self) -> None:
        self._terms: list[Term] = []
        self._forces: list[str] = []
        self._open_ended = False
        # What the next term gets.
        self._role: Role = "object"
        self._order = UNORDERED
        self._item = 0
        self._bound = ""
        # The last term, until a word of grammar ends its phrase.
        self._phrase_end: Term | None = None
        # A clause may open with its verb, as an instruction does.
        self._expects_verb = True
        self._has_verb = False
        # After `is`, `must` or `never`, the subject and the verb are no longer a guess.
        self._has_grammar_verb = False

    def read(self, token: Token, previous: Token | None, ahead: list[Token]) -> None:
        """Take in the next token."""
        next_kind = ahead[0].kind if ahead else None
        if token.kind in CONTENT:
            self._read_content(token, next_kind)
        elif _is_adjective(token, previous, next_kind):
            self._add_word(token._replace(kind="plain"))
        elif token.kind in ("filler", "only"):
            self._read_filler(token)
        else:
            self._read_grammar(token, ahead)

    def finish(self) -> Clause:
        """Return the clause, after applying what a later word says of the earlier terms."""
        # In `A before B` only B has an order so far, and A gets the opposite.
        order = next((term.order for term in self._terms if term.order), UNORDERED)
        for term in self._terms:
            if term.order == UNORDERED:
                term.order = -order
            # In `3 retries at most`, the bound follows its number.
            if term.quantity and not term.quantity.bound:
                term.quantity = term.quantity._replace(bound=self._bound)
        return Clause(force=self._force(), terms=self._terms, open_ended=self._open_ended)

    def _force(self) -> Force:
        # Two negations cancel: `never skip tests`.
        if self._forces.count("not") % 2:
            return "not"
        if "optional" in self._forces:
            return "optional"
        # `May have at most 3` is a limit, and no permission.
        if "may" in self._forces and not self._bound:
            return "may"
        return "must"

    # Words that name something

    def _read_content(self, token: Token, next_kind: str | None) -> None:
        if token.text == "one" and next_kind not in CONTENT:
            # A pronoun, as in `create a new one`.
            return
        if next_kind in ("verb", "must", "may", "use") and not self._has_grammar_verb:
            # A noun, as in `Review is required`.
            self._add_term(token, self._role)
        else:
            self._add_word(token)

    def _add_word(self, token: Token) -> None:
        """Add a word as the verb if it reads as one, and otherwise in the current role."""
        if not self._is_verb(token):
            self._add_term(token, self._role)
            return
        if not self._expects_verb:
            self._withdraw_guessed_verb()
        self._close_subject()
        self._role = "object"
        self._add_term(token, "verb")

    def _add_term(self, token: Token, role: Role) -> None:
        term = Term(
            key=token.key,
            kind=token.kind,
            text=token.text,
            quantity=token.quantity and token.quantity._replace(bound=self._bound),
            code=token.code,
            role=role,
            families=lexicon().families.get(token.key, frozenset()),
            order=self._order,
            item=self._item,
            previous=self._phrase_end,
        )
        if self._phrase_end:
            self._phrase_end.following = term
        self._terms.append(term)
        self._phrase_end = term
        self._expects_verb = False

    def _is_verb(self, token: Token) -> bool:
        if token.code or token.kind not in ("light", "plain", "name"):
            return False
        # As in `must be signed` or 必须签名.
        completes_verb = self._expects_verb and self._has_verb
        if not token.text.isascii():
            return completes_verb and token.key in lexicon().actions
        word = token.text.split()[0].lower()
        if _is_participle(word):
            return completes_verb
        if base_form(word) not in lexicon().actions:
            return False
        if self._expects_verb:
            # `Test the API`, but not `Tests need fixtures`.
            return not word.endswith("s")
        return self._follows_its_subject(word)

    def _follows_its_subject(self, word: str) -> bool:
        """Return whether a word that can be a verb is one here, with the terms before it as its subject."""
        subject = self._phrase_end
        if subject is None or subject.role not in ("object", "place", "scope"):
            return False
        # A verb agrees with its subject: `the server runs`, `the servers run`.
        if word.endswith("ing") or word.endswith("s") == subject.text.endswith("s"):
            return False
        is_rarely_noun = lexicon().actions[base_form(word)]
        if self._has_verb:
            # In `Build artifacts expire`, `expire` is a surer verb than `build` was.
            return is_rarely_noun and self._role == "object" and not self._has_grammar_verb
        return is_rarely_noun or self._role == "object"

    def _withdraw_guessed_verb(self) -> None:
        """Make a noun of what looked like the verb, now that another has come: `Test data is kept`."""
        if not self._has_grammar_verb:
            self._change_role("verb", "object")
            self._has_verb = False

    def _close_subject(self) -> None:
        """Note that a verb has come. The objects before the first one are its subject."""
        if not self._has_verb:
            self._change_role("object", "subject")
        self._has_verb = True
        self._phrase_end = None

    def _change_role(self, old: Role, new: Role) -> None:
        for term in self._terms:
            if term.role == old:
                term.role = new

    def _has_role(self, *roles: Role) -> bool:
        return any(term.role in roles for term in self._terms)

    # Words of grammar

    def _read_filler(self, token: Token) -> None:
        follows_noun = self._phrase_end is not None and self._phrase_end.role != "verb"
        if token.text in ("that", "which", "who") and follows_noun:
            # `Tests that need a network`.
            self._role = "condition"
            self._phrase_end = None
        elif token.text in _ENDS_CHINESE_PLACE and self._role == "place":
            self._return_to_main_clause()
            self._phrase_end = None
        elif token.text.isascii():
            self._phrase_end = None
            if token.text in ("a", "an", "the"):
                self._expects_verb = False

    def _read_grammar(self, token: Token, ahead: list[Token]) -> None:
        follows_verb = self._phrase_end is not None and self._phrase_end.role == "verb"
        self._phrase_end = None
        self._expects_verb = False
        kind = token.kind
        if _is_limit(token, ahead):
            self._read_limit(token)
        elif kind in VERBS or kind == "colon":
            self._read_grammar_verb(token)
        elif kind == "comma" and not self._has_role("subject", "verb", "object"):
            # The end of an opening phrase: `In production, ...`.
            self._change_role("place", "scope")
            self._order = UNORDERED
            self._return_to_main_clause()
        elif _separates_items(token, ahead):
            self._item += 1
            # `Lint and format the code` lists verbs.
            self._expects_verb = follows_verb
        elif kind == "comma":
            self._role = "object" if all(term.is_light for term in self._terms) else "tail"
        elif kind in ("before", "after", "next", *_ORDER_OF_PHRASE_BEFORE):
            self._read_time_word(kind)
        elif kind == "excepted":
            # Chinese puts the word after the exception: ..., 测试除外.
            self._change_role("tail", "exception")
        elif kind == "except":
            self._role = "exception"
        elif kind in _ROLE_AFTER and self._role not in _LASTING_ROLES:
            self._role = _ROLE_AFTER[kind]

    def _return_to_main_clause(self) -> None:
        self._role = "object"
        self._expects_verb = True

    def _read_grammar_verb(self, token: Token) -> None:
        """Take in `is`, `use`, `must`, `never` or the like, or a colon, which reads as `is`."""
        if self._role in ("condition", "exception") and token.text.isascii():
            # This verb belongs to the condition, where only a negation matters.
            if token.kind == "not":
                self._add_word(token._replace(key="not", kind="plain"))
            return
        # These can follow the real verb: `Commit no secrets`, `Keep secrets out of logs`.
        if token.kind != "colon" and token.text not in ("no", "off", "out of"):
            self._withdraw_guessed_verb()
        if token.kind == "use" and self._terms:
            self._open_ended = True
        if token.kind in FORCES:
            self._forces.append(token.kind)
        self._close_subject()
        self._role = "object"
        self._has_grammar_verb = True
        self._expects_verb = token.kind not in ("use", "prefer") and not _TAKES_NOUN.fullmatch(token.text)

    def _read_limit(self, token: Token) -> None:
        is_ceiling = token.kind in ("most", "less") or token.text in ("under", "within")
        if token.kind not in ("most", "least") and self._force() == "not":
            # `Must not exceed 30` asks for at most 30.
            self._forces.remove("not")
            is_ceiling = not is_ceiling
        self._bound = "most" if is_ceiling else "least"

    def _read_time_word(self, kind: str) -> None:
        if kind in ("before", "after"):
            self._role = "scope"
            self._order = LATER if kind == "before" else EARLIER
        elif kind in _ORDER_OF_PHRASE_BEFORE:
            for term in self._terms:
                term.role = "scope"
                term.order = _ORDER_OF_PHRASE_BEFORE[kind]
            self._role = "object"
        elif not self._has_role("condition"):
            # `A, then B` gives an order, but `if A, then B` does not.
            self._role = "object"
            self._order = LATER


def _is_participle(word: str) -> bool:
    """Return whether a word is like `signed` or `built`, and not like `need`."""
    is_regular = word.endswith("ed") and word != "ed" and not word.endswith("eed")
    return is_regular or word in _IRREGULAR_PARTICIPLES


def _is_adjective(token: Token, previous: Token | None, next_kind: str | None) -> bool:
    """Return whether a word of force only describes a noun: `deprecated flags`, `a required field`."""
    if token.kind not in FORCES or not _ADJECTIVE_ENDING.search(token.text):
        return False
    if previous and (previous.kind == "verb" or previous.text in ("we", "I", "have")):
        return False
    return next_kind in CONTENT


def _is_limit(token: Token, ahead: list[Token]) -> bool:
    """Return whether a word sets a floor or a ceiling. `Under` does so only shortly before a number."""
    if token.kind in ("most", "least", "more", "less"):
        return True
    return token.text in ("under", "over", "within") and any(later.quantity for later in ahead[:2])


def _separates_items(token: Token, ahead: list[Token]) -> bool:
    """Return whether a token stands between the items of a list, as both do in `A, B or C`."""
    if token.kind == "and" or token.text == "、":
        return True
    if token.kind != "comma":
        return False
    grammar = (later.kind for later in ahead if later.kind not in (*CONTENT, "filler", "comma"))
    return next(grammar, None) == "and"

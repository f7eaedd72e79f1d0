"""Splits a claim's tokens into clauses that each say one thing, leaving out reasons and anecdotes."""

from collections.abc import Iterator
from itertools import groupby, takewhile

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.tokens import CONTENT, Token

# The kinds of token that ask, allow or forbid.
FORCES = frozenset({"must", "prefer", "may", "optional", "not"})
# The kinds of token that are verbs of grammar.
VERBS = FORCES | {"verb", "use"}

# English starts a condition with one of the first, and Chinese ends one with one of the second.
_OPENS_CONDITION = frozenset({"if", "for", "in", "before", "after", "except", "because"})
_CLOSES_CONDITION = frozenset({"then", "earlier", "later"})
# Only a token of these kinds, or with this text, can end a clause or start a rejected alternative.
_DIVIDING_KINDS = frozenset({"comma", "and", "colon", "but", "instead", "over"})
_DIVIDING_WORDS = frozenset({"to", "not", "never"})

_LOOKAHEAD_TOKENS = 11
# The most tokens of the B in `Prefer A to B`. After more, the `to` starts a purpose.
_REJECTED_AFTER_TO_TOKENS = 2
# The most tokens of the B in `Use A, not B`. More are a ban of their own.
_REJECTED_AFTER_NOT_TOKENS = 3
# The most tokens of a value, as in `The port is fixed: 8080`. More are a clause.
_VALUE_TOKENS = 2


def split_clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    """Yield the clauses. One that names a rejected alternative starts with a token of the kind "instead"."""
    is_first = True
    for is_stop, sentence in groupby(tokens, key=lambda token: token.kind == "stop"):
        if is_stop:
            continue
        for clause in _split_sentence(_drop_reason(list(sentence))):
            if _kinds(clause) & CONTENT and (is_first or not _is_remark(clause)):
                yield clause
                is_first = False


def _is_remark(clause: list[Token]) -> bool:
    """Return whether a clause only comments on a rule: `It saves time`, `That broke the build`."""
    kinds = _kinds(clause)
    return "story" in kinds or (clause[0].kind == "it" and not kinds & VERBS)


def _drop_reason(sentence: list[Token]) -> list[Token]:
    """Return a sentence without the part that says why."""
    kinds = [token.kind for token in sentence]
    if "because" not in kinds:
        return sentence
    at = kinds.index("because")
    word = sentence[at].text
    rest = sentence[at + 1 :]
    if at == 0 and word in ("so", "otherwise"):
        return rest
    if at == 0 and "comma" in kinds:
        # `Since CI is slow, skip it`.
        return sentence[kinds.index("comma") + 1 :]
    if word == "so" and kinds[at - 1] == "comma" and _starts_instruction(rest):
        # `CI is slow, so skip it`.
        return rest
    return sentence[:at]


def _starts_instruction(tokens: list[Token]) -> bool:
    return bool(tokens) and (tokens[0].kind in VERBS or tokens[0].text in lexicon().actions)


def _split_sentence(sentence: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for at, token in enumerate(sentence):
        if token.kind not in _DIVIDING_KINDS and token.text not in _DIVIDING_WORDS:
            clause.append(token)
            continue
        window = sentence[at + 1 : at + 1 + _LOOKAHEAD_TOKENS]
        ahead = [later for later in window if later.kind != "filler"]
        if _starts_rejection(token, clause, ahead):
            yield clause
            clause = [token._replace(kind="instead")]
        elif _ends_clause(token, clause, ahead):
            yield clause
            clause = []
        else:
            clause.append(token)
    yield clause


def _starts_rejection(token: Token, clause: list[Token], ahead: list[Token]) -> bool:
    """Return whether a token brings in a rejected alternative: `instead of B`, `over B`, `, not B`."""
    if not clause:
        return token.kind == "instead"
    if token.kind == "over":
        return "prefer" in _kinds(clause)
    if token.text == "to" and clause[0].kind == "prefer":
        return len(clause) > 1 and len(ahead) <= _REJECTED_AFTER_TO_TOKENS
    if token.text in ("not", "never") and clause[-1].kind in ("comma", "and"):
        rejected = _next_phrase(ahead)
        is_noun_phrase = len(rejected) <= _REJECTED_AFTER_NOT_TOKENS and not _kinds(rejected) & VERBS
        return is_noun_phrase and _is_complete(clause[:-1])
    return token.kind == "instead" or (token.text == "not" and clause[-1].kind in CONTENT)


def _ends_clause(token: Token, clause: list[Token], ahead: list[Token]) -> bool:
    """Return whether a token stands between two clauses, and not inside one."""
    if token.kind not in ("comma", "and", "colon"):
        return token.kind == "but"
    if token.kind == "comma" and clause and clause[0].kind == "instead":
        return True
    phrase = _next_phrase(ahead)
    if not phrase or not _is_complete(clause):
        return False
    first = phrase[0]
    qualifies_clause = first.kind in ("next", "except", "if", "and") or phrase[-1].kind == "excepted"
    if qualifies_clause or _starts_rejection(first, [*clause, token], ahead[1:]):
        return False
    if token.kind == "colon":
        # A bare `Forbidden:` governs what follows it.
        is_whole = _kinds(clause) & VERBS and _kinds(clause) & CONTENT
        return bool(is_whole) and len(phrase) > _VALUE_TOKENS
    if token.kind == "and":
        return first.kind in VERBS or token.text in ("并", "并 且", "且")
    # Chinese joins whole clauses with commas.
    is_chinese = token.text == "," and not all(later.text.isascii() for later in phrase)
    # `Don't mock it, run it`.
    corrects_ban = "not" in _kinds(clause) and first.kind == "light"
    return is_chinese or corrects_ban or first.kind == "it" or bool(_kinds(phrase) & VERBS)


def _is_complete(clause: list[Token]) -> bool:
    """Return whether there is more than a leading condition, such as `When testing` or `测试时`."""
    kinds = [token.kind for token in clause if token.kind != "filler"]
    if not kinds or kinds[-1] in _CLOSES_CONDITION:
        return False
    if kinds[0] not in _OPENS_CONDITION or "comma" in kinds:
        return True
    return kinds[0] != "if" and not VERBS.isdisjoint(kinds)


def _next_phrase(tokens: list[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.kind not in ("comma", "if", "but"), tokens))


def _kinds(tokens: list[Token]) -> set[str]:
    return {token.kind for token in tokens}

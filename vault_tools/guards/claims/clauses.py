"""Split a claim's tokens into clauses that each say one thing, leaving out reasons and anecdotes."""

from collections.abc import Iterator
from itertools import groupby

from vault_tools.guards.claims.lexicon import lexicon
from vault_tools.guards.claims.tokens import CONTENT, Token

FORCES = frozenset({"must", "prefer", "may", "optional", "not"})
VERBS = FORCES | {"verb", "use"}
_OPENERS = frozenset({"if", "for", "in", "before", "after", "except", "because"})
_CLOSERS = frozenset({"then", "earlier", "later"})


def clauses(tokens: list[Token]) -> Iterator[list[Token]]:
    """A clause that names a rejected alternative starts with a token of the kind "instead"."""
    first = True
    for stop, sentence in groupby(tokens, key=lambda token: token.kind == "stop"):
        for clause in () if stop else _split(_without_reason(list(sentence))):
            kinds = {token.kind for token in clause}
            remark = "story" in kinds or (bool(clause) and clause[0].kind == "it" and not kinds & VERBS)
            if kinds & CONTENT and (first or not remark):
                yield clause
                first = False


def _without_reason(sentence: list[Token]) -> list[Token]:
    kinds = [token.kind for token in sentence]
    if "because" not in kinds:
        return sentence
    at = kinds.index("because")
    if at == 0 and sentence[0].text in ("so", "otherwise"):
        return sentence[1:]
    if at == 0 and "comma" in kinds:
        return sentence[kinds.index("comma") + 1 :]
    if (
        sentence[at].text == "so"
        and sentence[at - 1].kind == "comma"
        and _starts_an_order(sentence[at + 1 :])
    ):
        return sentence[at + 1 :]
    return sentence[:at]


def _starts_an_order(tokens: list[Token]) -> bool:
    """In `CI is slow, so skip it` the reason comes first."""
    return bool(tokens) and (tokens[0].kind in VERBS or tokens[0].text in lexicon().actions)


def _split(sentence: list[Token]) -> Iterator[list[Token]]:
    clause: list[Token] = []
    for at, token in enumerate(sentence):
        ahead = [later for later in sentence[at + 1 : at + 12] if later.kind != "filler"]
        if _rejects(token, clause, ahead):
            yield clause
            clause = [token._replace(kind="instead")]
        elif token.kind == "but" or (token.kind in ("comma", "and", "colon") and _ends(clause, token, ahead)):
            yield clause
            clause = []
        else:
            clause.append(token)
    yield clause


def _rejects(token: Token, clause: list[Token], ahead: list[Token]) -> bool:
    if not clause:
        return token.kind == "instead"
    if token.kind == "over":
        return any(earlier.kind == "prefer" for earlier in clause)
    if token.text == "to" and clause[0].kind == "prefer":
        return len(clause) > 1 and len(ahead) <= 2
    if token.text in ("not", "never") and clause[-1].kind in ("comma", "and"):
        return _is_whole(clause[:-1]) and len(_segment(ahead)) <= 3 and not _kinds(_segment(ahead)) & VERBS
    return token.kind == "instead" or (token.text == "not" and clause[-1].kind in CONTENT)


def _ends(clause: list[Token], joint: Token, ahead: list[Token]) -> bool:
    if clause and clause[0].kind == "instead" and joint.kind == "comma":
        return True
    segment = _segment(ahead)
    if not segment or not _is_whole(clause) or segment[0].kind in ("next", "except", "if", "and"):
        return False
    if segment[-1].kind == "excepted" or _rejects(segment[0], [*clause, joint], ahead[1:]):
        return False
    if joint.kind == "colon":
        return bool(_kinds(clause) & VERBS) and len(segment) > 2
    if joint.kind == "and" and joint.text.isascii():
        return segment[0].kind in VERBS
    if joint.kind == "and":
        return joint.text in ("并", "并 且", "且") or segment[0].kind in VERBS
    chinese = joint.text == "," and not all(token.text.isascii() for token in segment)
    instruction = "not" in _kinds(clause) and segment[0].kind == "light"
    return chinese or instruction or segment[0].kind == "it" or bool(_kinds(segment) & VERBS)


def _is_whole(clause: list[Token]) -> bool:
    """Whether there is more than a leading condition, such as `When testing` or `测试时`."""
    kinds = [token.kind for token in clause if token.kind != "filler"]
    if not kinds or kinds[-1] in _CLOSERS:
        return False
    return kinds[0] not in _OPENERS or "comma" in kinds or (kinds[0] != "if" and bool(VERBS & set(kinds)))


def _segment(tokens: list[Token]) -> list[Token]:
    ends = (at for at, token in enumerate(tokens) if token.kind in ("comma", "if", "but"))
    return tokens[: next(ends, len(tokens))]


def _kinds(tokens: list[Token]) -> set[str]:
    return {token.kind for token in tokens}

"""What a person typed, as the terms to look for. No character has a special meaning."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_tools.search.analysis import count_terms, terms_of, whole_terms

_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by can could
    did didn do does doesn doing don each for from had has have having he her here hers him his how i if in
    into is isn it its just me more most much many my myself no nor not of on or other our ours own same she
    should so some such than that the their theirs them then there these they this those through to too
    until us very was wasn we were what when where which while who whom whose why will with would you your
    yours
    的 了 是 在 和 吗 呢 吧 啊 我 你 们 我们 什 么 什么 怎 怎么 如何 哪 哪些 哪个 哪里 谁
    为什 多少 这 那 个 有 请 问
"""
FUNCTION_WORDS = frozenset(count_terms(_FUNCTION_WORDS))


class Query(NamedTuple):
    """`keywords` has, for each keyword, the terms that an entry needs to match it. A question has none."""

    text: str
    terms: tuple[str, ...]
    keywords: tuple[tuple[str, ...], ...]


def parse(arguments: Sequence[str]) -> Query:
    text = " ".join(arguments)
    terms = _telling([term for word in text.split() for term in terms_of(word)])
    if len(arguments) == 1 and len(text.split()) > 1:
        return Query(text, terms, ())
    keywords = dict.fromkeys(_telling(whole_terms(argument)) for argument in arguments)
    return Query(text, terms, tuple(keyword for keyword in keywords if keyword and keyword[0] in terms))


def _telling(terms: Sequence[str]) -> tuple[str, ...]:
    """The terms without function words, unless those are all there is."""
    return tuple(dict.fromkeys([term for term in terms if term not in FUNCTION_WORDS] or terms))

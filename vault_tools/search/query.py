"""What a person typed, as the terms to look for. No character has a special meaning."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_tools.search.analysis import count_terms, is_unspaced, parts_of, terms_of, whole_terms
from vault_tools.text import periods

_ENGLISH = """
    a about after again all also am an and any are as at be because been before being both but by can could
    did didn do does doesn doing don each for from had has have having he her here hers him his how i if in
    into is isn it its just me more most much many my myself no nor not of on or other our ours own same she
    should so some such than that the their theirs them then there these they this those through to too
    until us very was wasn we were what when where which while who whom whose why will with would you your
    yours
"""
_CHINESE = """
    的 了 是 在 和 吗 呢 吧 啊 我 你 们 我们 什 么 什么 怎 怎么 如何 哪 哪些 哪个 哪里 谁
    为什 多少 这 那 个 有 请 问
"""
FUNCTION_WORDS = frozenset([*count_terms(_ENGLISH), *_CHINESE.split()])


class Query(NamedTuple):
    """`terms` are scored. `words` are those among them that stand for a whole word of the query.

    `keywords` has, for each keyword, the terms that an entry needs to match it; a question has none.
    `parts` has the pieces of each identifier. `is_only_time` marks a query that names a time and no topic.
    """

    text: str
    terms: tuple[str, ...]
    words: tuple[str, ...]
    parts: dict[str, tuple[str, ...]]
    keywords: tuple[tuple[str, ...], ...] = ()
    period: periods.Period | None = None
    is_only_time: bool = False


def parse(arguments: Sequence[str], as_of: float) -> Query:
    query = of_text(" ".join(arguments))
    if len(arguments) > 1 or len(query.text.split()) == 1:
        keywords = dict.fromkeys(_telling(whole_terms(argument)) for argument in arguments)
        query = query._replace(keywords=tuple(k for k in keywords if k and k[0] in query.terms))
    if period := periods.find(query.text, as_of):
        # The time is matched against dates, so an entry need not hold its words to be on the topic.
        topic = _words(query.text.lower().replace(period.words, " "))
        query = query._replace(period=period, words=topic or query.words, is_only_time=not topic)
    return query


def of_text(text: str) -> Query:
    terms = _telling([term for word in text.split() for term in terms_of(word)])
    return Query(text, terms, _words(text) or terms, parts_of(text))


def _words(text: str) -> tuple[str, ...]:
    """A pair of characters that includes a function word mostly straddles two words."""
    terms = (term for term in whole_terms(text) if term not in FUNCTION_WORDS)
    return tuple(dict.fromkeys(t for t in terms if not is_unspaced(t) or FUNCTION_WORDS.isdisjoint(t)))


def _telling(terms: Sequence[str]) -> tuple[str, ...]:
    """The terms without function words, unless those are all there is."""
    return tuple(dict.fromkeys([term for term in terms if term not in FUNCTION_WORDS] or terms))

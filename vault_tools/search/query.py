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
    """A query, analysed."""

    text: str
    # What is scored.
    terms: tuple[str, ...]
    # Those of the terms that stand for a whole word of the query.
    words: tuple[str, ...]
    # The pieces of each identifier.
    parts: dict[str, tuple[str, ...]]
    # For each keyword, the terms that an entry needs to match it. A question has none.
    keywords: tuple[tuple[str, ...], ...] = ()
    period: periods.Period | None = None
    # Whether the query names a time and no topic.
    is_only_time: bool = False


def parse(arguments: Sequence[str], as_of: float) -> Query:
    """Return the query that a search's arguments make: keywords, or one question, and perhaps a time."""
    query = parse_text(" ".join(arguments))
    is_question = len(arguments) <= 1 and len(query.text.split()) != 1
    if not is_question:
        query = query._replace(keywords=_keywords(arguments, query.terms))
    period = periods.find(query.text, as_of)
    if period is None:
        return query
    # The time is matched against dates, so an entry need not hold its words to be on the topic.
    topic = content_words(query.text.lower().replace(period.words, " "))
    return query._replace(period=period, words=topic or query.words, is_only_time=not topic)


def parse_text(text: str) -> Query:
    """Return the query for a plain text, with no keywords and no time."""
    terms = _drop_function_words([term for word in text.split() for term in terms_of(word)])
    return Query(text=text, terms=terms, words=content_words(text) or terms, parts=parts_of(text))


def _keywords(arguments: Sequence[str], scored_terms: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Return the terms of each distinct argument, leaving out arguments that are not scored."""
    keywords = dict.fromkeys(_drop_function_words(whole_terms(argument)) for argument in arguments)
    return tuple(terms for terms in keywords if terms and terms[0] in scored_terms)


def content_words(text: str) -> tuple[str, ...]:
    """Return the distinct whole terms of `text` that are not function words."""
    words = []
    for term in whole_terms(text):
        # A pair of characters that includes a function word mostly straddles two words.
        straddles_words = is_unspaced(term) and not FUNCTION_WORDS.isdisjoint(term)
        if term not in FUNCTION_WORDS and not straddles_words:
            words.append(term)
    return tuple(dict.fromkeys(words))


def _drop_function_words(terms: Sequence[str]) -> tuple[str, ...]:
    """Return the distinct terms without function words, unless those are all there is."""
    kept = [term for term in terms if term not in FUNCTION_WORDS]
    return tuple(dict.fromkeys(kept or terms))

"""Reads a request such as "everything about the Acme contract last April" as a topic and a time range."""

import re
import unicodedata
from typing import NamedTuple

from vault_tools.erasure import chinese_requests
from vault_tools.errors import UsageError
from vault_tools.search.analysis import is_unspaced, whole_terms
from vault_tools.search.query import FUNCTION_WORDS
from vault_tools.text import dates, time_ranges
from vault_tools.text.phrases import phrase
from vault_tools.text.time_ranges import TimeRange

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」')
# Where a Latin word touches Chinese that may name a time, with no space between them.
_UNSPACED_TIME = re.compile(
    r"(?<=[a-zA-Z])(?=\d+[年月])|(?<=[a-zA-Z0-9])(?=[上这本昨今去前最过])|(?<=[年月周天日号])(?=[a-zA-Z])"
)
# The spaces, or the 的, that people put inside a Chinese date: 去年 4 月, 去年的四月, 3 月 到 5 月.
_GAP_IN_DATE = re.compile(
    r"(?<=\d) (?=[年月日号])"
    r"|(?<=[年月到至从]) ?的? ?(?=[\d一二三四五六七八九十]+ ?[年月日号])"
    r"|(?<=[月日号]) (?=[到至])"
)
_WORD_SEPARATOR = re.compile(r"[\s,;!?。、]+")

_VERB = re.compile(r"^\W*(?:please )?(?:forget|erase|delete|remove|wipe|purge)\b", re.IGNORECASE)
_CONTENT = (
    "everything|anything|whatever|memor(?:y|ies)|notes?|entr(?:y|ies)|info(?:rmation)?|details|things|stuff"
)
_ABOUT = "about|regarding|concerning|(?:related|relating) to|to do with|mentioning|involving|that mentions?"
_ENGLISH_FILLERS = (
    # "notes that I wrote about", but not the "notes" of "release notes for".
    rf"(?:{_CONTENT})(?: (?:that )?(?:i|we|you)(?:'ve| have)? \w+(?: you)?)?"
    rf"(?= (?:{_ABOUT}|on|of|from)\b|\W*$)",
    "(?:i|we|you) (?:said|told you|discussed|wrote|saved|know)",
    _ABOUT,
    "everything|anything|every|please",
    "(?:mentions?|traces?|records?) of|references? to",
)
_FILLER = re.compile(rf"\b(?:{'|'.join(_ENGLISH_FILLERS)})\b", re.IGNORECASE)


class Understood(NamedTuple):
    """What a request asks to erase: text that has all the words and was written in the period."""

    words: tuple[str, ...]
    period: TimeRange | None

    def __str__(self) -> str:
        topic = f"text that has all of these words: {', '.join(self.words)}"
        if self.period is None:
            return f"{topic}; from any time"
        written = "written"
        if self.period.start > time_ranges.BEGINNING:
            written += f" from {dates.day(self.period.start)}"
        if self.period.end < time_ranges.FOREVER:
            written += f" up to and including {dates.day(self.period.end - 1)}"
        return f"{topic}; {written} (UTC)"


def understand(request: str, now: float) -> Understood:
    """Return a request's topic and time. Words in double quotes are topic, whatever else they could mean."""
    request = unicodedata.normalize("NFKC", request)
    quoted = " ".join("".join(groups) for groups in _QUOTED.findall(request))
    quoted_words = [word for word in quoted.split() if whole_terms(word)]

    rest = _GAP_IN_DATE.sub("", _collapse_spaces(_QUOTED.sub(" ", request)))
    rest = _UNSPACED_TIME.sub(" ", rest)
    period = None
    if found := time_ranges.find(rest, now):
        period = found.range
        rest = rest.replace(found.words, " ")

    words = tuple(dict.fromkeys([*quoted_words, *_topic_words(rest)]))
    if not words:
        hint = phrase(
            'Say what it is about, as in `memory forget "the Acme contract last April"`, or use {--path}.'
        )
        raise UsageError("The request names no topic, so it would match everything.", hint)
    return Understood(words=words, period=period)


def _topic_words(text: str) -> list[str]:
    """Return the words of `text` that are neither the request's own wording nor function words."""
    without_verb = _collapse_spaces(_VERB.sub("", text))
    typed = _WORD_SEPARATOR.split(_FILLER.sub(" ", without_verb))
    words = [word for text in typed for word in chinese_requests.topic_words(text)]
    meaningful = [word.strip(":()'").rstrip(".") for word in words if not _is_function_word(word)]
    return chinese_requests.without_kinds(meaningful)


def _is_function_word(word: str) -> bool:
    """Return whether `word` says nothing by itself. In Chinese, it may be several function words in a row."""
    return all(
        term in FUNCTION_WORDS or (is_unspaced(term) and FUNCTION_WORDS.issuperset(term))
        for term in whole_terms(word)
    )


def _collapse_spaces(text: str) -> str:
    return " ".join(text.split())

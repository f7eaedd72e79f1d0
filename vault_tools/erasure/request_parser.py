"""Reads a request such as "everything about the Acme contract last April" as a topic and a time range."""

import re
import time
import unicodedata
from typing import NamedTuple

from vault_tools.errors import UsageError
from vault_tools.search.analysis import is_unspaced, whole_terms
from vault_tools.search.query import FUNCTION_WORDS
from vault_tools.text import periods

_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」')
_VERB = re.compile(r"^\W*(?:please )?(?:forget|erase|delete|remove|wipe|purge)\b", re.IGNORECASE)
_ALL = (
    "everything|anything|whatever|memor(?:y|ies)|notes?|entr(?:y|ies)|info(?:rmation)?|details|things|stuff"
)
_ABOUT = "about|regarding|concerning|(?:related|relating) to|to do with|mentioning|involving|that mentions?"
_FILLER = re.compile(
    rf"\b(?:(?:{_ALL})(?: (?:that )?(?:i|we|you)(?:'ve| have)? \w+(?: you)?)?"
    rf"(?= (?:{_ABOUT}|on|of|from)\b|\W*$)"
    rf"|(?:i|we|you) (?:said|told you|discussed|wrote|saved|know)|{_ABOUT}"
    r"|everything|anything|every|please|(?:mentions?|traces?|records?) of|references? to)\b"
    r"|^请?(?:帮我)?把?|忘掉|忘记|忘了|删除|删掉|抹掉|清除|擦除|关于|有关|相关|涉及|所有|全部|一切|任何|的"
    r"|(?<![^\W的有部切关])(?:内容|信息|记忆|记录|事情|东西|资料|事)(?=都?(?:[忘删抹清擦]|\W|$))|都(?=[忘删抹清擦])",
    re.IGNORECASE,
)
_YEARS_BACK = {"今": 0, "去": 1, "前": 2}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t?ember|ober)?\b"
_RANGE = re.compile(
    rf"(?:\b(?:between|from) )(?P<first>(?:{_MONTH}|\d)[\w ,/-]{{0,18}}?) (?:and|to|until|through) "
    rf"(?P<last>(?:{_MONTH}|\d)[\w,/-]*(?: \d[\w,]*| {_MONTH}){{0,2}})"
    r"|从?(?P<start>(?:\d{4}年)?[\d一二三四五六七八九十]+月(?:\d+[日号])?)[到至]"
    r"(?P<end>(?:\d{4}年)?[\d一二三四五六七八九十]+月(?:\d+[日号])?)(?:之间|期间)?",
    re.IGNORECASE,
)
_BOUND = re.compile(rf"\b(before|until|since|after) (?={_MONTH}|\d{{4}}\b(?![-/]))", re.IGNORECASE)
_FOREVER = 2.0**40


class Understood(NamedTuple):
    """`period` runs from its first moment up to its second, in POSIX seconds."""

    words: tuple[str, ...]
    period: tuple[float, float] | None

    def __str__(self) -> str:
        said = f"text that has all of these words: {', '.join(self.words)}"
        if self.period is None:
            return f"{said}; from any time"
        start, end = self.period
        since = f" from {_day(start)}" * (start > 0) + f" up to and including {_day(end - 1)}" * (
            end < _FOREVER
        )
        return f"{said}; written{since} (UTC)"


def understand(request: str, now: float) -> Understood:
    """Words in double quotes are topic, whatever else they could mean."""
    request = unicodedata.normalize("NFKC", request)
    quoted = " ".join("".join(found) for found in _QUOTED.findall(request)).split()
    period, rest = _time(" ".join(_QUOTED.sub(" ", request).split()), now)
    typed = re.split(r"[\s,;!?。、]+", _FILLER.sub(" ", " ".join(_VERB.sub("", rest).split())))
    telling = [word.strip(":()'").rstrip(".") for word in typed if not _says_nothing(word)]
    if not (words := tuple(dict.fromkeys([*filter(whole_terms, quoted), *telling]))):
        hint = 'Say what it is about, as in `memory forget "the Acme contract last April"`, or use --path.'
        raise UsageError("The request names no topic, so it would match everything.", hint)
    return Understood(words, period)


def _says_nothing(word: str) -> bool:
    terms = whole_terms(word)
    return all(t in FUNCTION_WORDS or (is_unspaced(t) and FUNCTION_WORDS.issuperset(t)) for t in terms)


def _time(text: str, now: float) -> tuple[tuple[float, float] | None, str]:
    """The period, and the text without the words that name it."""
    year = time.gmtime(now).tm_year
    text = re.sub(
        "([今去前])年(?=[\\d一二三四五六七八九十]+月)", lambda m: f" {year - _YEARS_BACK[m[1]]}年", text
    )
    text = re.sub(rf"(?i)(?:in )?({_MONTH}),? (?:of )?last year", rf"\1 {year - 1}", text)
    text = re.sub(
        r"(?<=[a-zA-Z])(?=\d+[年月])|(?<=[a-zA-Z0-9])(?=[上这本昨今去前最过])|(?<=[年月周天日号])(?=[a-zA-Z])",
        " ",
        text,
    )
    if (found := _RANGE.search(text)) and (last := _period(f"in {found['last'] or found['end']}", now)):
        opening = found["first"] or found["start"]
        stated = re.search(r"\d{4}", opening) and not re.search(r"\d{4}", found["last"] or found["end"])
        if first := _period(f"in {opening}", last.end - 1):
            if stated:
                last = _period(f"in {found['last'] or found['end']}", first.start + 364 * periods.DAY) or last
            return (min(first.start, last.start), max(first.end, last.end)), text.replace(found[0], " ")
    text = re.sub("(?<=[^个]月)(?=[之以]?前)", " ", _BOUND.sub(r"\1 in ", text))
    if (period := _period(text, now)) is None:
        return None, text
    named = rf"(?:\b(before|until|since|after) (?:in )?)?{re.escape(period.words)} ?"
    named += "([之以]?前(?!端)|[之以]后|以来|期间)?"
    if (said := re.search(named, text, re.IGNORECASE)) is None:
        return None, text
    bounds = {
        ("before", "前", "之前", "以前"): (0.0, period.start),
        ("until",): (0.0, period.end),
        ("since", "以来"): (period.start, _FOREVER),
        ("after", "之后", "以后"): (period.end, _FOREVER),
    }
    word = (said[1] or said[2] or "").lower()
    span = next((span for words, span in bounds.items() if word in words), (period.start, period.end))
    return span, text.replace(said[0], " ")


def _period(text: str, now: float) -> periods.Period | None:
    """In April, "last April" is a year ago."""
    period = periods.find(text, now)
    if period and period.end > now and re.fullmatch(f"last {_MONTH}", period.words):
        return periods.find(text, period.start - 1)
    return period


def _day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))

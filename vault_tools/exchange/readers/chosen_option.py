"""Finds the option that a MADR record chose, among those that it lists and weighs."""

import re
from typing import NamedTuple

_CHOSEN = re.compile(r"(?im)^[ *_]*(?:chosen|selected) (?:option|alternative)[ *_]*:[ *_]*(.+)")
# A name in double quotes may have single ones in it.
_QUOTED = re.compile(r"[\"“„«].+?[\"”“»]|['‘].+?['’](?!\w)")
_REASON = re.compile(r"(?i),? (?:because|since|as)\b")
_LINK = re.compile(r"\[([^\]]*)\]\([^)]*\)")
# An option is a subsection, or a list item with its indented lines.
_SUBSECTION = re.compile(r"(?m)^###[ \t]+(?P<name>.+)(?:\n(?!###[ \t]).*)*\n?")
_LIST_ITEM = re.compile(r"(?m)^(?:[-*+]|\d+[.)])[ \t]+(?P<name>.+)(?:\n+[ \t]+\S.*)*\n?")


class Separated(NamedTuple):
    """A text about options, in two parts. `chosen` is empty if it would only repeat the option's name."""

    lost: str
    chosen: str


def find_name(outcome: str) -> str:
    """Return what follows "Chosen option:", without the reason. It is empty if nothing does."""
    line = _CHOSEN.search(outcome)
    if line is None:
        return ""
    quoted = _QUOTED.match(line[1])
    return quoted[0] if quoted else _REASON.split(line[1])[0]


def separate(text: str, name: str) -> Separated:
    """Take the option of this name out of `text`. If it is unclear which that is, all stay."""
    wanted = _split_words(name)
    options = list(_SUBSECTION.finditer(text)) or list(_LIST_ITEM.finditer(text))
    matching = [option for option in options if _split_words(option["name"]) == wanted]
    if not matching:
        matching = [option for option in options if _is_short_for(wanted, _split_words(option["name"]))]
    if not wanted or len(matching) != 1:
        return Separated(lost=text, chosen="")
    [option] = matching
    lost = (text[: option.start()] + text[option.end() :]).strip()
    if _split_words(option[0]) == wanted:
        return Separated(lost=lost, chosen="")
    return Separated(lost=lost, chosen=option[0].strip())


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+[+#]*", _LINK.sub(r"\1", text).casefold())


def _is_short_for(name: list[str], option: list[str]) -> bool:
    """Return whether an option starts or ends with the name, as "Option 2: Redis" does with either half."""
    return name in (option[: len(name)], option[-len(name) :])

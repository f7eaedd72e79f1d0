"""What a sentence is for or against: a safety rule, a tool, or a style of output."""

import re
from collections.abc import Iterator
from functools import cache

from vault_tools.learning.preferences.signals import AVOID
from vault_tools.learning.preferences.word_lists import EDGE, Tool, cue, tools, topics

Subject = tuple[str, str]

_KEY_WORDS = 4
_NAMED_AS_A_TOOL = re.compile(r"(?:`|\b(?:use|using|uses|used|run|ran|via) |用 ?|[^ -~] ?)$")
_COMPARED = re.compile(r"\b(?:with|over|than|of|not|to|from|prefer|on|,) $")


def known(sentence: str) -> list[Subject]:
    """Each key with its value. The sentence is in lower case."""
    sentence = cue("aside").sub("", sentence)
    if rule := _safety(sentence):
        return [rule]
    return list((_first_of_each(_tools(sentence)) | _first_of_each(_styles(sentence))).items())


def other(sentence: str) -> Subject | None:
    """A key from the first telling words, sorted, so that the opposite wish is likely to get the same."""
    reasonless = re.split(r" (?:because|due to|since|as it|so that) |因为", sentence)[0]
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", cue("filler").sub(" ", reasonless).replace("'", ""))))
    if not words:
        return None
    name = "-".join(sorted(word[:12] for word in words[:_KEY_WORDS]))
    risk = cue("risky").search(sentence)
    if cue("asking").search(sentence):
        return f"safety:{name}", "ask"
    if risk and _negated(sentence, risk):
        return f"safety:{name}", "never"
    return f"general:{name}", " ".join(re.findall(r"[\w']+", sentence))


def _safety(sentence: str) -> Subject | None:
    for topic in (topic for topic in topics() if topic.key.startswith("safety:")):
        found = cue(topic.section).search(sentence)
        if found and (not topic.context or cue(topic.context).search(sentence)):
            if cue("asking").search(sentence):
                return topic.key, "ask"
            if _negated(sentence, found):
                return topic.key, "never"
    return None


def _styles(sentence: str) -> Iterator[tuple[float, str, str]]:
    for topic in (topic for topic in topics() if topic.key.startswith("output:")):
        for found in cue(topic.section).finditer(sentence):
            anchors = [m.start() for m in cue(topic.context).finditer(sentence)] if topic.context else [0]
            negated = _negated(sentence, found)
            if anchors and (value := topic.opposite if negated else topic.value):
                # "Answer in Chinese, and comment in English": each language goes with the nearer word.
                is_language = topic.key.endswith("language")
                distance = min(abs(at - found.start()) for at in anchors) if is_language else found.start()
                yield distance + negated * len(sentence), topic.key, value


def _tools(sentence: str) -> Iterator[tuple[float, str, str]]:
    named = [(found, tools()[found[0]]) for found in _tool_names().finditer(sentence)]
    if not cue("choice").search(sentence):
        return
    mentions = [(found, tool) for found, tool in named if _is_meant(sentence, found, tool, named)]
    wanted = {tool.key for found, tool in mentions if not _negated(sentence, found)}
    for found, tool in mentions:
        if not _negated(sentence, found):
            yield found.start(), tool.key, tool.name
        elif tool.key not in wanted and not cue("qualified").match(sentence[found.end() :]):
            yield found.start(), f"tool:{tool.name}", AVOID


def _is_meant(
    sentence: str, found: re.Match[str], tool: Tool, named: list[tuple[re.Match[str], Tool]]
) -> bool:
    before = sentence[: found.start()]
    if not tool.is_word or _NAMED_AS_A_TOOL.search(before):
        return True
    has_rival = any(rival.key == tool.key and rival.name != tool.name for _, rival in named)
    if tool.is_default:
        return has_rival and bool(_COMPARED.search(before)) and not before.endswith("to ")
    return has_rival or bool(cue("programming").search(sentence))


def _negated(sentence: str, found: re.Match[str]) -> bool:
    reach = cue("turn").split(sentence[: found.start()])[-1]
    return bool(cue("negator").search(reach) or cue("banned").match(sentence[found.end() :]))


def _first_of_each(ranked: Iterator[tuple[float, str, str]]) -> dict[str, str]:
    return {key: value for _, key, value in sorted(ranked, reverse=True)}


@cache
def _tool_names() -> re.Pattern[str]:
    names = "|".join(sorted(tools(), key=len, reverse=True))
    return re.compile(rf"(?<![./-]){EDGE}(?:{names}){EDGE}(?![./-]\w)")

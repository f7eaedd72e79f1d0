"""Finds what a sentence is for or against: a safety rule, a tool, or a style of output.

Every sentence here is in lower case.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from vault_tools.learning.preferences.signals import AVOID
from vault_tools.learning.preferences.word_lists import EDGE, Tool, Topic, cue, has_cue, tools, topics
from vault_tools.text.stemming import stem

# A key becomes a file's name, so it is kept short.
_KEY_WORDS = 4
_KEY_WORD_CHARS = 12

_REASON = r" (?:because|due to|since|as it|so that) |因为"
# These two match the text before a tool's name.
_INTRODUCES_TOOL = re.compile(r"(?:`|\b(?:use|using|uses|used|run|ran|via) |用 ?|[^ -~] ?)$")
_COMPARES = re.compile(r"\b(?:with|over|than|of|not|to|from|prefer|on|,) $")

# This matches the text before a noun: in "adding a line to commits", nobody is told not to commit.
_INTRODUCES_PLACE = re.compile(r"\b(?:to|in|into|on|from|of|for|with)(?: (?:the|my|our|your|any|all|git))* $")
_GIT_NOUNS = ("commits", "pushes")


class Subject(NamedTuple):
    """What a sentence wants, as a preference's key and value."""

    key: str
    value: str


class _Ranked(NamedTuple):
    """A subject that a sentence may mean. Of those with one key, the lowest rank wins."""

    rank: int
    subject: Subject


class _Mention(NamedTuple):
    match: re.Match[str]
    tool: Tool


def find_listed_subjects(sentence: str) -> list[Subject]:
    """Return the safety rule that a sentence states, or else its tools and styles."""
    sentence = cue("aside").sub("", sentence)
    rule = _find_safety_rule(sentence)
    if rule:
        return [rule]
    return _best_for_each_key(_find_tools(sentence)) + _best_for_each_key(_find_styles(sentence))


def make_unlisted_subject(sentence: str) -> Subject | None:
    """Return a subject for a sentence on no listed topic, or None if it has no telling word.

    The key is its first telling words, sorted, so that the opposite wish is likely to get the same.
    """
    words = _list_telling_words(sentence)
    if not words:
        return None
    name = "-".join(sorted(word[:_KEY_WORD_CHARS] for word in words[:_KEY_WORDS]))
    if has_cue("asking", sentence):
        return Subject(key=f"safety:{name}", value="ask")
    risk = cue("risky").search(sentence)
    if risk and _is_negated(risk):
        return Subject(key=f"safety:{name}", value="never")
    return Subject(key=f"general:{name}", value=" ".join(re.findall(r"[\w']+", sentence)))


def are_about_the_same(one: str, other: str) -> bool:
    """Return whether two safety rules name the same act, whether they forbid it or want to be asked."""
    return _stem_act(one) == _stem_act(other)


def _stem_act(rule: str) -> set[str]:
    """Return the stems of the words that say what a safety rule is about."""
    without_asking = cue("asking").sub(" ", rule)
    return {stem(word) for word in _list_telling_words(without_asking)}


def _list_telling_words(sentence: str) -> list[str]:
    """Return the words of a wish, each once, without its reason and without filler."""
    wish = re.split(_REASON, sentence)[0]
    telling = cue("filler").sub(" ", wish).replace("'", "")
    return list(dict.fromkeys(re.findall(r"[^\W_]+", telling)))


def _find_safety_rule(sentence: str) -> Subject | None:
    for topic in topics():
        if not topic.key.startswith("safety:"):
            continue
        match = cue(topic.section).search(sentence)
        if not match or not _has_context(topic, sentence) or _only_names_a_place(match):
            continue
        if has_cue("asking", sentence):
            return Subject(key=topic.key, value="ask")
        if _is_negated(match):
            return Subject(key=topic.key, value="never")
    return None


def _only_names_a_place(match: re.Match[str]) -> bool:
    """Return whether matched words only say where something else happens, as "in commits" does."""
    before = match.string[: match.start()]
    return match[0] in _GIT_NOUNS and bool(_INTRODUCES_PLACE.search(before)) and not has_cue("asking", before)


def _find_styles(sentence: str) -> Iterator[_Ranked]:
    for topic in topics():
        if not topic.key.startswith("output:"):
            continue
        for match in cue(topic.section).finditer(sentence):
            is_negated = _is_negated(match)
            value = topic.opposite if is_negated else topic.value
            if not value or not _has_context(topic, sentence):
                continue
            rank = _rank_style(topic, match)
            if is_negated:
                # What is asked for outranks whatever follows from a refusal.
                rank += len(sentence)
            yield _Ranked(rank=rank, subject=Subject(key=topic.key, value=value))


def _rank_style(topic: Topic, match: re.Match[str]) -> int:
    """Return a style's position in its sentence, or for a language its distance from what it is for.

    In "Answer in Chinese, and comment in English", each language goes with the nearer word.
    """
    if topic.context and topic.key.endswith("language"):
        return min(abs(use.start() - match.start()) for use in cue(topic.context).finditer(match.string))
    return match.start()


def _has_context(topic: Topic, sentence: str) -> bool:
    return not topic.context or has_cue(topic.context, sentence)


def _find_tools(sentence: str) -> Iterator[_Ranked]:
    """Yield each tool that is wanted, and each that is refused with no other wanted in its place."""
    if not has_cue("choice", sentence):
        return
    named = [_Mention(match=match, tool=tools()[match[0]]) for match in _tool_names().finditer(sentence)]
    meant = [mention for mention in named if _means_tool(mention, named)]
    wanted_keys = {tool.key for match, tool in meant if not _is_negated(match)}
    for match, tool in meant:
        if not _is_negated(match):
            yield _Ranked(rank=match.start(), subject=Subject(key=tool.key, value=tool.name))
        elif tool.key not in wanted_keys and not cue("qualified").match(sentence[match.end() :]):
            yield _Ranked(rank=match.start(), subject=Subject(key=f"tool:{tool.name}", value=AVOID))


def _means_tool(mention: _Mention, named: list[_Mention]) -> bool:
    """Return whether a name such as `black` or `make` means the tool, and not the ordinary word."""
    match, tool = mention
    before = match.string[: match.start()]
    if not tool.is_word or _INTRODUCES_TOOL.search(before):
        return True
    has_rival = any(other.tool.key == tool.key and other.tool.name != tool.name for other in named)
    if tool.is_default:
        return has_rival and bool(_COMPARES.search(before)) and not before.endswith("to ")
    return has_rival or has_cue("programming", match.string)


def _is_negated(match: re.Match[str]) -> bool:
    """Return whether matched words follow a negation in their clause, or are then said to be banned."""
    clause_before = cue("turn").split(match.string[: match.start()])[-1]
    after = match.string[match.end() :]
    return has_cue("negator", clause_before) or bool(cue("banned").match(after))


def _best_for_each_key(found: Iterable[_Ranked]) -> list[Subject]:
    worst_first = sorted(found, reverse=True)
    best = {ranked.subject.key: ranked.subject for ranked in worst_first}
    return list(best.values())


@cache
def _tool_names() -> re.Pattern[str]:
    """Return a pattern for any tool's name, unless it is part of a path or of a longer name."""
    names = "|".join(sorted(tools(), key=len, reverse=True))
    return re.compile(rf"(?<![./-]){EDGE}(?:{names}){EDGE}(?![./-]\w)")

"""Notices that a prompt may hold a correction or a standing rule. The agent decides whether it will last.

A false alarm costs one line of context, so these cues are far looser than those that `observe` proposes on.
"""

import re

from vault_tools.learning.preferences.sentences import normalize, split_sentences
from vault_tools.text.context_markers import without_injected

_CLAUSE_START = r"(?:^|[,;:(] ?| - |\b(?:and|but|so|please|just|also) )"

# The ways in which a statement reaches beyond the task in hand, in English and in Chinese.
_STATEMENT_CUES = {
    "speaks of all times or places": (
        r"\b(?:always|never(?! ?mind)|(?:when|where?)?ever|(?:every|each|any|next) ?time|everywhere"
        r"|from now on|going forward|in (?:the )?future|by default|as a rule|in general)\b",
        "以后|今后|下次|每次|永远|一律|总是|从不",
    ),
    "forbids": (
        rf"{_CLAUSE_START}(?:don't|do not|stop \w+ing|avoid|no more)\b|\b(?:not allowed|off[- ]limits)\b",
        "不要|不许|不准|禁止|(?:^|[，,])别|别再",
    ),
    "names a custom": (
        r"\bwe (?:only |all )?(?:use|prefer|keep|don't|do not)\b|^our |^we \w+ \w+\W*$"
        r"|\b(?:conventions?|policy|(?:in|for) this (?:repo|repository|project|codebase))\b",
        "我们.{0,12}(?:都|只|不|用)|统一|规范|约定|[这本]个?(?:项目|仓库)",
    ),
    "lays down a duty": (
        r"\b(?:must|(?:has|have) to (?:be|stay|go)|you (?:need|have) to|you should)\b"
        r"|\bwe should (?:be \w+ing|use)\b|\bmake sure (?:to|you)\b|\bbefore (?:you|\w+ing)\b",
        "必须|务必|一定要|都要|都得",
    ),
    "states a taste": (
        rf"(?:{_CLAUSE_START}|\bi(?: \w+ly|'d| would)? )(?:prefer|rather|hate|dislike|don't (?:like|want))\b",
        "我.{0,3}(?:喜欢|习惯|讨厌)",
    ),
    "puts one way in another's place": (
        rf"{_CLAUSE_START}use\b.*\b(?:not|instead)\b|^no[,.!]+ .*\buse\b|, not \S+\W*$",
        "而不是|不是.{1,12}是",
    ),
}
# These count in a question too.
_REQUEST_CUES = {
    "asks for it to be kept": (
        r"(?<!i )\bremember\b|\b(?:add|put|note|write|update)\b.{0,40}\b(?:claude|agents|gemini)\.md\b"
        r"|\byou (?:please )?(?:always|never|stop)\b",
        "记住|记得",
    ),
    "complains of a mistake": (
        r"\b(?:told you|i did(?: not|n't) (?:say|ask)|you keep|you forgot|why (?:did|are|do) you)\b",
        "说过|说了.{0,3}[次遍]|你又|怎么又",
    ),
}
_ONLY_FOR_NOW = r"\b(?:for now|right now|this time|this once|today|yet)\b|这次|暂时|今天|先别|先不"


def may_hold_a_rule(prompt: str) -> bool:
    """Return whether a sentence that the person typed has a cue, and is not limited to the present."""
    sentences = split_sentences(without_injected(prompt).strip())
    return any(_has_cue(normalize(sentence)) for sentence in sentences)


def _has_cue(sentence: str) -> bool:
    cues = list(_REQUEST_CUES.values())
    if not sentence.endswith(("?", "？")):
        cues += _STATEMENT_CUES.values()
    patterns = [english for english, _chinese in cues]
    if not sentence.isascii():
        patterns += [chinese for _english, chinese in cues]
    is_cued = any(re.search(pattern, sentence) for pattern in patterns)
    return is_cued and not re.search(_ONLY_FOR_NOW, sentence)

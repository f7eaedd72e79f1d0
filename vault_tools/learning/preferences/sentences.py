"""Splits a message into the sentences that the person typed, and finds the part that is their own view."""

import re
from collections.abc import Iterator

from vault_tools.learning.preferences.word_lists import cue, has_cue
from vault_tools.vault.format import markdown

# A longer sentence is an account of something, and not a preference.
SENTENCE_CHARS = 300
# A longer message is mostly pasted, so only its first and last paragraph are the person's.
TYPED_CHARS = 1_500

# A quotation of at most this many words is a name, as in: Use "ruff format".
_NAME_WORDS = 2
# A shorter sentence about what someone said holds no quotation itself, so one follows it.
_INTRODUCTION_CHARS = 40

_SENTENCE = re.compile(r"(?:[^.!?。！？]|(?<=\be\.g)\.|(?<=\bi\.e)\.|[.!?](?=[^\s\"”]))+[.!?。！？\"”]*")
_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|‘[^’]*’|(?<!\w)\'.*?\'(?!\w)')
# A line of a quotation, a comment, a shell session, a table, markup or code.
_NOT_TYPED = re.compile(r"\s*(?:>|#|//|/\*|\$ |\||<)| {4}|\t")
_LIST_MARK = r"^\s*(?:[-*•]|\d+[.)])\s+"
_ENDS_IN_SAYING = r"(?:says?|said|wrote|reads|this|说|写着|写道)[.。]$"
_CONTRAST = re.compile(
    r"(?i),? (?:but|however,?|whereas) |; |[，,]?(?:但是?|不过|可是)|；|[，,] ?(?=我|现在|now )"
)
_STARTS_OWN_VIEW = r"i |we |now |please |from now|我|现在|以后|请"
# A sentence with one of these cues does not state the person's own wish.
_VETOES = ("question", "unreal", "denied", "reported", "others")


def split_sentences(message: str) -> Iterator[str]:
    """Yield the sentences of a message, without what looks pasted."""
    if len(message) > TYPED_CHARS:
        paragraphs = re.split(r"\n\s*\n", message.strip())
        ends = [paragraphs[0], paragraphs[-1]]
        message = "\n".join(paragraph for paragraph in ends if len(paragraph) <= SENTENCE_CHARS)
    for line in markdown.prose_lines(message):
        if _NOT_TYPED.match(line.text):
            continue
        text = re.sub(_LIST_MARK, "", line.text)
        for match in _SENTENCE.finditer(_blank_quotations(text)):
            sentence = text[match.start() : match.end()].strip()
            if 1 < len(sentence) <= SENTENCE_CHARS:
                yield sentence


def normalize(sentence: str) -> str:
    """Return a sentence as the cues expect it: in lower case, in the first person, without quotations."""
    text = re.sub(r"(?<=\w)’", "'", sentence)
    text = " ".join(text.casefold().split())
    text = _QUOTATION.sub(_keep_only_name, text)
    text = text.replace("*", "").replace("i'm ", "i am ").replace("you're ", "you are ")
    text = text.replace("i'd like you", "i would like you").replace("dont ", "don't ")
    # An agent that reports behaviour speaks of "the user".
    text = re.sub(r"^(?:the )?user ((?:always |never |\w+ly )?)(\w+?)(?:(?<!s)s)?\b", r"i \1\2", text)
    text = re.sub("^用户", "我", text)
    # "Could you use tabs?" is a request, and no question.
    polite_opening = cue("polite").match(text)
    if polite_opening:
        return text[polite_opening.end() :].rstrip("?？吗")
    return text.strip()


def introduces_other_text(normalized: str) -> bool:
    """Return whether what follows a sentence is not the person's own: "Here is what the README says." """
    if has_cue("staged", normalized):
        return True
    if normalized.endswith((":", "：")):
        return not has_cue("own_list", normalized)
    if len(normalized) >= _INTRODUCTION_CHARS:
        return False
    return bool(re.search(_ENDS_IN_SAYING, normalized)) and has_cue("reported", normalized)


def find_own_part(sentence: str) -> str | None:
    """Return the person's own view: a whole sentence, or the end of "They use yarn, but I prefer pnpm"."""
    if not _is_vetoed(normalize(sentence)):
        return sentence
    for contrast in _CONTRAST.finditer(_blank_quotations(sentence)):
        before = sentence[: contrast.start()]
        rest = sentence[contrast.end() :]
        # After "He said," the "I" is still his.
        if contrast[0].strip() in ("，", ",") and has_cue("reported", normalize(before)):
            continue
        normalized = normalize(rest)
        if re.match(_STARTS_OWN_VIEW, normalized) and not _is_vetoed(normalized):
            return rest
    return None


def _is_vetoed(normalized: str) -> bool:
    return any(has_cue(name, normalized) for name in _VETOES)


def _blank_quotations(text: str) -> str:
    """Hide quotations, which may hold several sentences, and keep every position."""
    return _QUOTATION.sub(lambda quotation: "_" * len(quotation[0]), text)


def _keep_only_name(quotation: re.Match[str]) -> str:
    words = quotation[0][1:-1]
    is_name = words.isascii() and len(words.split()) <= _NAME_WORDS and "never" not in words
    return words if is_name else " … "

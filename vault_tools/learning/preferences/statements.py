"""Reads what a person said, and keeps what is their own, meant, and meant to last."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_tools.learning.preferences import subjects
from vault_tools.learning.preferences.signals import Signal
from vault_tools.learning.preferences.word_lists import cue
from vault_tools.vault.format import markdown

SENTENCE_CHARS = 300
# A longer message is mostly pasted, so only its first and last paragraph are the person's.
TYPED_CHARS = 1_500

_SENTENCE = re.compile(r"(?:[^.!?。！？]|(?<=\be\.g)\.|(?<=\bi\.e)\.|[.!?](?=[^\s\"”]))+[.!?。！？\"”]*")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|『[^』]*』|‘[^’]*’|(?<!\w)\'.*?\'(?!\w)')
_NOT_TYPED = re.compile(r"\s*(?:>|#|//|/\*|\$ |\||<)| {4}|\t")
_TURN = re.compile(
    r"(?i),? (?:but|however,?|whereas) |; |[，,]?(?:但是?|不过|可是)|；|[，,] ?(?=我|现在|now )"
)
_VETOES = ("question", "unreal", "denied", "reported", "others")


class _Around(NamedTuple):
    """What the rest of a message says of each sentence, as in "Use npm. Just this once." """

    passing: bool
    insists: bool
    has_job: bool
    is_alone: bool


def signals_in(message: str, project: bool = True) -> list[Signal]:
    """A statement, or for a passing request an inference: it takes several of those to make a preference."""
    sentences = list(_sentences(message))
    plain = [_plain(sentence) for sentence in sentences]
    around = _Around(
        passing=any(len(s) < 30 and cue("temporary").search(s) and not subjects.known(s) for s in plain),
        insists=any(map(cue("insisting").search, plain)),
        has_job=len(plain) > 1 and any(map(cue("job").match, plain)),
        is_alone=len(plain) <= 2,
    )
    found: dict[str, Signal] = {}
    for sentence, lowered in zip(sentences, plain, strict=True):
        introduces = lowered.endswith((":", "：")) and not cue("own_list").search(lowered)
        if cue("staged").search(lowered) or introduces or (_is_not_theirs(lowered) and len(lowered) < 40):
            break
        if (own := _own_part(sentence)) and (project or not cue("here").search(lowered)):
            for signal in _signals(own, around):
                if signal.basis == "statement" or signal.key not in found:
                    found[signal.key] = signal
    return list(found.values())


def _sentences(message: str) -> Iterator[str]:
    if len(message) > TYPED_CHARS:
        paragraphs = re.split(r"\n\s*\n", message.strip())
        ends = [paragraphs[0], paragraphs[-1]]
        message = "\n".join(paragraph for paragraph in ends if len(paragraph) <= SENTENCE_CHARS)
    lines = (line.text for line in markdown.prose_lines(message) if not _NOT_TYPED.match(line.text))
    for line in lines:
        line = re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line)
        # A quotation may hold several sentences; blanking it keeps every position.
        for found in _SENTENCE.finditer(_QUOTED.sub(lambda quoted: "_" * len(quoted[0]), line)):
            if 1 < len(sentence := line[found.start() : found.end()].strip()) <= SENTENCE_CHARS:
                yield sentence


def _plain(sentence: str) -> str:
    """Lower case, with what is quoted taken out, unless it is only a name."""

    def unquoted(quoted: re.Match[str]) -> str:
        words = quoted[0][1:-1]
        return words if words.isascii() and len(words.split()) <= 2 and "never" not in words else " … "

    text = _QUOTED.sub(unquoted, " ".join(re.sub(r"(?<=\w)’", "'", sentence).casefold().split()))
    text = re.sub(r"\*+", "", text).replace("i'm ", "i am ").replace("you're ", "you are ")
    text = text.replace("i'd like you", "i would like you").replace("dont ", "don't ")
    # An agent that reports behaviour speaks of "the user".
    text = re.sub(r"^(?:the )?user ((?:always |never |\w+ly )?)(\w+?)(?:(?<!s)s)?\b", r"i \1\2", text)
    text = re.sub("^用户", "我", text)
    request = cue("polite").match(text)
    return text[request.end() :].rstrip("?？吗") if request else text.strip()


def _is_not_theirs(lowered: str) -> bool:
    """Whether it hands the word to someone else: "Here is what the README says." """
    return bool(
        re.search(r"(?:says?|said|wrote|reads|this|说|写着|写道)[.。]$", lowered)
        and cue("reported").search(lowered)
    )


def _own_part(sentence: str) -> str | None:
    """All of it, or what follows the turn in "They use yarn, but I prefer pnpm"."""
    if not _is_vetoed(_plain(sentence)):
        return sentence
    for turn in _TURN.finditer(_QUOTED.sub(lambda quoted: "_" * len(quoted[0]), sentence)):
        rest = sentence[turn.end() :]
        is_plain_comma = turn[0].strip() in ("，", ",")
        if is_plain_comma and cue("reported").search(_plain(sentence[: turn.start()])):
            continue
        if re.match(r"i |we |now |please |from now|我|现在|以后|请", _plain(rest)) and not _is_vetoed(
            _plain(rest)
        ):
            return rest
    return None


def _is_vetoed(lowered: str) -> bool:
    return any(cue(name).search(lowered) for name in _VETOES)


def _signals(sentence: str, around: _Around) -> Iterator[Signal]:
    lowered = _plain(sentence)
    about = subjects.known(lowered)
    is_directive = bool(cue("directive").search(lowered))
    passing = around.passing or bool(cue("temporary").search(lowered))
    lasts = bool(cue("lasting").search(lowered)) and (is_directive or bool(about) or _is_firm(lowered))
    if not lasts and not passing:
        is_general = bool(about) and (around.insists or _is_general(lowered, about, is_directive, around))
        specifies = around.has_job and not about and not cue("beyond_the_job").search(lowered)
        lasts = is_general or _is_firm(lowered, specifies)
    if lasts:
        everywhere = bool(cue("everywhere").search(lowered))
        about = about or ([] if "…" in lowered[-4:] else list(filter(None, [subjects.other(lowered)])))
        text = sentence if len(about) == 1 else ""
        yield from (Signal(key, value, "statement", text, everywhere) for key, value in about)
    elif is_directive or cue("deed").match(lowered) or len(lowered.encode()) <= 24:
        # Holding something back several times shows a wish to be asked, not a ban.
        yield from (Signal(key, "ask" if value == "never" else value, "inference") for key, value in about)


def _is_firm(lowered: str, specifies: bool = False) -> bool:
    """Worded so that it is a lasting preference whatever it is about."""
    is_rule = not specifies and bool(cue("rule").search(lowered))
    return is_rule or any(_holds(name, lowered) for name in ("habit", "taste"))


def _is_general(lowered: str, about: list[subjects.Subject], is_directive: bool, around: _Around) -> bool:
    """Whether plain words on a known topic reach beyond the task in hand."""
    if cue("task").search(lowered):
        return False
    if _holds("mild", lowered):
        return True
    if not is_directive or (cue("specific").search(lowered) and not cue("generic").search(lowered)):
        return False
    is_alone = around.is_alone and not around.has_job
    if any(key.startswith("safety:") for key, _ in about):
        return is_alone or about[0][1] == "ask"
    is_correction = cue("negator").search(lowered) and not cue("specific").search(lowered)
    is_style = any(key.startswith("output:") for key, _ in about)
    return bool((cue("generic").search(lowered) and (is_style or is_alone)) or (is_correction and is_alone))


def _holds(name: str, lowered: str) -> bool:
    found = cue(name).search(lowered)
    return bool(found and not cue("particular").match(lowered[found.end() :]))

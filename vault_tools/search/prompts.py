"""Reads a prompt: what the person asks, apart from what they pasted and what their client added."""

import re
from typing import NamedTuple

from vault_tools.search import query
from vault_tools.search.analysis import count_terms, is_unspaced, whole_terms
from vault_tools.text.decoding import well_formed

# This much of a question is enough to tell its subject.
QUESTION_CHARS = 1_500
# A line is prose if at least this share of it is plain words.
PROSE_SHARE = 0.5
# Each name costs a look in the index, and a long log repeats itself.
MOST_ERROR_NAMES = 50

# Words that any request may hold, whatever it is about.
_ENGLISH_REQUEST_WORDS = """
    add make write create build implement fix change update remove delete use set get put give show tell let
    help try want need look see find check run go keep take turn move open close start stop work think know
    explain describe please thanks ok okay yes now new old last first next one two three every thing way bit
    little quick really still like good better right wrong code codebase file function method class module
    variable line value name project repo app application feature problem issue bug error support page user
    people someone today something instead without never always only out up off back over else whole part
    simple small big using used via per
"""
_CHINESE_REQUEST_WORDS = """
    这个 那个 一下 帮我 代码 文件 函数 问题 可以 需要 使用 不要 必须 一个 项目 添加 修改 应该 时候
"""
_REQUEST_TERMS = frozenset([*count_terms(_ENGLISH_REQUEST_WORDS), *_CHINESE_REQUEST_WORDS.split()])

# How a prompt starts when a client sends it in its own name.
_NOTICE = re.compile(
    r"\s*(?:<(?:task-notification|local-command-\w+|bash-\w+|command-\w+|teammate-message|system-reminder"
    r"|subagent_notification|turn_aborted|environment_context|user_shell_command|hook_prompt)[ >]"
    r"|\[Request interrupted by user|This session is being continued from a previous conversation)"
)
_ADDED_CONTEXT = re.compile(r"(?s)<(agent-memory|system-reminder|ide_\w+)>.*?</\1>")
_COMMAND_ARGUMENTS = re.compile(r"(?s)<command-args>(.*?)</command-args>")
_FENCED = re.compile(r"(?s)```.*?(?:```|\Z)")
_LOG_LINE = re.compile(r"[\[<$]|.{0,40}\b(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED)\b")
_PLAIN_WORD = re.compile(r"""["'(]?[^\W\d_]+(?:['’-][^\W\d_]+)?["')]?[.,;:!?]*""")
# Such as ERR_PNPM_OUTDATED_LOCKFILE, EADDRINUSE, IntegrityError and TS2345.
_ERROR_NAME = re.compile(
    r"\b(?:[A-Z]+(?:_[A-Z\d]+)+|E[A-Z]{5,}|[A-Z]\w+(?:Error|Exception)|[A-Z]+\d{3,})\b", re.ASCII
)


class Question(NamedTuple):
    """A stretch of a prompt that may be what the person asks."""

    text: str
    # The terms of the words that say what it is about.
    words: tuple[str, ...]


class Prompt(NamedTuple):
    """A prompt, analysed. A client's notice, or a mere "ok, next", has nothing in it."""

    questions: list[Question]
    # The terms of the errors that it names anywhere, pasted text included.
    error_names: list[str]


def parse(text: str) -> Prompt:
    """Return the questions and the error names in a prompt."""
    sent = _sent_by_person(well_formed(text))
    stretches = [stretch[:QUESTION_CHARS] for stretch in _typed_stretches(sent)]
    questions = [Question(stretch, _subject_words(stretch)) for stretch in dict.fromkeys(stretches)]
    error_names = dict.fromkeys(whole_terms(" ".join(_ERROR_NAME.findall(sent))))
    return Prompt(
        questions=[question for question in questions if question.words],
        error_names=list(error_names)[:MOST_ERROR_NAMES],
    )


def _sent_by_person(text: str) -> str:
    """Return the text without what the client added. Of a slash command, that leaves its arguments."""
    text = _ADDED_CONTEXT.sub("", text)
    if not _NOTICE.match(text):
        return text
    if text.lstrip().startswith("<command-"):
        return " ".join(_COMMAND_ARGUMENTS.findall(text))
    return ""


def _typed_stretches(text: str) -> list[str]:
    """Return the paragraphs that are all prose as one text, and by themselves the first and the last line.

    A log has lines of prose too, which would drown a question. But people ask before or after they paste.
    """
    text = _FENCED.sub("\n\n", text).strip()
    lines = text.splitlines()
    if len(lines) <= 1:
        return lines
    paragraphs = [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text)]
    prose = [paragraph for paragraph in paragraphs if all(map(_is_prose, paragraph.splitlines()))]
    return ["\n".join(prose), *filter(_is_prose, (lines[0], lines[-1]))]


def _is_prose(line: str) -> bool:
    words = line.split()
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word) or is_unspaced(word)]
    return len(plain) >= PROSE_SHARE * len(words) and not _LOG_LINE.match(line)


def _subject_words(text: str) -> tuple[str, ...]:
    return tuple(word for word in query.content_words(text) if word not in _REQUEST_TERMS)

"""Reads front matter as people type it: every value is text, and a broken block is salvaged."""

import re
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from vault_tools.text.trigger_kinds import KINDS
from vault_tools.vault import limits
from vault_tools.vault.format.field_values import NULLS

_OPENING = re.compile(r"\A\s*?^-{3,}[ \t]*\r?\n", re.MULTILINE)
_CLOSING = r"^(?:-{3,}|\.{3})[ \t]*(?:\r?\n|\r?\Z)"
# Blank lines may stand above the opening rule, but not without end.
_OPENING_WITHIN_CHARS = 1000
# After any comments, a key of up to three words. Without one, the rule above only starts some prose.
_FIRST_KEY = re.compile(
    r"""(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*\{?["']?\w[\w.-]*(?: [\w.-]+){0,2}["']? ?[:：](?!//)"""
)
_KEY_LINE = re.compile(r"^(\w[\w -]{0,60}?)[ \t]*[:：][ \t]*(.*?)\r?$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
# YAML would read a template's {{date}} as a mapping, and a list of #tags as a comment.
_NEEDS_QUOTES = re.compile(
    r"^(?P<key>[ \t]*(?:[^:\n]{1,60}:|-) +(?=\{\{)|tags: +(?=#\w))(?P<value>[^\r\n]*)",
    re.MULTILINE | re.IGNORECASE,
)
# A trigger is often typed with no quotes, and YAML would misread a `: ` or a ` #` in it.
_WHEN_BLOCK = re.compile(r"^when[ \t]*:(?![ \t]*[|>]).*(?:\n[ \t-].*)*", re.MULTILINE | re.IGNORECASE)
_BARE_TRIGGER = re.compile(
    rf"^(?P<key>when[ \t]*: +|[ \t]*- +)(?P<value>(?:{'|'.join(KINDS)}):[^\r\n]*+)"
    # One that goes on in the next line is left to YAML.
    r"(?!\r?\n[ \t]+[^\s#-])",
    re.MULTILINE | re.IGNORECASE,
)
# Checking a block's shape parses it a second time, which a short and plain block is spared.
_SHORT_BLOCK_CHARS = 500
_NESTING_SIGNS = "[{-:?"
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Value = str | list[str]


class SyntaxProblem(NamedTuple):
    """Why a block is not valid YAML, and on which line, counted from 1."""

    line: int
    reason: str


class FrontMatter(NamedTuple):
    """A file's fields. `start` and `end` bound the block's own lines; the body begins at `body_start`."""

    fields: dict[str, Value]
    start: int = 0
    end: int = 0
    body_start: int = 0
    problem: SyntaxProblem | None = None


class _TextHandler(YAMLHandler):
    """Keeps `no` and `2024` as typed, and refuses a block that is built to be expensive."""

    # The library's own boundary swallows the blank lines after a rule, and does not know `...`.
    FM_BOUNDARY = re.compile(f"{_OPENING.pattern}|{_CLOSING}", re.MULTILINE)

    def load(self, fm: str, **kwargs: object) -> Any:
        """Return the parsed block. Raises YAMLError."""
        if len(fm) > limits.FRONT_MATTER_CHARS:
            raise yaml.YAMLError(f"it is longer than {limits.FRONT_MATTER_CHARS:,} characters")
        may_be_deep = sum(map(fm.count, _NESTING_SIGNS)) > limits.FRONT_MATTER_DEPTH
        may_have_aliases = "*" in fm
        if len(fm) > _SHORT_BLOCK_CHARS or may_be_deep or may_have_aliases:
            _check_shape(fm)
        return super().load(fm, Loader=_LOADER)


_HANDLER = _TextHandler()


def read(text: str) -> FrontMatter:
    """Return the front matter of a file. It never raises: a broken block has a `problem`."""
    located = locate(text)
    block = text[located.start : located.end]
    if located.problem or not block.strip():
        return located
    try:
        return located._replace(fields=load(block))
    except yaml.YAMLError as error:
        line, reason = explain(error)
        problem = SyntaxProblem(line=text.count("\n", 0, located.start) + line, reason=reason)
        return located._replace(fields=_salvage(block), problem=problem)


def locate(text: str) -> FrontMatter:
    """Return where the front matter is, without the slow step of parsing its YAML."""
    opening = _OPENING.match(text, 0, _OPENING_WITHIN_CHARS)
    if opening is None:
        return FrontMatter({})
    start = opening.end()
    try:
        block, body = _HANDLER.split(text)
    except ValueError:
        return _read_unclosed(text, start)
    if block.strip() and not _FIRST_KEY.match(text, start):
        return FrontMatter({})
    return FrontMatter({}, start=start, end=start + len(block), body_start=len(text) - len(body))


def load(block: str) -> dict[str, Value]:
    """Return the fields of a YAML mapping, under normalised keys. Raises YAMLError."""
    block = _WHEN_BLOCK.sub(lambda found: _BARE_TRIGGER.sub(_quote_value, found[0]), block)
    loaded = _HANDLER.load(_NEEDS_QUOTES.sub(_quote_value, block))
    if loaded is None:
        return {}
    if not isinstance(loaded, dict):
        raise yaml.YAMLError("it is not a list of `key: value` lines")
    return {_normalize_key(key): _flatten(value) for key, value in loaded.items()}


def explain(error: yaml.YAMLError) -> SyntaxProblem:
    """Return the line and the reason of a YAML error."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return SyntaxProblem(line=error.problem_mark.line + 1, reason=str(error.problem))
    return SyntaxProblem(line=1, reason=str(error).partition("\n")[0])


def _read_unclosed(text: str, start: int) -> FrontMatter:
    """Salvage the fields down to the first blank line. The whole file stays the body."""
    if not _FIRST_KEY.match(text, start):
        return FrontMatter({})
    blank = _BLANK_LINE.search(text, start)
    end = blank.start() + 1 if blank else len(text)
    problem = SyntaxProblem(line=text.count("\n", 0, start), reason="it has no closing ---")
    return FrontMatter(_salvage(text[start:end]), start=start, end=end, body_start=0, problem=problem)


def _salvage(block: str) -> dict[str, Value]:
    """Return the `key: value` lines of a block that is not YAML."""
    lines = _KEY_LINE.findall(block[: limits.FRONT_MATTER_CHARS])
    return {_normalize_key(key): value.strip().strip("\"'") for key, value in lines}


def _quote_value(line: re.Match[str]) -> str:
    value = line["value"].replace("'", "''")
    return f"{line['key']}'{value}'"


def _normalize_key(typed: str) -> str:
    return re.sub("[ -]", "_", typed.strip().lower())


def _flatten(value: object) -> Value:
    """Return a text as it is, and for a list or mapping the texts in it, at any depth and each once."""
    if isinstance(value, str):
        return value
    found: dict[str, None] = {}
    waiting = [value]
    # Through a YAML alias, a list can hold itself.
    seen = set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            found[item] = None
        elif isinstance(item, dict | list) and id(item) not in seen:
            seen.add(id(item))
            waiting += reversed(item.values() if isinstance(item, dict) else item)
    return [text for text in found if text not in NULLS]


def _check_shape(block: str) -> None:
    """Raise YAMLError for a block that nests too deep or has too many aliases."""
    depth = 0
    aliases = 0
    for event in yaml.parse(block, Loader=_LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.AliasEvent):
            aliases += 1
        if depth > limits.FRONT_MATTER_DEPTH:
            raise yaml.YAMLError(f"it is nested more than {limits.FRONT_MATTER_DEPTH} deep")
        if aliases > limits.FRONT_MATTER_ALIASES:
            raise yaml.YAMLError(f"it has more than {limits.FRONT_MATTER_ALIASES} YAML aliases")

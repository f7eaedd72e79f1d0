"""Reads front matter as people type it: every value is text, and a broken block is salvaged."""

import re
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from vault_tools.vault import limits

_OPENING = re.compile(r"\s*?^-{3,}[ \t]*\r?\n", re.MULTILINE)
_CLOSING = re.compile(r"^(?:-{3,}|\.{3})[ \t]*(?:\r?\n|\r?\Z)", re.MULTILINE)
_FIRST_KEY = re.compile(
    r"""(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*\{?["']?\w[\w.-]*(?: [\w.-]+){0,2}["']? ?[:：](?!//)"""
)
_KEY_LINE = re.compile(r"^(\w[\w -]{0,60}?)[ \t]*[:：][ \t]*(.*?)\r?$", re.MULTILINE)
# YAML would read a template's {{date}} as a mapping, and a list of #tags as a comment.
_NOT_YAML = re.compile(r"^([ \t]*(?:[^:\n]{1,60}:|-) +(?=\{\{)|tags: +(?=#\w))([^\r\n]*)", re.M | re.I)
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Value = str | list[str]


class FrontMatter(NamedTuple):
    """`start` and `end` bound the block's own lines; the body begins at `body_start`."""

    fields: dict[str, Value]
    start: int = 0
    end: int = 0
    body_start: int = 0
    problem: tuple[int, str] | None = None


class _TextHandler(YAMLHandler):
    """Keeps `no` and `2024` as typed, and refuses a block that is built to be expensive."""

    def load(self, fm: str, **kwargs: object) -> Any:
        if len(fm) > limits.FRONT_MATTER_CHARS:
            raise yaml.YAMLError(f"it is longer than {limits.FRONT_MATTER_CHARS:,} characters")
        if len(fm) > 500 or "*" in fm or sum(map(fm.count, "[{-:?")) > limits.FRONT_MATTER_DEPTH:
            _check_shape(fm)
        return super().load(fm, Loader=_LOADER)


def read(text: str) -> FrontMatter:
    opening = _OPENING.match(text, 0, 1000)
    if opening is None:
        return FrontMatter({})
    start = opening.end()
    closing = _CLOSING.search(text, start)
    if closing and not text[start : closing.start()].strip():
        return FrontMatter({}, start, closing.start(), closing.end())
    if not _FIRST_KEY.match(text, start):
        return FrontMatter({})
    first_line = text.count("\n", 0, start)
    if closing is None:
        blank = re.compile(r"\n[ \t\r]*\n").search(text, start)
        end = blank.start() + 1 if blank else len(text)
        return FrontMatter(_salvage(text[start:end]), start, end, 0, (first_line, "it has no closing ---"))
    block = text[start : closing.start()]
    try:
        fields, problem = load(block), None
    except yaml.YAMLError as error:
        line, reason = explain(error)
        fields, problem = _salvage(block), (first_line + line, reason)
    return FrontMatter(fields, start, closing.start(), closing.end(), problem)


def load(block: str) -> dict[str, Value]:
    """The fields of a YAML mapping, under normalised keys. Raises YAMLError."""
    quoted = _NOT_YAML.sub(lambda m: "{}'{}'".format(m[1], m[2].replace("'", "''")), block)
    loaded = _TextHandler().load(quoted)
    if loaded is None:
        return {}
    if not isinstance(loaded, dict):
        raise yaml.YAMLError("it is not a list of `key: value` lines")
    return {key_of(key): value if isinstance(value, str) else _texts(value) for key, value in loaded.items()}


def explain(error: yaml.YAMLError) -> tuple[int, str]:
    """The line, counted from 1, and the reason of a YAML error."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return error.problem_mark.line + 1, str(error.problem)
    return 1, str(error).partition("\n")[0]


def key_of(typed: str) -> str:
    return re.sub("[ -]", "_", typed.strip().lower())


def _texts(value: object) -> list[str]:
    found: dict[str, None] = {}
    waiting, seen = [value], set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            found[item] = None
        elif isinstance(item, dict | list) and id(item) not in seen:
            seen.add(id(item))
            waiting += reversed(item.values() if isinstance(item, dict) else item)
    return [text for text in found if text not in ("", "~", "null")]


def _salvage(block: str) -> dict[str, Value]:
    lines = _KEY_LINE.findall(block[: limits.FRONT_MATTER_CHARS])
    return {key_of(key): value.strip().strip("\"'") for key, value in lines}


def _check_shape(block: str) -> None:
    depth = aliases = 0
    for event in yaml.parse(block, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > limits.FRONT_MATTER_DEPTH:
            raise yaml.YAMLError(f"it is nested more than {limits.FRONT_MATTER_DEPTH} deep")
        if aliases > limits.FRONT_MATTER_ALIASES:
            raise yaml.YAMLError(f"it has more than {limits.FRONT_MATTER_ALIASES} YAML aliases")

"""Finds and parses any block of YAML, through libraries that are slow to load. Every value stays text."""

import re
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from vault_tools.text.trigger_kinds import KINDS
from vault_tools.vault import limits

OPENING = re.compile(r"\A\s*?^-{3,}[ \t]*\r?\n", re.MULTILINE)

_CLOSING = r"^(?:-{3,}|\.{3})[ \t]*(?:\r?\n|\r?\Z)"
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


class BrokenBlock(Exception):
    """A block is not a YAML mapping. `line` counts from 1."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line = line
        self.reason = reason


class _TextHandler(YAMLHandler):
    """Keeps `no` and `2024` as typed, and refuses a block that is built to be expensive."""

    # The library's own boundary swallows the blank lines after a rule, and does not know `...`.
    FM_BOUNDARY = re.compile(f"{OPENING.pattern}|{_CLOSING}", re.MULTILINE)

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


def split(text: str) -> tuple[str, str]:
    """Return what stands between a file's first two rules, and what follows. Raises ValueError."""
    block, body = _HANDLER.split(text)
    return block, body


def parse(block: str) -> dict[str, Any]:
    """Return the mapping in a block. Raises BrokenBlock."""
    block = _WHEN_BLOCK.sub(lambda found: _BARE_TRIGGER.sub(_quote_value, found[0]), block)
    try:
        loaded = _HANDLER.load(_NEEDS_QUOTES.sub(_quote_value, block))
    except yaml.YAMLError as error:
        raise _explain(error) from error
    if loaded is None:
        return {}
    if not isinstance(loaded, dict):
        raise BrokenBlock(line=1, reason="it is not a list of `key: value` lines")
    return loaded


def _explain(error: yaml.YAMLError) -> BrokenBlock:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return BrokenBlock(line=error.problem_mark.line + 1, reason=str(error.problem))
    return BrokenBlock(line=1, reason=str(error).partition("\n")[0])


def _quote_value(line: re.Match[str]) -> str:
    value = line["value"].replace("'", "''")
    return f"{line['key']}'{value}'"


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

"""Reads front matter as people type it: every value is text, and a broken block is salvaged.

`full_yaml` is slow to import, so it is loaded only for a block that `simple_yaml` cannot parse.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from vault_tools.vault import limits
from vault_tools.vault.format import simple_yaml
from vault_tools.vault.format.field_values import NULLS

_RULE = "---\n"
# Blank lines may stand above the opening rule, but not without end.
_OPENING_WITHIN_CHARS = 1000
# After any comments, a key of up to three words. Without one, the rule above only starts some prose.
_FIRST_KEY = re.compile(
    r"""(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*\{?["']?\w[\w.-]*(?: [\w.-]+){0,2}["']? ?[:：](?!//)"""
)
_KEY_LINE = r"(?m)^(\w[\w -]{0,60}?)[ \t]*[:：][ \t]*(.*?)\r?$"
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")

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


def read(text: str) -> FrontMatter:
    """Return the front matter of a file. It never raises: a broken block has a `problem`."""
    simple = _read_simple(text)
    if simple:
        return simple
    located = _locate_any(text)
    block = text[located.start : located.end]
    if located.problem or not block.strip():
        return located
    fields, problem = parse_block(block)
    if problem:
        problem = problem._replace(line=text.count("\n", 0, located.start) + problem.line)
    return located._replace(fields=fields, problem=problem)


def locate(text: str) -> FrontMatter:
    """Return where the front matter is. Its fields may be missing, since parsing them can be slow."""
    return _read_simple(text) or _locate_any(text)


def parse_block(block: str) -> tuple[dict[str, Value], SyntaxProblem | None]:
    """Return the fields of a YAML mapping. If it is broken, return what can be salvaged, and the problem."""
    simple = _parse_simple(block)
    if simple is not None:
        return simple, None

    from vault_tools.vault.format import full_yaml

    try:
        return _normalize(full_yaml.parse(block)), None
    except full_yaml.BrokenBlock as broken:
        return _salvage(block), SyntaxProblem(line=broken.line, reason=broken.reason)


def _read_simple(text: str) -> FrontMatter | None:
    """Return the front matter if it is in the form that we write, and else None."""
    if not text.startswith(_RULE):
        return None
    start = len(_RULE)
    last_line_feed = text.find(f"\n{_RULE}")
    if last_line_feed < 0:
        return None
    end = last_line_feed + 1
    fields = _parse_simple(text[start:end])
    if not fields:
        return None
    return FrontMatter(fields, start=start, end=end, body_start=end + len(_RULE))


def _parse_simple(block: str) -> dict[str, Value] | None:
    if len(block) > limits.FRONT_MATTER_CHARS:
        return None
    fields = simple_yaml.parse(block)
    return None if fields is None else _normalize(fields)


def _locate_any(text: str) -> FrontMatter:
    if "---" not in text[:_OPENING_WITHIN_CHARS]:
        return FrontMatter({})

    from vault_tools.vault.format import full_yaml

    opening = full_yaml.OPENING.match(text, 0, _OPENING_WITHIN_CHARS)
    if opening is None:
        return FrontMatter({})
    start = opening.end()
    try:
        block, body = full_yaml.split(text)
    except ValueError:
        return _read_unclosed(text, start)
    if block.strip() and not _FIRST_KEY.match(text, start):
        return FrontMatter({})
    return FrontMatter({}, start=start, end=start + len(block), body_start=len(text) - len(body))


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
    lines = re.findall(_KEY_LINE, block[: limits.FRONT_MATTER_CHARS])
    return {_normalize_key(key): value.strip().strip("\"'") for key, value in lines}


def _normalize(parsed: Mapping[str, object]) -> dict[str, Value]:
    return {_normalize_key(key): _flatten(value) for key, value in parsed.items()}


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

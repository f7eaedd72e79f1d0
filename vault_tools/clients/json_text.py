"""Changes one value in JSON, with or without comments, and leaves every other byte where it was."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_tools.clients.parts import Keys, UnusableError

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_TOKEN = re.compile(rf"{_COMMENT}|({_STRING}|[{{}}\[\]:,]|[^\s{{}}\[\]:,/\ufeff]+)", re.S)


class _Node(NamedTuple):
    """A value is at `start:end`. `head` is where its key starts, if it has one."""

    head: int
    start: int
    end: int
    children: dict[str | int, "_Node"]


def load(text: str, trailing_commas: bool = False) -> dict[str, Any]:
    bare = _blanked(_COMMENT, text.removeprefix("\ufeff"))
    try:
        loaded = json.loads(
            (_blanked(r",(?=\s*[}\]])", bare) if trailing_commas else bare).rstrip() or "{}",
            object_pairs_hook=_without_repeats,
        )
    except (ValueError, RecursionError) as error:
        raise UnusableError(f"is not valid JSON ({error})") from None
    if not isinstance(loaded, dict):
        raise UnusableError("is not a JSON object")
    return loaded


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a member of an object, or append to a list. Its parent exists."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if next(_tokens(text), None) is None:
        text += newline * bool(text.strip("\ufeff")) + "{}" + newline
    parent = _at(text, keys[:-1])
    if old := parent.children.get(keys[-1]):
        return text[: old.start] + json.dumps(value, ensure_ascii=False) + text[old.end :]
    step = found[1] if (found := re.search(r'(?m)^([ \t]+)"', text)) else "  "
    last = next(reversed(parent.children.values()), None)
    outer = _indent(text, parent.start)
    inner = _indent(text, last.head) if last else outer + step
    label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    if last and "\n" not in text[parent.start : last.head]:
        return f"{text[: last.end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    item = f"\n{label}{json.dumps(value, ensure_ascii=False, indent=step)}".replace("\n", newline + inner)
    if last:
        return f"{text[: last.end]},{item}{text[last.end :]}"
    return f"{text[: parent.start + 1]}{item}{newline}{outer}{text[parent.start + 1 :]}"


def remove(text: str, keys: Keys) -> str:
    """The exact reverse of `put`. Comments beside the value stay."""
    parent = _at(text, keys[:-1])
    node, siblings = parent.children[keys[-1]], list(parent.children.values())
    before, after = text[: node.head], text[node.end :]
    place = siblings.index(node)
    # A line comment needs the line break that follows it.
    if "//" not in text[siblings[place - 1].end if place else parent.start : node.head]:
        before = before.rstrip()
    if place:
        comma = next(_tokens(text, siblings[place - 1].end))
        return before[: comma.start()] + before[comma.end() :] + after
    if (following := next(_tokens(after)))[0] == ",":
        after = after[: following.start()] + after[following.end() :]
    if len(siblings) == 1:
        after = re.sub(rf"\A\r?\n{_indent(text, parent.start)}", "", after)
    return before + after


def _at(text: str, keys: Keys) -> _Node:
    tokens = _tokens(text)
    node = _parse(next(tokens), tokens)
    for key in keys:
        node = node.children[key]
    return node


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    children: dict[str | int, _Node] = {}
    token = first
    while first[0] in "{[" and (token := next(tokens))[0] not in "}]":
        if first[0] == "{" and token[0] != ",":
            next(tokens)
            children[json.loads(token[0])] = _parse(next(tokens), tokens)._replace(head=token.start())
        elif token[0] != ",":
            children[len(children)] = _parse(token, tokens)
    return _Node(first.start(), first.start(), token.end(), children)


def _tokens(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if token[1])


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _blanked(pattern: str, text: str) -> str:
    """With spaces for each match outside a string, so that errors keep their line and column."""
    return re.sub(f"({_STRING})|{pattern}", lambda m: m[1] or re.sub(r"\S", " ", m[0]), text, flags=re.S)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members

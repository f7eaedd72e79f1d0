"""Changes one value in JSON, with or without comments, and leaves every other byte where it was."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_tools.clients import file_text
from vault_tools.clients.parts import Keys, UnusableError

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_PUNCTUATION = r"[{}\[\]:,]"
# A number, `true`, `false` or `null`.
_LITERAL = r"[^\s{}\[\]:,/]+"
_TRAILING_COMMA = r",(?=\s*[}\]])"
_COMMENT_OR_TOKEN = re.compile(f"{_COMMENT}|(?P<token>{_STRING}|{_PUNCTUATION}|{_LITERAL})", re.DOTALL)

_INDENTED_KEY = re.compile(r'(?m)^([ \t]+)"')
_DEFAULT_INDENT = "  "


class _Node(NamedTuple):
    """Where a value is in the text, and the values inside it by key or position."""

    # Where its key starts, or the value itself if it has no key.
    head: int
    start: int
    end: int
    children: dict[str | int, "_Node"]


def load(text: str, trailing_commas: bool = False) -> dict[str, Any]:
    """Parse a JSON object that may have comments. A blank text is an empty object."""
    plain = _blank_out(_COMMENT, text)
    if trailing_commas:
        plain = _blank_out(_TRAILING_COMMA, plain)
    try:
        loaded = json.loads(plain.rstrip() or "{}", object_pairs_hook=_refuse_repeated_keys)
    except (ValueError, RecursionError) as error:
        raise UnusableError(f"is not valid JSON ({error})") from None
    if not isinstance(loaded, dict):
        raise UnusableError("is not a JSON object")
    return loaded


def put(text: str, keys: Keys, value: Any) -> str:
    """Return `text` with the value at `keys` replaced, or added last to its parent, which must exist."""
    text = _with_top_object(text)
    parent = _find(text, keys[:-1])
    old = parent.children.get(keys[-1])
    if old:
        return text[: old.start] + json.dumps(value, ensure_ascii=False) + text[old.end :]
    return _append(text, parent, keys[-1], value)


def remove(text: str, keys: Keys) -> str:
    """Return `text` without a value, as the exact reverse of `put`. Comments beside the value stay."""
    parent = _find(text, keys[:-1])
    node = parent.children[keys[-1]]
    siblings = list(parent.children.values())
    index = siblings.index(node)
    gap_start = siblings[index - 1].end if index else parent.start

    before = text[: node.head]
    after = text[node.end :]
    # A line comment needs the line break that follows it.
    if "//" not in text[gap_start : node.head]:
        before = before.rstrip()
    if index:
        return _without_next_comma(before, gap_start) + after
    after = _without_next_comma(after, 0)
    if len(siblings) == 1:
        # The closing bracket goes back beside the opening one.
        after = re.sub(rf"\A\r?\n{_indent_at(text, parent.start)}", "", after)
    return before + after


def _with_top_object(text: str) -> str:
    """Add an empty object to a text that has only comments, or nothing."""
    if next(_tokens(text), None) is not None:
        return text
    newline = file_text.newline_in(text)
    if text:
        text += newline
    return text + "{}" + newline


def _append(text: str, parent: _Node, key: str | int, value: Any) -> str:
    """Add a last child to `parent`, laid out like the others."""
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    newline = file_text.newline_in(text)
    indent_unit = _indent_unit(text)
    on_new_lines = f"\n{label}{json.dumps(value, ensure_ascii=False, indent=indent_unit)}"
    if not parent.children:
        outer = newline + _indent_at(text, parent.start)
        return _insert(text, parent.start + 1, on_new_lines.replace("\n", outer + indent_unit) + outer)
    last = list(parent.children.values())[-1]
    is_on_one_line = "\n" not in text[parent.start : last.head]
    if is_on_one_line:
        return _insert(text, last.end, f", {label}{json.dumps(value, ensure_ascii=False)}")
    return _insert(text, last.end, "," + on_new_lines.replace("\n", newline + _indent_at(text, last.head)))


def _insert(text: str, position: int, addition: str) -> str:
    return text[:position] + addition + text[position:]


def _without_next_comma(text: str, position: int) -> str:
    """Remove the first token from `position` on, if it is a comma."""
    token = next(_tokens(text, position))
    if token[0] != ",":
        return text
    return text[: token.start()] + text[token.end() :]


def _find(text: str, keys: Keys) -> _Node:
    tokens = _tokens(text)
    node = _parse(next(tokens), tokens)
    for key in keys:
        node = node.children[key]
    return node


def _parse(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    """Return the value that starts with `first`, taking its other tokens from `tokens`. The text is valid."""
    children: dict[str | int, _Node] = {}
    if first[0] not in ("{", "["):
        return _Node(head=first.start(), start=first.start(), end=first.end(), children=children)
    for token in tokens:
        if token[0] in ("}", "]"):
            break
        if token[0] == ",":
            continue
        if first[0] == "[":
            children[len(children)] = _parse(token, tokens)
        else:
            next(tokens)  # The colon.
            children[json.loads(token[0])] = _parse(next(tokens), tokens)._replace(head=token.start())
    return _Node(head=first.start(), start=first.start(), end=token.end(), children=children)


def _tokens(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    return (match for match in _COMMENT_OR_TOKEN.finditer(text, start) if match["token"])


def _indent_unit(text: str) -> str:
    """Return one level of the file's indentation."""
    first = _INDENTED_KEY.search(text)
    return first[1] if first else _DEFAULT_INDENT


def _indent_at(text: str, position: int) -> str:
    """Return the indentation of the line that `position` is on."""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line.removesuffix(line.lstrip(" \t"))


def _blank_out(pattern: str, text: str) -> str:
    """Replace each match outside a string with spaces, so that errors keep their line and column."""

    def blank(match: re.Match[str]) -> str:
        return match["string"] or re.sub(r"\S", " ", match[0])

    return re.sub(f"(?P<string>{_STRING})|{pattern}", blank, text, flags=re.DOTALL)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object has the same key twice")
    return members

"""Writes one front matter field as a line of YAML."""

import io
import re
from collections.abc import Sequence

# Dates and plain words need no quotes. With the simple lists below, most writes load no YAML writer.
_DATE = r"\d{4}-\d\d-\d\d(T[\d:]+Z)?"
_PLAIN_WORDS = r"(?!(?i:true|false|null)$)[^\W\d_][\w./@+=-]*+( [\w./@+=-]++)*"
_NEEDS_NO_WRITER = re.compile(f"{_DATE}|{_PLAIN_WORDS}")
# Readers of YAML 1.1, ours among them, take more characters for structure than ruamel does.
_SAFE_UNQUOTED = r"[\w./][\w ./@#+:=-]*"
_NEEDS_NO_ESCAPE = r'[^"\\]*'
_NEVER_WRAP = 1 << 30


def dump(key: str, value: str | bool | Sequence[str]) -> str:
    """Return `key: value` and a line feed, quoted so that the value reads back as it is."""
    if isinstance(value, str) and _NEEDS_NO_WRITER.fullmatch(value):
        return f"{key}: {value}\n"
    if isinstance(value, list | tuple):
        items = [spelled for spelled in map(_spell_simple_item, value) if spelled]
        if len(items) == len(value):
            return f"{key}: [{', '.join(items)}]\n"

    from ruamel.yaml import YAML

    writer = YAML()
    writer.width = _NEVER_WRAP
    stream = io.StringIO()
    writer.dump({key: _to_node(value)}, stream)
    return stream.getvalue()


def _spell_simple_item(item: str) -> str | None:
    """Return plain words bare, and a trigger or the like in quotes. None for any other item."""
    if re.fullmatch(_PLAIN_WORDS, item):
        return item
    if ":" in item and item.isprintable() and re.fullmatch(_NEEDS_NO_ESCAPE, item):
        return f'"{item}"'
    return None


def _to_node(value: str | bool | Sequence[str]) -> object:
    """Return `value` as ruamel needs it to choose our quotes, and to write a list on one line."""
    from ruamel.yaml.comments import CommentedSeq
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        return value if re.fullmatch(_SAFE_UNQUOTED, value) else DoubleQuotedScalarString(value)
    items = CommentedSeq(DoubleQuotedScalarString(item) if ":" in item else _to_node(item) for item in value)
    items.fa.set_flow_style()
    return items

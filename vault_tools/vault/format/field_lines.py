"""Writes one front matter field as a line of YAML."""

import io
import re
from collections.abc import Sequence

# Dates and plain words need no quotes, so most writes need not load a YAML writer.
_DATE = r"\d{4}-\d\d-\d\d(T[\d:]+Z)?"
_PLAIN_WORDS = r"(?!(?i:true|false|null)$)[^\W\d_][\w./@+=-]*+( [\w./@+=-]++)*"
_NEEDS_NO_WRITER = re.compile(f"{_DATE}|{_PLAIN_WORDS}")
# Readers of YAML 1.1, ours among them, take more characters for structure than ruamel does.
_SAFE_UNQUOTED = r"[\w./][\w ./@#+:=-]*"
_NEVER_WRAP = 1 << 30


def dump(key: str, value: str | bool | Sequence[str]) -> str:
    """Return `key: value` and a line feed, quoted so that the value reads back as it is."""
    if isinstance(value, str) and _NEEDS_NO_WRITER.fullmatch(value):
        return f"{key}: {value}\n"

    from ruamel.yaml import YAML

    writer = YAML()
    writer.width = _NEVER_WRAP
    stream = io.StringIO()
    writer.dump({key: _to_node(value)}, stream)
    return stream.getvalue()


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

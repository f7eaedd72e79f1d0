"""Turns stored text into what a pane shows. None of it is taken for markup or for an escape code."""

import re
from collections.abc import Iterable

from rich.text import Text

from vault_tools.core.blocks import inert
from vault_tools.core.requests import texts
from vault_tools.vault.format import front_matter

PART_HEADING = re.compile(r"\n+## (Premise|Guidance|Why)\n+")

# Front matter that says nothing to a reader, or that the screen shows elsewhere.
_HIDDEN_FIELDS = ("id", "kind", "created", "source", "title", "import_mark", "imported_from")
_DIFF_STYLES = {"+": "green", "-": "red", "@": "dim"}
# A unified diff starts with the names of its two sides.
_DIFF_HEADER_LINES = 2


def plain(text: str, style: str = "") -> Text:
    """Return any text as it is."""
    return Text(inert(text), style, overflow="fold")


def split_fields(text: str) -> tuple[str, list[Text]]:
    """Return a file's body, and a line for each value of the fields that matter to a reader."""
    front = front_matter.read(text)
    if front.problem:
        return text, []
    shown = {name: value for name, value in front.fields.items() if name not in _HIDDEN_FIELDS}
    lines = [labelled(name, str(item)) for name, value in shown.items() for item in texts(value)]
    return text[front.body_start :].strip(), lines


def labelled(label: str, value: str) -> Text:
    """Return a value after its name."""
    return Text.assemble(plain(f"{label}: ", "cyan"), plain(value), overflow="fold")


def source_text(body: str) -> Text:
    """Return Markdown unrendered, so that nothing in it is hidden, with each part on its heading's line."""
    text = plain(PART_HEADING.sub(r"\n\1: ", body))
    text.highlight_regex(r"(?m)^(#.*|Premise:|Guidance:|Why:)", "bold")
    return text


def diff_text(diff: str) -> Text:
    """Return a unified diff in colour, without its header."""
    lines = diff.split("\n")[_DIFF_HEADER_LINES:]
    return _join(plain(line, _DIFF_STYLES.get(line[:1], "")) for line in lines)


def bullets(titles: list[str], most: int) -> Text:
    """Return the first titles, one to a line, and how many more there are."""
    lines = [plain(f"• {title}") for title in titles[:most]]
    if len(titles) > most:
        lines.append(plain(f"… and {len(titles) - most:,} more", "dim"))
    return _join(lines)


def _join(lines: Iterable[Text]) -> Text:
    return Text("\n", overflow="fold").join(lines)

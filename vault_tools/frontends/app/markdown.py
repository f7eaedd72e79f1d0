"""Renders an entry's Markdown so that all of it can be read, and none of it acts."""

import re

from markdown_it import MarkdownIt
from rich.markdown import Markdown

from vault_tools.core.blocks import inert
from vault_tools.frontends.app.drawing import PART_HEADING

# HTML stays text, where `rich` would drop it. An entity such as `&#x202e;` could bring a control back.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["entity", "reference"])
# The heading of a part that starts with a paragraph, and not with a list or a block of code.
_SIMPLE_PART = re.compile(PART_HEADING.pattern + r"(?=[^\W\d]|`[^`])")


def render(body: str) -> Markdown:
    """Return the text as Markdown. A link shows its address, and cannot be clicked."""
    rendered = Markdown("", hyperlinks=False)
    # On a small screen, a lesson fits only if each part starts on its heading's line.
    compact = _SIMPLE_PART.sub(r"\n\n**\1:** ", inert(body))
    rendered.parsed = _PARSER.parse(compact)
    return rendered

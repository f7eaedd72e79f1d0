"""Blocks as compact Markdown, for a model to read."""

from collections.abc import Iterable

from vault_tools.core.blocks import Block, Facts, Line, Quote, Table, inert, inert_line, join_facts
from vault_tools.text.display import fenced


def render(blocks: Iterable[Block]) -> str:
    """Return the blocks as one text."""
    return "\n".join(map(_render_block, blocks)).strip("\n")


def _render_block(block: Block) -> str:
    if isinstance(block, Line):
        return inert_line(block.text)
    if isinstance(block, Facts):
        return inert_line(join_facts(block.facts))
    if isinstance(block, Quote):
        return _render_quote(block)
    return _render_table(block)


def _render_quote(quote: Quote) -> str:
    """Return a blank line, the heading with its notes, and the text in a fence that it cannot close."""
    head = [f"## {quote.heading}", join_facts(quote.facts), quote.alert]
    head_lines = [inert_line(line) for line in head if line]
    language = "diff" if quote.is_diff else ""
    body = fenced(inert(quote.text).removesuffix("\n"), language)
    return "\n".join(["", *head_lines, body])


def _render_table(table: Table) -> str:
    rows = table.rows
    if any(table.columns):
        rows = [table.columns, *rows]
    return "\n".join(map(_render_row, rows))


def _render_row(row: tuple[str, ...]) -> str:
    return " | ".join(inert_line(cell).replace("|", "\\|") for cell in row)

"""Blocks as compact Markdown, for a model to read."""

from collections.abc import Iterable

from vault_tools.core.blocks import Block, Line, Quote, inert, inert_line
from vault_tools.text.display import fenced


def render(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks)).strip("\n")


def _block(block: Block) -> str:
    if isinstance(block, Line):
        return inert_line(block.text)
    if isinstance(block, Quote):
        head = (f"## {block.heading}", " · ".join(block.facts), block.alert)
        text = fenced(inert(block.text).removesuffix("\n"), "diff" * block.is_diff)
        return "\n".join(["", *map(inert_line, filter(None, head)), text])
    rows = [block.columns] * any(block.columns) + block.rows
    return "\n".join(" | ".join(inert_line(cell).replace("|", "\\|") for cell in row) for row in rows)

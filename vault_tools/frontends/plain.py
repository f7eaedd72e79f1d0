"""Blocks as compact Markdown, for a model to read."""

import re
from collections.abc import Iterable

from vault_tools.frontends.blocks import Block, Line, Quote, inert, inert_line


def render(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks)).strip("\n")


def fenced(text: str, language: str = "") -> str:
    """In a fence longer than any run of backticks inside, which the text therefore cannot close."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{inert(text).removesuffix(chr(10))}\n{fence}"


def _block(block: Block) -> str:
    if isinstance(block, Line):
        return inert_line(block.text)
    if isinstance(block, Quote):
        head = (f"## {block.heading}", " · ".join(block.facts), block.alert)
        return "\n".join(
            ["", *map(inert_line, filter(None, head)), fenced(block.text, "diff" * block.is_diff)]
        )
    rows = [block.columns] * any(block.columns) + block.rows
    return "\n".join(" | ".join(inert_line(cell).replace("|", "\\|") for cell in row) for row in rows)

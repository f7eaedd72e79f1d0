"""Blocks as a person sees them. Stored text only ever goes in as `Text`, so none is taken for markup."""

import re
from collections.abc import Iterable

from rich import box
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table as RichTable
from rich.text import Text

from vault_tools.frontends.blocks import Block, Line, Quote, inert, inert_line, wrapped
from vault_tools.operations.results import SHORT_REVISION

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_SHORTENED = ("revision", "commit")


def show(blocks: Iterable[Block], console: Console | None = None) -> None:
    console = console or Console(highlight=False)
    for block in blocks:
        if isinstance(block, Line):
            text = _shortened(block.text) if block.style == "dim" else block.text
            console.print(Text(wrapped(inert_line(text), console.width), block.style), soft_wrap=True)
        else:
            console.print(drawn(block))


def drawn(block: Block) -> RenderableType:
    if isinstance(block, Line):
        return Text(inert_line(block.text), block.style)
    if isinstance(block, Quote):
        return panel(block)
    headed = any(block.columns)
    table = RichTable(
        box=box.SIMPLE_HEAD if headed else None, show_header=headed, show_edge=False, pad_edge=False
    )
    for column in block.columns:
        table.add_column(column, overflow="fold", style="dim" if column in _SHORTENED else "")
    for row in block.rows:
        cells = (
            cell[:SHORT_REVISION] if column in _SHORTENED else cell
            for column, cell in zip(block.columns, row, strict=True)
        )
        table.add_row(*(Text(inert_line(cell)) for cell in cells))
    return table


def panel(quote: Quote, border: str = "dim") -> Panel:
    body = Text()
    for line in inert(quote.text).strip("\n").split("\n"):
        style = _DIFF_STYLES.get(line[:1], "") if quote.is_diff else "bold" if line.startswith("#") else ""
        body.append(f"{line}\n", style)
    body.rstrip()
    notes = [(_shortened(" · ".join(quote.facts)), "dim"), (quote.alert, "bold red")]
    head = [Text(inert_line(note), style, overflow="fold") for note, style in notes if note]
    title = Text(inert_line(quote.heading), "bold cyan not dim")
    return Panel(Group(*head, body), title=title, title_align="left", border_style=border)


def _shortened(facts: str) -> str:
    return re.sub(r"(?<=revision )[0-9a-f]{40}", lambda found: found[0][:SHORT_REVISION], facts)

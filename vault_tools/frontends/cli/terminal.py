"""Blocks as a person sees them. Stored text only ever goes in as `Text`, so none is taken for markup."""

import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table as RichTable
from rich.text import Text

from vault_tools.core.blocks import Block, Line, Quote, Table, inert, inert_line, wrapped
from vault_tools.core.results import SHORT_REVISION

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_SHORTENED = ("revision", "commit")
_GAP = 3


def show(blocks: Iterable[Block], console: Console | None = None) -> None:
    console = console or Console(highlight=False)
    for block in blocks:
        if isinstance(block, Line):
            text = _shortened(block.text) if block.style == "dim" else block.text
            console.print(Text(wrapped(inert_line(text), console.width), block.style), soft_wrap=True)
        elif isinstance(block, Table) and any(block.columns) and _would_break_words(block, console.width):
            show(_stacked(block), console)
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
    for cells in _cells(block):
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


def _cells(table: Table) -> list[list[str]]:
    cuts = [SHORT_REVISION if column in _SHORTENED else None for column in table.columns]
    return [[cell[:cut] for cell, cut in zip(row, cuts, strict=True)] for row in table.rows]


def _would_break_words(table: Table, width: int) -> bool:
    """A path that is broken over two lines cannot be copied."""
    columns = list(zip(table.columns, *_cells(table), strict=True))
    if sum(max(map(cell_len, column)) + _GAP for column in columns) - _GAP <= width:
        return False
    return max(_longest_word(cell) for column in columns for cell in column) > width // len(columns) - _GAP


def _stacked(table: Table) -> Iterator[Line]:
    """Each row as its path or id, with the rest below."""
    rows = _cells(table)
    head = max(range(len(table.columns)), key=lambda at: sum(_longest_word(row[at]) for row in rows))
    for row in rows:
        yield Line(row.pop(head), "bold")
        yield Line("  " + " · ".join(filter(None, row)))


def _longest_word(cell: str) -> int:
    return max(map(len, re.findall(r"[!-~]+", cell)), default=0)


def _shortened(facts: str) -> str:
    return re.sub(r"(?<=revision )[0-9a-f]{40}", lambda found: found[0][:SHORT_REVISION], facts)

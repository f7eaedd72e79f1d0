"""Blocks as a person sees them. Stored text only ever goes in as `Text`, so none is taken for markup."""

import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group
from rich.panel import Panel
from rich.table import Table as RichTable
from rich.text import Text

from vault_tools.core.blocks import Block, Facts, Line, Quote, Table, inert, inert_line, join_facts
from vault_tools.core.results import SHORT_REVISION
from vault_tools.frontends.cli.wrapping import wrap

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
# Columns of Git object ids, of which a person needs only the start.
_ID_COLUMNS = ("revision", "commit")
# The cells between two columns: the padding of each, and a divider.
_COLUMN_GAP = 3
# Text in other scripts may be broken anywhere.
_ASCII_WORD = re.compile(r"[!-~]+")


def show(blocks: Iterable[Block], console: Console | None = None) -> None:
    """Print the blocks to fit the console's width."""
    console = console or Console(highlight=False)
    for block in blocks:
        if isinstance(block, Facts):
            block = Line(join_facts(block.facts, SHORT_REVISION), "dim")
        if isinstance(block, Line):
            console.print(Text(wrap(inert_line(block.text), console.width), block.style), soft_wrap=True)
        elif isinstance(block, Quote):
            console.print(_draw_panel(block))
        elif any(block.columns) and _would_break_words(block, console.width):
            show(_stack_rows(block), console)
        else:
            console.print(_draw_table(block))


def _draw_panel(quote: Quote) -> Panel:
    """Return stored text in a frame, below its facts and its alert."""
    head = []
    facts = join_facts(quote.facts, SHORT_REVISION)
    if facts:
        head.append(Text(inert_line(facts), "dim", overflow="fold"))
    if quote.alert:
        head.append(Text(inert_line(quote.alert), "bold red", overflow="fold"))

    body = Text()
    for line in inert(quote.text).strip("\n").split("\n"):
        body.append(f"{line}\n", _line_style(line, quote.is_diff))
    body.rstrip()
    title = Text(inert_line(quote.heading), "bold cyan not dim")
    return Panel(Group(*head, body), title=title, title_align="left", border_style="dim")


def _line_style(line: str, is_diff: bool) -> str:
    if is_diff:
        return _DIFF_STYLES.get(line[:1], "")
    return "bold" if line.startswith("#") else ""


def _draw_table(table: Table) -> RichTable:
    has_header = any(table.columns)
    drawn = RichTable(
        box=box.SIMPLE_HEAD if has_header else None, show_header=has_header, show_edge=False, pad_edge=False
    )
    for column in table.columns:
        drawn.add_column(column, overflow="fold", style="dim" if column in _ID_COLUMNS else "")
    for row in _shorten_ids(table):
        drawn.add_row(*(Text(inert_line(cell)) for cell in row))
    return drawn


def _shorten_ids(table: Table) -> list[list[str]]:
    """Return the table's rows, with only the start of each revision and commit."""
    lengths = [SHORT_REVISION if column in _ID_COLUMNS else None for column in table.columns]
    return [[cell[:length] for cell, length in zip(row, lengths, strict=True)] for row in table.rows]


def _would_break_words(table: Table, width: int) -> bool:
    """Return whether fitting the table would break a word: a path on two lines cannot be copied."""
    columns = list(zip(table.columns, *_shorten_ids(table), strict=True))
    column_widths = [max(map(cell_len, column)) for column in columns]
    if sum(column_widths) + _COLUMN_GAP * (len(columns) - 1) <= width:
        return False
    equal_share = width // len(columns) - _COLUMN_GAP
    return any(_longest_word(cell) > equal_share for column in columns for cell in column)


def _stack_rows(table: Table) -> Iterator[Line]:
    """Yield each row as its path or id, which is the column of the longest words, with the rest below."""
    rows = _shorten_ids(table)
    word_lengths = [sum(_longest_word(row[index]) for row in rows) for index in range(len(table.columns))]
    heading_index = word_lengths.index(max(word_lengths))
    for row in rows:
        yield Line(row.pop(heading_index), "bold")
        yield Line("  " + join_facts(cell for cell in row if cell))


def _longest_word(cell: str) -> int:
    return max(map(len, _ASCII_WORD.findall(cell)), default=0)

"""Draws the held mistakes of each week as bars."""

from datetime import date

from rich.text import Text

from vault_tools.commands.activity import Week

# Each part has its own character, so that the chart reads without colour.
_HEEDED = ("█", "green")
_OVERRIDDEN = ("▒", "red")
_UNKNOWN = ("·", "dim")
# With the dates and the numbers, this fits the pane of an 80-column terminal.
_BAR_CELLS = 12


def draw(weeks: list[Week]) -> Text:
    """Return a line for each week, under a line that names the columns."""
    totals = [max(week.held_calls, week.heeded + week.overridden) for week in weeks]
    most = max([_BAR_CELLS, *totals])
    head = Text.assemble(
        " " * (len("Dec 28 ") + _BAR_CELLS), "held ", _HEEDED, "heeded ", _OVERRIDDEN, "overridden"
    )
    lines = [head]
    for week in weeks:
        numbers = f"{week.held_calls:>4}{week.heeded:>8}{week.overridden:>12}"
        start = f"{date.fromisoformat(week.start):%b %d} "
        numbers_style = "" if week.held_calls else "dim"
        lines.append(Text.assemble((start, "dim"), _draw_bar(week, most), (numbers, numbers_style)))
    return Text("\n", no_wrap=True).join(lines)


def _draw_bar(week: Week, most: int) -> Text:
    """Return a week's bar, on a scale where `most` fills it. Any count above 0 shows."""
    bar = Text()
    unknown = week.held_calls - week.heeded - week.overridden
    for count, (character, style) in (
        (week.heeded, _HEEDED),
        (week.overridden, _OVERRIDDEN),
        (unknown, _UNKNOWN),
    ):
        if count > 0:
            bar.append(character * max(1, round(count * _BAR_CELLS / most)), style)
    bar.truncate(_BAR_CELLS, pad=True)
    return bar

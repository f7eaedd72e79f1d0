"""Draws recall as an SVG: a group of bars for each set, with their confidence intervals."""

import math
from html import escape

from verify.benchmarks.bench.recall import Rate, Rates

_TITLE = "Queries with a right file in the top 5, % (95% interval)"
_COLOURS = {"hybrid": "#1f6feb", "keywords": "#8bb8f8", "vectors": "#8bb8f8"}
_OTHERS_COLOUR = "#b1b8c0"
_COLUMNS = 2

# In pixels.
_COLUMN_WIDTH = 385
_LABEL_WIDTH = 95
_PERCENT_WIDTH = 2.3
_ROW_HEIGHT = 16
_BAR_HEIGHT = 13
_HEADING_HEIGHT = 40
_FIRST_BAR_TOP = 60


def draw(results: dict[str, Rates]) -> str:
    """Return the chart of each set's rates."""
    group_height = _HEADING_HEIGHT + _ROW_HEIGHT * max(len(rates["any"]) for rates in results.values())
    height = _HEADING_HEIGHT + group_height * math.ceil(len(results) / _COLUMNS)
    size = f'width="{_COLUMNS * _COLUMN_WIDTH}" height="{height}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">',
        f'<rect {size} fill="white"/>',
        f'<text x="10" y="22" font-size="14">{_TITLE}</text>',
    ]
    for number, (name, rates) in enumerate(results.items()):
        row, column = divmod(number, _COLUMNS)
        left = _LABEL_WIDTH + _COLUMN_WIDTH * column
        top = _FIRST_BAR_TOP + group_height * row
        lines.append(f'<text x="{left}" y="{top - 6}" font-weight="bold">{escape(name)}</text>')
        for position, (system, rate) in enumerate(rates["any"].items()):
            lines += _draw_bar(system, rate, left, top + _ROW_HEIGHT * position)
    return "\n".join([*lines, "</svg>\n"])


def _draw_bar(system: str, rate: Rate, left: int, top: int) -> list[str]:
    """Return a system's name, its bar, the line of its interval, and its figure."""
    low, high = (left + _PERCENT_WIDTH * end for end in rate.interval)
    width = _PERCENT_WIDTH * rate.percent
    baseline = top + 11
    fill = _COLOURS.get(system, _OTHERS_COLOUR)
    return [
        f'<text x="{left - 6}" y="{baseline}" text-anchor="end">{system}</text>',
        f'<path d="M{left} {top}h{width:.1f}v{_BAR_HEIGHT}H{left}z" fill="{fill}"/>',
        f'<path d="M{low:.1f} {top + _BAR_HEIGHT / 2}H{high:.1f}" stroke="#24292f"/>',
        f'<text x="{high + 5:.1f}" y="{baseline}">{rate.percent:.1f}</text>',
    ]

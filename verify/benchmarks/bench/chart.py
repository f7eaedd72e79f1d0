"""Draws recall as an SVG: a group of bars for each set, with their confidence intervals."""

from html import escape

from verify.benchmarks.bench.recall import Rates

COLOURS = {"hybrid": "#1f6feb", "keywords": "#8bb8f8", "vectors": "#8bb8f8"}
OTHERS = "#b1b8c0"
LEFT, SCALE, BAR, COLUMN = 95, 2.3, 16, 385


def draw(results: dict[str, Rates]) -> str:
    height = 40 + BAR * max(len(rates["any"]) for rates in results.values())
    shapes = [
        '<text x="10" y="22" font-size="14">Queries with a right file in the top 5, % (95% interval)</text>'
    ]
    for number, (name, rates) in enumerate(results.items()):
        left, top = LEFT + COLUMN * (number % 2), 60 + height * (number // 2)
        shapes.append(f'<text x="{left}" y="{top - 6}" font-weight="bold">{escape(name)}</text>')
        for row, (system, rate) in enumerate(rates["any"].items()):
            y, (low, high) = top + BAR * row, (left + SCALE * end for end in rate.interval)
            fill = COLOURS.get(system, OTHERS)
            shapes += [
                f'<text x="{left - 6}" y="{y + 11}" text-anchor="end">{system}</text>',
                f'<path d="M{left} {y}h{SCALE * rate.percent:.1f}v{BAR - 3}H{left}z" fill="{fill}"/>',
                f'<path d="M{low:.1f} {y + 6.5}H{high:.1f}" stroke="#24292f"/>',
                f'<text x="{high + 5:.1f}" y="{y + 11}">{rate.percent:.1f}</text>',
            ]
    size = f'width="{2 * COLUMN}" height="{40 + height * ((len(results) + 1) // 2)}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])

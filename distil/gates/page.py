"""The bench report as one self-contained page. Every string is escaped, and it has no script."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from html import escape
from itertools import islice

from distil.distiller import Distiller
from distil.errors import DistilError
from distil.gates.reading import readable
from distil.gates.report import Curve, Report
from distil.gates.trial import Pair

_MOST_CURVES = 6
_WIDTH, _HEIGHT = 640, 200
_MOST_LINES = 3000
_LONGEST_LINE = 2000
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>distil bench</title>
<style>
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { max-width: 90rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #8884 }
th:first-child, td:first-child { text-align: left }
.chart { display: grid; grid-template-columns: max-content minmax(0, 32rem) max-content;
  gap: .3rem .8rem }
.track { background: #8882 } .bar { background: #2a7ab0; height: 100% }
.sides { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); gap: 0 1rem }
pre { margin: 0; padding: .5rem; max-height: 34rem; overflow: auto;
  border: 1px solid #8886; font-size: 12px }
mark { background: #f5b94266; color: inherit }
svg { max-width: 40rem; border: 1px solid #8886 } polyline { fill: none; stroke-width: 2 }
summary { cursor: pointer; margin: .6rem 0; overflow-wrap: anywhere }
</style>
"""


def page(report: Report, largest: list[Pair], distiller: Distiller) -> str:
    parts = [_HEAD, f"<h1>distil {escape(report.verdict())}</h1>"]
    parts.append("<p>Context saved, in tokens. No model was run.</p>")
    parts += _chart(report, "kind", "saving_percent", "Saving by kind")
    parts += _chart(report, "harness", "net_saving_percent", "Net saving by harness")
    parts += [line for curve in report.longest_curves(_MOST_CURVES) for line in _curve(curve)]
    for heads, *rows in report.grids(in_detail=True):
        parts += ["<table>", _row("th", heads), *(_row("td", row) for row in rows), "</table>"]
    parts += [f"<p>{escape(line)}</p>" for line in report.closing_lines()]
    parts.append(
        "<h2>The largest results</h2><p>Folded lines and markers are <mark>marked</mark>.</p>"
    )
    for index, pair in enumerate(largest):
        sizes = f"{len(pair.original):,} to {len(pair.view):,} characters"
        parts += [
            f"<details{' open' * (index == 0)}><summary>{escape(pair.name)}: {sizes}</summary>",
            '<div class="sides"><b>Original</b><b>View</b>',
            f"<pre>{''.join(_original(pair, distiller))}</pre>",
            f"<pre>{''.join(_view(pair))}</pre></div></details>",
        ]
    return "\n".join([*parts, "</html>\n"])


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _chart(report: Report, table: str, column: str, title: str) -> Iterator[str]:
    if table not in report.tables:
        return
    yield f'<h2>{title}</h2><div class="chart">'
    for row, cells in report.tables[table].items():
        percent = float(cells[column] or 0)
        bar = f'<div class="track"><div class="bar" style="width: {max(0, percent)}%"></div></div>'
        yield f"<span>{escape(row)}</span>{bar}<span>{percent:.1f}%</span>"
    yield "</div>"


def _curve(curve: Curve) -> Iterator[str]:
    yield f"<h2>Context size over {escape(curve.name)}</h2>"
    yield f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Tokens in each request">'
    for sizes, style in (
        ([curve.window] * 2, 'stroke="#c0392b" stroke-dasharray="6 4"'),
        (curve.without, 'stroke="#888"'),
        (curve.with_distil, 'stroke="#2a7ab0"'),
    ):
        across, up = _WIDTH / max(1, len(sizes) - 1), 0.97 * _HEIGHT / curve.top
        points = (
            f"{step * across:.0f},{_HEIGHT - size * up:.0f}" for step, size in enumerate(sizes)
        )
        yield f'<polyline {style} points="{" ".join(points)}"/>'
    yield (
        f"</svg><p>Tokens in each of {len(curve.without):,} requests. Grey: without distil, at most"
        f" {max(curve.without, default=0):,}. Blue: with it, at most"
        f" {max(curve.with_distil, default=0):,}. Dashed: the window of {curve.window:,}.</p>"
    )


def _original(pair: Pair, distiller: Distiller) -> Iterator[str]:
    text = readable(pair.original, pair.header)
    lines, position = text.split("\n"), 0
    folded: set[int] = set()
    for _, _, handle in islice(pair.markers(), _MOST_LINES):
        with suppress(DistilError):
            hidden = readable(distiller.expand(handle)).removesuffix("\n")
            if (start := text.find(hidden, position)) >= 0:
                first, position = (
                    text.count("\n", 0, start),
                    start + len(hidden.rpartition("\n")[0]),
                )
                folded.update(range(first, first + hidden.count("\n") + 1))
    for row, line in enumerate(lines[:_MOST_LINES]):
        text = escape(line[:_LONGEST_LINE]) + " [line cut]" * (len(line) > _LONGEST_LINE)
        yield f"<mark>{text}</mark>\n" if row in folded else text + "\n"
    if len(lines) > _MOST_LINES:
        yield f"<i>[{len(lines) - _MOST_LINES:,} more lines are not on this page]</i>"


def _view(pair: Pair) -> Iterator[str]:
    done = 0
    for start, end, _ in pair.markers():
        yield f"{escape(pair.view[done:start])}<mark>{escape(pair.view[start:end])}</mark>"
        done = end
    yield escape(pair.view[done:])

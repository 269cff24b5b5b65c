"""A web server's log of requests, in the common or the combined format."""

from __future__ import annotations

from collections.abc import Iterator

from distil.data.table import Column, Shape, Table, cells_of
from distil.patterns import regex
from distil.ranges import line_starts

_QUOTED = r'[^"\\]*(?:\\.[^"\\]*)*'
_REQUEST = regex(
    r"(?P<source>(?:\S+ +){0,4}?)(?P<ip>\S+) (?P<ident>\S+) (?P<user>\S+) "
    r"\[(?P<time>\d\d/\w{3}/\d{4}[: ][^\]]{8,20})\] "
    rf'"(?:(?P<method>[A-Z]+) (?=\S+ HTTP/))?(?P<path>(?(method)\S+|{_QUOTED}))'
    r'(?(method) )(?P<protocol>(?(method)HTTP/[\d.]+))" (?P<status>\d{3}) (?P<bytes>\d+|-)'
    rf'(?: "(?P<referer>{_QUOTED})" "(?P<agent>{_QUOTED})")? ?(?P<rest>.*)'
)
_MOST_OTHER_LINES = 0.05


def read(text: str) -> Iterator[Table]:
    middle = text[len(text) // 2 :][:4000]
    if middle.count('] "') < middle.count("\n") / 2 or '] "' not in text:
        return
    lines = text.split("\n")
    starts = [min(start, len(text)) for start in line_starts(lines)]
    found = {row: match.groups("") for row, x in enumerate(lines) if (match := _REQUEST.match(x))}
    if len(found) < 2:
        return
    first, last = min(found), max(found)
    others = [row for row in range(first, last) if row not in found and lines[row].strip()]
    if len(others) > _MOST_OTHER_LINES * len(found):
        return
    columns = [
        Column((name,), cells_of(texts, " ") if all(texts) else [_cell(x) for x in texts])
        for name, texts in zip(_REQUEST.groupindex, zip(*found.values()))
        if any(texts)
    ]
    places = [(starts[row], starts[row + 1]) for row in found]
    body = starts[first], starts[last + 1]
    table = Table(text, body, columns, Shape.LINES, lambda: places, " ", can_respell=not others)
    table.header = body[0], body[0]  # The format names the columns, so no line needs to.
    table.aside = [(starts[row], starts[row + 1]) for row in others]
    yield table


def _cell(text: str) -> str:
    """Between spaces, an empty cell would not be seen."""
    return cells_of([text or "-"], " ")[0]

"""JSON Lines with a few other lines among them, such as a server's banner or a comment."""

from __future__ import annotations

from collections.abc import Iterator

from distil.data.readers.rows import sample_lines
from distil.data.records import columns_of, decoded
from distil.data.table import Shape, Table
from distil.ranges import lines_of

_MOST_OTHER_LINES = 0.05


def is_likely(text: str) -> bool:
    lines = next(sample_lines(text))
    return sum(line.startswith('{"') for line in lines) > max(2, len(lines) / 2)


def read(text: str) -> Iterator[Table]:
    if not is_likely(text):
        return
    lines = {place: text[slice(*place)].strip().removesuffix(",") for place in lines_of(text)}
    found = {place: decoded(line) for place, line in lines.items() if line.startswith("{")}
    places = [place for place, record in found.items() if record]
    if len(places) < 2:
        return
    body = places[0][0], places[-1][1]
    inside = (place for place, line in lines.items() if line and body[0] < place[0] < body[1])
    aside = [place for place in inside if not found.get(place)]
    is_data = len(aside) <= max(2, _MOST_OTHER_LINES * len(places))
    if is_data and (columns := columns_of([found[place] for place in places])):
        table = Table(text, body, columns, Shape.BLOCKS, lambda: places, aside=aside)
        table.can_respell = not aside
        yield table

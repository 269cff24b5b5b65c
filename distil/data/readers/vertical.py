"""Records with a line for each field, as `psql -x` and MySQL's `\\G` print them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil.data.table import Column, Shape, Table, cells_of, distinct_names
from distil.patterns import regex
from distil.ranges import Range

_OPENING = regex(
    r"^(?:-\[ RECORD (\d{1,9}) \][-+]*|\*{3,} (\d{1,9})\. row \*{3,}) *\n",
    re.MULTILINE,
)
_END = regex(r"^(?:\(\d+ rows?\)|\d+ rows? in set.*|)$", re.MULTILINE)


def read(text: str) -> Iterator[Table]:
    if "-[ RECORD " not in text and ". row ***" not in text:
        return
    results: list[list[re.Match[str]]] = []
    for opening in _OPENING.finditer(text):
        if not results or _number(opening) <= _number(results[-1][-1]):
            results.append([])
        results[-1].append(opening)
    limits = [openings[0].start() for openings in results[1:]]
    for openings, limit in zip(results, [*limits, len(text)]):
        last = _END.search(text, openings[-1].end(), limit)
        ends = [*(opening.start() for opening in openings[1:]), last.start() if last else limit]
        if len(openings) > 1 and (table := _table(text, openings, ends)):
            yield table


def _number(opening: re.Match[str]) -> int:
    return int(opening[1] or opening[2])


def _table(text: str, openings: list[re.Match[str]], ends: list[int]) -> Table | None:
    sign = "|" if openings[0][1] else ":"
    blocks = (text[opening.end() : end] for opening, end in zip(openings, ends))
    records = [_fields(block, sign) for block in blocks]
    names = [name for name, _ in records[0]]
    is_cut = len(records[-1]) < len(names)
    records = records[: len(records) - is_cut]
    if not names or any([name for name, _ in fields] != names for fields in records):
        return None
    by_field = zip(*([value for _, value in fields] for fields in records))
    columns = [
        Column((name,), cells_of(texts, ","))
        for name, texts in zip(distinct_names(names), by_field)
    ]
    places: list[Range] = [(opening.start(), end) for opening, end in zip(openings, ends)]
    places = places[: len(records)]
    body = places[0][0], places[-1][1]
    return Table(text, body, columns, Shape.BLOCKS, lambda: places, is_cut=is_cut)


def _fields(block: str, sign: str) -> list[tuple[str, str]]:
    """The sign after each name is in one place. A line with no name continues the value above."""
    place = block.find(sign)
    fields: list[tuple[str, str]] = []
    for line in block.removesuffix("\n").split("\n"):
        has_sign = line[place : place + 1] == sign
        name, value = (line[:place].strip(), line[place + 2 :]) if has_sign else ("", line)
        if name:
            fields.append((name, value.rstrip()))
        elif fields:
            above = fields[-1][1].removesuffix("+").rstrip() if has_sign else fields[-1][1]
            fields[-1] = fields[-1][0], f"{above}\n{value.rstrip()}"
    return fields

"""Finds a pattern in a text: in whole records where it has a table, and else in lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from distil.data.readers import tables_in
from distil.data.table import Shape, Table
from distil.data.views.whole import brief, heading, rows_of
from distil.patterns import regex
from distil.ranges import Range, gaps, lines_of
from distil.structure.json_source import without_spacing

SPECIAL = regex(r"[\\^$.*+?()\[\]{}|]")
LONGEST_LINE = 400  # characters of a line that show around a match
_CELL_BREAK = regex(r"\u2026\(\+\d+\)|[,;|\t\u2026\"]|  +")
_LINE_BREAK = regex(r"\n\s*")
_FEWEST_CELLS = 3

Search = Callable[..., "re.Match[str] | None"]
# A table's heading, its number of rows, and each matching row with its place in the text.
FoundRows = tuple[str, int, list[tuple[int, str]]]
# The tables that have matches, and the place of each match outside a table.
Found = tuple[list[FoundRows], list[int]]


def find_in_each(texts: list[str], pattern: str) -> list[Found]:
    """The pattern matches as plain text, and also as a regular expression where it is one.

    It ignores case unless it has a capital. The result is plain, so that the worker can send it.
    """
    searches = _searches(pattern)
    found = []
    for text in texts:
        tables = [table for table in tables_in(text) if table.has_names]
        rows = [_in_table(table, pattern, searches) for table in tables]
        outside = gaps([table.body for table in tables], 0, len(text))
        places = [place for stretch in outside for place in _in_lines(text, stretch, searches)]
        found.append(([each for each in rows if each[2]], places))
    return found


def _searches(pattern: str) -> list[Search]:
    letters = re.sub(r"\\[A-Z]", "", pattern)  # `\S` is no capital.
    flags = re.MULTILINE | (re.IGNORECASE if letters == letters.lower() else 0)
    literal = re.compile(re.escape(pattern), flags).search
    with suppress(re.error, OverflowError, RecursionError):
        if SPECIAL.search(pattern):
            return [re.compile(pattern, flags).search, literal]
    return [literal]


def _in_lines(text: str, stretch: Range, searches: Sequence[Search]) -> Iterator[int]:
    """The first match of each line. In a long line, each that the one before would not show."""
    if len(searches) == 1 and not searches[0](text, *stretch):
        return
    for start, end in lines_of(text, *stretch):
        line, done = text[start:end].removesuffix("\n"), 0
        while done <= len(line) and (matches := [m for s in searches if (m := s(line, done))]):
            place = min(match.start() for match in matches)
            yield start + place
            if len(line) <= LONGEST_LINE:
                break
            done = place + LONGEST_LINE // 4


def _in_table(table: Table, pattern: str, searches: Sequence[Search]) -> FoundRows:
    matching = {
        row
        for spelled in _spellings(table, pattern)
        for search in searches
        for row, text in enumerate(spelled)
        if search(text)
    }
    rows = sorted(matching) or list(_with_its_cells(table, pattern))
    places = table.places or [table.body] * table.count
    if table.shape is Shape.LINES:
        title = table.text[slice(*table.header or (0, 0))]
        lines = [table.text[slice(*places[row])].removesuffix("\n") for row in rows]
    else:
        title, lines = heading(table, table.columns), [table.rows[row] for row in rows]
    return title.strip("\n"), table.count, [(places[row][0], x) for row, x in zip(rows, lines)]


def _spellings(table: Table, pattern: str) -> Iterator[Iterable[str]]:
    """Every row, in each way that the model may have seen it or may expect it."""
    yield table.rows
    sources = [table.text[start:end] for start, end in table.places]
    yield sources
    if (columns := brief(table.columns).columns) != table.columns:
        yield rows_of(table, columns)
    if table.shape is not Shape.LINES:
        yield (_LINE_BREAK.sub(" ", source) for source in sources)
    if table.shape is Shape.JSON and ":" in pattern:
        yield map(without_spacing, sources)
        yield (source.replace('":', '": ') for source in map(without_spacing, sources))


def _with_its_cells(table: Table, pattern: str) -> Iterator[int]:
    """A row that was copied from a profile may lack some columns, or the middle of a cell."""
    parts = _CELL_BREAK.split(pattern) if table.separator != " " else pattern.split()
    parts = list(islice(filter(None, map(str.strip, parts)), 200))
    for row, text in enumerate(table.rows if len(parts) >= _FEWEST_CELLS else ()):
        place = 0
        for part in parts:
            if (place := _whole_part(text, part, place)) < 0:
                break
        else:
            yield row


def _whole_part(text: str, part: str, start: int) -> int:
    """Where it ends, or -1. `12` must not be found in `120`."""
    while (start := text.find(part, start)) >= 0:
        end = start + len(part)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            return end
        start += 1
    return -1

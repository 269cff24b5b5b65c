"""From lines that are split into cells to tables: finds each run of rows, and its header."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from distil.data.numbers import Decimals, decimals_in
from distil.data.readers.row_roles import (
    is_elision,
    is_header,
    is_units,
    names_the_index,
    starts_another,
    totals_among,
)
from distil.data.records import MOST_COLUMNS
from distil.data.table import Column, Shape, Table, cells_of, distinct_names
from distil.ranges import Range

RULE: list[str] = []  # The cells of a line that only draws a border. It is told by identity.
_FEWEST_WITH_NAMES, _FEWEST_WITHOUT = 2, 8  # rows
_MOST_MISFITS_IN_A_ROW = 2
_MOST_TABLES = 100
_MOST_TITLES = 12
_COMPARED = 200  # rows
_WINDOW = 1500  # characters


class Split(NamedTuple):
    """Every record of a text, under one way of parting its cells."""

    text: str
    rows: list[list[str]]
    starts: Sequence[int]  # of each row, and then the end of the last
    delimiter: str = ""  # where the text has one, a row may leave out its last empty cells

    def place(self, row: int) -> Range:
        return self.starts[row], min(len(self.text), self.starts[row + 1])


class _Run(NamedTuple):
    fitting: list[int]
    misfits: list[int]


def sample_lines(text: str) -> Iterator[list[str]]:
    """Whole lines from a few places, for a reader to tell quickly if it need go on."""
    if len(text) <= 2 * _WINDOW:
        yield [line for line in text.split("\n") if line]
        return
    for start in (len(text) // 2, len(text) // 6, len(text) * 5 // 6):
        start = text.rfind("\n", 0, start) + 1
        lines = text[start : start + 40 * _WINDOW].split("\n", 24)[:-1]
        yield [line for line in lines if line]


def tables_among(split: Split) -> Iterator[Table]:
    rows, first, found = split.rows, 0, 0
    while first < len(rows) and found < _MOST_TABLES:
        if not 1 < len(rows[first]) <= MOST_COLUMNS or not any(rows[first]):
            first += 1
            continue
        run = _run_from(split, first)
        table = _table(split, run) if len(run.fitting) > _FEWEST_WITH_NAMES else None
        if table:
            found += 1
            yield table
        # A short run may have begun at a title, and hold the start of a table.
        first = run.fitting[-1] + 1 if table or len(run.fitting) > _MOST_TITLES else first + 1


def _run_from(split: Split, first: int) -> _Run:
    """The rows that are as wide as the first, with the few lines between that are not."""
    rows, width = split.rows, len(split.rows[first])
    run = _Run([first], [])
    pending: list[int] = []
    for index in range(first + 1, len(rows)):
        row = rows[index]
        if not any(row):
            continue
        if len(row) != width and not (split.delimiter and _is_ragged(row, width)):
            pending.append(index)
            if len(pending) > _MOST_MISFITS_IN_A_ROW:
                break
            continue
        if index > run.fitting[-1] + 1 and len(run.fitting) > _FEWEST_WITH_NAMES:
            above = [rows[each] for each in run.fitting[-10:]]
            if (pending or row != rows[first]) and starts_another(row, above):
                break
        if pending:
            run.misfits.extend(pending)
            pending = []
        run.fitting.append(index)
    return run


def _is_ragged(row: list[str], width: int) -> bool:
    return max(1, width / 2) < len(row) < width or (len(row) > width and not any(row[width:]))


def _table(split: Split, run: _Run) -> Table | None:
    rows, width = split.rows, len(split.rows[run.fitting[0]])
    fitting = _below_titles(rows, run.fitting)
    if sum(len(rows[index]) >= width for index in fitting) < len(fitting) / 2:
        return None
    if [index for index in fitting if len(rows[index]) < width] == fitting[-1:]:
        fitting = fitting[:-1]  # The text was cut in the middle of it.
    top, below = fitting[0], [rows[index] for index in fitting[1:_COMPARED]]
    has_rule = top + 1 < len(rows) and rows[top + 1] is RULE
    has_header = has_rule or is_header(rows[top], below)
    is_even = all(len(rows[index]) == width for index in fitting[:-1])
    if not has_header and (
        not is_even or len(fitting) < _FEWEST_WITHOUT or _is_under_names(rows, top, below)
    ):
        return None
    body = fitting[1:] if has_header else fitting
    aside = {index for index in run.misfits if index > top}
    if has_header:
        aside.update(index for index in body if rows[index] == rows[top])
        aside.update(body[:1] if body and is_units(below[0], below[1:]) else ())
    # With no header, lines that do not fit suggest a log, in which they are what matters.
    most_aside = max(2, len(body) / 20) if has_header else 0
    if len(aside) > most_aside or len(body) - len(aside) < _FEWEST_WITH_NAMES:
        return None
    names = rows[top] if has_header else [""] * width
    aside.update(index for index in body if "..." in rows[index] and is_elision(rows[index]))
    if has_header and not split.delimiter and names_the_index(names, below[0]):
        if sum(map(bool, below[0])) > 1 or " " in below[0][0]:  # Its rows leave out repeated keys.
            return None
        names, body = [below[0][0], *names[1:]], body[1:]
    table = _assembled(split, names, [index for index in body if index not in aside], aside)
    if table and has_header:
        table.header = split.place(top)
    return table


def _below_titles(rows: list[list[str]], fitting: list[int]) -> list[int]:
    """A spreadsheet pads a title with empty cells, to the width of the table below it."""
    filled = [sum(map(bool, rows[index])) for index in fitting[: _MOST_TITLES + 1]]
    for skipped in range(1, len(filled) - _FEWEST_WITH_NAMES):
        if filled[skipped] > max(filled[:skipped]):
            below = [rows[index] for index in fitting[skipped + 1 : _COMPARED]]
            is_sparse = max(filled[:skipped]) <= max(2, filled[skipped] / 2)
            if is_sparse and is_header(rows[fitting[skipped]], below):
                return fitting[skipped:]
    return fitting


def _is_under_names(rows: list[list[str]], top: int, below: list[list[str]]) -> bool:
    """A header of another width leaves it open which name belongs to which column."""
    above = rows[top - 1] if top else []
    return max(1, len(rows[top]) / 2) < len(above) < len(rows[top]) and is_header(above, below)


def _assembled(split: Split, names: list[str], body: list[int], aside: set[int]) -> Table | None:
    width = len(names)
    rows = [split.rows[index] for index in body]
    if set(map(len, rows)) != {width}:
        rows = [(row + [""] * width)[:width] for row in rows]
    decimals = decimals_in(chain.from_iterable(rows[:: len(rows) // 30 + 1]))
    if decimals is Decimals.UNKNOWN and split.delimiter != ";":
        decimals = Decimals.POINT
    if totals := totals_among(rows, decimals):
        aside |= {body[index] for index in totals}
        rows = [row for index, row in enumerate(rows) if index not in totals]
        body = [index for index in body if index not in aside]
    by_column = (list(map(itemgetter(place), rows)) for place in range(width))
    named = [(name, texts) for name, texts in zip(names, by_column) if name or any(texts)]
    # What is only indented, such as a stack trace, has one column.
    if len(named) < 2:
        return None
    separator = split.delimiter or separator_for([texts for _, texts in named])
    columns = [
        Column((name,), cells_of(texts, separator), decimals=decimals)
        for name, (_, texts) in zip(distinct_names(name for name, _ in named), named)
    ]
    extent = split.place(body[0])[0], split.place(body[-1])[1]
    table = Table(split.text, extent, columns, Shape.LINES, lambda: _places(starts, body, size))
    starts, size = split.starts, len(split.text)  # The split rows are not kept alive.
    table.separator, table.aside = separator, [split.place(index) for index in sorted(aside)]
    table.can_respell = not any(body[0] < index < body[-1] for index in aside)
    return table


def _places(starts: Sequence[int], rows: list[int], size: int) -> list[Range]:
    return [(starts[row], min(size, starts[row + 1])) for row in rows]


def separator_for(columns: Sequence[Sequence[str]]) -> str:
    """The cheapest that leaves no doubt where a cell ends."""
    if any("" in texts for texts in columns):
        return "|"
    return "  " if any(" " in "".join(texts) for texts in columns) else " "

"""Every row of a table that is too wide to go whole, with fewer columns or shorter cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from distil.data.table import Column, Table
from distil.data.views.cutting import Worth, identifier, is_ranked
from distil.spans import even_share

_WITHOUT_WRITING = 9000  # characters; more rows of bare facts are better queried than read
_FOR_FACTS = 200  # characters in each row, beside writing that has to be cut
_LEAST_OPENING = 80  # characters of writing that still say what a record is about
_MOST_OPENING = 600
_ROW = 12  # characters that a cut and a line break add


class Overview(NamedTuple):
    columns: list[Column]
    rooms: list[int]  # for each row from the first on, the characters that one cell may have


def overview(
    table: Table, worths: dict[Column, Worth], asked: Sequence[Column], room: int
) -> Overview | None:
    """None if the rows are too many for each to say something."""
    writing = [column for column, worth in worths.items() if worth is Worth.WRITING]
    ranked = bool(writing) and is_ranked(table)
    if table.count * _ROW > room and not ranked:
        return None
    varying = [c for c in table.columns if len(c.counts) > 1 or 0 < c.filled < table.count]
    sizes = {column: sum(map(len, column.cells)) + table.count for column in varying}
    needed = {*writing, *identifier(table), *(c for c in asked if worths[c] is Worth.FACT)}
    # With no writing to keep, the lists inside the records are what they are about.
    needed.update(column for column in varying if column.is_nested and not writing)
    spare = sorted((c for c in varying if c not in needed), key=lambda c: (worths[c], -sizes[c]))
    room = room if writing else min(room, _WITHOUT_WRITING)
    # Bulk goes in any case. Facts give way to writing, while they take much of a row.
    kept = [c for c in varying if worths[c] is not Worth.BULK or c in needed]
    for column in (column for column in spare if column in kept):
        facts = sum(sizes[each] for each in kept if each not in writing)
        words = sum(sizes[each] for each in kept) - facts
        if facts + words <= room or not writing:
            break
        if words > 0.8 * room and facts <= _FOR_FACTS * table.count:
            break
        kept.remove(column)
    if not kept:
        return None
    if sum(map(sizes.__getitem__, kept)) <= room:
        return Overview(kept, [room] * table.count)
    return _with_openings(kept, writing, room, ranked=ranked) if writing else None


def _with_openings(
    columns: list[Column], writing: list[Column], room: int, *, ranked: bool
) -> Overview | None:
    def size(row: int, longest: int) -> int:
        return sum(min(len(column.cells[row]), longest) + 1 for column in columns) + _ROW

    count = len(columns[0].cells)
    if ranked:
        return Overview(columns, _from_the_top(size, count, room))
    left = room - sum(size(row, _FOR_FACTS) for row in range(count))
    lengths = [len(cell) for column in writing for cell in column.cells]
    left += sum(min(length, _FOR_FACTS) for length in lengths)
    opening = even_share(lengths, left) if left > 0 else 0
    if opening < _LEAST_OPENING:
        return None
    return Overview(columns, [min(opening, max(_MOST_OPENING, room // 2 // count))] * count)


def _from_the_top(size: Callable[[int, int], int], count: int, room: int) -> list[int]:
    """The best records are whole, the next have their openings, and the last do not show."""
    rooms: list[int] = []
    for_openings = min(room // 4, sum(size(row, _LEAST_OPENING) for row in range(min(count, 50))))
    for row in range(count):
        is_whole = _LEAST_OPENING not in rooms[-1:] and size(row, room) <= room - for_openings
        longest = room if is_whole else _LEAST_OPENING if row else max(room // 2, _ROW)
        if size(row, longest) > room:
            break
        rooms.append(longest)
        room -= size(row, longest)
    return rooms

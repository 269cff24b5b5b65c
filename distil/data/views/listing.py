"""The rows that a profile shows. Each group says how many it has, and how many of them show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from distil.data.table import Column, Table
from distil.data.views.changes import Changes
from distil.data.views.cutting import shortened
from distil.data.views.groups import FEW, Group
from distil.data.views.overview import Overview
from distil.data.views.whole import heading
from distil.spans import count_note

_LONGEST_CELL = 200  # characters
_LONGEST_ASKED_CELL = 1200  # where a question points at only a few rows


class _Shown(NamedTuple):
    group: Group
    heading: str
    lines: list[str]


class Listing:
    def __init__(self, table: Table, main_columns: list[Column]) -> None:
        self._table = table
        self._main_columns = main_columns
        self._shown: list[_Shown] = []
        self._seen: dict[int, set[Column]] = {}  # the cells of each row that show uncut
        self.size = 0  # in characters
        self.whole_columns: list[Column] = []

    @property
    def count(self) -> int:
        return sum(len(shown.lines) for shown in self._shown)

    def add_overview(self, overview: Overview, words: Sequence[str]) -> None:
        columns, rooms = overview
        group = Group("from the top", range(self._table.count))
        lines = [self._line(row, columns, room, words) for row, room in enumerate(rooms)]
        self._put(_Shown(group, heading(self._table, columns), lines))
        for row, room in enumerate(rooms):
            self._seen[row] = {column for column in columns if len(column.cells[row]) <= room}
        if len(rooms) == self._table.count:
            self.whole_columns = columns

    def add_changes(self, changes: Changes, room: int) -> None:
        """The smallest group first, so that a few new rows are not lost among many changed."""
        earlier = changes.earlier
        names = {column.name for column in self._main_columns}
        gone = Listing(earlier, [c for c in earlier.columns if c.name in names] or earlier.columns)
        limit = self.size + room
        for group in sorted(
            (changes.changed, changes.new, changes.gone), key=lambda g: len(g.rows)
        ):
            share = (limit - self.size) // (1 if len(group.rows) > changes.total / 2 else 2)
            source = gone if group is changes.gone else self
            if shown := source._within(group, group.most, share, _LONGEST_CELL):
                self._put(shown)

    def add_asked(self, groups: Sequence[Group], room: int) -> None:
        """A group that does not fit whole shows only a few rows: more would pass for all."""
        limit = self.size + room
        # Where one of them needs a query in any case, that query can fetch the others too.
        wanted = (group.rows[: group.most] for group in groups if not group.is_useful_in_part)
        row_size = len(self._line(0, self._main_columns, _LONGEST_CELL, ())) + 1
        if sum(map(len, wanted)) * row_size > 1.5 * room:
            groups = [_in_part(group) for group in groups]
        for number, group in enumerate(groups):
            if not self._is_new(group):
                continue
            left = limit - self.size
            longest = _LONGEST_ASKED_CELL if len(group.rows) <= FEW else _LONGEST_CELL
            share = left if number == len(groups) - 1 else left * 4 // 5
            shown = self._within(group, group.most, share, min(longest, share // 2))
            is_part = shown and len(shown.lines) < min(group.most, len(group.rows))
            if shown and is_part and not group.is_useful_in_part:
                shown = shown._replace(lines=shown.lines[: 2 * FEW])
            self._put_own(shown)

    def add_each(self, groups: Sequence[Group], room: int) -> None:
        """One row of each group before a second of any."""
        chosen: list[tuple[Group, int]] = []
        firsts: set[tuple[int, ...]] = set()
        for group in islice(filter(self._is_new, groups), room // 20 + 1 if room > 0 else 0):
            rows = tuple(group.rows[: group.most])
            is_said = rows in firsts and set(group.columns) <= set(self._main_columns)
            shown = None if is_said else self._within(group, 1, room, min(_LONGEST_CELL, room // 2))
            if shown:
                chosen.append((group, self._cost(shown)))
                firsts.add(rows)
                room -= chosen[-1][1]
        for group, cost in chosen:
            longest = min(_LONGEST_CELL, (cost + room) // 2)
            shown = self._within(group, group.most, cost + room * 2 // 3, longest)
            room -= self._cost(shown) - cost if shown else 0
            self._put_own(shown)

    def lines(self) -> Iterator[str]:
        above = ""
        for shown in self._shown:
            if shown.heading != above:
                above = shown.heading
                yield f"columns: {above}"
            yield _title(shown)
            yield from shown.lines

    def _is_new(self, group: Group) -> bool:
        rows = group.rows[: group.most]
        return any(row not in self._seen or set(group.columns) - self._seen[row] for row in rows)

    def _columns_for(self, group: Group) -> list[Column]:
        wanted = {*self._main_columns, *group.columns}
        return [column for column in self._table.columns if column in wanted]

    def _within(self, group: Group, most: int, room: int, longest: int) -> _Shown | None:
        columns = self._columns_for(group)
        shown = _Shown(group, heading(self._table, columns), [])
        room -= self._cost(shown)
        for row in group.rows[:most]:
            line = self._line(row, columns, max(longest, 20), group.words)
            line += group.remarks.get(row, "")
            if (room := room - len(line) - 1) < 0:
                break
            shown.lines.append(line)
        return shown if shown.lines else None

    def _line(self, row: int, columns: list[Column], longest: int, words: Sequence[str]) -> str:
        cells = (shortened(column.cells[row], longest, words) for column in columns)
        return self._table.separator.join(cells)

    def _cost(self, shown: _Shown) -> int:
        is_usual = shown.heading == heading(self._table, self._main_columns)
        lines = [_title(shown), *shown.lines, *([] if is_usual else [shown.heading] * 2)]
        return sum(len(line) + 1 for line in lines)

    def _put(self, shown: _Shown) -> None:
        self.size += self._cost(shown) + len(shown.heading) * (not self._shown)
        self._shown.append(shown)

    def _put_own(self, shown: _Shown | None) -> None:
        if shown:
            self._put(shown)
            for row in shown.group.rows[: len(shown.lines)]:
                self._seen.setdefault(row, set()).update(self._columns_for(shown.group))


def _in_part(group: Group) -> Group:
    is_large = group.most > 4 * FEW and not group.is_useful_in_part
    return group._replace(most=2 * FEW) if is_large else group


def _title(shown: _Shown) -> str:
    count, total = len(shown.lines), len(shown.group.rows)
    part = f"only {count} of" if count < total else "all" if total > 1 else "the"
    which = shown.group.which.replace("that are", "that is", total == 1)
    return f"# {part} {count_note(total, 'row')}{',' * which.startswith('from')} {which}:"

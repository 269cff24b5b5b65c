"""The view of a table that is too large to go whole: what it holds, and a few rows that matter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from distil.data.records import inner_columns
from distil.data.table import Column, Table, label_of
from distil.data.views.asked import Question, asked_columns, asked_groups, extremes
from distil.data.views.changes import Changes
from distil.data.views.cutting import CUT_SIGN, Worth, identifier, shortened, worth_of
from distil.data.views.groups import FEW, Group
from distil.data.views.listing import Listing
from distil.data.views.odd import Odd, logged_errors, odd_groups
from distil.data.views.overview import overview
from distil.data.views.summary import summary
from distil.lazy import cached_property
from distil.spans import count_note, listed

# Characters, at most. With nothing asked, they come to about 1,500 tokens.
_FOR_COLUMNS, _FOR_ODD_ROWS, _FOR_FIRST_ROWS = 2200, 1800, 700
_FOR_ASKED_ROWS = 9000
_FOR_OTHER_LINES = 600
_MOST_LOOKED_AT = 200  # columns
_MOST_NESTED = 2  # lists within lists
_WIDE = 400  # characters of a row, past which it shows only its main columns


class Profile:
    def __init__(
        self, table: Table, name: str, question: Question, changes: Changes | None
    ) -> None:
        self._table = table
        self._name = name
        self._question = question
        self._changes = changes

    @cached_property
    def _asked_columns(self) -> list[Column]:
        return asked_columns(self._table, self._question)

    @cached_property
    def _worths(self) -> dict[Column, Worth]:
        return {column: worth_of(column) for column in self._table.columns}

    @cached_property
    def _columns(self) -> list[Column]:
        """Those that are looked at, in the table's order."""
        columns = self._table.columns
        chosen = {*self._asked_columns, *columns[:_MOST_LOOKED_AT]}
        return [column for column in columns if column in chosen or column.filled <= FEW]

    @cached_property
    def _nested(self) -> list[tuple[Column, list[Column], list[int]]]:
        """For each column of lists: the values in them as columns, and the row of each value."""
        found = []
        every_row: Sequence[int] = range(self._table.count)
        pending = [(column, column, every_row, 0) for column in self._columns]
        for outer, column, rows, depth in pending:
            if column.is_nested and depth < _MOST_NESTED:
                inner, owners = inner_columns(column)
                owners = [rows[owner] for owner in owners]
                found.append((outer, inner[:_MOST_LOOKED_AT], owners))
                pending += [(outer, each, owners, depth + 1) for each in inner[:_MOST_LOOKED_AT]]
        return found

    @cached_property
    def _summaries(self) -> dict[Column, str]:
        """The most useful first. Of a wide table's URLs and hashes, only the names show."""
        inner = [column for _, columns, _ in self._nested for column in columns]
        is_wide = self._main_columns is not self._table.columns
        own = [column for column in self._columns if not (is_wide and self._is_dull(column))]
        own.sort(key=lambda column: column not in self._asked_columns)
        return {column: summary(column) for column in [*own, *inner][: _FOR_COLUMNS // 20]}

    def _is_dull(self, column: Column) -> bool:
        return self._worths[column] is Worth.BULK and column not in self._asked_columns

    @cached_property
    def _asked(self) -> list[Group]:
        groups = asked_groups(self._table, self._question)
        amounts = [c for c in self._asked_columns if c not in identifier(self._table)][:2]
        sparse = (column for column in self._asked_columns if 0 < column.filled <= FEW)
        having = [
            Group(f"where {label_of(c.name)} is not empty", c.rows_with(c.counts), [c])
            for c in sparse
        ]
        ends = (group for column in amounts for group in extremes(column))
        return [*groups, *logged_errors(self._columns), *having, *ends]

    @cached_property
    def _odd(self) -> list[Group]:
        found = odd_groups(self._columns)
        for outer, columns, owners in self._nested:
            for oddness, group in odd_groups(columns):
                rows = list(dict.fromkeys(owners[row] for row in group.rows))
                cells = (column.cells[group.rows[0]] for column in group.columns)
                words = [cell.strip('"')[:40].lower() for cell in cells if len(cell) > 2]
                found.append(Odd(oddness, Group(group.which, rows, [outer], FEW, words)))
        return [group for _, group in sorted(found, key=lambda odd: -odd.oddness)]

    @cached_property
    def _main_columns(self) -> list[Column]:
        """What a row shows where it is one of a few: all, unless it is wide."""
        table = self._table
        if _width(table.columns) <= _WIDE:
            return table.columns
        varying = [c for c in table.columns if len(c.counts) > 1 and not self._is_dull(c)]
        kept = [*identifier(table), *self._asked_columns]
        for column in sorted(varying, key=lambda c: (-self._worths[c], c.filled < table.count / 2)):
            kept += [column] if _width([*kept, column]) <= _WIDE else []
        return [column for column in table.columns if column in kept] or table.columns[:FEW]

    def update(self, room: int) -> str | None:
        """Only what has changed, for a model that has the earlier table. None if that is much."""
        changes = self._changes
        if not (changes and changes.keep_order and changes.total <= self._table.count / 2):
            return None
        listing = Listing(self._table, self._main_columns)
        opening = [self._title(), changes.line(self._table.count)]
        listing.add_changes(changes, room - _size(opening))
        return self._spelled(opening, listing) if listing.count == changes.total else None

    def within(self, room: int) -> str:
        """About so many characters at most. It is empty if not even its title fits."""
        table, changes = self._table, self._changes
        opening = [self._title(), *([changes.line(table.count)] if changes else [])]
        if _size(opening) > room:
            return ""
        room -= _size(opening)
        every_row = overview(table, self._worths, self._asked_columns, room * 4 // 5)
        listing = Listing(table, self._main_columns)
        if changes:
            listing.add_changes(changes, min(room // 2, _FOR_ASKED_ROWS))
        elif every_row:
            listing.add_overview(every_row, self._question.terms)
        is_tight = room < _FOR_COLUMNS + _FOR_ODD_ROWS
        listing.add_asked(self._asked, min(_FOR_ASKED_ROWS, (room - listing.size) * 3 // 5))
        left = room - listing.size
        listing.add_each(self._odd, min(_FOR_ODD_ROWS, left * 3 // 5 if is_tight else left // 2))
        opening += self._other_lines(min(_FOR_OTHER_LINES, (room - listing.size) // 4))
        left = room + _size(opening[:1]) - listing.size - _size(opening)
        opening += self._about_columns(min(_FOR_COLUMNS, left), listing.whole_columns)
        if changes or not every_row:
            ends = [
                Group("from the top", range(table.count), most=FEW),
                Group("from the bottom", range(table.count)[::-1], most=1),
            ]
            listing.add_each(ends, min(_FOR_FIRST_ROWS, room - listing.size - _size(opening[1:])))
        return self._spelled(opening, listing)

    def _title(self) -> str:
        table = self._table
        count = count_note(table.count, "row") + ", and then it is cut off" * table.is_cut
        return f'[profile of {count}. Query all with expand(sql="select \u2026 from {self._name}")'

    def _spelled(self, opening: list[str], listing: Listing) -> str:
        lines = [*opening, *listing.lines()]
        if any(CUT_SIGN in line for line in lines):
            lines[0] += f". {CUT_SIGN}N) = N characters cut"
        return "\n".join([*lines, "]"])

    def _other_lines(self, room: int) -> list[str]:
        """What stands between the rows and is none, such as a subtotal or a broken row."""
        table = self._table
        inside = [place for place in table.aside if table.body[0] < place[0] < table.body[1]]
        texts = (" ".join(table.text[slice(*place)].split()) for place in inside)
        shown = _that_fit((shortened(f"> {text}", 200) for text in texts), room)
        title = f"{count_note(len(inside), 'other line')}, not counted as rows"
        return [title + f"; {len(shown)} shown:" * bool(shown), *shown] if inside else []

    def _about_columns(self, room: int, whole: Sequence[Column]) -> list[str]:
        """`whole` has the columns of which every cell shows."""
        wanted = {column: line for column, line in self._summaries.items() if column not in whole}
        is_all = _size(wanted.values()) <= room
        chosen = list(wanted)[: len(_that_fit(wanted.values(), room if is_all else room * 3 // 4))]
        inner = [column for _, columns, _ in self._nested for column in columns]
        lines = [wanted[column] for column in (*self._table.columns, *inner) if column in chosen]
        rest = [c.name for c in self._table.columns if c not in chosen and c not in whole]
        if rest and room - _size(lines) > 30:
            lines.append(
                listed(count_note(len(rest), "more column"), rest, room - _size(lines) - 20)
            )
        return lines


def _width(columns: Sequence[Column]) -> float:
    """Of a usual row, with its long cells cut."""
    shares = (column.filled / len(column.cells) for column in columns)
    cells = (column.sample or [""] for column in columns)
    means = (sum(min(len(cell), _WIDE // 2) for cell in each) / len(each) for each in cells)
    return sum(share * mean + 1 for share, mean in zip(shares, means))


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _that_fit(lines: Iterable[str], room: int) -> list[str]:
    taken = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        taken.append(line)
    return taken

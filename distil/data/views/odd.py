"""The rows that are unlike the others, each group with the reason."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

from distil.data.table import Column, label_of, quoted, text_of
from distil.data.views.groups import FEW, Group, is_value
from distil.data.views.summary import value_of
from distil.patterns import regex
from distil.structure.outliers import FEWEST_ALIKE, fences, forms_of, rare_among, turn_in

_OPENING = regex(r'"?(\W{0,2}\w+\W?)')
_NAME_OF_AN_ID = regex(r"(?i)(?:id|no|nr|num|number|key|code|invoice)\W?$")
_LEVEL = regex(r"(?i)level|lvl|severity")
_ERROR_LEVEL = regex(
    r'(?i)"?(?:err(?:or)?|fatal|crit(?:ical)?|panic|severe|alert|emerg\w*|[56]0)"?'
)
_DETAIL = regex(r"\w*\d\w*")
_MOST_OF_A_GROUP = 10  # rows
_MOST_RARE_VALUES = 8  # of one column, that each get a group
_MOST_PAIRED = 8  # columns that are compared with one another
_MOST_SORTS = 30  # values of such a column
_LONGEST_VALUE = 80  # characters that a title may quote


class Odd(NamedTuple):
    oddness: float
    group: Group


def odd_groups(columns: Sequence[Column]) -> list[Odd]:
    """The oddest first. The columns are of one table."""
    if not columns or len(columns[0].cells) < FEWEST_ALIKE:
        return []
    found = [odd for column in columns for odd in _in_column(column)]
    return sorted([*found, *_exceptions(columns)], key=lambda odd: -odd.oddness)


def logged_errors(columns: Sequence[Column]) -> Iterator[Group]:
    """In a structured log, one record of each distinct error, however many there are."""
    messages = [c for c in columns if not c.numbers and any(" " in cell for cell in c.sample)]
    for column in (column for column in columns if _LEVEL.search(column.name)):
        for cell in filter(_ERROR_LEVEL.fullmatch, column.counts):
            rows = column.rows_with([cell])
            texts = [" ".join(each.cells[row] for each in messages) for row in rows]
            firsts = {_DETAIL.sub("", text): row for row, text in zip(rows[::-1], texts[::-1])}
            distinct = sorted(firsts.values())
            ordered = list(dict.fromkeys([*distinct, *rows]))
            which = f"where {is_value(column, cell)}"
            most = max(FEW, len(distinct))
            yield Group(which, ordered, [column, *messages[:FEW]], most, is_useful_in_part=True)


def _odd(weight: float, column: Column, condition: str, rows: Sequence[int]) -> Odd:
    most = len(rows) if len(rows) <= _MOST_OF_A_GROUP else _MOST_OF_A_GROUP // 2
    group = Group(f"where {condition}", rows, [column], most)
    return Odd(weight / len(rows) ** 0.2, group)


def _in_column(column: Column) -> Iterator[Odd]:
    name, count, counts = label_of(column.name), len(column.cells), column.counts
    few = max(1, count // 25)
    if 0 < count - column.filled <= few:
        yield _odd(9, column, f"{name} is empty", column.rows_with(column.gaps))
    if 0 < column.filled <= few:
        yield _odd(9, column, f"{name} is not empty", column.rows_with(counts))
    if column.filled < FEWEST_ALIKE or len(counts) == 1 or column.is_nested:
        return
    if len(counts) <= max(3, column.filled // 10):
        yield from _rare_values(column)
    elif not column.numbers:
        yield from _rare_forms(column)
    if column.numbers:
        yield from _extreme_numbers(column)
    # Two amounts may be equal by chance.
    repeats = column.filled - len(counts)
    is_name = not column.numbers or _NAME_OF_AN_ID.search(column.name)
    if 0 < repeats <= max(1, column.filled // 50) and is_name:
        repeated = column.rows_with(cell for cell, times in counts.items() if times > 1)
        repeated.sort(key=column.cells.__getitem__)
        yield _odd(8, column, f"{name} is not unique", repeated)


def _rare_values(column: Column) -> Iterator[Odd]:
    rare = rare_among(column.counts)
    for cell in sorted(rare, key=column.counts.__getitem__)[:_MOST_RARE_VALUES]:
        rows, weight = column.rows_with([cell]), 12 / len(rare) ** 0.7
        if len(cell) <= _LONGEST_VALUE:
            yield _odd(weight, column, is_value(column, cell), rows)
        else:
            yield _unusual(weight, column, rows)


def _unusual(weight: float, column: Column, rows: Sequence[int]) -> Odd:
    return _odd(weight, column, f"{label_of(column.name)} looks unusual", rows)


def _rare_forms(column: Column) -> Iterator[Odd]:
    """Cells that differ from the rest in more than their digits, or in their punctuation."""
    rows = [row for row, cell in enumerate(column.cells) if cell in column.counts]
    for weight, forms in zip((9, 6), forms_of([column.cells[row] for row in rows])):
        counts = Counter(forms)
        rare = set(rare_among(counts))
        # Names and sentences have many forms, and none of them is odd.
        if rare and sum(map(counts.__getitem__, rare)) <= max(FEW, len(rows) / 50):
            odd = sorted((counts[form], row) for row, form in zip(rows, forms) if form in rare)
            yield _unusual(weight / len(rare) ** 0.7, column, [row for _, row in odd])
            return
        for turn in turn_in(forms):
            yield _odd(9, column, f"{label_of(column.name)} changes its form", [rows[turn]])
            return


def _extreme_numbers(column: Column) -> Iterator[Odd]:
    name, numbers, cells = label_of(column.name), column.numbers, column.cells
    if len(numbers) < len(column.counts):
        others = column.rows_with(cell for cell in column.counts if cell not in numbers)
        yield _odd(7, column, f"{name} is not a number", others)
    ranked = column.rows_by_number
    ordered = [numbers[cells[row]] for row in ranked]
    low, high = fences(ordered)
    above, below = ranked[bisect_right(ordered, high) :][::-1], ranked[: bisect_left(ordered, low)]
    for sign, rows in ((">=", above), ("<=", below)):
        if 0 < len(rows) <= max(1, len(ranked) / 20):
            yield _odd(10, column, f"{name} {sign} {value_of(cells[rows[-1]])}", rows)


class _Sorts(NamedTuple):
    """A column's values, or how they start, where that gives a few sorts of row."""

    column: Column
    of_rows: list[str]
    is_by_start: bool

    def condition(self, sort: str) -> str:
        if self.is_by_start:
            return f"{label_of(self.column.name)} starts with {quoted(sort)}"
        return is_value(self.column, sort)


def _sorts_of(column: Column) -> _Sorts | None:
    if column.is_nested:
        return None
    if 1 < len(column.counts) <= _MOST_SORTS and max(map(len, column.counts)) <= _LONGEST_VALUE:
        return _Sorts(column, column.cells, is_by_start=False)
    if column.numbers or not 1 < len(set(map(_opening, column.sample))) <= 8:
        return None
    openings = {cell: _opening(cell) for cell in (*column.counts, *column.gaps)}
    distinct = set(openings.values()) - {""}
    is_clear = not any(a.startswith(b) for a, b in permutations(list(distinct)[:_MOST_SORTS], 2))
    if not (1 < len(distinct) <= _MOST_SORTS and is_clear):
        return None
    return _Sorts(column, list(map(openings.__getitem__, column.cells)), is_by_start=True)


def _opening(cell: str) -> str:
    found = _OPENING.match(text_of(cell)[:40]) if cell != "null" else None
    return found[1] if found else ""


def _exceptions(columns: Sequence[Column]) -> Iterator[Odd]:
    """Rows that break a rule between two columns, as one outsider who was let in does."""
    sorts = [each for each in map(_sorts_of, columns[: 4 * _MOST_PAIRED]) if each][:_MOST_PAIRED]
    totals = [Counter(each.of_rows) for each in sorts]
    for (at, one), (other_at, other) in combinations(enumerate(sorts), 2):
        pairs = Counter(zip(one.of_rows, other.of_rows))
        for (sort, value), count in pairs.items():
            expected = totals[at][sort] * totals[other_at][value] / len(one.of_rows)
            is_said = sort not in one.column.gaps and value not in other.column.gaps
            if is_said and count <= FEW and expected >= 8 + 4 * count:
                both = enumerate(zip(one.of_rows, other.of_rows))
                rows = [row for row, pair in both if pair == (sort, value)]
                which = f"where {one.condition(sort)} and {other.condition(value)}"
                yield Odd(10 / count**0.2, Group(which, rows, [one.column, other.column]))

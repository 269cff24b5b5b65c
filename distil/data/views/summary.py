"""One line for a column: its values with their counts, or its range."""

from __future__ import annotations

from collections.abc import Iterable

from distil.data.table import Column, label_of, quoted, text_of
from distil.patterns import regex

_DATE = regex(r'"?\d{4}([-/])\d\d(?:\1\d\d(?:[T ][\d:.]+(?:Z|[-+]00:?00)?)?)?"?')
_PLAIN = regex(r'[^\s,;"\u00d7]+')
_FEW_NUMBERS = 8  # distinct ones; with more, the range says more than their counts
_ALL_VALUES = 320  # characters in which every value of a column is listed
_COMMON_VALUES = 110
_LONGEST_VALUE = 60


def value_of(cell: str) -> str:
    """As a summary quotes it, where a comma or a space must not end it."""
    return cell if cell.startswith('"') or _PLAIN.fullmatch(cell) else quoted(cell)


def summary(column: Column) -> str:
    count, counts = len(column.cells), column.counts
    facts = [_range(column) or _values(column)] if counts else []
    if column.numbers and _range(column) and len(column.numbers) < len(counts):
        others = [pair for pair in counts.most_common() if pair[0] not in column.numbers]
        listed = _listed(others, _COMMON_VALUES)
        facts.append(f"{sum(n for _, n in others)} not numeric" + f": {listed}" * bool(listed))
    if column.has_dressed_numbers:
        facts.append(f"sql reads a plain number{f' of {column.unit}' if column.unit else ''}")
    if column.filled < count:
        facts.append(f"{count - column.filled} empty")
    return f"{label_of(column.name)}: {'; '.join(facts)}"


def _range(column: Column) -> str:
    numbers, counts = column.numbers, column.counts
    if len(counts) <= _FEW_NUMBERS:
        return ""
    if numbers:
        rows = column.rows_by_number
        low, middle, high = (
            value_of(column.cells[rows[at]]) for at in (0, (len(rows) - 1) // 2, -1)
        )
        return f"{low} to {high}, median {middle}; {_distinct(column)}"
    if all(map(_DATE.fullmatch, column.sample)) and all(map(_DATE.fullmatch, counts)):
        low, high = (value_of(end(counts, key=text_of)) for end in (min, max))
        return f"{low} to {high}; {_distinct(column)}"
    return ""


def _distinct(column: Column) -> str:
    distinct = len(column.counts)
    return "all distinct" if distinct == column.filled > 1 else f"{distinct} distinct"


def _values(column: Column) -> str:
    if column.is_nested:
        return f"JSON; {_distinct(column)}"
    counts = column.counts
    common = counts.most_common(_ALL_VALUES // 6)
    listed = _listed(common, _ALL_VALUES)
    if listed.count(" \u00d7") >= len(counts) and len(counts) < max(4, column.filled):
        return listed
    repeated = _listed([pair for pair in common if pair[1] > 1], _COMMON_VALUES)
    return _distinct(column) + f", most often {repeated}" * bool(repeated)


def _listed(counted: Iterable[tuple[str, int]], room: int) -> str:
    parts: list[str] = []
    for cell, count in counted:
        part = f"{value_of(cell)} \u00d7{count}"
        room -= len(part) + 2
        if room < 0 or "\u00d7" in cell or (len(cell) > _LONGEST_VALUE and parts):
            break
        parts.append(part)
    return ", ".join(parts)

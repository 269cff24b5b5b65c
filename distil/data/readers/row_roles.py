"""Tells the rows that hold no record: the header, the units below it, and totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import isclose

from distil.data.numbers import NO_NUMBER, Decimals, is_number, numbers_in
from distil.patterns import regex

Row = list[str]

_DIGIT = regex(r"\d")
_PERIOD = regex(r"(?:19|20)\d\d(?:[-/]\d\d){0,2}|\d\d?/\d\d?/\d\d(?:\d\d)?")
_NAME = regex(r"[^\w\s]{0,2} ?\d{0,3}[^\W\d][^=;{}]{0,120}|[#%]")
_TOTAL_WORDS = "total|sum|summe|gesamt|totaal|totale|somme|suma|\u5408[\u8a08\u8ba1]|\u603b\u8ba1"
_TOTAL = regex(rf"(?i)\W*(?:grand |sub-?|zwischen)?(?:{_TOTAL_WORDS}|average|mean)s?\W*")
_HAS_TOTAL = regex(rf"(?i)\b(?:sub)?(?:{_TOTAL_WORDS})s?\b")
_IN_BRACKETS = regex(r"[\[(].*[\])]|-")
_LAST = 3  # rows, which may be totals with nothing to say so but their sums


def _columns(rows: Sequence[Row], width: int) -> list[list[str]]:
    """The cells of each that say something."""
    cells = ([row[place] for row in rows if place < len(row)] for place in range(width))
    return [[cell for cell in column if not NO_NUMBER.fullmatch(cell)] for column in cells]


def _has_digits(cells: Sequence[str]) -> bool:
    return bool(cells) and sum(map(bool, map(_DIGIT.search, cells))) >= 0.8 * len(cells)


def is_header(first: Row, rows: Sequence[Row]) -> bool:
    """Whether its cells are names, of which at least one is unlike the cells below it."""
    names = [cell for cell in first if cell]
    periods = [cell for cell in names if _PERIOD.fullmatch(cell)]
    is_calendar = len(set(periods)) == len(periods) > 1
    if len(names) < len(first) / 2 or len(set(names)) <= len(names) / 2:
        return False
    if not all(_NAME.fullmatch(cell) or (is_calendar and cell in periods) for cell in names):
        return False
    is_unlike = False
    for name, cells in zip(first, _columns(rows[:60], len(first))):
        if len(name) > 1 and cells.count(name) > 1:
            return False
        is_unlike = is_unlike or bool(name and cells and _is_unlike(name, cells))
    return is_unlike


def _is_unlike(name: str, cells: list[str]) -> bool:
    if _PERIOD.fullmatch(name):
        return not any(map(_PERIOD.fullmatch, cells))
    if sum(map(is_number, cells)) >= 0.8 * len(cells):
        return True
    if _has_digits(cells) and not _DIGIT.search(name):
        return True
    has_few_values = 1 < len(set(cells)) <= len(cells) / 5 and name not in cells
    shared = set.intersection(*map(set, cells)).intersection("@/.: ")
    is_cased = name.islower() or name.isupper()
    has_other_case = is_cased and all(cell.lower() != cell != cell.upper() for cell in cells)
    return has_few_values or (len(cells) > 4 and (not shared <= set(name) or has_other_case))


def starts_another(row: Row, above: Sequence[Row]) -> bool:
    """Whether a row after a gap is the header of the next table."""
    is_names = all(_NAME.fullmatch(cell) and not NO_NUMBER.fullmatch(cell) for cell in row)
    pairs = zip(row, _columns(above, len(row)))
    return is_names and any(_has_digits(cells) and not _DIGIT.search(x) for x, cells in pairs)


def is_units(row: Row, rows: Sequence[Row]) -> bool:
    """Whether the row below a header has words, such as `kg`, wherever the others have numbers."""
    units, others = [], []
    for cell, cells in zip(row, _columns(rows[:60], len(row))):
        if cells and sum(map(is_number, cells)) >= 0.8 * len(cells):
            units += [] if NO_NUMBER.fullmatch(cell) else [cell]
        elif cell in cells or (_DIGIT.search(cell) and _has_digits(cells)):
            return False
        elif cell and not _IN_BRACKETS.fullmatch(cell):
            others.append(cell)
    is_words = bool(units) and not any(map(is_number, units))
    return is_words and (not others or len(set(units)) > 1 or all(map(_IN_BRACKETS.match, units)))


def is_elision(row: Row) -> bool:
    """pandas prints dots for the rows that it leaves out."""
    return not "".join(row).strip(".")


def names_the_index(header: Row, row: Row) -> bool:
    """pandas names the first columns on a line of their own, below the other names."""
    is_apart = all(bool(name) != bool(cell) for name, cell in zip(header, row))
    return is_apart and not header[0] and not any(map(is_number, row))


def totals_among(rows: Sequence[Row], decimals: Decimals) -> set[int]:
    """Rows that sum up others. A firm that is called Total is no such row."""
    usually_filled = [
        place
        for place, cells in enumerate(zip(*rows[:: len(rows) // 100 + 1]))
        if cells.count("") <= max(_LAST, len(cells) / 5) and cells.count("") < len(cells) / 2
    ]

    def has_gap(row: Row) -> bool:
        return any(not row[place] for place in usually_filled)

    def label(row: Row) -> str:
        return next((cell for cell in row if cell and not is_number(cell)), "")

    totals = {
        index
        for index, row in enumerate(rows)
        if "" in row and has_gap(row) and _is_subtotal(row, label(row))
    }
    for index in (*range(len(rows) - 1, max(1, len(rows) - 1 - _LAST), -1), 0):
        row, words = rows[index], label(rows[index])
        is_alone = sum(bool(cell) and not is_number(cell) for cell in row) == 1
        if index and is_alone and _TOTAL.fullmatch(words) and not _recurs(words, rows):
            totals.add(index)
        elif _HAS_TOTAL.search(words) or has_gap(row):
            others = [each for at, each in enumerate(rows) if at != index and at not in totals]
            totals.update([index] if _is_sum(row, others, decimals) else [])
    return totals if len(totals) < len(rows) / 2 else set()


def _is_subtotal(row: Row, words: str) -> bool:
    if not _HAS_TOTAL.search(" ".join(row)):
        return False
    labels = [cell for cell in row if cell and not is_number(cell)]
    is_named = any(map(_TOTAL.fullmatch, labels)) or words.lower().endswith(" total")
    return is_named and len(labels) <= 2 and any(map(is_number, row))


def _recurs(words: str, rows: Sequence[Row]) -> bool:
    return sum(words in row for row in rows) > 1


def _is_sum(row: Row, others: Sequence[Row], decimals: Decimals) -> bool:
    for place, cell in enumerate(row):
        if is_number(cell) and len(others) > _LAST:
            counts = Counter(other[place] for other in others)
            numbers = numbers_in({**counts, cell: 1}, decimals)
            values = [numbers.get(each, 0) * count for each, count in counts.items()]
            is_of_several = sum(count for each, count in counts.items() if numbers.get(each)) > 2
            total = numbers.get(cell)
            if total and is_of_several and isclose(total, sum(values), rel_tol=1e-6):
                return True
    return False

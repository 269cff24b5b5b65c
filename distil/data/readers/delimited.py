"""CSV and TSV, with a comma, a semicolon, a tab or a bar between the cells."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterator

from distil.data.numbers import is_number
from distil.data.readers.rows import Split, sample_lines, tables_among
from distil.data.table import Table
from distil.patterns import regex
from distil.ranges import line_starts

_QUOTED = regex(r'"[^"\n]*"')


def read(text: str) -> list[Table]:
    readings = [
        [table for table in tables_among(_split(text, delimiter)) if _is_proven(table)]
        for delimiter in _likely_delimiters(text)
    ]
    return max(readings, key=_merit, default=[])


def _merit(tables: list[Table]) -> tuple[int, int]:
    """A decimal comma parts every row too, but not the header."""
    named = sum(table.size for table in tables if table.has_names)
    return named, sum(table.count * len(table.columns) for table in tables)


def _is_proven(table: Table) -> bool:
    """Sentences and code have commas too, but with a space after each."""
    sample = _QUOTED.sub("", table.text[table.body[0] : min(table.body[1], table.body[0] + 2000)])
    spaces = 0 if table.separator == "\t" else sample.count(f"{table.separator} ")
    is_spaced = spaces > sample.count(table.separator) / 2
    is_code = sum(map(sample.count, (";\n", "{\n", "),\n", "},\n"))) > sample.count("\n") / 2
    if is_spaced and table.separator == "|":  # Those are the bars of a drawn table.
        return False
    if is_spaced or (is_code and table.separator != ";"):
        return table.has_names and not is_code and any(c.numbers for c in table.columns)
    has_amounts = any(all(map(is_number, column.sample)) for column in table.columns)
    return table.has_names or len(table.columns) > 2 or has_amounts


def _likely_delimiters(text: str) -> Iterator[str]:
    samples = list(sample_lines(text))
    for delimiter in "\t;,|":
        for lines in samples:
            having = [line for line in lines if delimiter in line]
            counts = Counter(_QUOTED.sub("", line).count(delimiter) for line in having)
            counts.pop(0, None)
            # A quoted cell may hold line breaks, which makes the lines unlike one another.
            has_breaks = sum(f'{delimiter}"' in x and x.count('"') % 2 for x in having) > 1
            if has_breaks or max(counts.values(), default=0) >= max(2, len(lines) * 0.4):
                yield delimiter
                break


def _split(text: str, delimiter: str) -> Split:
    lines = text.split("\n")
    starts = list(line_starts(lines))
    split = _unquoted(text, lines, starts, delimiter) if '"' in text else None
    split = split or Split(text, [line.split(delimiter) for line in lines], starts, delimiter)
    if any(pair in text for pair in (f"{delimiter} ", f" {delimiter}", " \n", "\n ")):
        split.rows[:] = [list(map(str.strip, row)) for row in split.rows]
    return split


def _unquoted(text: str, lines: list[str], starts: list[int], delimiter: str) -> Split | None:
    """None if the quotes of a TSV are only characters, as most programs write them."""
    ended = (line + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    rows: list[list[str]] = []
    firsts = [0]  # the line on which each row starts
    while reader.line_num < len(lines):
        try:
            rows.append(next(reader))
            firsts.append(reader.line_num)
        except csv.Error:
            if delimiter == "\t":
                return None
            rows += [[line] for line in lines[firsts[-1] : reader.line_num]]
            firsts += range(firsts[-1] + 1, reader.line_num + 1)
    return Split(text, rows, [starts[first] for first in firsts], delimiter)

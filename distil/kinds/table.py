"""Tables: CSV and TSV, aligned and boxed columns, and lists of tuples."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from distil.kinds.kind import Kind, Passage, always
from distil.patterns import regex
from distil.ranges import lines_of
from distil.spans import Draft, Plan
from distil.structure.log_signs import may_be_log
from distil.structure.rows import Rows

_Reader = Callable[[str], Iterator[tuple[int, list[str]]]]  # the end and fields of each record
_GAP = regex(r"  +")
_BAR = regex(r"(?:(?<!\s)\s+)?[|\u2502\u2503]\s*")
_RULE = regex(r"[\s|:+=\u2500-\u257f-]*")
_TUPLE = regex(r"(?<=[)}\]]), (?=[({\[])")
_ALL_BUT_ENDS = 0.98  # the share of rows that must agree, where only spacing parts the columns
_SAMPLE_CHARS = 20_000


def _delimited(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """A quoted field may hold line breaks, but in TSV a quote is only a character."""
    position = 0

    def lines() -> Iterator[str]:
        nonlocal position
        for start, position in lines_of(text):  # noqa: B020
            yield text[start:position].replace("\r", " ").replace("\0", " ")

    reader = csv.reader(lines(), delimiter=delimiter, quotechar=None if delimiter == "\t" else '"')
    while position < len(text):
        try:
            fields = next(reader)
        except csv.Error:  # a field too long for the csv module
            fields = []
        yield position, fields


def _split(text: str, fields: Callable[[str], list[str]]) -> Iterator[tuple[int, list[str]]]:
    for start, end in lines_of(text):
        yield end, [] if _RULE.fullmatch(text, start, end) else fields(text[start:end].strip())


def _column_starts(sample: str) -> list[int]:
    """Under a header of spaced names, where every row has a gap too. A cell may then be empty."""
    header, *rows = sample.split("\n")
    starts = [gap.end() for gap in _GAP.finditer(header.rstrip())]
    are_kept = all(row[start - 2 : start] in ("  ", "") for row in rows for start in starts)
    return [0, *starts] if len(starts) > 2 and len(rows) > 8 and are_kept else []


def _positional(text: str, starts: list[int]) -> Iterator[tuple[int, list[str]]]:
    cells = list(map(slice, starts, [*starts[1:], None]))
    for start, end in lines_of(text):
        line = text[start:end]
        yield end, [line[cell].strip() for cell in cells]


def _tuples(text: str) -> Iterator[tuple[int, list[str]]]:
    start = 0
    for end in (*(found.end() for found in _TUPLE.finditer(text)), len(text)):
        yield end, text[start:end].strip("()[]{}, \n").split(", ")
        start = end


def _width(reader: _Reader, sample: str, share: float = 0.85) -> int:
    """The number of fields that nearly every record has, or else 0."""
    rows = [fields for _, fields in reader(sample) if any(fields)]
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    # What is only indented, such as a stack trace, has an empty first column.
    columns = sum(
        sum(map(bool, column)) > count / 2 for column in zip(*(r for r in rows if len(r) == width))
    )
    return width if count >= max(5, 0.85 * len(rows), share * len(rows) - 8) and columns > 1 else 0


def _has_headings(text: str) -> bool:
    """Rows under several headings are records, and must each stay under their own."""
    return text.find("\n\n", 500, len(text) - 500) >= 0


def _sample(text: str) -> str:
    return text[: text.rfind("\n", 0, _SAMPLE_CHARS) + 1]


def _plan_delimited(passage: Passage) -> Plan | None:
    sample = _sample(passage.text)
    is_named = passage.suffix in TABLE.suffixes
    readers: list[_Reader] = []
    for delimiter in "\t;," + "|" * (is_named or " | " not in sample):
        # Sentences have commas too, but with a space after each.
        is_spaced = delimiter == "," and sample.count(", ") > sample.count(",") / 2
        if sample.count(delimiter) >= sample.count("\n") * (
            3 if is_spaced and not is_named else 0.3
        ):
            readers.append(partial(_delimited, delimiter=delimiter))
    widths = [_width(reader, sample) for reader in readers]
    return _plan(passage, readers[widths.index(max(widths))], max(widths)) if any(widths) else None


def _plan_boxed(passage: Passage) -> Plan | None:
    sample = _sample(passage.text)
    has_bars = sum(map(sample.count, "|\u2502\u2503")) > sample.count("\n") / 2
    reader = partial(_split, fields=lambda line: _BAR.split(line.strip("|\u2502\u2503 ")))
    is_one = has_bars and not _has_headings(passage.text)
    width = _width(reader, sample, _ALL_BUT_ENDS) if is_one else 0
    # With one bar and no rule, it is output under a name, as in `api-1 | listening`.
    has_rule = any(len(line) > 3 and _RULE.fullmatch(line) for line in sample.split("\n", 4)[:4])
    return _plan(passage, reader, width) if width > 2 or has_rule else None


def _plan_aligned(passage: Passage) -> Plan | None:
    text, sample = passage.text, _sample(passage.text)
    if text.startswith(("[(", "[{'", "[[")) and text.count("\n") < 2:
        return _plan(passage, _tuples, _width(_tuples, text[:_SAMPLE_CHARS]))
    if _has_headings(text):
        return None
    if starts := _column_starts(sample):
        return _plan(passage, partial(_positional, starts=starts), len(starts))
    # Single spaces part the words of a log's lines too.
    for fields in (_GAP.split, str.split)[: 1 if may_be_log(sample) and "   " not in sample else 2]:
        reader = partial(_split, fields=fields)
        if (width := _width(reader, sample, _ALL_BUT_ENDS)) > 2:
            return _plan(passage, reader, width)
    # The last column, such as a command, may have spaces of its own. Numbers then tell the others.
    rows = [line.split(None, 6) for line in sample.split("\n")[1:] if line]
    numeric = sum(sum(c[0].isdigit() for c in cells) > 0.9 * len(rows) for cells in zip(*rows))
    is_padded = sample.count("  ") > 2 * len(rows)
    reader = partial(_split, fields=lambda line: line.split(None, 9))
    return (
        _plan(passage, reader, _width(reader, sample, _ALL_BUT_ENDS))
        if numeric > 1 and is_padded
        else None
    )


def _plan(passage: Passage, reader: _Reader, width: int) -> Plan | None:
    text = passage.text
    rows = cache(lambda: Rows(text, reader(text), width))

    def draft(allowance: int) -> Draft:
        return rows().draft(allowance, passage.salient) if allowance < len(text) else Draft()

    return Plan(Draft, draft) if width else None


TABLE = Kind("table", (".csv", ".tsv"), always, _plan_delimited, budget=2500, budget_alone=4000)
BOXED = replace(TABLE, suffixes=(), plan=_plan_boxed)
ALIGNED = replace(BOXED, plan=_plan_aligned)

"""Counts again every count and range that a profile states, and finds each row that it shows.

The cells come from a query. They are first held against the original, by a reading of its own.
"""

from __future__ import annotations

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from distil.distiller import Distiller
from distil.errors import DistilError
from distil.gates.conditions import NAME, VALUE, Cell, Row, meets, unquoted, values_in
from distil.gates.reading import GUTTER, readable, unescaped
from distil.gates.trial import Pair

PROFILE = re.compile(
    r'\[profile of (\d+) rows?[^\n]* from (\w+)"\)[^\n]*\n'
    r"((?:[^\n]*\n)*?)\]\n(?:\.\.\.([\d:@-]+) \(the w)?"
)
_GROUP = re.compile(r"# (?:only (\d+) of|all|the) (\d+) rows?,? (.*):")
_SUMMARY = re.compile(rf"({NAME}): (.*)")
_COUNTED = re.compile(rf"({VALUE}) \u00d7(\d+)")
_RANGE = re.compile(rf"({VALUE}) to ({VALUE})(?:, median ({VALUE}))?;")
_NEAR_A_CUT = re.compile(r"\w*\u2026\(\+\d+\)\w*|  \[[^\n]* \u2192 [^\n]*\]$")
_WORD = re.compile(r"\w+")


def false_statement(distiller: Distiller, pair: Pair, earlier: Sequence[Pair]) -> str | None:
    for found in PROFILE.finditer(pair.view):
        if found[0] in pair.original:
            continue
        rows = _rows(distiller, pair.handle or "", found[2])
        fold = distiller.expand(f"{pair.handle}:{found[4]}") if found[4] else None
        lines = found[3].removesuffix("\n").split("\n")
        if int(found[1]) != len(rows):
            return f"a profile says {found[1]} rows, and a query finds {len(rows)}"
        if problem := _misread(rows, pair.original, fold, found[3]):
            return problem
        if line := next(_false_lines(distiller, rows, lines, earlier), None):
            return f"a profile says what is not so: {line[:120]!r}"
    return None


def _rows(distiller: Distiller, handle: str, table: str) -> list[Row]:
    [names] = csv.reader([distiller.expand(handle, sql=f"select * from {table} limit 0")])
    quoted = [name.replace('"', '""') for name in names]
    cells = ", ".join(f'json_quote("{name}:text"), json_quote("{name}")' for name in quoted)
    csv.field_size_limit(2**31 - 1)
    answer = distiller.expand(handle, sql=f"select {cells} from {table}")
    values = (list(map(json.loads, row)) for row in list(csv.reader(answer.split("\n")[:-1]))[1:])
    return [dict(zip(names, map(_cell, row[::2], row[1::2]))) for row in values]


def _cell(text: str | None, value: object) -> Cell:
    return Cell(text, value if isinstance(value, (int, float)) else None)


def _words(text: str) -> list[str]:
    return _WORD.findall(unescaped(text) if "\\" in text else text)


def _text(row: Row) -> str:
    return " ".join(cell.text or "" for cell in row.values())


def _misread(rows: list[Row], original: str, fold: str | None, profile: str) -> str | None:
    source = readable(original)
    known = {*_WORD.findall(source), *_words(source), "true", "false", "null"}
    if made_up := {word for row in rows for word in _words(_text(row))} - known:
        return f"a table has a word that the original lacks: {min(made_up)[:60]!r}"
    others = re.search(r"(?m)^(\d+) other lines?, not", profile)
    counts = set(_record_counts(readable(fold))) if fold else set()
    if counts and len(rows) + (int(others[1]) if others else 0) not in counts:
        return f"a profile says {len(rows)} rows, and the original has {min(counts)}"
    return None


def _record_counts(fold: str) -> Iterator[int]:
    """By each way in which the folded lines could hold records."""
    texts = list(dict.fromkeys((fold, GUTTER.sub("", fold))))
    if any(re.match(r'\s*(?:[\[{]|".*": *[\[{])', text) for text in texts):
        yield from (count for text in texts for count in _json_counts(text))
        return
    for text in texts:
        lines = [line for line in text.split("\n") if _WORD.search(line)]
        opening = re.match(r"\s*\S{1,4}", lines[0]) if lines else None
        yield sum(line.startswith(opening[0]) for line in lines) if opening else 0
        yield sum(
            bool(re.match(r"\s*- ", line)) and _indent(line) == _indent(lines[0]) for line in lines
        )
        yield sum(_indent(line) == _indent(lines[0]) for line in lines)
        yield sum(bool(re.match(r"\W ?\w", line)) for line in lines)  # Others are wrapped cells.
        yield len(lines) + text.count(" ...\n")
        yield from (len(lines), len(lines) - sum(bool(re.search(r"\+(?:\||$)", x)) for x in lines))
        for delimiter in ",;\t|":
            with suppress(csv.Error):
                records = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
                yield sum(any(map(str.strip, record)) for record in records)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _json_counts(text: str) -> Iterator[int]:
    """Nothing where it is cut off, or shares its lines with other values."""
    for source in (
        text,
        "{" + text.rstrip().removesuffix(",") + "}",
        f"[{','.join(filter(str.strip, text.split(chr(10))))}]",
    ):
        with suppress(ValueError, RecursionError):
            pending: list[Any] = [json.loads(source, strict=False)]
            for value in pending:
                inner = list(value.values()) if isinstance(value, dict) else value
                if isinstance(inner, list):
                    yield from (len(inner), len(inner) - bool(inner and type(inner[0]) is list))
                    pending += inner[:50]
            return


def _false_lines(
    distiller: Distiller, rows: list[Row], lines: list[str], earlier: Sequence[Pair]
) -> Iterator[str]:
    remaining = iter(lines)
    for line in remaining:
        if group := _GROUP.fullmatch(line):
            shown = [next(remaining, "") for _ in range(int(group[1] or group[2]))]
            if not _group_holds(rows, int(group[2]), group[3], shown):
                yield line
        elif line.startswith("since last time: "):
            if not any(_changes_hold(line, rows, old) for old in _earlier(distiller, earlier)):
                yield line
        elif not line.startswith("columns: ") and (summary := _SUMMARY.fullmatch(line)):
            cells = [cell for row in rows for cell in values_in(row, unquoted(summary[1]))]
            if not _summary_holds(summary[2], cells):
                yield line
        elif not re.match(r"columns: |> |\d+ (?:other line|more column)", line):
            yield line


def _summary_holds(said: str, cells: list[Cell]) -> bool:
    filled = [cell for cell in cells if cell.text is not None]
    counts = Counter(cell.text for cell in filled)
    if any(counts[unquoted(value)] != int(count) for value, count in _COUNTED.findall(said)):
        return False
    if (ends := _RANGE.match(said)) and not _range_holds(ends, filled):
        return False
    facts = re.sub(r'"(?:[^"\\]|\\.)*"', '""', said)
    stated = {what: int(n) for n, what in re.findall(r"(?:^|; )(\d+) (distinct|empty|not)", facts)}
    real = {"distinct": len(counts), "empty": len(cells) - len(filled)}
    real["not"] = sum(cell.number is None for cell in filled)
    if "all distinct" in facts:
        stated["distinct"] = len(filled)
    lists_all = "distinct" in stated or len(_COUNTED.findall(said)) == len(counts)
    stated.setdefault("empty", 0)
    return lists_all and all(real[what] == count for what, count in stated.items())


def _range_holds(said: re.Match[str], cells: list[Cell]) -> bool:
    low, high, middle = (unquoted(value or "") for value in said.groups())
    if not said[3]:
        texts = sorted(cell.text or "" for cell in cells)
        return (low, high) == (texts[0], texts[-1])
    numbers = {cell.text: cell.number for cell in cells}
    ordered = sorted(cell.number for cell in cells if cell.number is not None)
    real = ordered[0], ordered[-1], ordered[(len(ordered) - 1) // 2]
    return (numbers.get(low), numbers.get(high), numbers.get(middle)) == real


def _group_holds(rows: list[Row], total: int, which: str, shown: list[str]) -> bool:
    if which in ("that is gone", "that are gone"):  # They are rows of an earlier table.
        return True
    meeting, is_counted = meets(rows, which)
    candidates = meeting[: len(shown)] if which.startswith("from") else meeting
    word_sets = [{*_words(_text(row)), "null", "NULL", "N"} for row in candidates]
    own = (set(_words(_NEAR_A_CUT.sub(" ", line))) for line in shown)
    are_real = all(any(words <= each for each in word_sets) for words in own)
    return are_real and (total == len(meeting) or not is_counted)


def _earlier(distiller: Distiller, earlier: Sequence[Pair]) -> Iterator[list[Row]]:
    for pair in reversed(earlier):
        with suppress(DistilError):
            if handle := pair.handle or distiller.digest(pair.original, budget=32).handle:
                yield _rows(distiller, handle, "t")


def _changes_hold(line: str, rows: list[Row], old: list[Row]) -> bool:
    said = Counter(
        {what: int(n) for n, what in re.findall(r"[:,] (\d+) (changed|new|gone|the)", line)}
    )
    before, after = (Counter(map(_filled_cells, each)) for each in (old, rows))
    kept = said["the"] + said["changed"]
    is_same = said["the"] == sum((before & after).values())
    return is_same and kept + said["new"] == len(rows) and kept + said["gone"] == len(old)


def _filled_cells(row: Row) -> frozenset[tuple[str, str]]:
    return frozenset((name, cell.text) for name, cell in row.items() if cell.text is not None)

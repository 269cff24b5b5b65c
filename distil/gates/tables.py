"""Whether a table that goes whole has as many rows as it says, and what it says once of them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from distil.gates.conditions import NAME, unquoted

_TITLE = re.compile(r"[\[{]table of (\d+) rows?((?:[^\"\n]|\"(?:[^\"\\\n]|\\.)*\")*?): (.*)\n")
_STRING = r'"(?:[^"\\]|\\.)*"'
_CLAUSE = re.compile(rf"(?:each with |,)({NAME})=({_STRING}|\{{[^\"{{}}]+\}}(?=,|$))?")
_CUT_START = "\u2026"
_START = re.compile(rf"{_CUT_START} in ({NAME}) stands for ({_STRING})")


class Untrue(Exception):
    pass


def said_once(view: str, original: str) -> Iterator[str]:
    """The values that a table's title stands for, spelled out. Each must be in the original."""
    for title in _TITLE.finditer(view):
        if title[0] in original:
            continue
        *rows, rest = view[title.end() :].split("\n", int(title[1]))
        if len(rows) < int(title[1]) or not rest.startswith(("]", "}")) or {"]", "}"} & set(rows):
            raise Untrue(f"a table has not the {title[1]} rows that it says")
        separator = re.search(r"[,;\t|]| +|$", re.sub(_STRING, "", title[3]))
        names = list(map(unquoted, _cells(title[3], separator[0] if separator else "")))
        records = [dict(zip(names, _cells(row, separator[0] if separator else ""))) for row in rows]
        clauses = {unquoted(name): value for name, value in _CLAUSE.findall(title[2] or "")}
        starts = {unquoted(name): unquoted(start) for name, start in _START.findall(title[2])}
        for record in records:
            yield from _spelled_out(record, clauses, starts)


def _spelled_out(
    record: dict[str, str], clauses: dict[str, str], starts: dict[str, str]
) -> Iterator[str]:
    for name, start in starts.items():
        if (text := unquoted(record.get(name, ""))).startswith(_CUT_START):
            record[name] = json.dumps(start + text[1:])
            yield start + text[1:]
    for name, value in clauses.items():
        holes = [other for other in record if f"{{{other}}}" in value]
        if holes and name not in record and value.startswith('"'):
            yield unquoted(value).replace(f"{{{holes[0]}}}", unquoted(record[holes[0]]))


def _cells(row: str, separator: str) -> list[str]:
    """A string, or a value in brackets, may hold the separator."""
    cells, depth = [""], 0
    opening = rf"(?:^|(?<=[,\[{{:])|(?<={re.escape(separator)})){_STRING}" if separator else ".+"
    for token in re.findall(rf"{opening}|{re.escape(separator) or '.'}|.", row):
        depth += (token in "[{") - (token in "]}") if separator == "," else 0
        if token == separator and depth <= 0:
            cells.append("")
        else:
            cells[-1] += token
    return cells

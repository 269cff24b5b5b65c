"""Reads the words above a group of rows in a profile, and finds the rows that they are true of."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Optional

_STRING = r'"(?:[^"\\]|\\.)*"'
NAME = rf"(?:{_STRING}|\w[\w.\[\]]*)"
VALUE = rf'(?:{_STRING}|[^\s,;"]+)'
_CONDITION = re.compile(
    rf"(?:(?:a cell has (?P<whole>the word )?|(?P<start>a word starts with ))"
    rf"(?P<word>{_STRING})|(?P<name>{NAME}) (?:"
    r"(?P<state>is (?:not )?empty|is not a number|is not unique|looks unusual|changes its form)"
    rf"|is at (?P<time>\d\d:\d\d) UTC"
    rf"|(?P<sign>is|differs from|starts with|>=|<=) (?P<value>{VALUE})))"
    "(?: and |$)"
)
_JUDGEMENTS = ("looks unusual", "changes its form")


class Cell(NamedTuple):
    text: Optional[str]  # noqa: UP045
    number: Optional[float] = None  # noqa: UP045


Row = dict[str, Cell]


class _Digits(str):
    """A JSON number, as it is spelled."""


def unquoted(value: str) -> str:
    return str(json.loads(value)) if value.startswith('"') else value


def values_in(row: Row, name: str) -> list[Cell]:
    """The cell of that name, or for a name such as `tags[].id` each value inside it."""
    if name in row:
        return [row[name]]
    outer, _, path = name.partition("[]")
    text = row[outer].text or ""
    if not text.startswith("["):
        return []
    items = json.loads(text, parse_int=_Digits, parse_float=_Digits)
    return [_cell(value) for item in items for value in _at(item, path)]


def _at(value: Any, path: str) -> Iterator[Any]:
    keys, is_list, rest = path.partition("[]")
    keys = keys.removeprefix(".")
    while keys:
        if isinstance(value, list):
            value = {f"c{place}": each for place, each in enumerate(value, 1)}
        names = (
            [key for key in value if f"{keys}.".startswith(f"{key}.")]
            if type(value) is dict
            else []
        )
        key = max(names, key=len, default=keys)
        value, keys = value[key] if names else None, keys[len(key) + 1 :]
    if not is_list:
        yield value
    for item in value if is_list and isinstance(value, list) else ():
        yield from _at(item, rest)


def _cell(value: Any) -> Cell:
    if value is None:
        return Cell(None)
    text = value if isinstance(value, str) else _spelled(value)
    digits = re.sub(r"[^\d.eE+-]|(?<!\d)[eE]|[eE](?![\d+-])", "", text)
    try:
        return Cell(text, float(digits) if isinstance(value, str) else None)
    except ValueError:
        return Cell(text)


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_spelled(k)}:{_spelled(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    return value if isinstance(value, _Digits) else json.dumps(value, ensure_ascii=False)


def meets(rows: list[Row], which: str) -> tuple[list[Row], bool]:
    """The rows, in the order that the words give, and whether their number can be checked."""
    if order := re.fullmatch(rf"from the (highest|lowest) ({NAME})", which):
        name = unquoted(order[2])
        having = [row for row in rows if row[name].number is not None]
        having.sort(key=lambda row: row[name].number or 0)
        return having[::-1] if order[1] == "highest" else having, True
    if not which.startswith("where "):
        return rows[::-1] if which == "from the bottom" else rows, which.startswith("from")
    conditions = list(_CONDITION.finditer(which, len("where ")))
    if "where " + "".join(condition[0] for condition in conditions) != which:
        return [], True
    tests = [_test(rows, condition) for condition in conditions]

    def holds(row: Row) -> bool:
        """Conditions on the items of a list must hold of one item."""
        results = [test(row) for test in tests]
        is_nested = all("[]" in (condition["name"] or "") for condition in conditions)
        return any(map(all, zip(*results))) if is_nested else all(map(any, results))

    is_judgement = any(condition["state"] in _JUDGEMENTS for condition in conditions)
    return list(filter(holds, rows)), not is_judgement


def _test(rows: list[Row], condition: re.Match[str]) -> Callable[[Row], list[bool]]:
    if condition["word"]:
        word = re.escape(unquoted(condition["word"]))
        before = r"(?<![a-z0-9_])" if condition["whole"] or condition["start"] else ""
        pattern = re.compile(before + word + (r"(?![a-z0-9_])" if condition["whole"] else ""))
        return lambda row: [bool(pattern.search((c.text or "").lower())) for c in row.values()]
    name = unquoted(condition["name"])
    check = _check(condition, [cell for row in rows for cell in values_in(row, name)])
    return lambda row: list(map(check, values_in(row, name)))


def _check(condition: re.Match[str], column: list[Cell]) -> Callable[[Cell], bool]:
    value, counts = unquoted(condition["value"] or ""), Counter(cell.text for cell in column)
    limit = next((cell.number for cell in column if cell.text == value), None) or 0
    checks: dict[str, Callable[[Cell], bool]] = {
        "is": lambda cell: cell.text == value,
        "differs from": lambda cell: cell.text != value,
        "starts with": lambda cell: (cell.text or "").startswith(value),
        ">=": lambda cell: cell.number is not None and cell.number >= limit,
        "<=": lambda cell: cell.number is not None and cell.number <= limit,
        "is empty": lambda cell: cell.text is None,
        "is not empty": lambda cell: cell.text is not None,
        "is not a number": lambda cell: cell.text is not None and cell.number is None,
        "is not unique": lambda cell: cell.text is not None and counts[cell.text] > 1,
    }
    if condition["time"]:
        return lambda cell: _clock(cell.number or 0) == condition["time"]
    return checks.get(condition["state"] or condition["sign"], lambda cell: True)


def _clock(since_1970: float) -> str:
    minutes = int(since_1970 // (60_000 if since_1970 > 1e11 else 60))
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"

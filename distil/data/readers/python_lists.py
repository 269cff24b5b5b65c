"""A list of tuples or of dicts as Python prints it, such as the rows of a database cursor."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from distil.data.records import NUMBER_MARK, Ambiguous, columns_of, has_mark, mapping_of
from distil.data.table import Shape, Table
from distil.patterns import regex
from distil.ranges import Range

_OPENING = regex(r"^\[\s{0,9}(?:\(|\{'|\[')", re.MULTILINE)
_STRING = r"""'[^'\\\n]*(?:\\.[^'\\\n]*)*'|"[^"\\\n]*(?:\\.[^"\\\n]*)*\""""
_TOKEN = regex(
    rf"[\s,:]*(?:(?P<string>{_STRING})|(?P<number>-?\d+(?:\.\d+)?(?:e[-+]\d+)?)"
    r"|(?P<open>[\[({])|(?P<close>[\])}])|Decimal\('(?P<decimal>-?\d+(?:\.\d+)?)'\)"
    r"|(?P<other>[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?))"
)
_WORDS = {"None": None, "True": True, "False": False}
_DEEPEST = 100


def read(text: str) -> Iterator[Table]:
    opening = _OPENING.search(text, 0, 2000)
    if opening is None or has_mark(text):
        return
    try:
        items, places, end = _list_at(text, opening.start())
    except (ValueError, SyntaxError):
        return
    if len(items) == len(places) > 1 and (columns := columns_of(items)):
        yield Table(text, (opening.start(), end), columns, Shape.BLOCKS, lambda: places)


def _list_at(text: str, position: int) -> tuple[list[Any], list[Range], int]:
    """Its items, their places and its end. `ast.literal_eval` would refuse a date or a Decimal."""
    open_values: list[list[Any]] = []
    places: list[Range] = []
    start = position
    while (token := _TOKEN.match(text, position)) and len(open_values) < _DEEPEST:
        position = token.end()
        if token["open"]:
            start = position - 1 if len(open_values) == 1 else start
            open_values.append([])
        elif token["close"]:
            values = open_values.pop()
            if not open_values:
                return values, places, position
            open_values[-1].append(mapping_of(values) if token["close"] == "}" else values)
            places += [(start, position)] if len(open_values) == 1 else []
        else:
            open_values[-1].append(_value(token))
    raise Ambiguous("it is not a whole list")


def _value(token: re.Match[str]) -> object:
    if string := token["string"]:
        return ast.literal_eval(string) if "\\" in string else string[1:-1]
    if other := token["other"]:
        return _WORDS.get(other, other)
    return NUMBER_MARK + (token["number"] or token["decimal"])

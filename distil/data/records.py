"""From decoded records, such as those of JSON or YAML, to columns."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from json.encoder import encode_basestring as quoted
from typing import Any

from distil.data.table import Column, distinct_names
from distil.patterns import regex

# A number is decoded as this character and then its digits, so that `1.10` keeps its spelling.
NUMBER_MARK = "\x7f"
_MARKED_NUMBER = regex(f'"{NUMBER_MARK}([^"]*)"')
_SURROGATE = regex("[\ud800-\udfff]")
_MISSING = NUMBER_MARK  # It is spelled as a number with no digits, which is an empty cell.
_DEEPEST = 4  # keys that lead to a column
MOST_COLUMNS = 1000
_MOST_CELLS, _MOST_CELLS_INSIDE = 20, 2  # for each that is filled, in a record and in an inner one
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Ambiguous(ValueError):
    """The text can be read in more than one way, so it is not read as a table."""


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise Ambiguous("a key occurs twice")
    return record


def mapping_of(keys_and_values: list[Any]) -> dict[str, Any]:
    keys, values = keys_and_values[::2], keys_and_values[1::2]
    if len(keys) != len(values) or not all(isinstance(key, str) for key in keys):
        raise Ambiguous("a key is not text")
    return unique_keys([(key.removeprefix(NUMBER_MARK), x) for key, x in zip(keys, values)])


_marked = NUMBER_MARK.__add__
_decoder = json.JSONDecoder(
    object_pairs_hook=unique_keys,
    parse_float=_marked,
    parse_int=_marked,
    parse_constant=_marked,
    strict=False,
)


def has_mark(text: str) -> bool:
    return NUMBER_MARK in text or "\\u007f" in text or "\\u007F" in text


def decoded(source: str) -> Any:
    """The JSON value, or None if it cannot be read without loss."""
    try:
        return None if has_mark(source) else _decoder.decode(source)
    except (ValueError, RecursionError):
        return None


def columns_of(items: Sequence[Any], names: Sequence[str] = ()) -> list[Column]:
    """None at all unless the items are alike. Where items are lists, `names` name their values."""
    types = set(map(type, items))
    if types == {dict}:
        columns = _flattened(items, ())
    elif types == {list}:
        columns = _by_position(items, names)
    else:
        columns = [] if types & {dict, list} else [column_of(("value",), items)]
    for column, name in zip(columns, distinct_names(column.name for column in columns)):
        column.name = name
    return columns if len(columns) <= MOST_COLUMNS else []


def column_of(path: tuple[str, ...], values: Sequence[Any]) -> Column:
    spell = quoted if set(map(type, values)) == {str} else _encode
    spelled = "\n".join(map(spell, values))
    if spelled.count(f'\n"{NUMBER_MARK}') == len(values) - 1 and spelled[1] == NUMBER_MARK:
        spelled = spelled.replace('"', "").replace(NUMBER_MARK, "")
    elif NUMBER_MARK in spelled:
        spelled = "".join(_MARKED_NUMBER.split(spelled))
    if not spelled.isascii():  # Half of a surrogate pair could not be sent.
        spelled = _SURROGATE.sub(lambda half: ascii(half[0])[1:-1], spelled)
    return Column(path, spelled.split("\n"), is_json=True)


def _by_position(items: Sequence[list[Any]], names: Sequence[str]) -> list[Column]:
    widths = set(map(len, items))
    if max(widths) > (len(names) or min(MOST_COLUMNS, *widths)):
        return []
    paths = [(name,) for name in names or distinct_names([""] * max(widths))]
    return list(map(column_of, paths, zip_longest(*items, fillvalue=_MISSING)))


def _flattened(records: Sequence[dict[str, Any]], above: tuple[str, ...]) -> list[Column]:
    """An inner object gives columns such as `owner.name`, if the records agree on its keys."""
    shapes = list(dict.fromkeys(map(tuple, records)))
    count, filled = len(set(chain.from_iterable(shapes))), sum(map(len, records))
    having = sum(map(bool, records))
    most_cells = filled * (_MOST_CELLS_INSIDE if above else _MOST_CELLS)
    if count > MOST_COLUMNS or having < 2 or count * having > most_cells:
        return []
    columns = []
    for key in merged_order(shapes)[0]:
        path, values = (*above, key), [record.get(key, _MISSING) for record in records]
        inner = []
        if len(path) < _DEEPEST and dict in set(map(type, values)):
            inner = _flattened([value if type(value) is dict else {} for value in values], path)
        if inner:
            values = [_MISSING if value and type(value) is dict else value for value in values]
        if values.count(_MISSING) < len(values):
            columns.append(column_of(path, values))
        columns += inner
    return columns


def merged_order(shapes: Iterable[Sequence[str]]) -> tuple[list[str], bool]:
    """All the keys, each after the one that it follows, and whether all shapes agree on that."""
    keys: list[str] = []
    places: dict[str, int] = {}
    agree = True
    for shape in shapes:
        place = -1
        for key in shape:
            if key not in places:
                keys.insert(place + 1, key)
                places = {each: index for index, each in enumerate(keys)}
            agree = agree and places[key] > place
            place = places[key]
    return keys, agree


def inner_columns(column: Column) -> tuple[list[Column], list[int]]:
    """The values in a column of lists as columns of their own, and the row that each is from."""
    rows = [row for row, cell in enumerate(column.cells) if cell.startswith("[")]
    lists = decoded(f"[{','.join([column.cells[row] for row in rows])}]") or []
    owners = [row for row, items in zip(rows, lists) for _ in items]
    columns = columns_of(list(chain.from_iterable(lists))) if owners else []
    for inner in columns:
        is_plain = inner.path == ("value",) and type(next(chain.from_iterable(lists))) is not dict
        inner.name = f"{column.name}[]" if is_plain else f"{column.name}[].{inner.name}"
    return columns, owners

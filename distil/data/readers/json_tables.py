"""Tables in JSON and JSON Lines, under any keys and among other text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from distil.data.readers import json_lines
from distil.data.records import NUMBER_MARK, column_of, columns_of, decoded
from distil.data.table import Shape, Table, distinct_names
from distil.ranges import Range
from distil.structure import json_source
from distil.structure.json_source import Children

_DEEPEST = 12
_FEW = 8  # records; so few may only be wrappers around the real lists
_LARGE = 2000  # characters of such a wrapper
_FEWEST_MEMBERS = 4  # of an object whose keys name its records
_FEWEST_NAMED_NUMBERS = 50
_NAMES_OF_COLUMNS = ("columns", "column_names", "cols", "fields", "headers", "header")


def read(text: str) -> Iterator[Table]:
    top = json_source.top_level(text)
    if top is not None:
        yield from tables_under(text, top)
        return
    yield from json_lines.read(text)
    for start, end in json_source.bodies(text):
        yield from _in_value(text, (start, end), "", (), 0)


def tables_under(text: str, top: Children) -> list[Table]:
    """`top` has the values of a text that is all JSON."""
    places = list(zip(top.starts, top.ends))
    if len(places) == 1:
        return _in_value(text, places[0], "", (), 0)
    body = places[0][0], min(places[-1][1], len(text))
    table = _of_items(text, body, places, "", ())
    return _outer_or_inner(text, table, top, "", 0)


def _in_value(text: str, place: Range, key: str, names: Sequence[str], depth: int) -> list[Table]:
    start, end = place
    opening = text[start : start + 1]
    if opening not in ("[", "{") or depth > _DEEPEST or end - start < 40:
        return []
    if opening == "[" and end <= len(text):
        items = decoded(text[start:end])
        table = _of_list(text, place, items, key, names) if items else None
        if table and not _may_only_wrap(table):
            return [table]
    found = json_source.children(text, start)
    if opening == "{":
        table = _of_members(text, place, found, key)
    elif end > len(text):
        table = _of_items(text, (start, len(text)), list(zip(found.starts, found.ends)), key, names)
    return _outer_or_inner(text, table, found, key, depth)


def _may_only_wrap(table: Table) -> bool:
    return table.count < _FEW and table.size > _LARGE * table.count


def _outer_or_inner(
    text: str, outer: Table | None, found: Children, key: str, depth: int
) -> list[Table]:
    if outer and not _may_only_wrap(outer):
        return [outer]
    keys = [json_source.key_of(text, *at)[1:-1] for at in zip(found.starts, found.values)]
    places = list(zip(found.values, found.ends))
    lists = (text[slice(*at)] for own, at in zip(keys, places) if own.lower() in _NAMES_OF_COLUMNS)
    names = next(filter(None, map(_names_in, lists)), [])
    inner = [
        table
        for own, place in zip(keys, places)
        for table in _in_value(text, place, own or key, names, depth + 1)
    ]
    is_wrapper = outer is None or sum(table.size for table in inner) > outer.size / 2
    return [outer] if outer and not is_wrapper else inner


def _names_in(source: str) -> list[str]:
    listed = decoded(source)
    listed = listed if isinstance(listed, list) else []
    names: list[Any] = [each.get("name") if isinstance(each, dict) else each for each in listed]
    return distinct_names(names) if all(map(_is_name, names)) else []


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value[:1].replace("_", "a").isalpha()


def _of_items(
    text: str, body: Range, places: list[Range], key: str, names: Sequence[str]
) -> Table | None:
    """The last item may be cut off."""
    complete = [place for place in places if place[1] <= len(text)]
    items = decoded(f"[{','.join([text[start:end] for start, end in complete])}]")
    is_pages = items and body[0] == places[0][0] and all(map(_is_list_of_records, items))
    if is_pages:  # Some tools print one list after another, a page of an API in each.
        items = list(chain.from_iterable(items))
        complete = [place for start, _ in complete for place in _places(text, start, 0)]
    table = _of_list(text, body, items, key, names) if items else None
    if table and is_pages:
        table.places, table.is_cut = complete, places[-1][1] > len(text)
    elif table:
        table.places = complete[len(complete) - table.count :]
        if len(complete) < len(places) or text[body[0]] == "[" and body[0] < places[0][0]:
            table.body, table.is_cut = (body[0], complete[-1][1]), True
    return table


def _is_list_of_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _of_list(
    text: str, body: Range, items: list[Any], key: str, names: Sequence[str]
) -> Table | None:
    skipped = 0
    if isinstance(items[0], list) and len(items[0]) != len(names):
        is_header = all(map(_is_name, items[0])) and _differs_from_rows(items[0], items[1:20])
        names, skipped = (distinct_names(items[0]), 1) if is_header else ((), 0)
    columns = columns_of(items[skipped:], names) if len(items) > 1 else []
    places = partial(_places, text, body[0], skipped)
    return Table(text, body, columns, Shape.JSON, places, key=key) if columns else None


def _differs_from_rows(first: list[str], rows: list[Any]) -> bool:
    """Whether some column has digits in every row but the first."""
    columns = zip(first, *(row for row in rows if isinstance(row, list) and row))
    return any(
        cells and not _has_digit(name) and all(map(_has_digit, cells)) for name, *cells in columns
    )


def _has_digit(value: object) -> bool:
    return isinstance(value, str) and any(map(str.isdigit, value))


def _places(text: str, start: int, skipped: int) -> list[Range]:
    found = json_source.children(text, start)
    return list(zip(found.starts, found.ends))[skipped:]


def _of_members(text: str, body: Range, found: Children, key: str) -> Table | None:
    """An object that has a record or a number under each key, or a list for each column."""
    openings = {text[value : value + 1] for value in found.values}
    count = len(found.values)
    is_numbers = count >= _FEWEST_NAMED_NUMBERS and openings <= set("-0123456789n")
    is_records = count > 1 and openings == {"{"}
    is_columns = count > 1 and openings == {"["} and text.count("{", *body) == 1
    record = decoded(text[slice(*body)]) if is_numbers or is_records or is_columns else None
    if not record or body[1] > len(text):
        return None
    values = list(record.values())
    if is_records and _are_columns_by_index(values):
        record = {"index": list(values[0])} | {name: list(x.values()) for name, x in record.items()}
        values, is_columns = list(record.values()), True
    if is_columns:
        if len(set(map(len, values))) > 1 or len(values[0]) < _FEW:
            return None
        columns = list(map(column_of, [(name,) for name in distinct_names(record)], values))
        return Table(text, body, columns, Shape.JSON, list, key=key, can_respell=False)
    inner = columns_of(values) if count >= _FEWEST_MEMBERS else []
    # The sections of a configuration have few keys in common.
    if not any(column.cells.count("") <= count / 10 for column in inner):
        return None
    keys = column_of(("key",), [name.removeprefix(NUMBER_MARK) for name in record])
    keys.name = distinct_names([*(column.name for column in inner), "key"])[-1]
    places = partial(_places, text, body[0], 0)
    return Table(text, body, [keys, *inner], Shape.JSON, places, key=key, brackets="{}")


def _are_columns_by_index(objects: list[dict[str, Any]]) -> bool:
    """pandas writes an object for each column, with a key for each row."""
    keys = list(objects[0])
    is_long = len(keys) >= max(_FEW, 2 * len(objects)) and all(key[:1].isdigit() for key in keys)
    return is_long and all(list(each) == keys for each in objects)

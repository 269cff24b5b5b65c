"""A whole table in its shortest spelling: what every row repeats is said once."""

from __future__ import annotations

from bisect import bisect_left
from itertools import chain, product
from typing import Any, NamedTuple

from distil.data.records import decoded
from distil.data.table import Column, Table, label_of, quoted, text_of
from distil.data.views.summary import value_of
from distil.patterns import regex
from distil.spans import count_note
from distil.words import shared_start

CUT_START = "\u2026"
_FEWEST_ROWS = 3  # for anything to be said once
_SHORTEST_COPY = 4  # characters of a value that is looked for in other columns
_MANY_VALUES = 20  # so that two columns are not equal by chance
_SHORTEST_START = 20
_TRIED_STARTS = 12
_SIGN_COST, _LEAST_SAVED = 6, 100  # characters
_FEWEST_KEYS = 12  # inside a column's cells, for them to be said once
_DEEPEST = 8
_KEY_OR_STRING = regex(r'"[^"\\]*(?:\\.[^"\\]*)*":|("[^"\\]*(?:\\.[^"\\]*)*")')


class Brief(NamedTuple):
    said_once: list[str]  # the columns that no row needs a cell for
    explained: list[str]  # how to read the cells that are shorter than their values
    columns: list[Column]  # that still need a cell in each row


def brief(columns: list[Column]) -> Brief:
    if len(columns[0].cells) < _FEWEST_ROWS:
        return Brief([], [], columns)
    said: dict[Column, str] = {}
    # A value is made from a shorter one, so the short ones are settled first.
    for column in (by_length := sorted(columns, key=lambda each: len(each.cells[0]))):
        first = column.cells[0]
        if first and column.cells.count(first) == len(column.cells):
            said[column] = first if column.is_json else value_of(first)
        elif len(first) >= _SHORTEST_COPY or len(column.counts) > _MANY_VALUES:
            sources = (each for each in by_length[: by_length.index(column)] if each not in said)
            if template := next(filter(None, (_template(column, each) for each in sources)), None):
                said[column] = template
    if len(said) == len(columns):
        return Brief([], [], columns)
    clauses = [f"{label_of(column.name)}={said[column]}" for column in columns if column in said]
    rest, explained = [], []
    for column in (column for column in columns if column not in said):
        if start := _shared_start(column):
            explained.append(f"{CUT_START} in {label_of(column.name)} stands for {quoted(start)}")
            column = _respelled(column, [_without(start, cell) for cell in column.cells])
        elif column.is_nested and (keys := _inner_keys(column)):
            cells = _KEY_OR_STRING.sub(r"\1", "\n".join(column.cells)).split("\n")
            explained.append(f"{label_of(column.name)} holds {keys}")
            column = _respelled(column, cells)
        rest.append(column)
    return Brief(clauses, explained, rest)


def _template(column: Column, source: Column) -> str | None:
    """Such as `"https://host/issues/{id}"`, if that gives every cell of the column."""
    hole = f"{{{source.name}}}"
    if column.cells == source.cells:
        return hole
    part = text_of(source.cells[0])
    before, found, after = text_of(column.cells[0]).rpartition(part) if part else ("", "", "")
    if not found or column.is_nested or hole in before + after or len(before + after) < 8:
        return None
    pairs = zip(map(text_of, column.cells), map(text_of, source.cells))
    fits = all(value and text == before + value + after for text, value in pairs)
    return quoted(before + hole + after) if fits else None


def _shared_start(column: Column) -> str:
    """The long start of many cells that saves the most, such as a URL's or a pod's name."""
    if column.is_nested or max(map(len, column.sample), default=0) < _SHORTEST_START:
        return ""
    texts = sorted(map(text_of, column.cells))
    step = max(1, len(texts) // _TRIED_STARTS)
    # Sorted neighbours share the longest starts, and texts far apart those that many have.
    places = product(range(0, len(texts), step), (2, len(texts) // 3, len(texts)))
    ends = ([texts[at], texts[min(len(texts) - 1, at + reach)]] for at, reach in places)
    starts = {start for pair in ends if (start := _to_a_break(shared_start(pair)))}

    def saved(start: str) -> int:
        having = bisect_left(texts, start + "\U0010ffff") - bisect_left(texts, start)
        return (having - 1) * (len(start) - _SIGN_COST)

    best = max(sorted(starts), key=saved, default="")
    is_clear = not any(text.startswith(CUT_START) for text in texts)
    return best if is_clear and saved(best) > _LEAST_SAVED and best else ""


def _to_a_break(start: str) -> str:
    """No word is cut in two, nor the name of a file. What people wrote is left whole."""
    start = start.partition(" ")[0]
    end = start.rfind("/") if "/" in start else max(map(start.rfind, "_.:-"))
    return start[:end] if end >= _SHORTEST_START else ""


def _without(start: str, cell: str) -> str:
    text = text_of(cell)
    if not text.startswith(start):
        return cell
    rest = CUT_START + text[len(start) :]
    return quoted(rest) if cell.startswith('"') else rest


def _inner_keys(column: Column) -> str:
    """Such as `[{sku,units}]`, if all the objects in a column of lists have the same keys."""
    joined = ",".join(filter(None, column.cells))
    has_many = joined.count('":') > _FEWEST_KEYS
    return (_layout(decoded(f"[{joined}]") or [], 0) or "") if has_many else ""


def _layout(values: list[Any], depth: int) -> str | None:
    """It is empty for plain values, and None where the values differ in their keys."""
    lists = [value for value in values if isinstance(value, list)]
    objects = [value for value in values if isinstance(value, dict)]
    if (lists and objects) or depth > _DEEPEST or len(set(map(tuple, objects))) > 1:
        return None
    if lists:
        inner = _layout(list(chain.from_iterable(lists)), depth + 1)
        return inner and f"[{inner}]"
    keys = []
    for key in objects[0] if objects else ():
        inner = _layout([each[key] for each in objects], depth + 1)
        if inner is None:
            return None
        keys.append(label_of(key) + inner)
    return f"{{{','.join(keys)}}}" if keys else ""


def _respelled(column: Column, cells: list[str]) -> Column:
    shorter = Column(column.path, cells, column.is_json)
    shorter.name = column.name
    return shorter


def heading(table: Table, columns: list[Column]) -> str:
    return table.separator.join(label_of(column.name) for column in columns)


def rows_of(table: Table, columns: list[Column]) -> list[str]:
    return list(map(table.separator.join, zip(*(column.cells for column in columns))))


def whole(table: Table) -> str:
    said_once, explained, columns = brief(table.columns)
    alike = f", each with {','.join(said_once)}" if said_once else ""
    alike += f", where {' and '.join(explained)}" if explained else ""
    opening, closing = table.brackets[0], table.brackets[1]
    title = f"{opening}table of {count_note(table.count, 'row')}{alike}: {heading(table, columns)}"
    return "\n".join([title, *rows_of(table, columns), closing])

"""A whole table in its shortest spelling: what every row repeats is said once."""

from __future__ import annotations

from itertools import chain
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
_SHORTEST_START = 20
_FEWEST_KEYS = 12  # inside a column's cells, for them to be said once
_DEEPEST = 8
_KEY_OR_STRING = regex(r'"[^"\\]*(?:\\.[^"\\]*)*":|("[^"\\]*(?:\\.[^"\\]*)*")')


class Brief(NamedTuple):
    said_once: list[str]
    columns: list[Column]  # that still need a cell in each row


def brief(columns: list[Column]) -> Brief:
    if len(columns[0].cells) < _FEWEST_ROWS:
        return Brief([], columns)
    said: dict[Column, str] = {}
    # A value is made from a shorter one, so the short ones are settled first.
    for column in (by_length := sorted(columns, key=lambda each: len(each.cells[0]))):
        first = column.cells[0]
        if first and column.cells.count(first) == len(column.cells):
            said[column] = first if column.is_json else value_of(first)
        elif len(first) >= _SHORTEST_COPY:
            sources = (each for each in by_length[: by_length.index(column)] if each not in said)
            if template := next(filter(None, (_template(column, each) for each in sources)), None):
                said[column] = template
    if len(said) == len(columns):
        return Brief([], columns)
    clauses = [f"{label_of(column.name)}={said[column]}" for column in columns if column in said]
    rest = []
    for column in (column for column in columns if column not in said):
        if start := _shared_folder(column):
            clauses.append(f"{label_of(column.name)}={quoted(start + CUT_START)}")
            column = _respelled(column, [x.replace(start, CUT_START, 1) for x in column.cells])
        elif column.is_nested and (keys := _inner_keys(column)):
            cells = _KEY_OR_STRING.sub(r"\1", "\n".join(column.cells)).split("\n")
            clauses.append(f"{label_of(column.name)} as {keys}")
            column = _respelled(column, cells)
        rest.append(column)
    return Brief(clauses, rest)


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


def _shared_folder(column: Column) -> str:
    """Of URLs or paths. A name or an id is left whole, since the model will quote it."""
    if not column.sample or "/" not in column.sample[0] or column.is_nested:
        return ""
    start = shared_start([text_of(cell) for cell in column.counts])
    start = start[: start.rfind("/") + 1]
    is_plain = " " not in start and quoted(start) == f'"{start}"' and "{" not in start
    is_worth = len(start) >= _SHORTEST_START and column.filled > _FEWEST_ROWS
    return start[:-1] if is_plain and is_worth else ""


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
    said_once, columns = brief(table.columns)
    alike = f", each with {','.join(said_once)}" if said_once else ""
    opening, closing = table.brackets
    title = f"{opening}table of {count_note(table.count, 'row')}{alike}: {heading(table, columns)}"
    return "\n".join([title, *rows_of(table, columns), closing])

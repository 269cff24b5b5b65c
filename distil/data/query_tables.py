"""The tables that a query can name, and how their cells become SQL values."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from distil.data.numbers import PLAIN_NUMBER
from distil.data.query_text import AS_WRITTEN, ColumnName, Query, identifier
from distil.data.readers import tables_in
from distil.data.table import MAIN_TABLE, Column, Shape, Table, cells_of, quoted, text_of
from distil.patterns import regex
from distil.ranges import gaps
from distil.spans import count_note

_TRUTHS = {"true": 1, "false": 0}
_LINES = "lines"
_LINE_WITH_A_WORD = regex(r"\w.*")
_MOST_NAMED = 80  # columns, in an error


class Source:
    def __init__(self, table: Table, main_names: Sequence[str], outside: int = 0) -> None:
        """`outside` counts the result's lines that are in no table."""
        self.outside = outside
        self.table = table
        self._main_names = main_names

    @property
    def name(self) -> str:
        return self._main_names[0] if self._main_names else self.table.own_name

    def answers_to(self, name: str) -> bool:
        if name.startswith(f"{MAIN_TABLE}_") and name == self.table.own_name:
            return True
        return name in self._main_names or name == self.table.key.lower()

    @property
    def description(self) -> str:
        table = self.table
        names = [_for_a_model(column.name) for column in table.columns[:_MOST_NAMED]]
        names += ["\u2026"] * (len(table.columns) > _MOST_NAMED)
        place = f" under {table.key}" * bool(table.key)
        size = count_note(table.count, "row")
        return f"{_for_a_model(self.name)} ({size}{place}): {', '.join(names)}"


def _for_a_model(name: str) -> str:
    is_plain = name.replace(".", "_").isidentifier()
    return name if is_plain else '"{}"'.format(name.replace('"', '""'))


def sources_of(handle: str, texts: Sequence[str], *, is_own: bool) -> Iterator[Source]:
    """The largest table first. A result that has none is a table of its lines."""
    tables = [table for text in texts for table in tables_in(text)] or [_lines("".join(texts))]
    main, *others = sorted(tables, key=lambda table: -table.size)
    extents = {text: [table.extent for table in tables if table.text is text] for text in texts}
    between = (text[a:b] for text, own in extents.items() for a, b in gaps(own, 0, len(text)))
    is_apart = main.shape is not Shape.JSON and main.key != _LINES
    outside = sum(len(_LINE_WITH_A_WORD.findall(text)) for text in between) if is_apart else 0
    yield Source(main, [MAIN_TABLE, handle] if is_own else [handle], outside)
    yield from (Source(table, []) for table in others)


def _lines(text: str) -> Table:
    lines = text.removesuffix("\n").split("\n")
    numbers = Column(("line",), [str(number) for number in range(1, len(lines) + 1)])
    columns = [numbers, Column(("text",), cells_of(lines, "\n"))]
    return Table(text, (0, len(text)), columns, Shape.LINES, list, key=_LINES)


class Loaded:
    """A table with only the columns that a query names, which is much quicker to fill."""

    def __init__(self, source: Source, name: str, query: Query) -> None:
        self.source, self.name = source, name
        self._table = table = source.table
        self._query = query
        named = set(query.names)
        self._named = [
            column
            for column in table.columns
            if not named.isdisjoint((column.name.lower(), column.name.lower() + AS_WRITTEN))
        ]
        self._wanted = table.columns if query.needs_every_column else self._named

    @cached_property
    def columns(self) -> list[ColumnName]:
        own = [ColumnName(c.name, c in self._named and _is_converted(c)) for c in self._wanted]
        return [*own, *(ColumnName(name, False) for name in self._objects)]

    @cached_property
    def _objects(self) -> dict[str, list[Column]]:
        """The inner objects that the query names, each with the columns that it was spread to."""
        inside: dict[str, list[Column]] = {}
        for column in self._table.columns:
            for depth in range(1, len(column.path)):
                name = ".".join(column.path[:depth]).lower()
                if name in self._query.names:
                    inside.setdefault(name, []).append(column)
        return inside

    def fill(self, database: sqlite3.Connection) -> None:
        values = {column.name.lower(): _typed(column) for column in self._wanted}
        spelled = self._query.spelled_for_sqlite(self.columns, ()).lower()
        for name, columns in self._objects.items():
            others = values[name][2] if name in values else [None] * self._table.count
            objects = _as_objects(columns, len(columns[0].path) - _depth_below(columns[0], name))
            values[name] = name, "text", [new or old for new, old in zip(objects, others)]
        for column in self._named:
            name = column.name + AS_WRITTEN
            if identifier(name).lower() in spelled:
                values[name] = name, "text", _texts(column)
        chosen = list(values.values()) or [("rowid", "", [None] * self._table.count)]
        declared = ", ".join(f"{identifier(name)} {sort}" for name, sort, _ in chosen)
        database.execute(f"create table {identifier(self.name)} ({declared})")
        marks = ",".join("?" * len(chosen))
        rows = zip(*(cells for _, _, cells in chosen))
        database.executemany(f"insert into {identifier(self.name)} values ({marks})", rows)

    def notes(self) -> Iterator[str]:
        """Whatever could make a right answer be misread."""
        table = self._table
        facts = [count_note(table.count, "row") + f" under {table.key}" * bool(table.key)]
        facts += ["and was cut off there"] * table.is_cut
        if table.aside:
            first = " ".join(table.text[slice(*table.aside[0])].split())[:40]
            facts.append(f"without {count_note(len(table.aside), 'other line')} such as {first!r}")
        yield f"{self.name} has {', '.join(facts)}"
        if self.source.outside:
            yield f"the result also has {count_note(self.source.outside, 'line')} in no table"
        for column in self._named:
            others = [cell for cell in column.counts if cell not in column.numbers]
            if column.numbers and others:
                cells = count_note(sum(column.counts[cell] for cell in others), "cell")
                example = text_of(others[0])[:20]
                yield f"in {column.name}, NULL stands for {cells} such as {example!r}"


def _depth_below(column: Column, name: str) -> int:
    depths = range(1, len(column.path))
    return len(column.path) - next(d for d in depths if ".".join(column.path[:d]).lower() == name)


def _truths(column: Column) -> dict[str, int]:
    cells = column.counts if len(column.counts) <= len(_TRUTHS) else ()
    truths = {cell: _TRUTHS.get(text_of(cell).lower(), -1) for cell in cells}
    return {} if -1 in truths.values() else truths


def _is_converted(column: Column) -> bool:
    if not column.numbers:
        return bool(_truths(column))
    return not all(PLAIN_NUMBER.fullmatch(cell.strip('"')) for cell in column.counts)


def _typed(column: Column) -> tuple[str, str, Sequence[object]]:
    """Its name, its type and its values. Among numbers, text would sort as the largest."""
    if numbers := column.numbers or _truths(column):
        return column.name, "numeric", list(map(numbers.get, column.cells))
    return column.name, "text", _texts(column)


def _texts(column: Column) -> list[str | None]:
    texts = {cell: _storable(text_of(cell)) for cell in column.counts}
    return list(map(texts.get, column.cells))


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _as_objects(columns: list[Column], depth: int) -> list[str]:
    """For each row, the JSON of the object whose keys are at that depth of the columns' paths."""
    by_key: dict[str, list[Column]] = {}
    for column in columns:
        by_key.setdefault(column.path[depth], []).append(column)
    members: list[Iterable[str]] = []
    for key, own in by_key.items():
        deeper = [column for column in own if len(column.path) > depth + 1]
        parts = [column.cells for column in own if column not in deeper]
        parts += [_as_objects(deeper, depth + 1)] if deeper else []
        members.append([f"{quoted(key)}:{v}" if v else "" for v in map("".join, zip(*parts))])
    joined = (",".join(filter(None, row)) for row in zip(*members))
    return [f"{{{inside}}}" if inside else "" for inside in joined]

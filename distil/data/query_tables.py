"""How the cells of a table become SQL values."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from distil.data.numbers import has_mixed_units
from distil.data.query_sources import Source, for_a_model
from distil.data.query_text import AS_WRITTEN, ColumnName, Query, identifier
from distil.data.table import Column, quoted, text_of
from distil.lazy import cached_property
from distil.patterns import regex
from distil.spans import count_note

_TRUTHS = {"true": 1, "false": 0}
_DAY_OR_MONTH_FIRST = regex(r"\d\d?[/.-](?:\d\d?|[A-Z][a-z]{2})[/.-]\d\d(?:\d\d)?(?: .*)?")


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

    def objection(self) -> str | None:
        """Why the query would get an answer that looks right, and is not."""
        for column in self._named:
            if column.name.lower() in self._query.ordered and (example := _misordered(column)):
                name = for_a_model(column.name + AS_WRITTEN)
                return (
                    f"{column.name} has values such as {example}, which do not sort or add up as"
                    f" they are written: take them apart from {name}, with substr or case"
                )
        return None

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
        yield from self.source.notes
        for column in self._wanted:
            if unit := column.unit:
                yield f"{column.name} is in {unit}"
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
    return column.has_dressed_numbers or len(column.numbers) < len(column.counts)


def _misordered(column: Column) -> str:
    """Some of its values, if they look like amounts or dates but can only be compared as text."""
    texts = list(map(text_of, column.sample))
    are_dates = bool(texts) and all(map(_DAY_OR_MONTH_FIRST.fullmatch, texts))
    is_misleading = not column.numbers and (are_dates or has_mixed_units(texts))
    return " and ".join(map(repr, texts[:: len(texts) // 2 + 1])) if is_misleading else ""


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

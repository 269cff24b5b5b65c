"""The tables of a result, under the names by which a query knows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from distil.data.readers import tables_in
from distil.data.table import MAIN_TABLE, Column, Shape, Table, cells_of
from distil.patterns import regex
from distil.ranges import gaps
from distil.spans import count_note

_LINE_WITH_A_WORD = regex(r"\w.*")
_MOST_NAMED = 80  # columns, in an error


@dataclass(eq=False)
class Source:
    table: Table
    main_names: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)  # on what it lacks
    is_part: bool = False  # of the main table

    @property
    def name(self) -> str:
        return self.main_names[0] if self.main_names else self.table.own_name

    def answers_to(self, name: str) -> bool:
        if name.startswith(f"{MAIN_TABLE}_") and name == self.table.own_name:
            return True
        return name in self.main_names or name == self.table.key.lower()

    @property
    def description(self) -> str:
        table = self.table
        names = [for_a_model(column.name) for column in table.columns[:_MOST_NAMED]]
        names += ["\u2026"] * (len(table.columns) > _MOST_NAMED)
        place = f" under {table.key}" * bool(table.key)
        size = count_note(table.count, "row")
        return f"{for_a_model(self.name)} ({size}{place}): {', '.join(names)}"


def for_a_model(name: str) -> str:
    is_plain = name.replace(".", "_").isidentifier()
    return name if is_plain else '"{}"'.format(name.replace('"', '""'))


def sources_of(texts: Sequence[str], main_names: Sequence[str]) -> Iterator[Source]:
    """The main table first. A result that has none is a table of its lines."""
    tables = [table for text in texts for table in tables_in(text)]
    if not tables:
        yield Source(_lines("".join(texts)), main_names)
        return
    largest = max(tables, key=lambda table: table.size)
    parts = [table for table in tables if _are_parts_of_one(table, largest)]
    main = Source(_joined(parts), main_names)
    if len(parts) > 1:
        main.notes.append(f"{main.name} joins {len(parts)} parts of the result")
    if largest.shape is not Shape.JSON and (outside := list(_lines_outside(texts, tables))):
        lines = count_note(len(outside), "line")
        main.notes.append(f"{lines} in no table, such as {outside[-1][:40]!r}")
    yield main
    yield from (Source(replace(table, key=""), is_part=True) for table in parts if len(parts) > 1)
    yield from (Source(table) for table in tables if table not in parts)


def _are_parts_of_one(table: Table, other: Table) -> bool:
    """The pages of an API's answer, or the two sides of a harness's cut."""
    if table is other or table.key != other.key or len(table.columns) != len(other.columns):
        return table is other
    if table.text is not other.text and not (table.has_names and other.has_names):
        return True
    names = [[column.name for column in each.columns] for each in (table, other)]
    return table.shape is other.shape is Shape.JSON and names[0] == names[1]


def _joined(parts: list[Table]) -> Table:
    if len(parts) == 1:
        return parts[0]
    first = next((part for part in parts if part.has_names), parts[0])
    columns = []
    for place, column in enumerate(first.columns):
        cells = [cell for part in parts for cell in part.columns[place].cells]
        columns.append(replace(column, cells=cells))
        columns[-1].name = column.name
    return replace(first, columns=columns)


def _lines_outside(texts: Sequence[str], tables: list[Table]) -> Iterator[str]:
    for text in texts:
        taken = [table.extent for table in tables if table.text is text]
        for start, end in gaps(taken, 0, len(text)):
            yield from _LINE_WITH_A_WORD.findall(text, start, end)


def _lines(text: str) -> Table:
    lines = text.removesuffix("\n").split("\n")
    numbers = Column(("line",), [str(number) for number in range(1, len(lines) + 1)])
    columns = [numbers, Column(("text",), cells_of(lines, "\n"))]
    return Table(text, (0, len(text)), columns, Shape.LINES, list, key="lines")

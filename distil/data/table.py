"""The one table that every spelling of data is read into."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from json.encoder import encode_basestring
from typing import cast

import xxhash

from distil.data.numbers import PLAIN_NUMBER, Decimals, Number, common_unit, numbers_in
from distil.lazy import cached_property
from distil.patterns import regex
from distil.ranges import Range

MAIN_TABLE = "t"
_PLAIN_NAME = regex(r"\w[\w.\[\]]*")


class Shape(Enum):
    """How the original lays out its records."""

    JSON = auto()  # as the items of a JSON value
    LINES = auto()  # one to a line, under a header if there is one
    BLOCKS = auto()  # over several lines each, with every value beside its name


def quoted(text: str) -> str:
    return encode_basestring(text)


def text_of(cell: str) -> str:
    """A cell that opens with a quote is a JSON string. Any other is its own text."""
    if not cell.startswith('"'):
        return cell
    return str(json.loads(cell)) if "\\" in cell else cell[1:-1]


def label_of(name: str) -> str:
    """A column's name, in quotes if it is more than words and dots."""
    return name if _PLAIN_NAME.fullmatch(name) else quoted(name)


def cells_of(texts: Sequence[str], separator: str) -> list[str]:
    """Quotes each text that could otherwise be read as two cells or two rows."""
    joined = "\0".join(texts)
    if not (separator in joined or '"' in joined or "\n" in joined):
        return list(texts)
    return [
        quoted(text) if separator in text or "\n" in text or text.startswith('"') else text
        for text in texts
    ]


@dataclass(eq=False)
class Column:
    path: tuple[str, ...]  # the keys that lead to it in a nested record
    cells: list[str]  # as a view spells them; empty where a record has none
    is_json: bool = False  # so `null` is a gap, and a cell in brackets holds more values
    decimals: Decimals = Decimals.POINT

    @cached_property
    def name(self) -> str:
        return ".".join(self.path)

    @cached_property
    def counts(self) -> Counter[str]:
        """Of each cell that is not a gap."""
        counts = Counter(self.cells)
        for gap in self.gaps:
            counts.pop(gap, None)
        return counts

    @property
    def gaps(self) -> tuple[str, ...]:
        return ("", "null") if self.is_json else ("", "NULL", "\\N")

    @cached_property
    def filled(self) -> int:
        return len(self.cells) - sum(map(self.cells.count, self.gaps))

    @cached_property
    def numbers(self) -> dict[str, Number]:
        """The value of each cell that is a number. It is empty unless most cells are."""
        if "version" in self.name.lower():  # Version 3.10 is not version 3.1.
            return {}
        return numbers_in(self.counts, self.decimals)

    @property
    def has_dressed_numbers(self) -> bool:
        return not all(PLAIN_NUMBER.fullmatch(cell.strip('"')) for cell in self.numbers)

    @property
    def unit(self) -> str:
        """Of its numbers, where its cells have several."""
        return common_unit(self.numbers) if self.has_dressed_numbers else ""

    @cached_property
    def rows_by_number(self) -> list[int]:
        """The rows that have a number here, from the lowest."""
        values = list(map(self.numbers.get, self.cells))
        rows = [row for row, value in enumerate(values) if value is not None]
        return sorted(rows, key=cast("list[Number]", values).__getitem__)

    @cached_property
    def sample(self) -> list[str]:
        """Some distinct cells, from all over the column."""
        distinct = list(self.counts)
        return distinct[:: len(distinct) // 40 + 1]

    @cached_property
    def is_nested(self) -> bool:
        return self.is_json and any(cell[0] in "[{" for cell in self.sample)

    def rows_with(self, cells: Iterable[str]) -> list[int]:
        wanted = set(cells)
        return [row for row, cell in enumerate(self.cells) if cell in wanted] if wanted else []


@dataclass(eq=False)
class Table:
    text: str  # in which it was found
    body: Range  # its rows, without a title, a header or a footer
    columns: list[Column]
    shape: Shape
    # Where each row is. It is empty if a row is in no one place, as with a list for each column.
    find_places: Callable[[], Sequence[Range]]
    separator: str = ","  # between the cells of a row in a view
    header: Range | None = None
    aside: list[Range] = field(default_factory=list)  # totals, units and lines that fit no column
    key: str = ""  # under which JSON or YAML holds it
    brackets: str = "[]"  # braces, where an object has a record under each key
    is_cut: bool = False  # the text ends in the middle of it
    can_respell: bool = True  # whether its columns say all that its body does

    @property
    def count(self) -> int:
        return len(self.columns[0].cells)

    @property
    def size(self) -> int:
        return self.body[1] - self.body[0]

    @property
    def extent(self) -> Range:
        """With its header, its units and its totals."""
        parts = [self.body, self.header or self.body, *self.aside]
        return min(start for start, _ in parts), max(end for _, end in parts)

    @property
    def has_names(self) -> bool:
        return self.shape is not Shape.LINES or self.header is not None

    @cached_property
    def places(self) -> Sequence[Range]:
        return self.find_places()

    @cached_property
    def rows(self) -> list[str]:
        """Each with all its cells."""
        return list(map(self.separator.join, zip(*(column.cells for column in self.columns))))

    @cached_property
    def own_name(self) -> str:
        """It depends on the rows alone, so a view and a later query agree on it."""
        cells = "\0".join(cell for column in self.columns for cell in column.cells)
        digits = xxhash.xxh3_64_hexdigest(cells.encode("utf-8", "surrogatepass"))
        return f"{MAIN_TABLE}_{digits[:5]}"


def distinct_names(names: Iterable[str]) -> list[str]:
    """SQL ignores case, and needs a name for every column."""
    taken: dict[str, str] = {}
    for place, given in enumerate(names, 1):
        name = " ".join(given.split()) or f"c{place}"
        while name.lower() in taken:
            name += f"_{place}"
        taken[name.lower()] = name
    return list(taken.values())

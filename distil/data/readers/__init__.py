"""Finds the tables in a text. There is a reader for each spelling."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from distil.data.readers import (
    access_log,
    aligned,
    boxed,
    delimited,
    json_tables,
    python_lists,
    snapshot_items,
    vertical,
    yaml_list,
)
from distil.data.table import Table
from distil.ranges import Range

Reader = Callable[[str], Iterable[Table]]

# Those whose syntax proves the most come first.
TEXT_READERS: tuple[Reader, ...] = (
    vertical.read,
    access_log.read,
    python_lists.read,
    yaml_list.read,
    boxed.read,
    delimited.read,
    aligned.read,
)
ALL_READERS: tuple[Reader, ...] = (snapshot_items.read, json_tables.read, *TEXT_READERS)
_MOST_OF_A_TEXT = 0.8
_WORDS = 4  # in a usual cell of a column of messages


def tables_in(text: str, readers: Iterable[Reader] = ALL_READERS) -> list[Table]:
    """In the order of the text. No two overlap."""
    tables: list[Table] = []
    taken: list[Range] = []
    for read in readers:
        earlier = taken[:]
        for table in read(text):
            start, end = table.extent
            if _is_proven(table) and not any(
                start < last and first < end for first, last in earlier
            ):
                tables.append(table)
                taken.append((start, end))
        if sum(table.size for table in tables) > _MOST_OF_A_TEXT * len(text):
            break
    return sorted(tables, key=lambda table: table.body)


def _is_proven(table: Table) -> bool:
    """With no names, it may be like lines under a heading, or a log with a margin and messages."""
    if table.has_names:
        return True
    samples = (column.sample for column in table.columns)
    has_messages = any(" ".join(cells).count(" ") >= _WORDS * len(cells) > 0 for cells in samples)
    return table.size > _MOST_OF_A_TEXT * len(table.text) and not has_messages

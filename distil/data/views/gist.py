"""What data was, in one short line: a record's top-level values, or a table's size and columns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate

from distil.data.readers import tables_in
from distil.data.table import label_of
from distil.spans import count_note
from distil.structure import json_source

_LONGEST = 200  # characters
_LONGEST_VALUE = 60
_MOST_WRAPPERS = 3
_LARGEST_READ = 1_000_000  # characters


def gist(text: str) -> str:
    """It is empty if the text is no data."""
    if len(text) > _LARGEST_READ:
        return ""
    top = json_source.top_level(text)
    values = list(_values(text, top.starts[0], 0)) if top and len(top.starts) == 1 else []
    for table in tables_in(text):
        if table.has_names and table.size > len(text) / 2:
            names = [label_of(column.name) for column in table.columns]
            size = f"{table.key or 'table'} of {count_note(table.count, 'row')}"
            values += [f"{size}: {names[0]}", *names[1:]]
    sizes = accumulate(len(value) + 1 for value in values)
    shown = [value for value, size in zip(values, sizes) if size <= _LONGEST]
    return ",".join(shown + ["\u2026"] * (0 < len(shown) < len(values)))


def _values(text: str, start: int, depth: int) -> Iterator[str]:
    """Of an object, or of the record that it only wraps."""
    if text[start] != "{" or depth > _MOST_WRAPPERS:
        return
    members = [each for each in zip(*json_source.children(text, start)) if each[2] <= len(text)]
    for key_start, value, end in members:
        if text[value] not in "[{" and end - value <= _LONGEST_VALUE and text[value:end] != "null":
            yield f"{label_of(json_source.key_of(text, key_start, value)[1:-1])}={text[value:end]}"
    for _, value, end in members:
        if end - value > 0.8 * (members[-1][2] - start):
            yield from _values(text, value, depth + 1)

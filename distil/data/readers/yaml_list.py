"""A YAML list of mappings, at the top of a text or under a key."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from distil.data.numbers import PLAIN_NUMBER
from distil.data.records import NUMBER_MARK, Ambiguous, columns_of, has_mark, mapping_of
from distil.data.table import Shape, Table
from distil.patterns import regex

_ITEM = regex(r"""\n( {0,12})- (?=["']?[\w@$./-][\w @$./-]{0,80}["']?:\s)""")
_KEY_ABOVE = regex(r"([\w-]+):[ \t]*\n\Z")
_COMMENT = regex(r"(?:^|\s)#", re.MULTILINE)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_FEWEST = 3  # items
_DEEPEST = 100
_MOST_LISTS = 20


def read(text: str) -> Iterator[Table]:
    indents = Counter(_ITEM.findall("\n" + text[:200_000])) if "- " in text else {}
    indent = min((each for each, count in indents.items() if count >= _FEWEST), default=None)
    if indent is None or has_mark(text):
        return
    item = re.compile(rf"^{indent}- ", re.MULTILINE)
    beyond = re.compile(rf"^(?!{indent}(?:- | )|[ \t]*(?:#|$))", re.MULTILINE)
    end = 0
    for _ in range(_MOST_LISTS):
        first = item.search(text, end)
        if first is None:
            return
        after = beyond.search(text, first.start())
        end = after.start() if after else len(text)
        starts = [each.start() for each in item.finditer(text, first.start(), end)]
        if len(starts) >= _FEWEST and (table := _table(text, starts, end)):
            yield table


def _table(text: str, starts: list[int], end: int) -> Table | None:
    source = text[starts[0] : end]
    items = _decoded(source)
    is_records = items and len(items) == len(starts) and isinstance(items[0], dict)
    columns = columns_of(items) if items and is_records else []
    # The steps of a job, or notes in Markdown, have few keys in common.
    if sum(c.cells.count("") <= len(starts) / 10 for c in columns) < 2:
        return None
    key = _KEY_ABOVE.search(text, max(0, starts[0] - 100), starts[0])
    places = list(zip(starts, [*starts[1:], end]))
    table = Table(text, (starts[0], end), columns, Shape.BLOCKS, lambda: places)
    table.key = key[1] if key else ""
    table.can_respell = not ("#" in source and _COMMENT.search(source))
    return table


def _decoded(source: str) -> list[Any] | None:
    """It is built from the parser's events, so that `no` stays a word and `1.10` its digits."""
    import yaml  # It is slow to import, and seldom needed.

    open_values: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if getattr(event, "anchor", None) or getattr(event, "tag", None):
                raise Ambiguous("an anchor or a tag means more than its text")
            if isinstance(event, yaml.ScalarEvent):
                open_values[-1].append(event.value if event.style else _plain(event.value))
            elif isinstance(event, yaml.CollectionStartEvent):
                open_values.append([])
                if len(open_values) > _DEEPEST:
                    return None
            elif isinstance(event, yaml.CollectionEndEvent):
                values = open_values.pop()
                is_mapping = isinstance(event, yaml.MappingEndEvent)
                open_values[-1].append(mapping_of(values) if is_mapping else values)
    except (yaml.YAMLError, ValueError):
        return None
    documents = open_values[0]
    return documents[0] if len(documents) == 1 and isinstance(documents[0], list) else None


def _plain(scalar: str) -> object:
    return NUMBER_MARK + scalar if PLAIN_NUMBER.fullmatch(scalar) else _WORDS.get(scalar, scalar)

"""Items that repeat in an accessibility tree, such as a shop's products or a table's rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from distil.data.records import merged_order
from distil.data.table import Column, Shape, Table, cells_of
from distil.patterns import regex
from distil.ranges import line_starts
from distil.structure.accessibility import CONTROLS, NODE, USUAL, WRAPPERS, is_snapshot

_REF = regex(r" \[ref=(\w+)\]")
_SEEMS_CLICKABLE = ("[cursor=pointer]", "clickable")
_FEWEST_ITEMS = 8
_LEAST_FILLED = 0.6  # of the cells
_MOST_LINES = 60  # of one item


class _Item(NamedTuple):
    first: int
    end: int
    role: str


def read(text: str) -> Iterator[Table]:
    if not (is_snapshot(text[len(text) // 2 :][:4000]) or is_snapshot(text[:4000])):
        return
    lines = text.split("\n")
    starts = [min(start, len(text)) for start in line_starts(lines)]
    nodes = [NODE.fullmatch(line + "\n") for line in lines]
    ends = _subtree_ends(lines)
    first = 0
    while first < len(lines):
        items = _like_siblings(nodes, ends, first)
        columns = _columns(nodes, items) if len(items) >= _FEWEST_ITEMS else None
        if columns:
            places = [(starts[item.first], starts[item.end]) for item in items]
            body = places[0][0], places[-1][1]
            yield Table(text, body, columns, Shape.BLOCKS, places.copy)
        first = items[-1].end if columns or len(items) > _MOST_LINES else first + 1


def _subtree_ends(lines: list[str]) -> list[int]:
    ends = [len(lines)] * len(lines)
    above: list[tuple[int, int]] = []
    for index, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        while above and above[-1][0] >= indent:
            ends[above.pop()[1]] = index
        above.append((indent, index))
    return ends


def _like_siblings(nodes: list[re.Match[str] | None], ends: list[int], first: int) -> list[_Item]:
    head, items = nodes[first], []
    while head and first < len(nodes) and (node := nodes[first]):
        is_like = node[1] == head[1] and node[4] == head[4]
        if not (
            is_like and 1 < ends[first] - first <= _MOST_LINES and all(nodes[first : ends[first]])
        ):
            break
        items.append(_Item(first, ends[first], node[4]))
        first = ends[first]
    return items


def _columns(nodes: list[re.Match[str] | None], items: list[_Item]) -> list[Column] | None:
    records = [_fields(list(filter(None, nodes[item.first : item.end]))) for item in items]
    names, agree = merged_order(dict.fromkeys(map(tuple, records)))
    filled = sum(map(len, records))
    if not agree or len(names) < 3 or filled < _LEAST_FILLED * len(names) * len(records):
        return None
    # Where an item lacks one of two fields of a role, it cannot be told which.
    for _, alike in groupby(sorted(names), lambda name: name.rstrip("0123456789")):
        numbered = list(alike)
        having = {sum(name in record for name in numbered) for record in records}
        if not having <= {0, len(numbered)}:
            return None
    return [
        Column((name,), cells_of([record.get(name, "") for record in records], ","))
        for name in names
    ]


def _fields(nodes: list[re.Match[str]]) -> dict[str, str]:
    """What each node says, under its role. Only what can be acted on keeps its reference."""
    fields: dict[str, str] = {}
    met: Counter[str] = Counter()

    def add(name: str, value: str) -> None:
        if value:
            met[name] += 1
            fields[name + (str(met[name]) if met[name] > 1 else "")] = value

    for node in nodes:
        _, _, number, role, name, rest = node.groups("")
        label = role.strip("/")
        is_active = role in CONTROLS or any(map(rest.__contains__, _SEEMS_CLICKABLE))
        ref = _REF.search(rest)
        rest = _REF.sub("", USUAL[role].sub("", rest) if role in USUAL else rest)
        add(f"{label}_ref", number.strip() if is_active else "")
        add(label, name[1:-1])
        add(f"{label}_ref", ref[1] if ref and is_active else "")
        more = rest.strip().removeprefix(":").removesuffix(":").strip()
        add(f"{label}_more" if name and role not in WRAPPERS else label, more)
    return fields

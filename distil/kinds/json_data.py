"""JSON and JSON Lines, alone or below headers, a preamble or a fence."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import replace

from distil.data.readers import json_lines, json_tables
from distil.data.table import Table
from distil.data.views.json_drawing import JsonDrawing
from distil.kinds.kind import WHOLE, Kind, Passage
from distil.kinds.table import WHOLE_ALONE, plan_tables
from distil.ranges import Range, line_at
from distil.spans import Draft, Plan
from distil.structure import json_source

_BUDGET = 2000  # tokens, for JSON that is no list of records


def _claim(passage: Passage) -> bool:
    return passage.text[:200].lstrip()[:1] in ("[", "{")


def _is_a_file(passage: Passage) -> bool:
    """An edit must quote a file as it is spelled, so one that has lines folds by them."""
    return passage.hints.holds_file and passage.text.count("\n") > 1


def _tables(passage: Passage) -> list[Table]:
    top = passage.json_values
    if top is None or passage.hints.is_fragment:
        return []
    return passage.tables_by(_READERS, lambda: json_tables.tables_under(passage.text, top))


def _plan(passage: Passage) -> Plan | None:
    top = None if _is_a_file(passage) else passage.json_values
    if top is None:
        return None
    views = passage.views_of(tables) if (tables := _tables(passage)) else []
    draft = JsonDrawing(passage.text, top, views, lambda: passage.salient).draft
    return Plan(lambda: draft(sys.maxsize), draft)


def _plan_records(passage: Passage) -> Plan | None:
    """A profile sets its own size, so JSON that is mostly records may have a large budget."""
    tables = _tables(passage) if len(passage.text) > _BUDGET else []
    if sum(table.size for table in tables) < len(passage.text) / 2:
        return None
    if not _is_a_file(passage):
        return _plan(passage)
    plan = plan_tables(passage, tables) if len(tables) == 1 else None
    return plan._replace(lossless=Draft) if plan else None


def _plan_lines(passage: Passage) -> Plan | None:
    tables = [] if passage.hints.is_fragment else list(json_lines.read(passage.text))
    return plan_tables(passage, tables)


def _has_lines(passage: Passage) -> bool:
    return (
        len(passage.text) > _BUDGET
        and json_lines.is_likely(passage.text)
        and not passage.json_values
    )


def _bodies(passage: Passage) -> Iterator[Range]:
    """Values on lines of their own, if they are much of the text."""
    text = passage.text
    bodies = () if passage.hints.holds_file else json_source.bodies(text)
    found = [(start, line_at(text, min(end, len(text)) - 1)[1]) for start, end in bodies]
    if sum(end - start for start, end in found) > len(text) / 16:
        yield from found


_READERS = (json_tables.read,)
_SUFFIXES = (".json", ".jsonl", ".ndjson")
JSON = Kind("json", _SUFFIXES, _claim, _plan, _BUDGET, 4000, _bodies, slack=WHOLE / _BUDGET)
JSON_RECORDS = replace(JSON, plan=_plan_records, budget=WHOLE, budget_alone=WHOLE_ALONE, slack=1)
JSON_LINES = replace(JSON_RECORDS, suffixes=(), claim=_has_lines, plan=_plan_lines, stretches=None)

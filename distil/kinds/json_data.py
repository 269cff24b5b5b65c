"""JSON and JSON Lines, alone or below headers, a preamble or a fence."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import islice

from distil.kinds.kind import Kind, Passage
from distil.patterns import regex
from distil.ranges import Range, line_at
from distil.spans import Plan
from distil.structure import json_source
from distil.structure.json_drawing import JsonDrawing

_OPENING = regex(r'\n(?=\{\s{0,20}"|\[\s{0,20}["{\[\d])')
_LINE_END = regex(r"[ \t]*(?:\n|\Z)", re.ASCII)
_MOST_BODIES = 50
_SHORTEST_BODY = 200  # characters


def _claim(passage: Passage) -> bool:
    return passage.text[:200].lstrip()[:1] in ("[", "{")


def _plan(passage: Passage) -> Plan | None:
    text = passage.text
    # An edit must quote a file as it is spelled, so one that has lines folds by them.
    if passage.hints.holds_file and text.count("\n") > 1:
        return None
    top = json_source.top_level(text)
    if top is None:
        return None
    draft = JsonDrawing(text, top, lambda: passage.salient).draft
    return Plan(lambda: draft(sys.maxsize), draft)


def _bodies(passage: Passage) -> Iterator[Range]:
    """Values on lines of their own, if they are much of the text."""
    text = passage.text
    found: list[Range] = []
    starts = [0] * _claim(passage) + [
        m.end() for m in islice(_OPENING.finditer(text), _MOST_BODIES)
    ]
    for start in () if passage.hints.holds_file else starts:
        if found and start < found[-1][1]:
            continue
        end = json_source.value_end(text, start)
        if end and end - start >= _SHORTEST_BODY and _LINE_END.match(text, end):
            found.append((start, line_at(text, min(end, len(text)) - 1)[1]))
    if sum(end - start for start, end in found) > len(text) / 16:
        yield from found


JSON = Kind("json", (".json", ".jsonl", ".ndjson"), _claim, _plan, 2000, 4000, stretches=_bodies)

"""Jupyter notebooks: every cell's source before any output."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from distil.code.cells import cell_folds
from distil.code.languages import find_language
from distil.code.parsing import Parsing
from distil.errors import LimitError
from distil.kinds.code import focus_of
from distil.kinds.kind import Kind, Passage
from distil.patterns import regex
from distil.ranges import Range, line_at
from distil.selection.outline import Outline
from distil.selection.selector import Selector
from distil.spans import MARKER_CHARS, Draft, Plan, Span, count_note, even_share
from distil.structure import json_source
from distil.view import Folded

_SHORTEST_FOLD = 12 * MARKER_CHARS
_LANGUAGE = regex(r'"kernelspec": ?\{[^{}]{0,400}?"language": ?"([^"]{1,40})"')
_BINARY = ('"image/', '"application/pdf')


def _claim(passage: Passage) -> bool:
    return '"cells"' in passage.text[:200] and '"cell_type"' in passage.text[:2000]


def _members(text: str, start: int) -> Iterator[tuple[str, Range]]:
    for key, value, end in zip(*json_source.children(text, start)):
        yield json_source.key_of(text, key, value)[1:-1], (value, min(end, len(text)))


def _plan(passage: Passage) -> Plan | None:
    text = passage.text
    top = json_source.top_level(text)
    is_object = top and text[top.starts[0]] == "{"
    cells = dict(_members(text, top.starts[0])).get("cells") if top and is_object else None
    if cells is None or text[cells[0] : cells[0] + 1] != "[":
        return None
    starts = [at for at in json_source.children(text, cells[0]).starts if text[at] == "{"]
    by_cell = [dict(_members(text, start)) for start in starts]
    members = [member for cell in by_cell for member in cell.items()]
    sources = [span for key, span in members if key == "source"]
    others = [
        span for key, span in members if key != "source" and span[1] - span[0] > _SHORTEST_FOLD
    ]
    frame = len(text) - sum(end - start for start, end in (*sources, *others))

    as_records = Selector([Outline(text, passage.find_hits)], has_failed=False).plan_of(0)
    skeleton = cache(lambda: _skeleton(passage, by_cell))

    def draft(allowance: int) -> Draft:
        room = allowance - frame - 4 * MARKER_CHARS * len(others)
        if room < 0:  # too many cells for each to have its frame
            return as_records.within(allowance)
        sizes = [end - start for start, end in sources]
        folds = list(skeleton()) if passage.parsing or sum(sizes) > room else []
        shown = sum(sizes) - sum(fold.end - fold.start - MARKER_CHARS for fold in folds)
        if shown > room:
            share = even_share(sizes, room)
            folds = [fold for span in sources for fold in _folds(passage, *span, share)]
        share = max(0, room - shown) // (len(others) + 1)
        folds += (fold for span in others for fold in _folds(passage, *span, share))
        return Draft(sorted(folds, key=lambda fold: fold.start))

    return Plan(Draft, draft, tidy=lambda: draft(4 * len(text) * (len(others) + 1)))


def _skeleton(passage: Passage, cells: list[dict[str, Range]]) -> list[Span]:
    text = passage.text
    named = _LANGUAGE.search(text)
    language = find_language(named[1] if named else ".py")
    code = [
        cell["source"]
        for cell in cells
        if "source" in cell and text.startswith('"code"', cell.get("cell_type", (0, 0))[0])
    ]
    if language is None:
        return []
    focus = focus_of(passage.hints._replace(open_lines=()))
    try:
        return list(cell_folds(text, code, language, focus, passage.parsing or Parsing(len(text))))
    except LimitError:
        return []


def _folds(passage: Passage, start: int, end: int, share: int) -> Iterator[Span]:
    """Keep the start of a value, an error's name, and what the focus names."""
    text = passage.text
    images = [at for mark in _BINARY if (at := text.find(mark, start, end)) >= 0]
    stop = min([start + share, *images, end])
    stop = max(start + 1, line_at(text, stop)[0]) if stop < end and not images else stop + 1
    marks = [text.find(key, stop, end) for key in ('"ename"', '"evalue"')] + passage.hits
    for mark in [*sorted(mark for mark in marks if stop <= mark < end), end - 1]:
        low, high = line_at(text, mark)
        low, high = max(low, mark - 100, stop), min(high, mark + 300)
        if low - stop > _SHORTEST_FOLD:
            note = "with an image" if images else count_note(low - stop, "character")
            yield Span(stop, low, "", Folded(note), "\n" * (text[low - 1] == "\n"))
        stop = max(stop, high)


NOTEBOOK = Kind("notebook", (".ipynb",), _claim, _plan, budget=6000, budget_alone=8000)

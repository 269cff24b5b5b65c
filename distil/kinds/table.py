"""Data that is spelled as text: CSV, columns, `psql -x`, YAML lists, access logs and the like."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from distil.data.readers import TEXT_READERS, Reader, snapshot_items, tables_in
from distil.data.table import Table
from distil.data.views.choice import ALL_ROWS, SMALLEST_RESPELLED, Part
from distil.kinds.code import declared_language
from distil.kinds.kind import WHOLE, Kind, Passage, always, never
from distil.ranges import Range
from distil.spans import Draft, Plan, Span, fold_lines
from distil.tokens import ESTIMATE_MARGIN
from distil.view import Loss

# A view is fitted to a share of its budget, and all of a table of `WHOLE` tokens must fit.
WHOLE_ALONE = int(round(WHOLE / ESTIMATE_MARGIN, -3))
_AS_A_TABLE = Loss("rows respelled")
_MOST_AROUND = 1500  # characters of titles and footers, which always show
_OPENING = 4000  # characters
_SMALLEST_STRETCH = 2000


def plan_tables(passage: Passage, tables: Sequence[Table]) -> Plan | None:
    """None if much of the text is outside its tables."""
    text = passage.text
    outside = len(text) - sum(table.size for table in tables)
    headers = sum(table.header[1] - table.header[0] for table in tables if table.header)
    if not tables or outside - headers > _MOST_AROUND:
        return None
    views = passage.views_of(tables)

    def draft(allowance: int) -> Draft:
        spans: list[Span] = []
        losses: tuple[Loss, ...] = ()
        room = max(0, allowance - outside)
        for done, view in enumerate(sorted(views, key=lambda view: view.table.size)):
            (start, end), sent = view.table.body, view.within(room // (len(views) - done))
            ending = "\n" * (text[end - 1] == "\n")
            if isinstance(sent, Part):
                spans += [Span(start, start, f"{sent.text}\n")] if sent.text else []
                spans.append(fold_lines(text, start, end, ALL_ROWS))
            elif sent.text is not None:
                spans.append(Span(start, end, sent.text + ending))
                losses = (_AS_A_TABLE,)
            room -= view.table.size if sent.text is None else len(sent.text)
        return Draft(sorted(spans, key=lambda span: span[:2]), losses)

    return Plan(partial(draft, sys.maxsize), draft)


def _tables(passage: Passage, readers: Sequence[Reader] = TEXT_READERS) -> list[Table]:
    """Some of a table's lines must not pass for a table of their own."""
    if passage.hints.is_fragment or declared_language(passage):
        return []
    return passage.tables_by(readers, lambda: tables_in(passage.text, readers))


def _opens_with_names(passage: Passage) -> bool:
    """A header, or keys, prove more than the look of a log or a listing does."""
    if declared_language(passage):
        return False
    text = passage.text
    third = text.find("\n", text.find("\n", text.find("\n") + 1) + 1)
    opening = text[: text.rfind("\n", 0, max(_OPENING, 2 * third)) + 1]
    tables = tables_in(opening, TEXT_READERS) if len(opening) < len(text) else _tables(passage)
    return any(table.has_names and table.size > len(opening) / 3 for table in tables)


def _plan(passage: Passage) -> Plan | None:
    return plan_tables(passage, _tables(passage))


def _stretches(passage: Passage, readers: Sequence[Reader] = TEXT_READERS) -> Iterator[Range]:
    """Whole lines of the large tables among other text."""
    text = passage.text
    tables = _tables(passage, readers) if len(text) >= _SMALLEST_STRETCH else []
    large = [table for table in tables if table.size >= _SMALLEST_STRETCH]
    if sum(table.size for table in large) > len(text) / 3:
        for start, end in (table.extent for table in large):
            yield text.rfind("\n", 0, start) + 1, text.find("\n", end - 1) + 1 or len(text)


def _plan_items(passage: Passage) -> Plan | None:
    return plan_tables(passage, _tables(passage, _ITEMS))


def _item_stretches(passage: Passage) -> Iterator[Range]:
    return _stretches(passage, _ITEMS)


def _if_large(kind: Kind) -> Kind:
    """For a text that goes whole in any case, which is read only if it may be respelled."""

    def claim(passage: Passage) -> bool:
        return len(passage.text) > SMALLEST_RESPELLED and kind.claim(passage)

    return replace(kind, suffixes=(), claim=claim, stretches=None)


_ITEMS = (snapshot_items.read,)
TABLE = Kind("table", (".csv", ".tsv"), _opens_with_names, _plan, WHOLE, WHOLE_ALONE, slack=1)
ANY_TABLE = replace(TABLE, suffixes=(), claim=always, stretches=_stretches)
IF_LARGE = {kind: _if_large(kind) for kind in (TABLE, ANY_TABLE)}
SNAPSHOT_ITEMS = replace(
    TABLE, name="snapshot", suffixes=(), claim=never, plan=_plan_items, stretches=_item_stretches
)

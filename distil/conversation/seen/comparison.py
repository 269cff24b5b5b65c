"""A result beside what the model has: what may be a reference, and what has changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from distil.conversation.calls.effect import Action
from distil.conversation.policy import Policy
from distil.conversation.seen import references
from distil.conversation.seen.changes import what_has_gone
from distil.conversation.seen.context import Context, SeenText
from distil.conversation.seen.copies import MOST_REMEMBERED_LINES
from distil.conversation.seen.tool_result import ToolResult
from distil.core.treatment import Excerpt
from distil.data.readers import tables_in
from distil.data.table import Table
from distil.data.views.choice import Earlier
from distil.unwrap.document import Document

_MOST_CHANGED = 12_000  # characters; an output that has changed more is a new one
_SMALLEST_TABLE, _FEWEST_RECORDS = 3000, 10  # a smaller one is compared line by line


class Comparison(NamedTuple):
    excerpts: Sequence[Excerpt] = ()
    is_update: bool = False  # of a file or an output, so every change must show
    ends_sooner: bool = False
    gone: str | None = None  # from between lines that are still there
    earlier: Earlier = Earlier()  # the tables of which its own are a later version


def compare(result: ToolResult, context: Context, policy: Policy, *, refers: bool) -> Comparison:
    if context.is_respelled(result):  # No line is as it was, though each looks so.
        return Comparison(is_update=True)
    if refers and not policy.hide_nothing and (earlier := _earlier_tables(result, context)):
        return Comparison(earlier=earlier)
    if result.file and result.file_sections:
        lines = result.file_lines(result.rows)
        copies, copy = context.copies.like([result.file]), context.copies.get(result.file)
        sooner = result.reaches_end and any(c.goes_past(lines) for c in copies)
        is_update = sooner or any(other.differs_from(lines) for other in copies)
        if not refers:
            return Comparison((), is_update)
        excerpts = list(references.in_copy(result, copy, has_changed=is_update)) if copy else []
        if copy and copy.lines and copy.differs_from(lines):
            excerpts += references.in_own_call(result, context, result.rows_outside((), excerpts))
        else:
            shown = set(copy.lines if copy else ()).union(*(c.disputed(lines) for c in copies))
            rest = result.rows_outside(shown, excerpts)
            excerpts += references.in_other_results(result, context, rest)
        return Comparison(sorted(excerpts, key=lambda e: e.first), is_update, sooner)
    if not refers or (result.failed and result.effect.action is Action.EDIT):
        return Comparison()
    same_call = context.by_call.get(result.effect.identity)
    if same_call and context.is_latest(same_call, result):
        return _since(result, same_call, policy)
    # A page after a click comes from another call.
    other = context.latest_other if result.effect.action is Action.OTHER else None
    if other and other.call.number < result.call.number and other.rows != result.rows:
        compared = _since(result, other, policy, alike=0.8)
        if compared.is_update:
            return compared
    return Comparison(list(references.in_other_results(result, context, result.rows)))


def _earlier_tables(result: ToolResult, context: Context) -> Earlier | None:
    """Data is compared by its records, since its lines may all shift or be one."""
    before = context.by_call.get(result.effect.identity)
    if before is None or before.document is None or not context.is_latest(before, result):
        return None
    # The lines of a file that the model has are what an edit will quote.
    if result.failed or result.effect.ranged or (before.is_whole and result.shows_file):
        return None
    tables = _main_tables(before.document)
    return Earlier(tables, before.is_whole) if tables and _main_tables(result.document) else None


def _main_tables(document: Document) -> list[Table]:
    """None at all unless they are most of the result."""
    texts = [section.text for section in document.content]
    found = (table for text in texts if len(text) > _SMALLEST_TABLE for table in tables_in(text))
    tables = [table for table in found if table.has_names and table.count >= _FEWEST_RECORDS]
    return tables if sum(table.size for table in tables) > 0.8 * sum(map(len, texts)) else []


def _since(result: ToolResult, earlier: SeenText, policy: Policy, alike: float = 0.5) -> Comparison:
    """An output beside an earlier one, of which it is an update if that share of both is alike."""
    rows, matches = result.rows, references.matches_with(result, earlier)
    if not matches:
        return Comparison()
    same = sum(len(line or "") for first, last, _ in matches for line in rows[first:last])
    size, earlier_size = (sum(len(line or "") for line in each) for each in (rows, earlier.rows))
    is_update = same >= alike * max(size, earlier_size) and len(rows) < MOST_REMEMBERED_LINES
    is_update = is_update and size - same <= _MOST_CHANGED
    may_fold = is_update and (earlier.is_whole or not policy.hide_nothing)
    excerpts = list(references.in_earlier_run(result, earlier, matches, may_fold=may_fold))
    _, end, shift = matches[-1]
    sooner = end == len(rows) and any(earlier.rows[end + shift :])
    gone = what_has_gone(rows, earlier, matches) if is_update else None
    return Comparison(excerpts, is_update, sooner, gone)

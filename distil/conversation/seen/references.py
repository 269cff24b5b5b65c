"""Finds the lines of a result that a marker can stand for, by the rules of docs/references.md."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations, groupby, product

from distil.code.languages import language_of_path
from distil.conversation.calls import OLD_KEYS
from distil.conversation.calls.effect import Action
from distil.conversation.seen.alignment import Match, align, inside_seams
from distil.conversation.seen.changes import owners_of_changes, singled_out
from distil.conversation.seen.context import Context, SeenText
from distil.conversation.seen.copies import FileCopy, is_anchor, lines_in
from distil.conversation.seen.naming import call_name, source_name
from distil.conversation.seen.tool_result import Rows, ToolResult
from distil.core.treatment import Excerpt
from distil.markers import Address
from distil.patterns import regex
from distil.spans import count_note
from distil.structure.verdicts import is_passing, is_trouble, is_verdict
from distil.view import Folded, Named, Shown, Source, Why, Written

_LEAST_HIDDEN = 50  # characters that a marker must replace
_LEAST_HIDDEN_NAMED = 70
_FINDING = regex(r"[\w./-]{1,200}\.\w+:\d+:\d+: ")  # A compiler need not use the word error.
_CLOSING_LINES = 2  # of a command's output, which say how it ended

_MustShow = Callable[[int], bool]


def in_copy(result: ToolResult, copy: FileCopy, *, has_changed: bool) -> Iterator[Excerpt]:
    """Lines of a file that are as in its latest copy."""
    must_show, old = _must_show(result), copy.lines
    for section in result.file_sections:
        lines, top = result.rows[section.row : section.row + section.line_count], section.row
        matches = list(align(lines, old, section.first_line))
        if not has_changed:  # so what is alike at another place has not moved here
            matches = [match for match in matches if match.shift == section.first_line]
        if not matches:
            continue
        _, end, shift = matches[-1]
        as_asked = end == len(lines) and not result.may_reach_end
        seams = inside_seams(
            matches, section.first_line, ends_in_seam=end + shift in old and not as_asked
        )
        for match, (first, last, shift) in zip(matches, seams):
            # With no gutter, the first line tells the model which text is meant.
            first = max(first, match.first + (not section.gutter and match is matches[0]))
            found = []
            # An edit's echo is one stretch: what the model wrote, in its place.
            is_echo = result.effect.action is Action.EDIT and not copy.written.isdisjoint(
                range(first + shift, last + shift)
            )
            states = [
                (must_show(top + i), is_echo or i + shift in copy.written)
                for i in range(first, last)
            ]
            stop = first - 1
            for (shows, written), run in groupby(states):
                start, stop = stop + 1, stop + len(list(run))
                at = None if shift == section.first_line else Address(start + shift, stop + shift)
                if not shows and _is_worth(lines[start : stop + 1], _LEAST_HIDDEN):
                    why = (Written if written else Shown)(
                        Source.THIS_EDIT if is_echo else Source.THIS_FILE, at
                    )
                    found.append(Excerpt(top + start, top + stop + 1, why))
            yield from _with_borders(found, top + match.first, top + match.last)


def matches_with(result: ToolResult, earlier: SeenText) -> list[Match]:
    old = {row: line for row, line in enumerate(earlier.rows) if line is not None}
    return list(align(result.rows, old, 0))


def in_earlier_run(
    result: ToolResult, earlier: SeenText, matches: list[Match], *, may_fold: bool
) -> Iterator[Excerpt]:
    """What has not changed since: a reference where the model has it, and else a fold."""
    same_call = earlier.call.effect.identity == result.effect.identity
    name = call_name(earlier.call)
    had, why = (
        (earlier.had, Shown(Source.LAST_TIME))
        if same_call
        else (earlier.verbatim, Shown(Named(name)))
    )
    states_outcome, rows = _must_show(result), result.rows
    owners = owners_of_changes(rows, matches) if may_fold else set()
    still_news = singled_out(earlier) if may_fold and same_call and not earlier.is_whole else set()

    def must_show(row: int) -> bool:
        return row in owners or states_outcome(row)

    ends_in_seam = any(map(bool, earlier.rows[matches[-1].last + matches[-1].shift :]))
    for match, (first, last, shift) in zip(
        matches, inside_seams(matches, 0, ends_in_seam=ends_in_seam)
    ):
        if not may_fold or None not in had[first + shift : last + shift]:
            usable = Match(match.first, last, shift)
            yield from _anchored(result, usable, earlier, had, must_show, lambda rows: why)
            yield from [Excerpt(last, match.last)] if last < match.last else []
            continue
        # A changed line needs its neighbours to be understood.
        inner = range(
            match.first + (match.first > 0 or first > 0), last - (last == match.last < len(rows))
        )

        def shows(row: int, shift: int = shift) -> bool:
            is_known = earlier.had[row + shift] is not None
            is_news = row + shift in still_news or row + shift in earlier.outdated_rows()
            return row in owners or is_news or (is_known and must_show(row))

        for start, stop in _stretches(result, inner, shows):
            if _is_worth(rows[start:stop], _LEAST_HIDDEN_NAMED):
                tally = count_note(stop - start, "unchanged line")
                tally = tally if same_call else f"{stop - start} lines unchanged from {name}"
                yield Excerpt(start, stop, Folded(tally))


def in_own_call(result: ToolResult, context: Context, rows: Rows) -> Iterator[Excerpt]:
    """Of these rows, those that the result's own call holds."""
    return _in_sources(result, rows, lambda line: None, context)


def in_other_results(result: ToolResult, context: Context, rows: Rows) -> Iterator[Excerpt]:
    """Of these rows, those that the call holds, or that the latest text to have them showed."""
    files, oldest = result.shown_files, context.changed_at(result)
    copies = context.copies.like(files)
    known = [copy for copy in copies if copy.lines or copy.unsure]
    pairs = combinations(known[:20], 2) if len({file.base for file in files}) > 1 else ()
    if any(one.resembles(other.known) for one, other in pairs):
        return iter(())  # one of them could pass for a change to the other

    @cache
    def shows_same_file(source: SeenText) -> bool:
        return any(context.copies.are_one(*pair) for pair in product(files, source.files))

    def latest(line: str | None) -> SeenText | None:
        source = context.by_line.get(line)
        if source is None or not oldest <= source.call.number < result.call.number:
            return None
        return source if not known or shows_same_file(source) else None

    return _in_sources(result, rows, latest, context)


def _in_sources(
    result: ToolResult,
    rows: Rows,
    latest: Callable[[str | None], SeenText | None],
    context: Context,
) -> Iterator[Excerpt]:
    own = _own_text(result)
    in_own = set(own.rows)
    states_outcome = _must_show(result, passes_too=True)

    done = 0
    for first, line in enumerate(rows):
        if first < done or not (line in in_own or line in context.by_line):
            continue
        source = (own if line in in_own else latest(line)) if is_anchor(line) else None
        if source is None or line not in source.row_of:
            continue
        shift = source.row_of[line] - first
        last = _match_end(rows, first, source.verbatim, shift)
        goes_on = any(source.rows[last + shift : last + shift + 1])
        match = Match(first, last - goes_on, shift)
        if not _is_worth(rows[first + 1 : match.last], _LEAST_HIDDEN_NAMED):
            continue
        why = partial(_reference_to, source, result, context)
        if found := list(_anchored(result, match, source, source.verbatim, states_outcome, why)):
            yield from found
            yield from [Excerpt(last - 1, last)] if goes_on else []
        done = last


def _reference_to(
    source: SeenText, result: ToolResult, context: Context, rows: range
) -> Why | None:
    """None if the line above those rows would lead to a later text."""
    if source.call is result.call:
        return Written(Source.THIS_CALL)
    if context.by_line.get(source.rows[rows.start - 1]) is not source:
        return None
    return (Written if source.is_written else Shown)(source_name(source, rows, context))


def _must_show(result: ToolResult, *, passes_too: bool = False) -> _MustShow:
    """Verdicts, failures and the changed lines of a diff. Source code has none of them."""
    rows, effect, raw = result.rows, result.effect, result.document.raw
    if result.file and language_of_path(result.file.path) and not result.failed:
        return lambda row: False
    is_diff = "@@ -" in raw or "diff" in effect.command or ".patch" in effect.command
    is_output = not (effect.shows_file or result.file_sections)
    closing = len(rows)
    for _ in range(_CLOSING_LINES if is_output else 0):
        closing = next((row for row in range(closing - 1, -1, -1) if (rows[row] or "").strip()), 0)

    def must_show(row: int) -> bool:
        line = rows[row] or ""
        if is_diff and line[:1] in ("+", "-", "<", ">", " "):
            return line[0] != " " or line[1:2] in ("+", "-") or row >= closing
        if not is_output:
            return is_verdict(line)
        states_failure = line.startswith("> ") or is_trouble(line) or bool(_FINDING.match(line))
        return row >= closing or states_failure or (passes_too and is_passing(line))

    return must_show


def _anchored(
    result: ToolResult,
    match: Match,
    source: SeenText,
    had: Rows,
    must_show: _MustShow,
    reference_to: Callable[[range], Why | None],
) -> Iterator[Excerpt]:
    """References within a match, each under a line that the source has only once."""
    rows, shift = result.rows, match.shift
    if not _is_worth(rows[match.first + 1 : match.last], _LEAST_HIDDEN):
        return
    inner = range(match.first + 1, match.last)
    done, outdated = match.first, source.outdated_rows()

    def shows(row: int) -> bool:
        return had[row + shift] is None or row + shift in outdated or must_show(row)

    for start, stop in _stretches(result, inner, shows):
        for anchor in range(max(done, start - 1), stop - 1):
            line = had[anchor + shift]
            is_sure = is_anchor(line) and line in source.row_of
            if why := reference_to(range(anchor + 1 + shift, stop + shift)) if is_sure else None:
                if _is_worth(rows[anchor + 1 : stop], max(_LEAST_HIDDEN, 3 * len(why.note))):
                    yield from (Excerpt(anchor, anchor + 1), Excerpt(anchor + 1, stop, why))
                    done = stop
                break


def _stretches(result: ToolResult, rows: range, shows: _MustShow) -> Iterator[tuple[int, int]]:
    """The runs of rows that need not show. None crosses from one section to the next."""
    for section in result.document.content:
        inside = range(
            max(rows.start, section.row), min(rows.stop, section.row + section.line_count)
        )
        for is_shown, run in groupby(inside, shows):
            if not is_shown:
                hidden = list(run)
                yield hidden[0], hidden[-1] + 1


def _with_borders(found: list[Excerpt], first: int, last: int) -> list[Excerpt]:
    """The ends of a match show, where no reference stands for them, whatever the budget."""
    if not found:
        return []
    top = [Excerpt(first, first + 1)] if first < found[0].first else []
    return top + found + ([Excerpt(last - 1, last)] if found[-1].last < last else [])


def _match_end(rows: Rows, first: int, old: Rows, shift: int) -> int:
    last, end = first, min(len(rows), len(old) - shift)
    while last < end and rows[last] == old[last + shift] and rows[last] is not None:
        last += 1
    return last


def _is_worth(lines: Rows, least: int) -> bool:
    return len(lines) > 1 and sum(len(line.strip()) for line in lines[:200] if line) >= least


def _own_text(result: ToolResult) -> SeenText:
    texts = (text for key, text in result.effect.texts if key not in OLD_KEYS and "\n" in text)
    rows: Rows = [line for text in texts for line in (*lines_in(text), None)]
    return SeenText(result.call, [], rows, rows, rows, is_written=True)

"""Where the latest search hits, traceback frames, diffs and edits point in a file."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from distil.conversation.calls.effect import Action, CallEffect, Insert, Replace
from distil.conversation.calls.paths import FileName
from distil.conversation.seen.numbered_hits import numbered_hits
from distil.conversation.seen.tool_result import Rows, ToolResult
from distil.patterns import regex
from distil.unwrap.document import Section

_RECENT = 8  # results
_MOST_LINES = 2000  # from each end of one result
_MOST_FILES = 40
_MOST_EDITED_LINES = 20
_MOST_LEADS = 300  # into one file, from one result
_SHORTEST_TEXT = 12  # characters; a shorter line tells no place
# After a file's name, as Python, Node, Go, Java, Rust, PHP, C# and shells spell a frame.
_LINE_NUMBER = r"""(?:["']?[,:]? (?:on )?line |:line |:\[?|\()(\d{1,7})\b"""
_BARE_HIT = regex(r"\d{1,9}([:-])")
_HEADING = regex(r"[^\s:]{1,400}\.\w+")
_PATH_END = regex(r"[\w.@+~/\\-]{0,300}$")


class _Lead(NamedTuple):
    number: int | None
    text: str = ""


class Leads:
    def __init__(self) -> None:
        self._recent: deque[tuple[CallEffect, Rows]] = deque(maxlen=_RECENT)

    def add(self, effect: CallEffect, shown: Rows) -> None:
        if effect.action is not Action.READ:
            self._recent.appendleft((effect, shown))

    def said(self, words: str) -> None:
        """A user may paste a traceback."""
        self.add(CallEffect(), [*words.split("\n", 2 * _MOST_LINES)])

    def rows_in(self, result: ToolResult) -> list[int]:
        """Of a result that shows files. Those of the latest result come first."""
        rows: list[int] = []
        for effect, shown in self._recent:
            for section in result.document.content[:_MOST_FILES]:
                if path := section.path or result.effect.path:
                    file = FileName.of(path)
                    leads = [*_in_call(effect, file), *_in_result(effect, shown, file)]
                    rows += _rows(leads[:_MOST_LEADS], section, result.rows)
        return list(dict.fromkeys(rows))


def _is_same(path: str, file: FileName) -> bool:
    """Loosely, since a wrong guess only opens a function."""
    ends = [name.path.lower().split("/")[-2:] for name in (FileName.of(path), file)]
    return all(mine == theirs for mine, theirs in zip(*map(reversed, ends)))


def _in_call(effect: CallEffect, file: FileName) -> Iterator[_Lead]:
    for changed, edit in effect.changes:
        if changed is None or not _is_same(changed.path, file):
            continue
        if isinstance(edit, Insert):
            yield _Lead(edit.after + 1)
        elif isinstance(edit, Replace):  # the old lines are still there if it failed
            for text in (edit.new, edit.old):
                yield from (_Lead(None, line) for line in text.split("\n")[:_MOST_EDITED_LINES])


def _in_result(effect: CallEffect, shown: Rows, file: FileName) -> Iterator[_Lead]:
    ends = shown if len(shown) <= 2 * _MOST_LINES else shown[:_MOST_LINES] + shown[-_MOST_LINES:]
    lines = list(_with_paths(filter(None, ends)))
    naming = [line for line in lines if file.base in line]
    is_named_by_call = file.base in effect.identity
    if effect.action is Action.EDIT or not (naming or is_named_by_call):
        return
    for path, found in numbered_hits(lines).items():
        if _is_same(path, file) if path else is_named_by_call:
            yield from (_Lead(number, text) for number, text in found.items())
    frame = re.compile(re.escape(file.base) + f"(?:{_LINE_NUMBER}|:)")
    for line in naming:
        place = frame.search(line[:1000])
        folder = place and _PATH_END.search(line, 0, place.start())
        if place and folder and _is_same(folder[0] + file.base, file):
            rest = line[place.end() :]
            # What is spelled as a hit was taken above.
            if not place[1]:
                yield _Lead(None, rest)
            elif folder.start() or not line.startswith(f"{folder[0]}{file.base}:{place[1]}:"):
                yield _Lead(int(place[1]))


def _with_paths(lines: Iterable[str]) -> Iterator[str]:
    """Hits under a heading, spelled as if each named its file."""
    heading = ""
    for line in lines:
        if hit := _BARE_HIT.match(line):
            yield heading + hit[1] + line if heading else line
        else:
            heading = line if _HEADING.fullmatch(line) else heading * (line == "--")
            yield line


def _rows(leads: list[_Lead], section: Section, rows: Rows) -> Iterator[int]:
    """A lead's text is surer than its number, which an edit may have moved."""
    own = range(section.row, min(len(rows), section.row + section.line_count))
    rows_of: dict[str, list[int]] = {}
    for row in own if leads else ():
        rows_of.setdefault((rows[row] or "").strip(), []).append(row)
    for number, text in leads:
        alike = rows_of.get(text.strip(), []) if len(text.strip()) >= _SHORTEST_TEXT else []
        if number is None:
            yield from alike if len(alike) == 1 else ()
        elif (row := section.row + number - section.first_line) in own or alike:
            yield min(alike, key=lambda other: abs(other - row), default=row)

"""Reads the messages that were sent as the model does, by the rules of docs/references.md.

It never sees an original or a store, and imports nothing from the code that it checks.
"""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Optional

from distil.gates.reader.actions import Action, Wrote, action_of
from distil.gates.reader.files import Files
from distil.gates.reader.lines import Line, Marker, Page, numbered_as, page_of
from distil.gates.transcript import Call, Compaction, Result, leaves, steps_of

_PLAIN = re.compile(r"as (?:shown earlier|you wrote|your edit left it)(?: at (\d+)(?:-\d+)?)?")
_NUMBERED = re.compile(r"as (?:you wrote )?in ([^`\s]+):(\d+)(?:-(\d+))?")
_NAMED = re.compile(
    r"as (?P<written>you wrote )?in (?:`(?P<command>.+)`|the (?P<tool>\S*) (?:result|call))"
)
_FAILED = re.compile(
    r"\W*(?:error\b|(?:tool call )?failed\b|tool_use_error|no replacement was)", re.IGNORECASE
)
_HIT = re.compile(r"([^\s:]+):(\d+):(.*)")

_Roles = Callable[[str], Optional[str]]
_Source = list[Optional[Line]]  # None where the model has nothing


class Resolved(NamedTuple):
    marker: Marker
    lines: list[str] | None  # None if the model cannot tell them
    skips_lines: bool  # of the copy, with no shown line on one side of the gap
    first: int | None  # its first line's number in the copy


class Reading(NamedTuple):
    """What the model makes of one result."""

    references: list[Resolved]
    markers: list[Marker]  # folds too
    is_file: bool
    copy: dict[int, str]  # of that file, as the result arrived
    doubts: dict[int, str | None]  # what a line of that copy may be instead
    current: set[int]  # the lines of that copy that nothing has outdated


def read_all(messages: Sequence[Any], role_of: _Roles = lambda tool: None) -> Iterator[Reading]:
    """A reading of each tool result."""
    reader = _Reader(role_of)
    for step in steps_of(messages):
        if isinstance(step, Compaction):
            reader = _Reader(role_of)
        elif isinstance(step, Call):
            reader.calls[step.number] = reader.calls.get(step.number, step)
        elif isinstance(step, Result):
            yield reader.read(step)


class _Reader:
    def __init__(self, role_of: _Roles) -> None:
        self._role_of = role_of
        self.calls: dict[int, Call] = {}
        self._files = Files()
        self._results: dict[int, _Source] = {}  # what showed, by the number of the call
        self._numbered: dict[str, dict[int, str]] = {}  # by a file's name, as last shown or written
        self._latest: dict[str, _Source] = {}  # by the call itself

    def read(self, result: Result) -> Reading:
        call = result.call
        if call is None or call.by_program or not result.is_first:
            page = page_of(result.text, Action())
            had: _Source = []
            return Reading(
                list(self._resolve(page, None, {}, had)), page.markers, False, {}, {}, set()
            )
        action = action_of(call, self._role_of(call.tool))
        page = page_of(result.text, action)
        path = page.path or action.path
        failed = result.failed or _FAILED.match(result.text) is not None
        for file, change in () if failed else action.changes:
            self._files.change(file or path, change)
            if isinstance(change, Wrote):
                written = change.text.replace("\r\n", "\n").split("\n")
                name = posixpath.basename(file or path or "").lower()
                self._numbered[name] = dict(enumerate(written, 1))
        is_file = bool(path) and page.is_numbered and not (failed and len(page.items) < 4)
        copy = self._files.copy_of(path) if path and is_file else {}
        doubts = self._files.doubts_about(path) if path and is_file else {}
        current = self._files.current_in(path) if path and is_file else set()
        had = []
        references = list(self._resolve(page, call, copy, had))
        self._latest[_identity(call)] = had
        self._results[call.number] = [i if isinstance(i, Line) else None for i in page.items]
        if path and is_file:
            numbered = self._numbered.setdefault(posixpath.basename(path).lower(), {})
            for line in filter(None, had):
                if line.number and not (line.may_be_notice and line.number in numbered):
                    numbered[line.number] = line.text
            self._files.learn(
                path, [*filter(None, had)], end=page.last_number if action.whole else None
            )
        for line in filter(None, had) if action.searches else ():
            if hit := _HIT.fullmatch(line.raw):
                self._files.correct(hit[1], int(hit[2]), hit[3])
        return Reading(references, page.markers, is_file, copy, doubts, current)

    def _resolve(
        self, page: Page, call: Call | None, copy: dict[int, str], had: _Source
    ) -> Iterator[Resolved]:
        """Also fills `had`."""
        expected = None  # in the copy, if a reference goes straight on from the one before it
        for index, item in enumerate(page.items):
            if isinstance(item, Line):
                had.append(item)
                expected = None
                continue
            if not item.note.startswith("as "):
                had.append(None)
                expected = None
                continue
            lines: list[str] | None
            skips, first = False, None
            if plain := _PLAIN.fullmatch(item.note):
                first = int(plain[1] or item.start)
                found = [copy.get(number) for number in range(first, first + item.count)]
                lines = None if None in found else [line or "" for line in found]
                opens = not any(isinstance(i, Marker) or i.number for i in page.items[:index])
                skips = first != (item.start if opens else expected or first)
                expected = first + item.count
            elif numbered := _NUMBERED.fullmatch(item.note):
                last_shown = self._numbered.get(posixpath.basename(numbered[1]).lower(), {})
                numbers = range(int(numbered[2]), int(numbered[3] or numbered[2]) + 1)
                is_known = all(number in last_shown for number in numbers)
                lines = [last_shown[number] for number in numbers] if is_known else None
            else:
                above = had[-1] if had and isinstance(page.items[index - 1], Line) else None
                above = above and numbered_as(above, item.start - 1)
                sources = self._sources(item.note, call)
                lines = _following(above, item.count, sources) if above else None
            had += [Line(x, x, n) for n, x in enumerate(lines, item.start)] if lines else [None]
            yield Resolved(item, lines, skips, first)

    def _sources(self, note: str, call: Call | None) -> list[_Source]:
        """The texts that a note names. The first in which the line above is found counts."""
        if call is None:
            return []
        if note == "as last time":
            return [self._latest.get(_identity(call), [])]
        if note == "as you wrote in this call":
            return _written_in(call)
        named = _NAMED.fullmatch(note)
        earlier = [each for each in reversed(self.calls.values()) if each.number < call.number]
        sources: list[_Source] = []
        for each in (each for each in earlier if named and _is_called(each, named)):
            written = named is not None and named["written"]
            sources += _written_in(each) if written else [self._results.get(each.number, [])]
        return sources


def _is_called(call: Call, named: re.Match[str]) -> bool:
    if named["command"] is None:
        return re.sub(r"[^\w.-]", "", call.tool)[:60] == named["tool"]
    pattern = ".*".join(map(re.escape, named["command"].split("\u2026")))
    texts = [text for _, text in leaves(call.arguments)]
    spelled = [*texts, " ".join(texts), shlex.join(texts)]
    return any(re.search(pattern, text, re.DOTALL) for text in spelled)


def _identity(call: Call) -> str:
    asked = {k: v for k, v in call.arguments.items() if k != "description" and v is not None}
    return call.tool + json.dumps(asked, sort_keys=True, ensure_ascii=False)


def _written_in(call: Call) -> list[_Source]:
    """As it is spelled, and then as a patch would write it."""
    texts = [text for path, text in leaves(call.arguments) if not str(path[-1]).startswith("old")]
    spelled = [text.replace("\r\n", "\n").split("\n") for text in texts]
    patched = [[line.removeprefix("+") for line in lines] for lines in spelled]
    return [
        [item for lines in form for item in (*(Line(x, x) for x in lines), None)]
        for form in (spelled, patched)
    ]


def _following(above: Line, count: int, sources: list[_Source]) -> list[str] | None:
    """The lines after that one, if it leads to one text."""
    for source in sources:
        readings = set()
        for index, line in enumerate(source):
            if line and {line.text, line.raw} & {above.text, above.raw}:
                after = source[index + 1 : index + 1 + count]
                as_spelled = line.text != line.raw == above.raw == above.text
                texts = [x.raw if as_spelled else x.text for x in after if x]
                readings.add(tuple(texts) if len(texts) == count else None)
        if readings:
            only = readings.pop()
            return list(only) if only and not readings else None
    return None

"""The latest that the model was shown, or wrote, of each line of each file."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from distil.gates.reader.actions import Change, Inserted, Replaced, Wrote
from distil.gates.reader.lines import Line


class _Known(NamedTuple):
    text: str
    when: int
    or_else: str | None = None  # shown there since, but perhaps as the harness's own line
    is_stale: bool = False  # a later read has shown that the file changed elsewhere


_Copy = dict[int, _Known]


class Files:
    def __init__(self) -> None:
        self._copies: dict[str, _Copy] = {}  # the latest last
        self._clock = 0
        self._root = ""  # above every absolute path so far; relative ones start there or higher

    def copy_of(self, path: str) -> dict[int, str]:
        return {number: known.text for number, known in self._latest(path).items()}

    def doubts_about(self, path: str) -> dict[int, str | None]:
        return {number: known.or_else for number, known in self._latest(path).items()}

    def current_in(self, path: str) -> set[int]:
        return {number for number, known in self._latest(path).items() if not known.is_stale}

    def learn(self, path: str, lines: Sequence[Line], end: int | None) -> None:
        """`end` is the file's last line, if that is known."""
        copy = self._take(path)
        sure = ((line.number, line.text) for line in lines if not line.may_be_notice)
        if any(number in copy and copy[number].text != text for number, text in sure if number):
            copy.update({number: known._replace(is_stale=True) for number, known in copy.items()})
        for _, text, number, may_be_notice in lines:
            if number and may_be_notice and number in copy:
                copy[number] = copy[number]._replace(or_else=text)
            elif number:
                same = number in copy and copy[number].text == text
                copy[number] = _Known(text, self._clock, copy[number].or_else if same else None)
        for number in [number for number in copy if end and number > end]:
            del copy[number]

    def correct(self, path: str, number: int, text: str) -> None:
        if number in (copy := self._latest(path)):
            copy[number] = _Known(text, self._clock)

    def change(self, path: str | None, change: Change) -> None:
        copy = self._take(path) if path else {}
        if isinstance(change, Wrote):
            copy.clear()
            self._splice(copy, 1, 0, change.text)
        elif isinstance(change, Inserted):
            self._splice(copy, change.after + 1, 0, change.text)
        elif not (isinstance(change, Replaced) and self._replace(copy, change)):
            copy.clear()

    def _latest(self, path: str) -> _Copy:
        """Under any spelling that may be this file's."""
        if path.startswith("/"):
            self._root = posixpath.commonpath([self._root or path, posixpath.dirname(path)])
        for name in reversed(self._copies):
            relative, absolute = sorted((name, path), key=lambda each: each.startswith("/"))
            folder = absolute.removesuffix("/" + relative)
            is_alike = folder != absolute and f"{self._root}/".startswith(f"{folder}/")
            if name == path or (is_alike and absolute.startswith("/")):
                return self._copies[name]
        return {}

    def _take(self, path: str) -> _Copy:
        copy = dict(self._latest(path))
        self._copies.pop(path, None)
        self._copies[path] = copy
        self._clock += 1
        return copy

    def _replace(self, copy: _Copy, change: Replaced) -> bool:
        old, new, everywhere = change
        if not old:  # it says nothing of where, as in a patch that has been compacted
            return False
        text = "".join(f"{copy[n].text}\n" if n in copy else "\0\n" for n in _numbers(copy))
        starts = [found.start() for found in re.finditer(re.escape(old), text)]
        if not everywhere and starts:
            # A line from before the file last moved may still stand in for the real one.
            starts = [max(starts, key=lambda at: copy[text.count("\n", 0, at) + 1].when)]
        for start in reversed(starts):
            top, end = text.rfind("\n", 0, start) + 1, start + len(old)
            ends_line = old.endswith("\n") and (text[top:start] + new)[-1:] in ("", "\n")
            bottom = end if ends_line else text.find("\n", end) + 1
            result = text[top:start] + new + text[end:bottom]
            self._splice(copy, text.count("\n", 0, top) + 1, text.count("\n", top, bottom), result)
            text = text[:top] + result + text[bottom:]
        return bool(starts) or everywhere

    def _splice(self, copy: _Copy, first: int, count: int, text: str) -> None:
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
        is_stale = any(copy[n].is_stale for n in range(first, first + count) if n in copy)
        moved = {n + len(lines) - count: known for n, known in copy.items() if n >= first + count}
        for number in [number for number in copy if number >= first]:
            del copy[number]
        copy.update(moved)
        copy.update(
            (n, _Known(line, self._clock, None, is_stale)) for n, line in enumerate(lines, first)
        )


def _numbers(copy: _Copy) -> range:
    return range(1, min(max(copy, default=0), 1_000_000) + 1)

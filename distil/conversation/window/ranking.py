"""How stale each part of a history is. The stalest is folded first."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from distil.conversation.calls.request import Action, Request
from distil.conversation.context import is_anchor
from distil.conversation.decide import is_instructions
from distil.conversation.sending import Sent
from distil.conversation.window.entries import ending, has_failed
from distil.conversation.window.steps import Item, Step


def T(k, v):
    return float(os.environ.get(k, v))


# Each multiplies an age in steps.
_DEAD = T("DEAD", 8)
_OUTPUT = T("OUTPUT", 1.5)
_OPEN_FAILURE = T("FAIL", 0.4)
_EDITED = T("EDITED", 0.5)
_WORDS = T("WORDS", 0.4)
_ARGUMENTS = T("ARGS", 2)
_INSTRUCTIONS = 0.01
_OWN_AGE = T(
    "OWN", 0.25
)  # its share in the age of a file's text; the rest is from the file's last use


class Staleness(NamedTuple):
    by_item: dict[int, float]
    dead: set[int]  # results that need no outline


def staleness(items: Sequence[Item], steps: Sequence[Step]) -> Staleness:
    """From the latest step back, so that each part is judged by what came after it."""
    later = _Later()
    found = Staleness({}, set())
    for step in reversed(steps):
        for index in step.own:
            if asked := items[index].asked:
                later.used(asked.request, step.age)
        for index in reversed(step.own):
            item = items[index]
            if item.sent and later.has_outdated(item.sent):
                found.dead.add(index)
                found.by_item[index] = step.age * _DEAD
            elif item.sent:
                found.by_item[index] = later.of_result(item.sent, step.age)
            elif item.asked:
                found.by_item[index] = later.of_call(item.asked.request, step.age)
            else:
                found.by_item[index] = step.age * (_WORDS if item.tokens < 1000 else _OUTPUT)
    return found


class _Later:
    def __init__(self) -> None:
        self._last_use: dict[str, int] = {}  # by a file's name
        self._edited: set[str] = set()
        self._shown: dict[str, set[str | None]] = {}  # lines, by a file's name
        self._run: set[str] = set()

    def used(self, request: Request, age: int) -> None:
        for file in request.files:
            self._last_use.setdefault(file.base, age)
        self._edited.update(file.base for file, _ in request.changes if file)

    def _file_age(self, names: Sequence[str], age: int) -> float:
        last_use = min(self._last_use.get(name, age) for name in names)
        mixed = _OWN_AGE * age + (1 - _OWN_AGE) * last_use
        return mixed * (_EDITED if self._edited.intersection(names) else 1)

    def has_outdated(self, sent: Sent) -> bool:
        """Whether it was read or run again, or is a run that passed. It then counts as later too."""
        arrival = sent.arrival
        if arrival.file and arrival.shows_file:
            lines = set(filter(is_anchor, arrival.rows))
            shown = self._shown.setdefault(arrival.file.base, set())
            is_outdated = len(lines - shown) < len(lines) / 10
            shown.update(lines)
            return is_outdated
        was_run_again = arrival.request.identity in self._run
        self._run.update([arrival.request.identity] * arrival.is_first)
        return was_run_again or (bool(ending(arrival)) and not has_failed(arrival))

    def of_result(self, sent: Sent, age: int) -> float:
        arrival = sent.arrival
        if is_instructions(arrival):
            return age * _INSTRUCTIONS
        if names := [file.base for file in arrival.shown_files if arrival.shows_file]:
            return self._file_age(names, age)
        return age * (_OPEN_FAILURE if has_failed(arrival) and age < 20 else _OUTPUT)

    def of_call(self, request: Request, age: int) -> float:
        names = [file.base for file, _ in request.changes if file]
        if request.action is Action.EDIT and names:
            return self._file_age(names, age) * _ARGUMENTS / _EDITED
        return age * _ARGUMENTS

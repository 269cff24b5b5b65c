"""How stale each part of a history is. The stalest is folded first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from distil.conversation.calls.effect import Action, CallEffect
from distil.conversation.compaction.entries import has_failed, has_passed
from distil.conversation.compaction.steps import Item, Step, is_models
from distil.conversation.seen.copies import is_anchor
from distil.conversation.seen.decide import is_instructions
from distil.conversation.session.sending import SentResult

# Each multiplies an age in steps. Agents quote their own words and calls about twice as often, for
# their size, as they do results.
_DEAD = 4
_OUTPUT = 1.8
_OPEN_FAILURE = 0.5
_EDITED = 0.5
_WORDS = 0.15
_ARGUMENTS = 0.2
_WRITTEN = 0.4  # while its file is in play
_INSTRUCTIONS = 0.01
_IN_PLAY = 12  # steps, for which a file that was used, or a failure, stays so
_OWN_AGE = 0.3  # its share in the age of a file's text; the rest is from the file's last use


class Staleness(NamedTuple):
    by_item: dict[int, float]
    dead: set[int]  # results that need no outline


def staleness(items: Sequence[Item], steps: Sequence[Step]) -> Staleness:
    """From the latest step back, so that each part is judged by what came after it."""
    later = _Later()
    found = Staleness({}, set())
    for step in reversed(steps):
        for asked in filter(None, (items[index].asked for index in step.own)):
            later.used(asked.effect, step.age)
        for index in reversed(step.own):
            item = items[index]
            if item.sent and later.has_outdated(item.sent):
                found.dead.add(index)
                found.by_item[index] = step.age * _DEAD
            elif item.sent:
                found.by_item[index] = later.of_result(item.sent, step.age)
            elif item.asked:
                found.by_item[index] = later.of_call(item.asked.effect, step.age)
            else:
                found.by_item[index] = step.age * (_WORDS if is_models(item.part) else _OUTPUT)
    return found


class _Later:
    def __init__(self) -> None:
        self._last_use: dict[str, int] = {}  # by a file's name
        self._edited: set[str] = set()
        self._shown: dict[str, set[str | None]] = {}  # lines, by a file's name
        self._run: set[str] = set()

    def used(self, effect: CallEffect, age: int) -> None:
        for file in effect.files:
            self._last_use.setdefault(file.base, age)
        self._edited.update(file.base for file, _ in effect.changes if file)

    def _file_age(self, names: Sequence[str], age: int) -> float:
        last_use = min(self._last_use.get(name, age) for name in names)
        mixed = _OWN_AGE * age + (1 - _OWN_AGE) * last_use
        return mixed * (_EDITED if self._edited.intersection(names) else 1)

    def has_outdated(self, sent: SentResult) -> bool:
        """Whether it was read or run again, or passed. It then counts as later too."""
        result = sent.result
        if result.file and result.shows_file:
            lines = set(filter(is_anchor, result.rows))
            shown = self._shown.setdefault(result.file.base, set())
            is_outdated = len(lines - shown) < len(lines) / 10
            shown.update(lines)
            return is_outdated
        was_run_again = result.effect.identity in self._run
        self._run.update([result.effect.identity] * result.is_first)
        return was_run_again or has_passed(result)

    def of_result(self, sent: SentResult, age: int) -> float:
        result = sent.result
        if is_instructions(result):
            return age * _INSTRUCTIONS
        if result.effect.action is Action.OURS:  # the model has spent a step to get it
            return age * (1 if age <= 2 * _IN_PLAY else _DEAD)
        if names := [file.base for file in result.shown_files if result.shows_file]:
            return self._file_age(names, age)
        return age * (_OPEN_FAILURE if age <= _IN_PLAY and has_failed(result) else _OUTPUT)

    def of_call(self, effect: CallEffect, age: int) -> float:
        names = [file.base for file, _ in effect.changes if file]
        if not names:
            return age * _ARGUMENTS
        if min(self._last_use[name] for name in names) > _IN_PLAY:
            return age * _DEAD
        return self._file_age(names, age) * _WRITTEN / _EDITED

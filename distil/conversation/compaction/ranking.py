"""How stale each part is: its age times a weight. Outdated results go first, instructions last."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from distil.conversation.calls.effect import Action
from distil.conversation.compaction.entries import has_passed
from distil.conversation.compaction.items import Item, is_models
from distil.conversation.compaction.steps import Step
from distil.conversation.seen.copies import is_anchor
from distil.conversation.seen.decide import is_instructions
from distil.conversation.seen.tool_result import ToolResult

# Each multiplies an age. Agents quote their own words and calls far more often than results.
_DEAD = 4
_OWN_WORDS = 0.2
_INSTRUCTIONS = 0.01


class Staleness(NamedTuple):
    by_item: dict[int, float]
    dead: set[int]  # results that need no outline


def staleness(items: Sequence[Item], steps: Sequence[Step]) -> Staleness:
    """It goes from the latest step back, so that each result is judged by what came after it."""
    later = _Later()
    found = Staleness({}, set())
    for step in reversed(steps):
        for index in reversed(step.own):
            sent = items[index].sent
            if sent and later.has_outdated(sent.result):
                found.dead.add(index)
            found.by_item[index] = step.age * (
                _DEAD if index in found.dead else _weight(items[index])
            )
    return found


def _weight(item: Item) -> float:
    if item.sent and is_instructions(item.sent.result):
        return _INSTRUCTIONS
    # The model chose an expansion's lines, and spent a step to get them.
    is_expansion = item.sent and item.sent.result.effect.action is Action.OURS
    return _OWN_WORDS if is_expansion or is_models(item.part) else 1


class _Later:
    def __init__(self) -> None:
        self._shown: dict[str, set[str | None]] = {}  # lines, by a file's name
        self._run: set[str] = set()

    def has_outdated(self, result: ToolResult) -> bool:
        """Whether it was read or run again, or passed. It then counts as later too."""
        if result.file and result.shows_file:
            lines = set(filter(is_anchor, result.rows))
            shown = self._shown.setdefault(result.file.base, set())
            is_outdated = len(lines - shown) < len(lines) / 10
            shown.update(lines)
            return is_outdated
        was_run_again = result.effect.identity in self._run
        if result.is_first:
            self._run.add(result.effect.identity)
        return was_run_again or has_passed(result)

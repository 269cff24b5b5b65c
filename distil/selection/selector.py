"""Chooses which units of a result show, across all of its stretches."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from distil.lazy import cached_property
from distil.selection import failure, repetition
from distil.selection.drawn import Drawn
from distil.selection.layout import MARKER_COST, Layout
from distil.selection.weights import Outcome, Weights
from distil.spans import Draft, Plan
from distil.structure.verdicts import Verdict

_FOREMOST_HITS = 3  # They come even before a failure.
_MOST_MISSES = 12  # units that do not fit, after which no smaller one is looked for
_SHORT_LOG = 4000  # characters; such a log loses only its routine lines


class _Unit(NamedTuple):
    stretch: int
    number: int


class _Choice(NamedTuple):
    shown: list[set[int]]  # for each stretch
    size: int
    is_all: bool  # of what is worth showing


class Selector:
    def __init__(self, layouts: Sequence[Layout], *, has_failed: bool) -> None:
        self._layouts = layouts
        self._own = {n: layout for n, layout in enumerate(layouts) if not isinstance(layout, Drawn)}
        self._is_known_to_fail = has_failed
        self._choices = {0: _Choice([set() for _ in layouts], 0, is_all=False)}  # by allowance
        self._explains: dict[int, dict[int, int]] = {}

    def plan_of(self, number: int) -> Plan:
        within, tidy = partial(self._within, number), partial(self._tidy_draft, number)
        return Plan(self._layouts[number].lossless, within, tidy=tidy)

    def _tidy_draft(self, number: int) -> Draft:
        """Of one stretch, with only what nobody reads folded."""
        layout = self._layouts[number]
        if isinstance(layout, Drawn):
            return layout.revealing(layout.tidy(), self._failure.shown[number])
        if len(layout.text) > repetition.SMALLEST_FOLD and self._is_a_passed_build:
            return layout.draw(self._chosen(sys.maxsize).shown[number], len(layout.text))
        hidden = repetition.foldable(layout)
        if not hidden:
            return layout.tidy()
        return layout.draw(set(range(len(layout))) - hidden, len(layout.text))

    def _within(self, number: int, allowance: int) -> Draft:
        """Of one stretch, when all of them together may show about so many characters."""
        layout, is_drawn = self._layouts[number], number not in self._own
        if not is_drawn and self._all_fits(allowance):
            return self._tidy_draft(number)
        shown = self._chosen(allowance).shown[number]
        return layout.draw(shown, int(allowance * self._drawn_share) if is_drawn else allowance)

    @cached_property
    def _drawn_share(self) -> float:
        """Code, a diff or data that a failed command printed has room as it has length."""
        return 1 - self._size / sum(len(layout.text) for layout in self._layouts)

    def ends_within(self, allowance: int) -> bool:
        """Whether a larger allowance would show no more."""
        is_own = len(self._own) == len(self._layouts)
        return is_own and (self._all_fits(allowance) or self._chosen(allowance).is_all)

    @property
    def failure_size(self) -> int:
        """The characters that the ending and one of each error take. 0 if nothing failed."""
        return self._failure.size if self._outcome is Outcome.FAILED else 0

    @cached_property
    def _failure(self) -> _Choice:
        return self._take(self._needed, sys.maxsize)

    @cached_property
    def repeats(self) -> bool:
        """Whether much of it is like what came before it."""
        return repetition.repeats(self._own.values())

    def _all_fits(self, allowance: int) -> bool:
        return self._size <= allowance and not self._is_cut_in_any_room

    @cached_property
    def _size(self) -> int:
        return sum(len(layout.text) for layout in self._own.values())

    @cached_property
    def _is_cut_in_any_room(self) -> bool:
        is_log = any(layout.is_log for layout in self._own.values())
        return is_log and self._size > _SHORT_LOG and self.repeats

    @cached_property
    def _outcome(self) -> Outcome:
        logs = [layout for layout in self._layouts if layout.is_log]
        said = (verdict for log in logs for verdict in log.shapes.verdicts.values())
        if self._is_known_to_fail or max(said, default=Verdict.NONE) > Verdict.GOOD_SUMMARY:
            return Outcome.FAILED
        return Outcome.PASSED if self._is_a_passed_build else Outcome.UNKNOWN

    @cached_property
    def _is_a_passed_build(self) -> bool:
        builds = [layout for layout in self._own.values() if layout.is_build]
        if not builds or self._is_known_to_fail:
            return False
        said = (verdict for build in builds for verdict in build.shapes.verdicts.values())
        is_routine = sum(len(build.routine) for build in builds) > sum(map(len, builds)) / 3
        return is_routine and not any(verdict.is_failure for verdict in said)

    @cached_property
    def _needed(self) -> list[_Unit]:
        """What shows before anything is weighed."""
        own = self._own.items()
        asked = (_Unit(number, index) for number, layout in own for index in layout.asked_units)
        needed = list(islice(asked, _FOREMOST_HITS))
        if self._outcome is Outcome.FAILED:
            last = len(self._layouts) - 1
            needed += (_Unit(last, index) for index in failure.ending(self._layouts[last]))
            met: set[str] = set()
            for number, layout in enumerate(self._layouts):
                needed += (_Unit(number, index) for index in failure.distinct_errors(layout, met))
        return needed

    @cached_property
    def _ranked(self) -> list[_Unit]:
        weighed: list[tuple[float, int, int]] = []
        for number, layout in self._own.items():
            is_first, is_last = number == 0, number == len(self._layouts) - 1
            weights = Weights(layout, self._outcome)
            weights.weigh(is_first=is_first, is_last=is_last)
            self._explains[number] = weights.explains
            weighed += ((-weight, number, index) for index, weight in weights.of.items())
        return [*self._needed, *(_Unit(number, index) for _, number, index in sorted(weighed))]

    def _chosen(self, allowance: int) -> _Choice:
        if allowance not in self._choices:
            frames = sum(layout.frame(allowance) for layout in self._layouts)
            self._choices[allowance] = self._take(self._ranked, allowance - frames)
        return self._choices[allowance]

    def _take(self, ranked: Iterable[_Unit], room: int) -> _Choice:
        """Each unit with its owners, as far as they fit."""
        shown: list[set[int]] = [set() for _ in self._layouts]
        size = misses = 0
        for number, index in ranked:
            layout, chosen = self._layouts[number], shown[number]
            if index in chosen:
                continue
            if misses > _MOST_MISSES:
                break
            new = {index, *layout.owners(index)}
            if (error := self._explains.get(number, {}).get(index)) is not None:
                new.update(layout.owners(error), [error])
            new -= chosen
            cost = 0
            for unit in new:
                beside = (unit - 1 in chosen or unit - 1 in new) + (unit + 1 in chosen)
                cost += layout.cost(unit) + MARKER_COST * (1 - beside)
            if size + cost <= room:
                size += cost
                chosen |= new
            else:
                misses += 1
        return _Choice(shown, size, is_all=not misses)

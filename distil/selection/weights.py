"""How much each unit of a text tells. This is the only ranking that lines have."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import chain, islice, takewhile, zip_longest

from distil.selection import failure
from distil.selection.layout import Layout
from distil.selection.shapes import RECURRING
from distil.structure.outliers import odd_lines, odd_rows
from distil.structure.verdicts import Verdict, is_passing

_ASKED = 100.0
_END = 70.0
_ERROR = 60.0
_ODD = 30.0
_FIRST_LINE = _TROUBLE = 20.0
_SAMPLE = 12.0
_LANDMARK = 10.0
_QUIET_END = 4.5  # It brings the last few lines, and no more.
_REST = 3.0
_LEAST_IN_A_LOG = 2.5  # A log's view ends where nothing weighs more.
_FADING = 10  # units of one class, after which the next weighs half as much
_MOST_REPEATS = 24  # lines of one shape that may show in a log
_MOST_COMPARED = 300  # lines of one family, among which other places are looked for
_MOST_SUMMARIES = 8
_MOST_EXPLAINED = 40  # errors
_MOST_RANKED = 5000  # units of one class; no budget shows more
_MOST_NEW = 400  # families of a log
_NEIGHBOURS = 6  # lines on each side, against which a line is odd or not
_FEW_NEW_LINES = 40
_FOR_REMARKS = 600  # characters


class Outcome(Enum):
    FAILED = auto()
    PASSED = auto()
    UNKNOWN = auto()


class Weights:
    """`of` has the weight of each unit that is worth showing at all."""

    def __init__(self, layout: Layout, outcome: Outcome) -> None:
        self.of: dict[int, float] = {}
        self.explains: dict[int, int] = {}  # for a unit beside an error, that error
        self._layout = layout
        self._shapes = layout.shapes
        self._outcome = outcome
        self._least = _LEAST_IN_A_LOG if layout.is_log else 0.0

    def weigh(self, *, is_first: bool, is_last: bool) -> None:
        """The layout is the first or the last of its result, or neither, or both."""
        layout, outcome = self._layout, self._outcome
        self._raise_each(layout.asked_units, _ASKED)
        self._weigh_ends(is_first=is_first, is_last=is_last)
        if outcome is Outcome.FAILED or not layout.quotes:
            self._weigh_verdicts()
        if outcome is Outcome.PASSED:
            self._weigh_remarks()
            return
        if outcome is Outcome.UNKNOWN:
            self._weigh_variants()
        if not layout.quotes:
            self._weigh_news()
        self._weigh_the_rest()

    def _raise(self, index: int, weight: float) -> None:
        if weight > self.of.get(index, self._least):
            self.of[index] = weight

    def _raise_each(self, indexes: Iterable[int], weight: float) -> None:
        """The best come first, and the first few bring their records."""
        for nth, index in enumerate(indexes):
            self._raise(index, weight / (1 + nth / _FADING))
            for near in self._own(self._layout.record(index) if nth < _FADING else ()):
                self._raise(near, weight / 2 / (1 + nth))

    def _own(self, indexes: Iterable[int]) -> list[int]:
        """In a log, without passing tests and the stack frames of libraries."""
        if not self._layout.is_log:
            return list(indexes)
        messages = self._layout.units.messages
        not_passing = (index for index in indexes if not is_passing(messages[index]))
        return [index for index in not_passing if not failure.is_in_a_library(messages, index)]

    def _weigh_ends(self, *, is_first: bool, is_last: bool) -> None:
        if is_first:
            self._raise(0, _FIRST_LINE)
        ending = failure.ending(self._layout) if is_last else []
        for distance, index in enumerate(ending):
            self._raise(index, _END / (1 + distance))
        # After a failed step, a CI service may go on to clean up.
        verdicts = self._shapes.verdicts if self._outcome is Outcome.FAILED else {}
        exits = [index for index, said in verdicts.items() if said > Verdict.GOOD_SUMMARY]
        for index in exits[-1:]:
            self._explain(index, _END, is_end=True)
        for index in ending[:1] if self._layout.is_log or self._outcome is Outcome.FAILED else ():
            is_failing = self._outcome is Outcome.FAILED and not exits
            self._explain(index, _END if is_failing else _QUIET_END, is_end=True)

    def _weigh_verdicts(self) -> None:
        """The first of each error, warning and summary, then others that have a new place."""
        layout, shapes = self._layout, self._shapes
        has_failed = self._outcome is Outcome.FAILED
        excused = failure.in_passed_steps(layout) if has_failed else set()
        summaries = [i for i, said in shapes.verdicts.items() if said is Verdict.GOOD_SUMMARY]
        for nth, index in enumerate(reversed(summaries[-_MOST_SUMMARIES:])):
            self._raise(index, _ERROR / (1 + nth))
        others = [i for i, said in shapes.verdicts.items() if said is not Verdict.GOOD_SUMMARY]
        weights = {}
        for index, novelty in islice(self._novelties(others), _MOST_RANKED):
            said = shapes.verdicts[index]
            # Where a run has failed, what is far from its errors is only set-up.
            weight = _ERROR if said.is_failure else _TROUBLE / (3 if has_failed else 1)
            lateness = 0.6 + 0.4 * index / len(layout)
            weights[index] = weight * novelty * lateness * (0.2 if index in excused else 1)
            self._raise(index, weights[index])
        for index in sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_EXPLAINED]:
            if has_failed and not shapes.verdicts[index].is_failure:
                continue
            if layout.is_log:
                self._explain(index, weights[index], is_end=False)
            else:
                self._raise_each([index], weights[index])

    def _novelties(self, indexes: Iterable[int]) -> Iterator[tuple[int, float]]:
        """For each line, from 1 down, by how many like it come before it."""
        shapes, messages = self._shapes, self._layout.units.messages
        met: Counter[object] = Counter()
        for index in indexes:
            family = shapes.families[index]
            if met[family] > _MOST_COMPARED:
                continue
            # A trace, and some compilers, give an error's place below it.
            place = failure.place_below(messages, index)
            speaker = self._layout.speaker(index)
            shape = speaker, shapes.of[index], place and shapes.of[place]
            line = speaker, messages[index], place and messages[place]
            met.update((shape, line, family))
            crowding = 0.3 if shapes.verdicts[index].is_failure else 0.7
            if met[shape] <= _MOST_REPEATS:
                yield index, 1 / (met[line] ** 2 * met[shape] ** 0.5 * met[family] ** crowding)

    def _explain(self, index: int, weight: float, *, is_end: bool) -> None:
        met: Counter[int] = Counter()
        for near, share in failure.explanation(self._layout, index, is_end=is_end):
            if weight * share < self._least:
                continue
            family = self._shapes.families[near]
            met[family] += 1
            if not is_end and weight * share / met[family] ** 0.5 > self.of.get(near, 0):
                self.explains[near] = index
            self._raise(near, weight * share / met[family] ** 0.5)

    def _weigh_news(self) -> None:
        """One line of each family. The more that its neighbours repeat, the odder a rare one is."""
        layout, shapes, messages = self._layout, self._shapes, self._layout.units.messages
        families = [family for family in shapes.members if messages[family].strip()]
        rare = [f for f in families if len(shapes.members[f]) < RECURRING]
        crowds = self._crowds(rare)
        # A log's conclusions come late, and a document's early.
        rare.sort(key=lambda index: (crowds[index], -index if layout.is_log else index))
        recurring = [f for f in families if len(shapes.members[f]) >= RECURRING]
        recurring.sort(key=lambda family: -len(shapes.members[family]))
        if self._outcome is Outcome.FAILED:
            failing = {shapes.families[i] for i, said in shapes.verdicts.items() if said.is_failure}
            errors = [family for family in recurring if family in failing]
            self._raise_each(self._odd_values(errors[:2]), _ERROR)
        else:
            self._raise_each(chain(self._odd_values(recurring[:4]), layout.odd()), _ODD / 3)
        if self._outcome is Outcome.FAILED and len(rare) > _FEW_NEW_LINES:
            # The other new lines of a long run that failed are its set-up.
            alone = takewhile(lambda index: crowds[index] <= 2, rare[:_FEW_NEW_LINES])
            self._raise_each(self._own(alone), _ODD / 4)
            return
        rare = self._own(rare[:_MOST_NEW])
        self._raise_each([index for index in rare if crowds[index] <= _NEIGHBOURS], _ODD)
        for index in rare if layout.is_log else ():
            self._raise(index, _REST * (1 + 2 * index / len(messages)))
        self._weigh_samples(self._own(recurring[:_MOST_NEW]))

    def _weigh_remarks(self) -> None:
        """Of a build that passed: a few short lines that are not routine, the latest first."""
        layout, room = self._layout, _FOR_REMARKS
        largest = max(self._shapes.members.values(), key=len)
        own = (index for index in reversed(range(len(layout))) if index not in layout.routine)
        rare = (i for i in own if len(self._shapes.members[self._shapes.families[i]]) < RECURRING)
        for index in chain(islice(self._odd_values([largest[0]]), 1), rare):
            if layout.cost(index) <= _FOR_REMARKS / 4:
                if (room := room - layout.cost(index)) < 0:
                    break
                self._raise(index, _REST)

    def _weigh_samples(self, families: list[int]) -> None:
        """Many families that open with the same word are most often one, with names that recur."""
        met: Counter[tuple[str, ...]] = Counter()
        for family in families:
            opening = tuple(self._layout.units.messages[family].split()[:1])
            met[opening] += 1
            self._raise(family, _SAMPLE / met[opening] ** 0.6)

    def _weigh_variants(self) -> None:
        """Lines that differ from many others in one word."""
        messages = self._layout.units.messages
        not_passing = (index for index in odd_lines(messages) if not is_passing(messages[index]))
        self._raise_each(islice(not_passing, _FADING), 2 * _ODD)

    def _crowds(self, rare: list[int]) -> dict[int, int]:
        """For each rare family, how many lines around its first are rare, with that one."""
        is_rare = bytearray(len(self._layout))
        for index in chain.from_iterable(map(self._shapes.members.__getitem__, rare)):
            is_rare[index] = True
        return {i: is_rare.count(1, max(0, i - _NEIGHBOURS), i + _NEIGHBOURS + 1) for i in rare}

    def _odd_values(self, families: list[int]) -> Iterator[int]:
        """Among like lines, a rare value is an event, even if it is a number."""
        messages = self._layout.units.messages
        for family in families:
            lines = self._shapes.members[family]
            odd = odd_rows(messages[index].split() for index in lines)
            yield from (lines[row] for row, _ in odd[:4])

    def _weigh_the_rest(self) -> None:
        """Landmarks, and then a unit from each group in turn."""
        for nth, index in enumerate(islice(self._layout.landmarks(), _MOST_RANKED)):
            self._raise(index, _LANDMARK / (1 + nth / 60))
        if self._layout.is_log:
            return
        routine = self._layout.routine
        groups = ((i for i in group if i not in routine) for group in self._layout.groups())
        turns = (i for turn in zip_longest(*groups) for i in turn if i is not None)
        for nth, index in enumerate(islice(turns, 4 * _MOST_RANKED)):
            self._raise(index, _REST / (1 + nth / 20))

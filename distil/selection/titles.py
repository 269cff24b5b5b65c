"""Finds the titles in a run's output: of its steps, tests, threads and folders."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator

from distil.patterns import regex
from distil.selection.shapes import RECURRING, Shapes
from distil.structure.verdicts import is_passing
from distil.words import indent

# A line between rules, or after one; a command that is echoed; a CI service's mark for a step.
_MARKED = regex(
    r" {0,12}(?:\[[A-Z]+\] )?"
    r"(?:(([=_*#-])\2)(?!(?<=-)>)[=_*#>-]*(?:[ <]|(?<!#)\[)+(?!PASS|SKIP|ok\b)(?=\W{0,3}\w)"
    r"|(##\[(?:group|section)\]|::group::|section_start:|travis_fold:start:|\[Pipeline\] \{ \("
    r"|Step (?=\d+/\d+ )|TASK \[|> Task |> (?=\S+@\d)|Entering |\$ (?=\w)))"
)
_MOST_LEVELS = 3
_SHORT_TITLE = 4  # words
_MOST_SERIES = 40
_MOST_COMPARED = 50  # lines of a family


class Titles:
    def __init__(self, messages: list[str], shapes: Shapes) -> None:
        self._messages = messages
        found = map(_MARKED.match, map(messages.__getitem__, shapes.counts))
        marks = {shape: mark for shape, mark in zip(shapes.counts, found) if mark}
        self._marked = shapes.lines_of(marks)
        self._by_style: dict[str, list[int]] = {}  # the first to occur is the outermost
        for index in self._marked:
            mark = marks[shapes.of[index]]
            self._by_style.setdefault(mark[1] or mark[3], []).append(index)
        unmarked = (each for each in _openers(messages, shapes) if shapes.of[each[0]] not in marks)
        self._series = sorted(unmarked, key=len, reverse=True)[:_MOST_SERIES]

    def marked_over(self, index: int) -> list[int]:
        """The marked titles that this line stands under, the outermost first."""
        found: list[int] = []
        for lines in self._by_style.values():
            above = bisect_right(lines, index)
            # An outer title ends the stretch of an inner one.
            if above and (not found or lines[above - 1] > found[-1]):
                found.append(lines[above - 1])
        return found[-_MOST_LEVELS:]

    def over(self, index: int) -> list[int]:
        """With those that are known only by how they recur."""
        series = [lines for lines in self._series if lines[0] <= index][:2]
        return [*self.marked_over(index), *(each[bisect_right(each, index) - 1] for each in series)]

    def names_in(self, first: int, last: int) -> Iterator[str]:
        """Of the outermost marked titles among these lines."""
        for lines in self._by_style.values():
            if inside := lines[bisect_left(lines, first) : bisect_left(lines, last)][:20]:
                for message in map(self._messages.__getitem__, inside):
                    mark = _MARKED.match(message)
                    yield message[mark.end() if mark else 0 :].strip("=_*#-<>[] ")
                return


def _openers(messages: list[str], shapes: Shapes) -> Iterator[list[int]]:
    """Families whose lines stand apart, each name something else, and are short or lead alike."""
    families, count = shapes.families, len(messages)
    cycles: list[list[int]] = []
    for family, lines in shapes.members.items():
        if not 2 <= len(lines) <= count / 3 or lines[1] - lines[0] < 3:
            continue
        some = lines[:_MOST_COMPARED]
        if len({messages[index].strip() for index in some}) < max(2, 0.8 * len(some)):
            continue
        if family in shapes.verdicts or is_passing(messages[family]) or _are_parts(some, messages):
            continue
        sequels = Counter(families[index + 1] for index in some if index + 1 < count)
        has_one_sequel = max(sequels.values()) >= max(2, 0.7 * len(some))
        is_short = len(some) >= RECURRING and _is_a_name(messages[family])
        if family in sequels or not (has_one_sequel or (is_short and _are_far_apart(some))):
            continue
        # Of the families that take turns, such as `Entering` and `Leaving`, the first is the title.
        if not any(_alternate(earlier, lines) for earlier in cycles[-_MOST_SERIES:]):
            cycles.append(lines)
            yield lines


def _is_a_name(line: str) -> bool:
    """A heartbeat, such as `pool active=2`, is as short, but owns nothing."""
    return len(line.split()) <= _SHORT_TITLE and "=" not in line


def _are_far_apart(lines: list[int]) -> bool:
    return min(below - above for above, below in zip(lines, lines[1:])) >= RECURRING


def _are_parts(lines: list[int], messages: list[str]) -> bool:
    """What is indented right below another line is a part of a stretch, and does not open one."""
    below = [index for index in lines if index and messages[index - 1].strip()]
    parts = [
        i for i in below if messages[i][:1] == "\t" or indent(messages[i]) > indent(messages[i - 1])
    ]
    return len(parts) > len(lines) / 2


def _alternate(earlier: list[int], later: list[int]) -> bool:
    return later[0] < earlier[1] and abs(len(earlier) - len(later)) <= 1 + len(earlier) / 10

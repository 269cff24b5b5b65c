"""The layout of lines that start with a path: each path is said once, and keeps a count."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from distil.lazy import cached_property
from distil.ranges import gaps
from distil.selection.layout import MARKER_COST, Layout, Units
from distil.spans import Draft, Span, clip, count_note, fold_lines
from distil.view import FOLDED, Folded, Loss
from distil.words import shared_start

_SAID_ONCE = Loss("each path said once")
_SHORTEST_ROOT = 8
_DEEPEST = 16  # folders; deeper paths are counted under their ancestor at this depth
_LONGEST_SHOWN = 300  # characters of a line, where not all lines show
_FOR_COUNTS = 0.9  # of an allowance, at most


class Group(NamedTuple):
    """Lines `first:last`, each of which starts with `prefix` or is a separator."""

    prefix: str
    first: int
    last: int


class PathLines(Layout):
    """`starts` has the start of each line, and the end. `counted` sums the lines that count."""

    quotes = is_list = True
    noun = "path"

    def __init__(
        self,
        text: str,
        hits: Callable[[], list[int]],
        starts: Sequence[int],
        groups: list[Group],
        counted: Sequence[int],
    ) -> None:
        super().__init__(text, hits)
        self._starts = starts
        self.counted = counted
        self.finest = groups
        self._levels = [groups]
        self._firsts = [group.first for group in groups]
        shared = shared_start([group.prefix for group in groups])
        root = shared[: shared.rfind("/") + 1]
        self._root = root if len(groups) > 1 and len(root) >= _SHORTEST_ROOT else ""

    @cached_property
    def units(self) -> Units:
        lines = self.text.removesuffix("\n").split("\n")
        messages = [
            line.removeprefix(prefix)
            for prefix, first, last in self.finest
            for line in lines[first:last]
        ]
        return Units(self._starts, messages)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def group_of(self, index: int) -> Group:
        return self.finest[bisect_right(self._firsts, index) - 1]

    def groups(self) -> Iterable[Iterable[int]]:
        return (range(first, last) for _, first, last in self.finest)

    def cost(self, index: int) -> int:
        return min(super().cost(index), _LONGEST_SHOWN)

    def frame(self, allowance: int) -> int:
        return sum(map(self._heading_cost, self._level(allowance)))

    def _heading_cost(self, group: Group) -> int:
        return len(group.prefix) - len(self._root) + MARKER_COST

    def _level(self, allowance: int) -> list[Group]:
        """The finest groups, by file or by folder, of which each can have its count."""
        level, room = 0, allowance * _FOR_COUNTS
        while len(groups := self._levels[level]) > 1 and (
            len(groups) * MARKER_COST > room or sum(map(self._heading_cost, groups)) > room
        ):
            level += 1
            if level == len(self._levels):
                self._levels.append(_coarser(groups, self._root))
        return groups

    def lossless(self) -> Draft:
        spans = [span for group in self.finest for span in self._spans(group, [])]
        return Draft([*self._root_line(), *spans], (_SAID_ONCE,))

    def draw(self, shown: set[int], allowance: int) -> Draft:
        if len(shown) == len(self):
            return self.lossless()
        spans, ordered, visible = self._root_line(), sorted(shown), self.counted[len(self)]
        for group in self._level(allowance):
            inside = ordered[
                bisect_right(ordered, group.first - 1) : bisect_right(ordered, group.last - 1)
            ]
            between = gaps(((index, index + 1) for index in inside), group.first, group.last)
            # One short line costs less than its count would.
            hidden = [(a, b) for a, b in between if b - a > 1 or self.cost(a) > 2 * MARKER_COST]
            visible -= sum(self.counted[last] - self.counted[first] for first, last in hidden)
            spans += self._spans(group, hidden, clips=True)
        total = Loss(f"{visible} of {count_note(self.counted[len(self)], self.noun)}")
        return Draft(spans, (total, *self.remarks(), _SAID_ONCE))

    def remarks(self) -> Iterable[Loss]:
        """For the header, on how to read the markers."""
        return ()

    def note(self, first: int, last: int) -> str:
        count = self.counted[last] - self.counted[first]
        return count_note(count, self.noun) if count else ""

    def note_under(self, heading: str, first: int, last: int) -> str:
        """Where the heading may be that of a folder above the lines' own groups."""
        return self.note(first, last)

    def _root_line(self) -> list[Span]:
        return [Span(0, 0, f"[in {self._root}]\n")] if self._root else []

    def _spans(
        self, group: Group, hidden: list[tuple[int, int]], *, clips: bool = False
    ) -> Iterator[Span]:
        text, starts = self.text, self._starts
        name, size = group.prefix[len(self._root) :], group.last - group.first
        is_headed = bool(name) and (bool(hidden) or (size > 1 and len(name) * size > 12))
        if is_headed:
            yield Span(starts[group.first], starts[group.first], name + ":\n")
        done = group.first
        for first, last in [*hidden, (group.last, group.last)]:
            for index in range(done, first):
                start, end = starts[index], starts[index + 1]
                if text.startswith(group.prefix, start):
                    yield from self._line(start, end, group.prefix if is_headed else "", clips)
            if first < last:
                note = self.note_under(group.prefix, first, last)
                fold = fold_lines(text, starts[first], starts[last], Folded(note))
                yield fold._replace(lead=" " * is_headed)
            done = last

    def _line(self, start: int, end: int, heading: str, clips: bool) -> Iterator[Span]:
        rest = start + len(heading or self._root)
        if heading and not heading.endswith("/"):
            rest += 1  # the separator after a file's name
            yield Span(start, rest, "" if self.text[rest : rest + 1].isdigit() else " ")
        elif rest > start:
            # A folder's own line would be left empty.
            yield Span(start, rest, " " * bool(heading) + "." * (not self.text[rest:end].strip()))
        kept = clip((rest, end), _LONGEST_SHOWN) if clips else [(rest, end)]
        if len(kept) > 1:
            near = [
                (max(rest, at - 100), min(end, at + 200)) for at in self.asked if rest <= at < end
            ]
            for low, high in gaps(sorted([*kept, *near[:3]]), rest, end):
                yield Span(low, high, " ", FOLDED, " ")


def _coarser(groups: list[Group], root: str) -> list[Group]:
    """Move the deepest groups up to their folder, and join the neighbours that then match."""
    depths = [0 if g.prefix == root else g.prefix.count("/", 0, -1) + 1 for g in groups]
    deepest = max(1, min(max(depths), _DEEPEST))
    merged: list[Group] = []
    for depth, (prefix, first, last) in zip(depths, groups):
        if depth >= deepest:
            folders = prefix.split("/", deepest - 1)[:-1]
            prefix = max(root, "/".join([*folders, ""]), key=len)
        if merged and merged[-1].prefix == prefix:
            first = merged.pop().first
        merged.append(Group(prefix, first, last))
    return merged

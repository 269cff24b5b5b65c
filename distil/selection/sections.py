"""The layout of a document: sentences and paragraphs, under headings of several depths."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from distil.lazy import cached_property
from distil.selection.layout import Layout

BODY = 9  # the depth of a unit that is no heading


class Sections(Layout):
    quotes = True

    @cached_property
    def depths(self) -> Sequence[int]:
        """For each unit."""
        raise NotImplementedError

    @cached_property
    def _headings(self) -> list[int]:
        return [index for index, depth in enumerate(self.depths) if depth < BODY]

    @cached_property
    def _outer(self) -> dict[int, int]:
        """For each heading that has one, the heading that it is under."""
        outer, stack = {}, []  # type: dict[int, int], list[int]
        for heading in self._headings:
            while stack and self.depths[stack[-1]] >= self.depths[heading]:
                stack.pop()
            if stack:
                outer[heading] = stack[-1]
            stack.append(heading)
        return outer

    def owners(self, index: int) -> Iterator[int]:
        above = bisect_right(self._headings, index)
        heading = self._headings[above - 1] if above else None
        while heading is not None:
            yield heading
            heading = self._outer.get(heading)

    def landmarks(self) -> Iterable[int]:
        return sorted(self._headings, key=self.depths.__getitem__)

    def groups(self) -> Iterable[Iterable[int]]:
        return map(range, [0, *self._headings], [*self._headings, len(self)])

    def names(self, first: int, last: int) -> Iterable[str]:
        headings = self._headings
        inside = headings[bisect_left(headings, first) : bisect_left(headings, last)]
        outermost = min(map(self.depths.__getitem__, inside), default=BODY)
        named = (index for index in inside if self.depths[index] == outermost)
        return (self.units.messages[index].strip("# ")[:50] for index in named)

"""What a kind tells the selector about a text: its units, their owners, and how to spell them."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from distil.lazy import cached_property
from distil.ranges import Range, gaps
from distil.selection.shapes import Shapes
from distil.selection.titles import Titles
from distil.spans import MARKER_CHARS, Draft, Span, count_note, fold_lines, listed
from distil.view import Folded

MARKER_COST = 2 * MARKER_CHARS  # with its note
_FEWEST_NOTED = 8  # lines; the marker of fewer needs no note
_MOST_SORTS = 3


class Units(NamedTuple):
    """Lines, or parts of long ones."""

    starts: Sequence[int]  # of each in the text, and then the text's end
    messages: list[str]  # each without its margin and its line break


class Layout:
    """A kind overrides `units`, and whatever else it knows better. It never chooses what shows."""

    # Its lines are quoted from elsewhere. Each is new, and an error among them did not happen.
    quotes = False
    is_list = False  # its lines are all of one sort, whatever their words
    is_build = False  # it was run for its effect
    is_log = False  # a line that is like one which shows is not worth its room

    def __init__(self, text: str, hits: Callable[[], list[int]] = list) -> None:
        self.text = text
        self._hits = hits
        self._notes: dict[Range, str] = {}

    @cached_property
    def asked(self) -> list[int]:
        """The places in the text that were asked about, the best first."""
        return self._hits()

    @cached_property
    def asked_units(self) -> list[int]:
        return list(dict.fromkeys(map(self.unit_at, self.asked)))

    @cached_property
    def units(self) -> Units:
        raise NotImplementedError

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.units.messages)

    @cached_property
    def titles(self) -> Titles:
        return Titles(self.units.messages, self.shapes)

    def __len__(self) -> int:
        return len(self.units.messages)

    def unit_at(self, position: int) -> int:
        return max(0, min(bisect_right(self.units.starts, position), len(self)) - 1)

    def speaker(self, index: int) -> str:
        """The name in the margin, such as a container's."""
        return ""

    def owners(self, index: int) -> Iterable[int]:
        """The units without which this one would seem to belong to another heading."""
        return ()

    def record(self, index: int) -> Iterable[int]:
        """The few units that are read together with this one."""
        return ()

    def landmarks(self) -> Iterable[int]:
        """The units by which a reader finds the rest, such as headings, the outermost first."""
        return ()

    def groups(self) -> Iterable[Iterable[int]]:
        """Sections, files or the like, which take turns for the room that is left."""
        return [range(len(self))]

    def odd(self) -> Iterable[int]:
        """The units that stand out by something other than their words."""
        return ()

    @cached_property
    def routine(self) -> set[int]:
        """The units that nobody reads, which fold even where there is room for them."""
        return set()

    def cost(self, index: int) -> int:
        """In characters."""
        return len(self.units.messages[index].strip()) + 2

    def frame(self, allowance: int) -> int:
        """The characters that it takes before any unit shows."""
        return 0

    def lossless(self) -> Draft:
        return self.respelled(range(len(self)))

    def tidy(self) -> Draft:
        """Where all of it shows, but what nobody reads may go."""
        return self.lossless()

    def respelled(self, shown: Iterable[int]) -> Draft:
        """A briefer spelling of these units, which are in order."""
        return Draft()

    def draw(self, shown: set[int], allowance: int) -> Draft:
        starts = self.units.starts
        hidden = [gap for gap in self.gaps_in(shown) if self.is_worth_a_marker(*gap)]
        visible = (index for run in gaps(hidden, 0, len(self)) for index in range(*run))
        spans, losses = self.respelled(visible)
        folds: list[Span] = [
            fold_lines(self.text, starts[first], starts[last], Folded(self._note(first, last)))
            for gap in hidden
            for first, last in self._by_lines(*gap)
        ]
        return Draft(sorted([*spans, *folds], key=lambda span: span[:2]), losses)

    def gaps_in(self, shown: set[int]) -> Iterator[Range]:
        return gaps(((index, index + 1) for index in sorted(shown)), 0, len(self))

    def is_worth_a_marker(self, first: int, last: int) -> bool:
        return last - first > 40 or sum(map(self.cost, range(first, last))) > 2 * MARKER_COST

    def opens_line(self, index: int) -> bool:
        start = self.units.starts[index]
        return start in (0, len(self.text)) or self.text[start - 1] == "\n"

    def _by_lines(self, first: int, last: int) -> list[Range]:
        """The rest of a long line apart from the lines below, or they would read as more of it."""
        cut = next((index for index in range(first, last) if self.opens_line(index)), first)
        return [(start, end) for start, end in ((first, cut), (cut, last)) if start < end]

    def line_count(self, first: int, last: int) -> int:
        """Of these units, if they are whole lines, and else 0."""
        if not (self.opens_line(first) and self.opens_line(last)):
            return 0
        return self.text.count("\n", self.units.starts[first], self.units.starts[last] - 1) + 1

    def _note(self, first: int, last: int) -> str:
        """A view is drawn several times on the way to its budget."""
        if (first, last) not in self._notes:
            self._notes[first, last] = self.note(first, last)
        return self._notes[first, last]

    def note(self, first: int, last: int) -> str:
        """What a marker says of the units that it hides."""
        count = self.line_count(first, last)
        if count == last - first and not self.quotes and self.continues(first, last):
            return f"{count} more like this"
        names: Iterable[str] = list(self.names(first, last)) if count else []
        if count < _FEWEST_NOTED and not names:
            return ""
        if not (names or self.quotes):
            names = self.sorts(first, last)
        return listed(count_note(count, "line"), names)

    def continues(self, first: int, last: int) -> bool:
        """Whether all these lines are like the one above them."""
        families = self.shapes.families
        is_alike = first > 0 and families[first - 1] == families[first]
        return is_alike and families[first:last].count(families[first]) == last - first

    def names(self, first: int, last: int) -> Iterable[str]:
        """Of the headings among these units."""
        return ()

    def sorts(self, first: int, last: int) -> Iterator[str]:
        """The words that open most of these lines."""
        counts: Counter[str] = Counter()
        for family, count in Counter(self.shapes.families[first:last]).most_common(10):
            counts[self._opening(family)] += count
        del counts[""]
        usual = [words for words, n in counts.most_common(_MOST_SORTS) if n > (last - first) / 10]
        yield from usual
        if usual and sum(counts[words] for words in usual) < 0.9 * (last - first):
            yield "\u2026"

    def _opening(self, family: int) -> str:
        words = self.units.messages[family][:100].split()[:2]
        fixed = [word.strip(":,[]\"'") for word in words if self.shapes.is_fixed(word)]
        return " ".join(word for word in fixed if word.isalpha())

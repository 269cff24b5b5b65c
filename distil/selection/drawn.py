"""Shows a failure that lies inside code, a diff or data, which have drawings of their own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from distil.lazy import cached_property
from distil.ranges import Range, gaps, join
from distil.selection.output import Output
from distil.spans import Draft, Plan, Span
from distil.view import FOLDED


class Drawn(Output):
    """A stretch that its own kind draws. The selector only opens its folds where a failure is."""

    def __init__(self, text: str, plan: Plan) -> None:
        super().__init__(text)
        self._plan = plan

    @cached_property
    def routine(self) -> set[int]:
        return set()

    def lossless(self) -> Draft:
        return self._plan.lossless()

    def tidy(self) -> Draft:
        return (self._plan.tidy or self._plan.lossless)()

    def draw(self, shown: set[int], allowance: int) -> Draft:
        return self.revealing(self._plan.within(allowance), shown)

    def revealing(self, draft: Draft, shown: Iterable[int]) -> Draft:
        starts = self.units.starts
        kept = join((starts[index], starts[index + 1]) for index in shown)
        spans = [part for span in draft.spans for part in _around(self.text, span, kept)]
        return draft._replace(spans=spans)


def _around(text: str, span: Span, kept: list[Range]) -> Iterator[Span]:
    """A fold or a cut, less what is kept. What only respells its text stays as it is."""
    inside = [
        (max(a, span.start), min(b, span.end)) for a, b in kept if a < span.end and span.start < b
    ]
    hides = span.why is not None or not span.lead
    if not (hides and any(text[start:end].strip() for start, end in inside)):
        yield span
        return
    for start, end in gaps(inside, span.start, span.end):
        if not text[start:end].isspace():
            lead = span.lead if start == span.start else ""
            trail = "\n" if text[end - 1] == "\n" else span.trail
            yield Span(start, end, lead, FOLDED, trail) if span.why else Span(start, end, "\n")

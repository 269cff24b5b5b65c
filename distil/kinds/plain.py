"""Text of no known kind: all of it, or past the budget its head, its tail and the focus."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from distil.kinds.kind import Kind, Passage, always
from distil.ranges import LONGEST_LINE, Range
from distil.spans import Draft, Plan, fold_rest, take
from distil.words import around


def plan_plain(passage: Passage, notable: Callable[[], list[int]] = list) -> Plan:
    """`notable` gives more places that should show."""
    text = passage.text

    def draft(allowance: int) -> Draft:
        if allowance >= len(text):
            return Draft()
        places = passage.salient + notable()
        focused = take((around(text, place) for place in places), allowance * 2 // 3)
        return Draft(fold_rest(text, take(_then_ends(text, focused, allowance), allowance)))

    return Plan(Draft, draft)


def _then_ends(text: str, first: list[Range], allowance: int) -> Iterator[Range]:
    """After `first`, lines from the head and the tail in turn; a long line comes in pieces."""
    yield from first
    step = max(16, min(LONGEST_LINE, allowance // 4))
    head, tail = 0, len(text)
    while head < tail:
        stop = text.find("\n", head, head + step) + 1 or min(tail, head + step)
        yield head, stop
        start = text.rfind("\n", max(0, tail - step), tail - 1) + 1 or max(stop, tail - step)
        if start < tail:
            yield start, tail
        head, tail = stop, start


# With no proof of a structure, a conversation hides nothing below its ceiling.
TEXT = Kind("text", (), always, plan_plain, budget=25_000, budget_alone=4000)

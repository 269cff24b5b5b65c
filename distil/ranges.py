"""Stretches of a text, from a start to just before an end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate

Range = tuple[int, int]
LONGEST_LINE = 400  # a ranked line shows this much of itself


def line_at(text: str, position: int) -> Range:
    """The line that holds a position, with its line break."""
    return text.rfind("\n", 0, position) + 1, text.find("\n", position) + 1 or len(text)


def lines_of(text: str, start: int = 0, end: int | None = None) -> Iterator[Range]:
    end = len(text) if end is None else end
    while start < end:
        stop = text.find("\n", start, end) + 1 or end
        yield start, stop
        start = stop


def line_starts(lines: Iterable[str]) -> Iterator[int]:
    """Of lines that were split at their breaks, and then where another would start."""
    return accumulate([len(line) + 1 for line in lines], initial=0)


def join(ranges: Iterable[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def gaps(kept: Iterable[Range], start: int, end: int) -> Iterator[Range]:
    """What lies between sorted ranges."""
    for kept_start, kept_end in kept:
        if kept_start > start:
            yield start, kept_start
        start = max(start, kept_end)
    if start < end:
        yield start, end

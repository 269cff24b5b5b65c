"""Finds, among other output, the runs of lines that each start with a path."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Callable

from distil.patterns import regex
from distil.ranges import Range, line_at, lines_of
from distil.structure.log_signs import is_run_report

_PROBES = 12
_PATH_FIRST = regex(
    r"(?![/*#]{2}|/\*)[^\s(=]{0,400}(?:[/\\]|\w[:-]\d|\.\w+:)|[-dl][-r][-w]|[^\n=(]{1,200}\.\w+:\d"
)
_SHORTEST_RUN = 4  # lines of search results or paths that count as a command's own output
_MOST_RUNS = 12
_LONGEST_MIXTURE = 100_000  # characters; a longer text is judged by a sample


@lru_cache(maxsize=2)  # several kinds ask in turn
def _opens_with_paths(sample: str) -> bool:
    probes = {line_at(sample, len(sample) * step // _PROBES) for step in range(_PROBES)}
    return any(_PATH_FIRST.match(sample, *line) for line in probes)


def path_runs(text: str, sample: str, belong: Callable[[list[str]], list[bool]]) -> Iterator[Range]:
    """The runs of the lines that `belong`, where they are much of the text."""
    if not _opens_with_paths(sample):
        return
    marks = belong(sample.removesuffix("\n").split("\n"))
    share = sum(marks) / len(marks)
    if share < 0.2 or is_run_report(sample):  # the paths in a log are for its ranking to judge
        return
    if len(text) > _LONGEST_MIXTURE:
        yield from [(0, len(text))] if share > 0.8 else []
        return
    if len(sample) < len(text):
        marks = belong(text.removesuffix("\n").split("\n"))
    groups = groupby(zip(lines_of(text), marks), key=lambda line: line[1])
    runs = [[line for line, _ in group] for belongs, group in groups if belongs]
    spans = [(run[0][0], run[-1][1]) for run in runs if len(run) >= _SHORTEST_RUN]
    # So many are not several commands' output, but parts of one report.
    yield from spans if len(spans) <= _MOST_RUNS else ()

"""Line-number gutters."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from distil.patterns import regex
from distil.ranges import line_at
from distil.unwrap.notices import is_notice

_NUMBERED = regex(r" {0,8}\d{1,9}(\t|\u2192| \| |\||: |:)| {1,8}\d{1,9}(  | )")
_PROBES = 8
_SHORTEST_RUN = 3


class Run(NamedTuple):
    """Lines `start:end` of a text, numbered one by one from `first`. `text` has no gutter."""

    start: int
    end: int
    first: int
    separator: str
    text: str


@cache
def _patterns(separator: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    # Harnesses trim the end of a blank line, which can take the separator with it.
    bare = re.escape(separator.rstrip())
    gutter = rf"\n {{0,8}}(\d{{1,9}})(?:{re.escape(separator)}|(?:{bare})?(?=\n|\Z))"
    return re.compile(gutter), re.compile(rf"\n(?!{gutter[2:]})")


def find_runs(text: str, start: int, end: int) -> list[Run]:
    """The numbered runs of `text[start:end]`, when they make up enough of it to be a gutter."""
    separators = []
    if text.count("\n", start, end) < _SHORTEST_RUN - 1:
        return []
    for probe in range(_PROBES):
        line = text.rfind("\n", start, start + (end - start) * probe // _PROBES) + 1
        if match := _NUMBERED.match(text, max(line, start), end):
            separators.append(match[1] or match[2])
    for longer, shorter in ((": ", ":"), ("  ", " ")):
        if longer in separators:
            separators.append(shorter)
    best: list[Run] = []
    best_size = 0
    for separator in dict.fromkeys(separators):
        runs = _runs(text, start, end, separator)
        size = sum(run.end - run.start for run in runs)
        if size > best_size and _is_gutter(text, start, end, runs, size):
            best, best_size = runs, size
    return best


def _runs(text: str, start: int, end: int, separator: str) -> list[Run]:
    gutter, ending = _patterns(separator)
    padded = "\n" + text[start:end]  # position N in it is just before `text[start + N]`
    runs: list[Run] = []
    position = 0
    while match := gutter.search(padded, position):
        stop = ending.search(padded, match.start() + 1)
        position = stop.start() if stop else len(padded)
        pieces = gutter.split(padded[match.start() : position])
        numbers, lines = list(map(int, pieces[1::2])), pieces[2::2]
        breaks = [0, *(i for i in range(1, len(numbers)) if numbers[i] != numbers[i - 1] + 1)]
        if len(numbers) < _SHORTEST_RUN * len(breaks) or 0 in numbers:
            continue
        begin = start + match.start()
        if separator in ("\t", "|") and _is_id_column(text, begin, lines, separator):
            continue
        for low, high in zip(breaks, [*breaks[1:], len(numbers)]):
            finish = min(end, start + position)
            if high < len(numbers):
                finish = begin
                for _ in range(low, high):
                    finish = text.index("\n", finish) + 1
            body = "\n".join(lines[low:high]) + "\n" * (
                text[finish - 1] == "\n" or not lines[high - 1]
            )
            runs.append(Run(begin, finish, numbers[low], separator, body))
            begin = finish
    return runs


def _is_gutter(text: str, start: int, end: int, runs: list[Run], size: int) -> bool:
    """Dictionaries, YAML and compilers number lines too, but with other lines right above them."""
    if runs[0].separator in "\t\u2192":
        return size >= (end - start) / 4
    ends = [start, *(run.end for run in runs)]
    above = (
        text[done : run.start].rstrip("\n").rpartition("\n")[2] for done, run in zip(ends, runs)
    )
    return size >= (end - start) * 0.6 and all(not line or is_notice(line) for line in above)


def _is_id_column(text: str, begin: int, lines: list[str], separator: str) -> bool:
    """Whether the numbers are the first column of a table: all its rows have as many cells."""
    cells = {line.count(separator) + 1 for line in lines[:20]}
    above = text[line_at(text, begin - 1)[0] : begin] if begin else ""
    indented = any(line.startswith(separator) for line in lines[:20])
    return len(cells) == 1 and (
        cells == {above.count(separator)} or (cells != {1} and not indented)
    )

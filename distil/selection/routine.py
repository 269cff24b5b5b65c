"""The lines of a run's output that nobody reads: passing tests, progress, and exact repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from distil.patterns import regex
from distil.selection.shapes import RECURRING, Shapes
from distil.structure.verdicts import PASSING_WORDS, is_passing

_SET_UP = regex(
    r"\s*(?:platform \w+ -- |(?:cachedir|rootdir|configfile|plugins|asyncio|benchmark|testpaths"
    r"|metadata|timeout(?: \w+)?): |hypothesis profile |=== (?:RUN|PAUSE|CONT) |\[ RUN )"
)
_SKIPPED = regex(r"\b(?:SKIP(?:PED)?|XFAIL)\b|\.\.\. ?(?:skipped|ignored)|# skip|^\s*\u25cb")
# These may stand for any number of tests.
_DOTS = regex(r"^\s*(?:(?:\S+ )?[.sx]+ *(?:\[.*)?|PASS)$")
# A tool says what it is doing. What it removes, or finds missing, is news.
_PROGRESS = regex(
    r"[\W\d]{0,24}(?:(?i:download|unpack|install|compil|build|collect|fetch|sett|select|prepar"
    r"|extract|copy|link|pull|resolv|load|read|writ|generat|(?:pre)?process|check|pars|us|count"
    r"|compress|receiv|scann|index)ing|Downloaded|Requirement already satisfied:|Get:\d+) (?!.*;$)"
)
_MOST_CHANGES = 20
_PERCENTAGE = regex(r"\d%")


def passes_and_set_up(messages: list[str], shapes: Shapes) -> list[int]:
    set_up = (shape for shape in shapes.counts if _SET_UP.match(messages[shape]))
    passing = (shape for shape in shapes.having(PASSING_WORDS) if is_passing(messages[shape]))
    return shapes.lines_of([*passing, *set_up])


def is_progress(line: str) -> bool:
    return _PROGRESS.match(line) is not None


def progress(messages: list[str], shapes: Shapes, *, is_build: bool) -> Iterator[int]:
    """The lines of families that only report progress. In a build, every family does."""
    reporting = (lines for shape, lines in shapes.counts.items() if is_progress(messages[shape]))
    for family, lines in shapes.members.items() if is_build or sum(reporting) >= RECURRING else ():
        if len(lines) >= RECURRING and (is_build or _reports_progress(messages, family, lines)):
            yield from lines[1:]


def _reports_progress(messages: list[str], family: int, lines: list[int]) -> bool:
    """Lines that differ only in their numbers may be measurements, which are read."""
    if not is_progress(messages[family]):
        return False
    words = zip(*(messages[index].split() for index in lines[: 2 * RECURRING]))
    varying = (column[0] for column in words if len(set(column)) > 1)
    has_names = any(word.strip("(['\"./")[:1].isalpha() and "=" not in word for word in varying)
    return has_names or _PERCENTAGE.search(messages[family]) is not None


def repeats(messages: list[str]) -> Iterator[int]:
    """The lines that the text has had before, letter for letter, and has again and again."""
    counts = Counter(messages)
    met: set[str] = set()
    around = zip(["", *messages], messages, [*messages[1:], ""])
    for index, (above, message, below) in enumerate(around):
        is_a_change_of_state = message and above != message and message == below
        if message in met and not is_a_change_of_state:
            yield index
        elif counts[message] > 2:
            met.add(message)


def changes_of_state(shapes: Shapes) -> list[int]:
    """The first line of each long run of one shape, if the text has only a few such runs."""
    starts, index = [], 0
    for _, run in groupby(shapes.of):
        length = len(list(run))
        starts += [index] if length >= RECURRING else []
        index += length
    return starts if len(starts) <= _MOST_CHANGES else []


def tally_of_passes(lines: Iterable[str]) -> str | None:
    """Such as `22 ok, 3 skipped`, if these lines are all passes or set-up."""
    passes, skips, has_dots, has_set_up = 0, 0, False, False
    for line in filter(str.strip, lines):
        if _SET_UP.match(line):
            has_set_up = True
        elif not is_passing(line):
            return None
        elif _DOTS.search(line):
            has_dots = True
        elif _SKIPPED.search(line):
            skips += 1
        else:
            passes += 1
    said = ["no failures"] if has_dots else [f"{passes} ok"] if passes else []
    said += [f"{skips} skipped"] if skips else []
    return ", ".join(said) or ("set-up" if has_set_up else None)

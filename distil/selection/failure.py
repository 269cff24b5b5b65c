"""What must show of a failure, and what explains it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from distil.patterns import regex
from distil.selection.layout import Layout
from distil.structure.verdicts import SUCCESS_WORDS, Verdict, is_passing, says_success
from distil.words import indent

_ENDING_LINES = 3
_MOST_ENDING_UNITS = 8  # A long line is several units.
_MOST_OF_A_FAMILY = 2000  # characters of errors that differ only in a name
_MOST_DISTINCT = 3000  # errors; no view has room for more
_NUMBER = regex(r"[\da-f]{8,}|\d+")
_PLACE = regex(r"\.\w{1,5}[:(]\d")
_LIBRARY_FRAME = regex(
    r"\s*(?:(?:at |File \"|from |\d+: |[./]).*(?:site-packages|dist-packages|node_modules"
    r"|node:internal|/lib/python\d|<frozen |/rustc/|/\.cargo/|/gems/|/go/src/|\(node:[\w/]+:\d)"
    r"|at (?:java|jdk|sun|org\.junit)\.)"
)
_WORD = regex(r"\w")
_LOCATION = regex(r"\.(?<=\w\.)[a-z]{1,4}(?::\d+|\", line \d+|\(\d+,)")
_BELOW_AN_ERROR, _ABOVE_AN_ERROR, _ABOVE_THE_END = 40, 10, 40  # lines
_USUAL = 20  # lines of a family, of which only the nearest few explain anything
_MOST_USUAL = 4
_LONGEST_STACK = 300


def ending(layout: Layout) -> list[int]:
    """The last lines that have words, the very last first."""
    found: list[int] = []
    messages, lines = layout.units.messages, 0
    for index in range(len(messages) - 1, -1, -1):
        if lines == _ENDING_LINES or len(found) == _MOST_ENDING_UNITS:
            break
        if _WORD.search(messages[index]):
            found.append(index)
            lines += layout.opens_line(index)
    return found


def message_of(error: str) -> str:
    """Two errors are the same if they differ only in numbers, ids and paths."""
    words = (word for word in error.split() if "/" not in word and "\\" not in word)
    return _NUMBER.sub("", " ".join(word for word in words if not _PLACE.search(word)))


def place_below(messages: list[str], index: int) -> int | None:
    """The next line of the program's own, if it names a place in a file."""
    below = next(_neighbours(messages, index, 1), None)
    return below if below is not None and _LOCATION.search(messages[below]) else None


def distinct_errors(layout: Layout, met: set[str]) -> list[int]:
    """One line for each error that is not in `met`. Each family has one before any has two."""
    shapes, messages = layout.shapes, layout.units.messages
    failures = [(index, said) for index, said in shapes.verdicts.items() if said.is_failure]
    # Of an error, the first is the cause. Of a summary or an exit status, the last one holds.
    ordered = [index for index, said in reversed(failures) if said is not Verdict.ERROR]
    ordered += [index for index, said in failures if said is Verdict.ERROR]
    lines_met: set[str] = set()
    in_family: Counter[int] = Counter()
    ranked = []
    for index in ordered:
        if len(met) == _MOST_DISTINCT:
            break
        family = shapes.families[index]
        if in_family[family] >= _MOST_OF_A_FAMILY:
            continue
        speaker = layout.speaker(index)
        if speaker + messages[index] in lines_met:
            continue
        lines_met.add(speaker + messages[index])
        if (message := speaker + message_of(messages[index])) not in met:
            met.add(message)
            ranked.append((in_family[family], index))
            in_family[family] += len(messages[index])
    return [index for _, index in sorted(ranked, key=lambda pair: pair[0])]


def in_passed_steps(layout: Layout) -> set[int]:
    """The errors after which the next word on how things went is good."""
    messages, found = layout.units.messages, set()
    successes = layout.shapes.lines_of(layout.shapes.having(SUCCESS_WORDS))
    verdicts = {i: Verdict.GOOD_SUMMARY for i in successes if says_success(messages[i])}
    verdicts.update(layout.shapes.verdicts)
    has_passed = False
    for index in sorted(verdicts, reverse=True):
        if verdicts[index] > Verdict.ERROR:
            has_passed = verdicts[index] is Verdict.GOOD_SUMMARY
        elif has_passed:
            found.add(index)
    return found


def explanation(layout: Layout, index: int, *, is_end: bool) -> Iterator[tuple[int, float]]:
    """The lines around a failure, each with how much it is likely to explain, from 0 to 1.

    An error is explained by what follows it, and the end by what led up to it.
    """
    messages, shapes = layout.units.messages, layout.shapes
    reaches = {-1: _ABOVE_THE_END} if is_end else {1: _BELOW_AN_ERROR, -1: _ABOVE_AN_ERROR}
    width = indent(messages[index])
    most_usual = _MOST_USUAL if is_end or shapes.verdicts[index].is_failure else 0
    for step, reach in reaches.items():
        share, usual = 0.7, 0
        for near in islice(_neighbours(messages, index, step), reach):
            line, said = messages[near], shapes.verdicts.get(near, Verdict.NONE)
            is_inside = len(line) - len(line.lstrip(" \t>")) > width
            is_usual = not is_inside and len(shapes.members[shapes.families[near]]) > _USUAL
            usual += is_usual
            if (is_usual and usual > most_usual) or (is_end and said >= Verdict.ERROR):
                share *= 0.85 if is_usual else 1
                continue
            # Another error has an explanation of its own.
            if said >= Verdict.ERROR or is_passing(line):
                break
            yield near, share * (1.4 if _LOCATION.search(line) else 1)
            share *= 0.95 if is_inside or is_end else 0.85


def _neighbours(messages: list[str], index: int, step: int) -> Iterator[int]:
    """The lines in one direction, less blank ones and the stack frames of libraries."""
    stop = min(len(messages), max(-1, index + step * _LONGEST_STACK))
    for near in range(index + step, stop, step):
        if messages[near].strip() and not is_in_a_library(messages, near):
            yield near


def is_in_a_library(messages: list[str], index: int) -> bool:
    # Python prints a frame's source, and carets, under it.
    for frame in (index - 1, index - 2):
        is_frame = frame >= 0 and messages[frame].lstrip().startswith('File "')
        if is_frame and indent(messages[index]) > indent(messages[frame]):
            return _LIBRARY_FRAME.match(messages[frame]) is not None
    return _LIBRARY_FRAME.match(messages[index]) is not None

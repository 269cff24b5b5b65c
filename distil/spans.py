"""What planners return: edits to a text, with no marker syntax and no handle."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Callable, NamedTuple

from distil.ranges import LONGEST_LINE, Range, gaps, join, lines_of
from distil.view import Folded, Loss, Why

MARKER_CHARS = 16  # what a marker costs, in characters of ordinary text


class Span(NamedTuple):
    """Replace `start:end` with `lead`; given a `why`, with `lead`, a marker and `trail`."""

    start: int
    end: int
    lead: str = ""
    why: Why | None = None
    trail: str = ""
    name: str | None = None


class Draft(NamedTuple):
    """Sorted spans that do not overlap, and the unmarked changes that the header must announce."""

    spans: Sequence[Span] = ()
    losses: tuple[Loss, ...] = ()


class Plan(NamedTuple):
    """`lossless()` hides nothing. `within(allowance)` shows about that many characters at most."""

    lossless: Callable[[], Draft]
    within: Callable[[int], Draft]
    language: str | None = None  # of a skeleton
    parser: str | None = None
    tidy: Callable[[], Draft] | None = None  # hides only what nobody reads, such as passing tests

    @classmethod
    def fixed(cls, draft: Draft) -> Plan:
        return cls(lambda: draft, lambda allowance: draft)

    @classmethod
    def of_lines(cls, text: str, ranked: Iterable[int]) -> Plan:
        """Show the lines with these indexes in `text.split("\\n")`, the best first, as they fit."""
        lines = list(lines_of(text))
        pieces = [piece for index in ranked if index < len(lines) for piece in clip(lines[index])]

        def tally(start: int, end: int) -> str:
            count = text.count("\n", start, end - 1) + 1
            return count_note(count, "line") if count > 1 else ""

        return cls(Draft, lambda allowance: Draft(fold_rest(text, take(pieces, allowance), tally)))


def fold_lines(text: str, start: int, end: int, why: Why) -> Span:
    """A fold whose marker keeps the line break that ended the hidden text."""
    return Span(start, end, "", why, "\n" if text[end - 1] == "\n" else "")


def clip(line: Range, longest: int = LONGEST_LINE) -> list[Range]:
    """A line, or the two ends of a long one."""
    start, end = line
    if end - start <= longest + 4 * MARKER_CHARS:
        return [line]
    return [(start, start + longest * 3 // 4), (end - longest // 4, end)]


def take(ranked: Iterable[Range], allowance: int) -> list[Range]:
    """The best ranges that fit the allowance, joined and in the text's order."""
    chosen: set[Range] = set()
    edges: set[int] = set()
    for unit in ranked:
        if unit in chosen:
            continue
        start, end = unit
        allowance -= end - start + (0 if start in edges or end in edges else MARKER_CHARS)
        if allowance < 0:
            break
        chosen.add(unit)
        edges.update(unit)
    return join(chosen)


def fold_rest(
    text: str, kept: Sequence[Range], tally: Callable[[int, int], str] = lambda start, end: ""
) -> list[Span]:
    """Fold all but `kept`, except gaps that are cheaper to show than to mark."""
    return [
        fold_lines(text, start, end, Folded(tally(start, end)))
        for start, end in gaps(kept, 0, len(text))
        if end - start > 2 * MARKER_CHARS
    ]


def count_note(count: int, noun: str) -> str:
    plural = noun + "es" if noun.endswith("ch") else noun + "s"
    return f"{count} {noun if count == 1 else plural}"


def listed(count: str, names: Iterable[str], room: int = 60) -> str:
    """A count, and as many distinct names as fit a marker's note."""
    shown: list[str] = []
    for name in islice(names, 200):
        if name in shown or not name.isprintable() or "(" in name or ")" in name:
            continue
        if (room := room - len(name) - 2) < 0:
            shown.append("\u2026")
            break
        shown.append(name)
    return f"{count}: {', '.join(shown)}" if shown[:1] not in ([], ["\u2026"]) else count


def even_share(sizes: list[int], total: int) -> int:
    """The cap on each size that brings their sum to `total`."""
    for index, size in enumerate(sorted(sizes)):
        share = total // (len(sizes) - index)
        if size >= share:
            return share
        total -= size
    return total + max(sizes)

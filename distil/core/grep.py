"""Every match of a pattern in an original, with their total."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from distil import worker
from distil.data.matching import LONGEST_LINE, SPECIAL, Found, FoundRows, find_in_each
from distil.errors import UsageError, WorkerError
from distil.markers import Address
from distil.ranges import join, line_starts
from distil.spans import count_note
from distil.structure import json_source
from distil.unwrap.document import Original, Section, unwrap

_SECONDS, _CHARACTERS_A_SECOND = 1, 5e5
_MOST_PATHS = 200
_SPACE_AFTER = str.maketrans({":": r":\s*", ",": r",\s*"})


class Matches(NamedTuple):
    total: str  # such as `12 of 450 records match`; empty if nothing does
    text: str
    heading: str = ""  # the first line of the text, where it names the columns of all the rest


def matches_in(originals: Sequence[Original], pattern: str) -> list[Matches]:
    if not pattern:
        raise UsageError("the grep pattern is empty")
    contents = [unwrap(original).content for original in originals]
    texts = [section.text for sections in contents for section in sections]
    found = _find(texts, pattern)
    if not any(map(any, found)) and '":' in pattern:  # A view spells JSON with no spaces.
        found = _find([t if "{" in t else "" for t in texts], pattern.translate(_SPACE_AFTER))
    remaining = iter(found)
    return [_spelled(list(zip(sections, remaining))) for sections in contents]


def _find(texts: list[str], pattern: str) -> list[Found]:
    if not SPECIAL.search(pattern):
        return find_in_each(texts, pattern)
    # A pattern can backtrack for ever, and only the worker can be stopped.
    seconds = _SECONDS + sum(map(len, texts)) / _CHARACTERS_A_SECOND
    try:
        return worker.run(seconds, find_in_each, texts, pattern)
    except WorkerError as error:
        raise UsageError(f"the search was stopped ({error}): use a simpler pattern") from error


def _spelled(found: list[tuple[Section, Found]]) -> Matches:
    tables = [table for _, (own, _) in found for table in own]
    others = sum(len(places) for _, (_, places) in found)
    # Lines around a match help to place one or two. Among many, they only bury the matches.
    context = 0 if tables or others > 10 else 1 if others > 3 else 2
    blocks = []
    for section, (own, places) in found:
        lines = _Lines(section) if own or places else None
        blocks += [lines.rows(table) for table in own] if lines else []
        blocks += lines.blocks(places, context) if lines else []
    totals = [f"{len(rows)} of {count_note(count, 'record')}" for _, count, rows in tables]
    totals += [count_note(others, "other place" if tables else "place")] * bool(others)
    total = " and ".join(totals[:8]) + " and more" * (len(totals) > 8)
    heading = tables[0][0] if len(tables) == 1 and not others else ""
    text = ("--\n" if context or tables else "").join(blocks)
    return Matches(total and f"matches in {total}", text, heading)


class _Lines:
    def __init__(self, section: Section) -> None:
        self._section = section
        self._lines = section.text.removesuffix("\n").split("\n")
        self._starts = list(line_starts(self._lines))

    def _index(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def _address(self, index: int) -> Address:
        number = self._section.first_line + index
        return Address(number, number, self._section.part)

    def rows(self, table: FoundRows) -> str:
        """Each after the number of the line where it starts, if the text has lines."""
        heading, _, rows = table
        indexes = [self._index(place) for place, _ in rows]
        has_lines = len(self._lines) > 1 and all(
            place - self._starts[index] < LONGEST_LINE for (place, _), index in zip(rows, indexes)
        )
        numbers = (f"{self._address(index)}:" if has_lines else "" for index in indexes)
        lines = [number + row for number, (_, row) in zip(numbers, rows)]
        return "\n".join([*filter(None, [heading]), *lines, ""])

    def blocks(self, places: list[int], context: int) -> Iterator[str]:
        by_line: dict[int, list[int]] = {}
        for place in places:
            by_line.setdefault(self._index(place), []).append(place)
        text, last_line = self._section.text, len(self._lines)
        top = json_source.top_level(text) if places and text[:200].lstrip()[:1] in "[{" else None
        known: dict[int, json_source.Children] = {}
        near = ((max(0, at - context), min(last_line, at + context + 1)) for at in by_line)
        for number, (first, last) in enumerate(join(near)):
            # In JSON, a line alone does not tell whose value it is.
            inside = (place for at in range(first, last) for place in by_line.get(at, ()))
            named = islice(inside, 3 if number < _MOST_PATHS else 0)
            paths = [json_source.path_at(text, top, place, known) for place in named if top]
            title = [f"at {', '.join(dict.fromkeys(paths))}\n"] if any(paths) else []
            shown = (line for at in range(first, last) for line in self._shown(at, by_line.get(at)))
            yield "".join([*title, *shown])

    def _shown(self, index: int, places: list[int] | None) -> Iterator[str]:
        """A line, or of a long one the parts around its matches."""
        line, address, sign = self._lines[index], self._address(index), ":" if places else "-"
        if len(line) <= LONGEST_LINE:
            yield f"{address}{sign}{line}\n"
            return
        columns = [place - self._starts[index] for place in places or [self._starts[index]]]
        reach = LONGEST_LINE // 2
        for low, high in join((max(0, at - reach), min(len(line), at + reach)) for at in columns):
            part = address._replace(start_column=low + 1, end_column=high)
            yield f"{part}{sign}{line[low:high]}\n"

"""Which lines of a text are those of an earlier version, in order, as a diff would find."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from distil.conversation.seen.copies import is_anchor

_SHORTEST_MOVED = 3  # lines
_MOST_PLACES = 50  # of one line; more tell nothing


class Match(NamedTuple):
    """Lines `first:last` of the new text are the old ones at their index plus `shift`."""

    first: int
    last: int
    shift: int


def align(lines: Sequence[str | None], old: Mapping[int, str], shift: int) -> Iterator[Match]:
    """Start by expecting `shift`, and leave it only for lines that are surely elsewhere."""
    known = set(old.values())
    places: dict[str | None, list[int]] = {}
    index = done = 0
    floor = -1  # the old lines up to this one are used

    def match_at(index: int, shift: int) -> Match:
        first = last = index
        while last < len(lines) and lines[last] == old.get(last + shift, 0):
            last += 1
        while index < last and first > max(done, floor + 1 - shift):
            if lines[first - 1] != old.get(first - 1 + shift, 0):
                break
            first -= 1
        return Match(first, last, shift)

    while index < len(lines):
        line, found = lines[index], None
        if line in known and is_anchor(line):
            if line == old.get(index + shift):
                found = match_at(index, shift)
            # If the lines after it are in place, this one has only changed.
            elif match_at(index + 1, shift).last < min(len(lines), index + 1 + _SHORTEST_MOVED):
                for number, text in () if places else old.items():
                    places.setdefault(text, []).append(number)
                later = [number for number in places[line][:_MOST_PLACES] if number > floor]
                if later:
                    found = match_at(
                        index, min(later, key=lambda n: abs(n - index - shift)) - index
                    )
                    found = found if found.last - found.first >= _SHORTEST_MOVED else None
        if found is None:
            index += 1
            continue
        yield found
        index, done, shift, floor = (
            found.last,
            found.last,
            found.shift,
            found.last + found.shift - 1,
        )


def inside_seams(matches: Sequence[Match], shift: int, *, ends_in_seam: bool) -> Iterator[Match]:
    """Each match, less the lines that border on a deletion."""
    for index, (first, last, own) in enumerate(matches):
        before = matches[index - 1].shift if index else shift
        below = matches[index + 1].shift > own if index + 1 < len(matches) else ends_in_seam
        yield Match(first + (own > before or (not first and own != before)), last - below, own)

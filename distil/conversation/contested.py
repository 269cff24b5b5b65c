"""Where the versions of a file that the model knows disagree.

An older result may still be referred to by name, but never for these lines.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Optional

from distil.patterns import regex

Lines = Sequence[Optional[str]]
Pair = tuple[Optional[str], Optional[str]]  # a line and the next; a deletion breaks one too

_SYNTAX = regex(r"\\[nt]|[\n/|#'\"\\^$*+?\[\]]")
_DELIMITED = regex(r"(?<=[/|#'\"^])(\w{1,80})(?=[/|#'\"$])")
_ADDRESS = regex(r"(?<![\w.])(\d{1,7})(?:[,:] ?(\+?)(\d{1,7}|\$))?(?= ?[acdis{\]])")
_PATTERN_RANGE = regex(r"/,(?:/[^/]*/|\+?\d+|\$) ?[cd]")
_FEWEST_SHARED = 3  # pairs, by which two texts overlap and do not just resemble each other


def pairs(lines: Lines) -> list[Pair]:
    return list(zip(lines, lines[1:]))


class Version:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    @cached_property
    def pairs(self) -> list[Pair]:
        return pairs(self._lines)

    @cached_property
    def landmarks(self) -> dict[Pair, int]:
        """The place of each pair that is long, and that it has only once."""
        counts = Counter(self.pairs)
        return {
            pair: index
            for index, pair in enumerate(self.pairs)
            if counts[pair] == 1 and len(f"{pair[0]}{pair[1]}".strip()) > 24
        }


class Contested:
    def __init__(self) -> None:
        self._pairs: set[Pair] = set()
        self._parts: set[str] = set()  # of lines
        self._uncompared: list[tuple[Version, Version]] = []

    def holds(self, lines: Lines, index: int) -> bool:
        while self._uncompared:
            self._compare(*self._uncompared.pop())
        near = pairs(lines[max(0, index - 1) : index + 2]) if self._pairs else ()
        line = lines[index] or ""
        return not self._pairs.isdisjoint(near) or any(part in line for part in self._parts)

    def replaced(self, old: str, new: str) -> None:
        """The first and the last line of what an edit takes out may be parts of lines."""
        before, after = ([None, *text.strip("\n").split("\n"), None] for text in (old, new))
        gone = set(pairs(before)) - set(pairs(after))
        self._pairs |= gone
        for end, edge in ((before[1], before[:3]), (before[-2], before[-3:])):
            if (part := (end or "").strip()) and not gone.isdisjoint(pairs(edge)):
                self._parts.add(part)

    def scripted(self, script: str, lines: Mapping[int, str]) -> None:
        """Whatever it quotes, and the lines that it gives by number or between two patterns."""
        quoted = {part.strip() for part in _SYNTAX.split(script)}
        self._parts |= {part for part in quoted if len(part) > 2 and not part.isalpha()}
        self._parts.update(_DELIMITED.findall(script))
        for first, plus, last in _ADDRESS.findall(script):
            top = int(first)
            bottom = int(last) + top * bool(plus) if last.isdigit() else top
            inside = (n for n in lines if top <= n and (n <= bottom or last == "$"))
            self._pairs.update((lines[n], lines.get(n + 1)) for n in inside)
        if _PATTERN_RANGE.search(script):
            self._pairs.update(pairs([lines[number] for number in sorted(lines)]))

    def superseded(self, old: Version, new: Version) -> None:
        """Two results that show the file. They are compared only if it comes to matter."""
        self._uncompared.append((old, new))

    def _compare(self, old: Version, new: Version) -> None:
        """Over the stretch in which they overlap."""
        shared = old.landmarks.keys() & new.landmarks.keys()
        if len(shared) >= _FEWEST_SHARED:
            places = sorted((old.landmarks[pair], new.landmarks[pair]) for pair in shared)
            (top, above), (bottom, below) = places[0], places[-1]
            stretch = old.pairs[max(0, top - above) : bottom + len(new.pairs) - below]
            self._pairs |= {pair for pair in set(stretch).difference(new.pairs) if None not in pair}

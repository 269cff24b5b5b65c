"""Which lines are alike, and what each says about how a run went.

Lines have one *shape* if they differ only in numbers and ids. Shapes are of one *family* if they
differ only in words that are rare in the text, such as names and paths. Each shape and each family
is known by the index of its first line.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, chain, compress

from distil.lazy import cached_property
from distil.patterns import regex
from distil.structure import verdicts
from distil.structure.verdicts import LONGEST_READ, Verdict

# Digits, their padding and the letters of hexadecimal go, so that ids make no difference.
_VARYING = b"0123456789abcdef "
_BETWEEN_WORDS = bytes.maketrans(b"(),=", b"    ")
_PLAIN_WORD = regex(rb"[^A-Za-z0-9\x80-\xff]*[A-Za-z\x80-\xff]\D*")
_MANY_NAMES = 4  # in one line; with more, their number tells nothing
RECURRING = 5  # lines, from which a word, a shape or a family is one that the text repeats


def _encoded(lines: Iterable[str]) -> bytes:
    """Bytes are much quicker to translate and to search."""
    return "\n".join(lines).encode("utf-8", "surrogatepass")


class Shapes:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        firsts: dict[bytes, int] = {}
        masked = _encoded(lines).translate(None, _VARYING).split(b"\n")
        self.of = list(map(firsts.setdefault, masked, range(len(lines))))
        self.counts = Counter(self.of)
        self._firsts = list(self.counts)
        self._samples = _encoded([lines[first][:LONGEST_READ] for first in self._firsts])

    @cached_property
    def _grouped(self) -> tuple[list[int], set[bytes]]:
        """The family of each line, and the words that are the fixed parts of lines."""
        lines = list(map(bytes.split, self._samples.translate(_BETWEEN_WORDS).split(b"\n")))
        counts = Counter(chain.from_iterable(lines))
        usual = set(compress(counts, map(RECURRING.__le__, counts.values())))
        usual.update(*compress(lines, map(RECURRING.__le__, self.counts.values())))
        usual = set(filter(_PLAIN_WORD.fullmatch, usual))
        is_usual = usual.__contains__
        members: dict[tuple[object, ...], list[int]] = {}
        for shape, words in zip(self._firsts, lines):
            if fixed := tuple(filter(is_usual, words)):
                names = len(words) - len(fixed)
                if names <= 2 * len(fixed) + 2:
                    key = fixed, names if names < _MANY_NAMES else _MANY_NAMES
                    members.setdefault(key, []).append(shape)
        family_of: dict[int, int] = {}
        for shapes in members.values():
            if len(shapes) >= RECURRING:
                family_of.update(dict.fromkeys(shapes, shapes[0]))
        return list(map(family_of.get, self.of, self.of)), usual

    @cached_property
    def families(self) -> list[int]:
        """For each line."""
        return self._grouped[0]

    def is_fixed(self, word: str) -> bool:
        return _encoded([word]) in self._grouped[1]

    @cached_property
    def members(self) -> dict[int, list[int]]:
        """The lines of each family."""
        members: dict[int, list[int]] = {family: [] for family in dict.fromkeys(self.families)}
        for index, family in enumerate(self.families):
            members[family].append(index)
        return members

    def lines_of(self, shapes: Iterable[int]) -> list[int]:
        wanted = set(shapes)
        if all(self.counts[shape] == 1 for shape in wanted):
            return sorted(wanted)
        return list(compress(range(len(self.of)), map(wanted.__contains__, self.of)))

    @cached_property
    def _sample_ends(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self._samples.split(b"\n")]))

    @cached_property
    def _beyond_ascii(self) -> bytes:
        """Most often it is next to nothing, and so rules out a foreign word at once."""
        return self._samples.translate(None, bytes(range(128)))

    def having(self, words: Iterable[str], *, in_any_case: bool = False) -> set[int]:
        """The shapes that have one of these words. One line of each speaks for the others."""
        samples = self._samples.lower() if in_any_case else self._samples
        ends, found = self._sample_ends, set()
        for word in map(str.encode, words):
            position = samples.find(word) if word.isascii() or word in self._beyond_ascii else -1
            while position >= 0:
                found.add(nth := bisect_right(ends, position + len(word) - 1))
                position = samples.find(word, ends[nth] - 1)
        return set(map(self._firsts.__getitem__, found))

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """By line, in order, for those that state a warning or more."""
        lines = self._lines
        alarmed = self.having(verdicts.ALARM_WORDS, in_any_case=True)
        varying = {shape for shape in alarmed if verdicts.turns_on_a_number(lines[shape])}
        by_shape = {shape: verdicts.verdict_of(lines[shape]) for shape in alarmed}
        found = {}
        for index in self.lines_of(varying.union(s for s in alarmed if by_shape[s] > Verdict.NONE)):
            shape = self.of[index]
            verdict = verdicts.verdict_of(lines[index]) if shape in varying else by_shape[shape]
            if verdict > Verdict.NONE:
                found[index] = verdict
        return found

"""Lines that start with a path: say each path once, and past the budget keep a count for each."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

from distil.patterns import regex
from distil.ranges import gaps
from distil.spans import MARKER_CHARS, Draft, Plan, Span, clip, count_note, fold_lines
from distil.view import FOLDED, Folded, Loss
from distil.words import shared_start

_SAID_ONCE = Loss("each path said once")
_OWN_NUMBERS = Loss("A-B count this output's lines")
_DEFINITION = regex(r":[ \t]{0,40}(?:(?:export|pub|async) ){0,2}(?:def|class|function|func|fn) \w")
_CONTEXT = 6  # lines
_MOST_DEFINITIONS = 20
_SHORTEST_ROOT = 8
_DEEPEST = 16  # folders; deeper paths are counted under their ancestor at this depth


class Group(NamedTuple):
    """Lines `first:last`, each of which starts with `prefix` or is a separator."""

    prefix: str
    first: int
    last: int


class PathLines:
    """`starts` has the start of each line, and the end. `counted` sums the lines that count."""

    def __init__(
        self,
        text: str,
        starts: array[int],
        groups: list[Group],
        counted: array[int] | range,
        noun: str,
        hits: Callable[[], list[int]],
    ) -> None:
        self._text = text
        self._starts = starts
        self._counted = counted
        self._noun = noun
        self._hits = hits
        self._levels = [groups]
        shared = shared_start([group.prefix for group in groups])
        root = shared[: shared.rfind("/") + 1]
        self._root = root if len(groups) > 1 and len(root) >= _SHORTEST_ROOT else ""

    @cached_property
    def _focused(self) -> list[int]:
        return [bisect_right(self._starts, hit) - 1 for hit in self._hits()]

    def _cost(self, group: Group) -> int:
        return len(group.prefix) - len(self._root) + 2 * MARKER_CHARS

    def _level(self, allowance: int) -> list[Group]:
        """The finest groups, by file or by folder, of which each can have its count."""
        level = 0
        while len(groups := self._levels[level]) > 1 and (
            len(groups) * MARKER_CHARS > allowance or sum(map(self._cost, groups)) > allowance
        ):
            level += 1
            if level == len(self._levels):
                self._levels.append(_coarser(groups, self._root))
        return groups

    @property
    def plan(self) -> Plan:
        return Plan(lambda: self._draft(len(self._text)), self._draft)

    def _draft(self, allowance: int) -> Draft:
        groups, count = self._levels[0], len(self._starts) - 1
        said_once = sum(len(g.prefix) * (g.last - g.first - 1) + len(self._root) for g in groups)
        whole = len(self._text) - said_once <= allowance
        if whole:
            shown = set(range(count))
        else:
            groups = self._level(allowance)
            shown = self._choose(groups, allowance - sum(map(self._cost, groups)))
        spans = [Span(0, 0, f"[in {self._root}]\n")] if self._root else []
        for group in groups:
            spans += self._spans(group, shown, whole)
        # The matches have line numbers of their own, which a marker's must not be taken for.
        counted = self._counted
        visible = sum(counted[index + 1] - counted[index] for index in shown if not whole)
        total = Loss(f"{visible} of {count_note(counted[count], self._noun)}")
        counting = () if whole else (total,) if self._noun == "path" else (total, _OWN_NUMBERS)
        return Draft(spans, (*counting, _SAID_ONCE))

    def _choose(self, groups: list[Group], allowance: int) -> set[int]:
        firsts = [group.first for group in groups]
        # One short line costs less than its count would.
        sizes = ((g, self._starts[g.last] - self._starts[g.first] - len(g.prefix)) for g in groups)
        shown = {g.first for g, size in sizes if g.last - g.first == 1 and size < 2 * MARKER_CHARS}
        for index in self._order(groups):
            if index not in shown:
                group = groups[bisect_right(firsts, index) - 1]
                lines = self._with_context(index, group, _CONTEXT if len(groups) <= 8 else 1)
                new = [near for near in lines if near not in shown]
                for near in new:
                    line = self._starts[near] + len(group.prefix), self._starts[near + 1]
                    allowance -= sum(end - start for start, end in clip(line, 200)) + 2
                if allowance < 0:
                    break
                shown.update(new)
        return shown

    def _with_context(self, index: int, group: Group, reach: int) -> range:
        """A match and the few lines around it, each of which would else need a marker."""
        counted, first, last = self._counted, index, index + 1
        while first > max(group.first, index - reach) and counted[first] == counted[first - 1]:
            first -= 1
        while last < min(group.last, index + reach) and counted[last + 1] == counted[last]:
            if self._text.startswith("--\n", self._starts[last]):
                break
            last += 1
        after_break = self._text.rfind("\n--\n", self._starts[first], self._starts[index]) + 1
        return range(bisect_right(self._starts, after_break) - 1 if after_break else first, last)

    def _order(self, groups: list[Group]) -> Iterator[int]:
        """The focus and definitions; then groups take turns, matches before their context."""
        yield from self._focused
        for found in islice(_DEFINITION.finditer(self._text), _MOST_DEFINITIONS):
            yield bisect_right(self._starts, found.start()) - 1
        counted = self._counted
        for wanted in (1, 0):
            turns = [
                (i for i in range(first, last) if counted[i + 1] - counted[i] == wanted)
                for _, first, last in groups
            ]
            for turn in zip_longest(*turns):
                yield from (index for index in turn if index is not None)

    def _spans(self, group: Group, shown: set[int], whole: bool) -> Iterator[Span]:
        text, starts = self._text, self._starts
        lines = [] if whole else sorted(i for i in shown if group.first <= i < group.last)
        visible = range(group.first, group.last) if whole else lines
        name = group.prefix[len(self._root) :]
        size = group.last - group.first
        headed = bool(name) and (len(visible) < size or (size > 1 and len(name) * size > 12))
        if headed:
            yield Span(starts[group.first], starts[group.first], name + ":\n")
        done = group.first
        hidden = [] if whole else gaps(((i, i + 1) for i in lines), group.first, group.last)
        for first, last in [*hidden, (group.last, group.last)]:
            for index in range(done, first):
                start, end = starts[index], starts[index + 1]
                if text.startswith(group.prefix, start):
                    yield from self._line(start, end, group.prefix if headed else "", whole)
            if first < last:
                hidden_count = self._counted[last] - self._counted[first]
                note = count_note(hidden_count, self._noun) if hidden_count else ""
                yield fold_lines(text, starts[first], starts[last], Folded(note))._replace(
                    lead=" " * headed
                )
            done = last

    def _line(self, start: int, end: int, heading: str, whole: bool) -> Iterator[Span]:
        rest = start + len(heading or self._root)
        if heading and not heading.endswith("/"):
            rest += 1  # the separator after a file's name
            yield Span(start, rest, "" if self._text[rest : rest + 1].isdigit() else " ")
        elif rest > start:
            # A folder's own line would be left empty.
            yield Span(start, rest, " " * bool(heading) + "." * (not self._text[rest:end].strip()))
        is_asked = not whole and bisect_right(self._starts, start) - 1 in self._focused[:5]
        pieces = [] if whole else clip((rest, end), 2000 if is_asked else 200)
        if len(pieces) > 1:
            yield Span(pieces[0][1], pieces[1][0], " ", FOLDED, " ")


def _coarser(groups: list[Group], root: str) -> list[Group]:
    """Move the deepest groups up to their folder, and join the neighbours that then match."""
    depths = [0 if g.prefix == root else g.prefix.count("/", 0, -1) + 1 for g in groups]
    deepest = max(1, min(max(depths), _DEEPEST))
    merged: list[Group] = []
    for depth, (prefix, first, last) in zip(depths, groups):
        if depth >= deepest:
            folders = prefix.split("/", deepest - 1)[:-1]
            prefix = max(root, "/".join([*folders, ""]), key=len)
        if merged and merged[-1].prefix == prefix:
            first = merged.pop().first
        merged.append(Group(prefix, first, last))
    return merged

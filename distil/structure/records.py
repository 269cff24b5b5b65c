"""The engine for records: every head before any body, and no line without those that own it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

from distil.patterns import regex
from distil.ranges import Range, gaps
from distil.spans import MARKER_CHARS, Span, count_note, fold_lines, listed
from distil.structure.outliers import odd_lines
from distil.structure.tree import Tree, opening_word
from distil.view import Folded

_FOLD_COST = 2 * MARKER_CHARS
_MOST_HEADS = 200
_SMALL_RECORD = 600  # characters; such a one shows whole, or not at all
NAMING = regex(r"(?i)[\s\"'<-]*(?:name|title|id|subject)[\"']?\s*[:=>]")
_KEY = regex(r"[\s\"'<#*-]*([^\W\d][\w./-]{1,40})")
_ALARM = regex(
    r"(?<![\w./-])(?:(?i:error|fail(?:ed|ure)?|fatal|critical|panic|unhealthy|denied|conflict)"
    r"|[A-Z]\w{2,40}(?:Error|Exception)(?=: ))(?![\w./=-]|\W{1,4}(?:null|false|None|0)\b)"
)
# Each alarm holds one of these, and they are far quicker to find.
_ALARM_WORDS = "rror RROR ail AIL atal ritical anic healthy denied onflict xception".split()
_TEST_TOTAL = regex(r" (?<=\d )(?:passed|failed|passing|failing)\b")
_MOST_TOTALS = 40
_VARYING = regex(r"[0-9a-f]{6,}|\d+", re.ASCII)


class Selection:
    """The nodes that show. `spelled` has a briefer text for some, which may be empty."""

    def __init__(self, tree: Tree, allowance: int, spelled: Mapping[int, str]) -> None:
        self.room = allowance
        self._tree = tree
        self._spelled = spelled
        self._shown: set[int] = set()

    def add(self, indexes: Iterable[int], leave: int = 0) -> bool:
        """All of them with their ancestors, if that leaves so much room, and else none."""
        new: set[int] = set()
        shown, cost = self._shown, 0
        for index in indexes:
            while index >= 0 and index not in shown and index not in new:
                beside = sum(near in shown or near in new for near in (index - 1, index + 1))
                cost += self._length(index) + _FOLD_COST * (1 - beside)
                new.add(index)
                index = self._tree.parents[index]
            if cost > self.room - leave:
                return False
        shown |= new
        self.room -= cost
        return True

    def add_each(self, groups: Iterable[Iterable[int]], share: float = 1) -> bool:
        """In order, until they have used that share of the room. True if all fit."""
        leave = int(self.room * (1 - share))
        return all(self.add(group, leave) for group in groups)

    def spans(self, text: str) -> list[Span]:
        starts, spans, done = self._tree.starts, [], 0
        count = len(starts) - 1
        hidden = gaps(((index, index + 1) for index in sorted(self._shown)), 0, count)
        for first, last in (*hidden, (count, count)):
            is_slight = (
                last - first < 40 and sum(map(self._length, range(first, last))) < 2 * _FOLD_COST
            )
            if is_slight and first < count:
                continue
            respelled = (
                (i for i in range(done, first) if i in self._spelled) if self._spelled else ()
            )
            spans += [Span(starts[i], starts[i + 1], self._spelled[i]) for i in respelled]
            spans += [
                fold_lines(text, starts[start], starts[end], self._tally(text, start, end))
                for start, end in self._by_lines(first, last)
            ]
            done = last
        return spans

    def _by_lines(self, first: int, last: int) -> list[Range]:
        """The rest of a long line apart from the lines below, or they would read as more of it."""
        nodes = self._tree.nodes
        opens_line = not first or nodes[first - 1].endswith("\n")
        ends = (index + 1 for index in range(first, last) if nodes[index].endswith("\n"))
        cut = first if opens_line else next(ends, first)
        return [(start, end) for start, end in ((first, cut), (cut, last)) if start < end]

    def _length(self, index: int) -> int:
        node = self._spelled.get(index, self._tree.nodes[index])
        return len(node.lstrip()) + 2 * bool(node)

    def _tally(self, text: str, first: int, last: int) -> Folded:
        """How many lines, and the keys of the outermost."""
        tree = self._tree
        start, end = tree.starts[first], tree.starts[last]
        if last - first < 8 or text[end - 1] != "\n" or text[start - 1 : start] not in ("\n", ""):
            return Folded()
        near = range(first, min(last, first + 500))
        tops = [i for i in near if tree.parents[i] < first and tree.depths[i] >= 0]
        heads = [i for i in tops if tree.ends[i] > i + 1]
        keys = Counter(key[1] for index in heads if (key := _KEY.match(tree.nodes[index])))
        names = [key for key, count in keys.items() if count == 1]  # a common one says nothing
        has_others = sum(_KEY.match(tree.nodes[index]) is not None for index in tops) > len(names)
        lines = count_note(text.count("\n", start, end), "line")
        return Folded(listed(lines, names + ["\u2026"] * (has_others or last > near.stop)))


class Records:
    def __init__(self, text: str, tree: Tree, hits: Sequence[int]) -> None:
        self._text = text
        self._tree = tree
        self._hits = hits
        self._names: dict[int, list[int]] = {}

    def select(
        self, allowance: int, spelled: Mapping[int, str], favoured: Sequence[int] = ()
    ) -> Selection:
        """`favoured` nodes come before the heads."""
        tree, chosen = self._tree, Selection(self._tree, allowance, spelled)
        asked = [tree.node_at(hit) for hit in self._hits]
        for index in asked[:3]:
            chosen.add([index])
        chosen.add_each(map(self._with_record, asked), 0.4)
        filled = [
            i for i in range(max(0, len(tree.nodes) - 5), len(tree.nodes)) if tree.depths[i] >= 0
        ]
        chosen.add([0])
        if filled and not tree.depths[filled[-1]]:  # such as a total
            chosen.add(index for index in filled[-3:] if not tree.depths[index])
        chosen.add(filled[-1:] if len(filled) < 2 or tree.depths[filled[-1]] < 2 else ())
        totals = islice(_TEST_TOTAL.finditer(self._text), _MOST_TOTALS)
        chosen.add_each(([tree.node_at(total.start())] for total in totals), 0.3)
        chosen.add_each((self._with_names([index]) for index in self._odd[:3]), 0.2)
        if not favoured and len(self._heads[0]) <= _MOST_HEADS:
            named = (index for head in self._heads[0] for index in self._with_names([head]))
            chosen.add(named, leave=chosen.room // 4)
        chosen.add_each((self._with_names([index]) for index in self._odd), 0.3)
        chosen.add_each((self._with_names([index]) for index in self._alarms), 0.4)
        chosen.add_each(([index] for index in favoured), 0.6)
        chosen.add_each(map(self._with_record, self._odd[:1]), 0.2)
        if not favoured:
            self._add_heads(chosen)
        chosen.add_each(map(self._with_record, [*self._odd[:5], *self._alarms[:5]]), 0.4)
        chosen.add_each(self._in_order())
        return chosen

    def _add_heads(self, chosen: Selection) -> None:
        """Down to the first depth that has many, one of which shows whole as a sample."""
        tree = self._tree
        for heads in self._heads[:6]:
            is_many = len(heads) >= 5
            # A small share of the heads would tell less than a few whole records.
            if (
                len(heads) * 2 * _FOLD_COST > 2 * chosen.room
                and tree.size(heads[0]) < _SMALL_RECORD
            ):
                return
            if is_many and tree.size(heads[0]) < chosen.room / 6:
                chosen.add(range(heads[0], tree.ends[heads[0]]))
            if not chosen.add_each((self._with_names([head]) for head in heads), 0.9):
                return
            if is_many and max(map(tree.size, heads)) < len(self._text) / 2:
                return

    @cached_property
    def _heads(self) -> list[list[int]]:
        """By depth. Among many leaves, such as the rows of a list, none is a head."""
        tree = self._tree
        by_depth: list[list[int]] = [[] for _ in range(max(tree.depths) + 1)]
        for index, depth in enumerate(tree.depths):
            if depth >= 0:
                by_depth[depth].append(index)
        return [
            nodes if len(nodes) <= 30 else [i for i in nodes if tree.ends[i] > i + 1]
            for nodes in by_depth
        ]

    def _in_order(self) -> Iterator[range]:
        tree, index = self._tree, 0
        while index < len(tree.nodes):
            end = tree.ends[index] if tree.size(index) <= _SMALL_RECORD else index + 1
            yield range(index, end)
            index = end

    def _with_record(self, index: int) -> list[int]:
        return self._with_names(self._tree.record_around(index, _SMALL_RECORD))

    def _with_names(self, indexes: Sequence[int]) -> list[int]:
        """With the lines that say which records they are in."""
        found, owner = list(indexes), indexes[0]
        while owner >= 0:
            if owner not in self._names:
                self._names[owner] = self._name_of(owner)
            found += self._names[owner]
            owner = self._tree.parents[owner]
        return found

    def _name_of(self, head: int) -> list[int]:
        """For a head that many have, such as `{` or `commit HASH`, the line that tells it apart."""
        tree = self._tree
        inside = range(head + 1, min(tree.ends[head], head + 40))
        if not inside or self._head_shapes[_VARYING.sub("", tree.nodes[head])] < 2:
            return []
        if named := [index for index in inside if NAMING.match(tree.nodes[index])]:
            return [min(named, key=tree.depths.__getitem__)]
        if tree.nodes[head].lstrip().startswith("<"):
            return list(islice((i for i in inside if self._node_counts[tree.nodes[i]] == 1), 1))
        is_own = (i for i in inside if tree.depths[i] >= 0 and not self._is_field(tree.nodes[i]))
        return list(islice(is_own, 1)) if tree.parents[head] < 0 else []

    def _is_field(self, node: str) -> bool:
        word = opening_word(node.lstrip())
        return node.lstrip()[len(word) :].startswith((":", '":', " =", "="))

    @cached_property
    def _node_counts(self) -> Counter[str]:
        return Counter(self._tree.nodes)

    @cached_property
    def _head_shapes(self) -> Counter[str]:
        tree = self._tree
        heads = Counter(node for i, node in enumerate(tree.nodes) if tree.ends[i] > i + 1)
        shapes: Counter[str] = Counter()
        for node, count in heads.items():
            shapes[_VARYING.sub("", node)] += count
        return shapes

    @cached_property
    def _odd(self) -> list[int]:
        return odd_lines([node.rstrip("\n") for node in self._tree.nodes])

    @cached_property
    def _alarms(self) -> list[int]:
        """The first of each sort, and then the second."""
        text, tree = self._text, self._tree
        found: set[int] = set()
        for word in _ALARM_WORDS:
            position = 0
            for _ in range(2000):
                if (position := text.find(word, position)) < 0:
                    break
                found.add(index := tree.node_at(position))
                position = tree.starts[index + 1]
        met: Counter[str] = Counter()
        ranked = []
        for index in sorted(found):
            node = tree.nodes[index]
            # Far into a line, it is a word of a sentence and not a state.
            if (alarm := _ALARM.search(node)) and len(node[: alarm.start()].split()) < 9:
                shape = _VARYING.sub("", node)
                met[shape] += 1
                ranked.append((met[shape], index))
        return [index for _, index in sorted(ranked)]

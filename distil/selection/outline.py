"""The layout of a text whose lines form a tree: configuration, reports and documents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from distil.lazy import cached_property
from distil.patterns import regex
from distil.selection.layout import Layout, Units
from distil.structure.tree import NAMING, Tree, levels_of, opening_word, split

_SMALL_RECORD = 600  # characters
_MOST_LEAVES = 30  # at one depth; with more, they are the rows of a list and none is a landmark
_KEY = regex(r"[\s\"'<#*-]*([^\W\d][\w./-]{1,40})")


class Outline(Layout):
    @cached_property
    def _names(self) -> dict[int, list[int]]:
        """For each head that has been asked for, the line that names it."""
        return {}

    @cached_property
    def tree(self) -> Tree:
        nodes = split(self.text)
        return Tree(nodes, levels_of(nodes))

    @cached_property
    def units(self) -> Units:
        return Units(self.tree.starts, [node.removesuffix("\n") for node in self.tree.nodes])

    def owners(self, index: int) -> Iterator[int]:
        """Its titles and its ancestors, each with the line that says which record it is."""
        yield from () if self.quotes else self.titles.over(index)
        while index >= 0:
            if index not in self._names:
                self._names[index] = self._name_of(index)
            for named in self._names[index]:
                while named > index:
                    yield named
                    named = self.tree.parents[named]
            yield index
            index = self.tree.parents[index]

    def record(self, index: int) -> Iterable[int]:
        return self.tree.record_around(index, _SMALL_RECORD)

    def landmarks(self) -> Iterable[int]:
        """Heads by depth, down to the first depth that has many of like size."""
        tree = self.tree
        by_depth: list[list[int]] = [[] for _ in range(max(tree.depths) + 1)]
        for index, depth in enumerate(tree.depths):
            if depth >= 0:
                by_depth[depth].append(index)
        for nodes in by_depth:
            heads = [i for i in nodes if len(nodes) <= _MOST_LEAVES or tree.ends[i] > i + 1]
            yield from heads
            if len(heads) >= 5 and max(map(tree.size, heads)) < len(self.text) / 2:
                return

    def names(self, first: int, last: int) -> Iterator[str]:
        """The keys of the outermost."""
        tree = self.tree
        near = range(first, min(last, first + 500))
        tops = [i for i in near if tree.parents[i] < first and tree.depths[i] >= 0]
        keyed = {i: key[1] for i in tops if (key := _KEY.match(tree.nodes[i]))}
        keys = Counter(key for index, key in keyed.items() if tree.ends[index] > index + 1)
        own = [key for key, count in keys.items() if count == 1]  # A common one says nothing.
        yield from own
        if own and (len(keyed) > len(own) or last > near.stop):
            yield "\u2026"

    def _name_of(self, head: int) -> list[int]:
        """For a head that many have, such as `{` or `commit HASH`, the line that tells it apart."""
        tree, shapes = self.tree, self.shapes
        inside = range(head + 1, min(tree.ends[head], head + 40))
        if not inside or shapes.counts[shapes.of[head]] < 2:
            return []
        if named := [index for index in inside if NAMING.match(tree.nodes[index])]:
            return [min(named, key=tree.depths.__getitem__)]
        if tree.nodes[head].lstrip().startswith("<"):
            return list(islice((i for i in inside if self._node_counts[tree.nodes[i]] == 1), 1))
        is_own = (i for i in inside if tree.depths[i] >= 0 and not _is_field(tree.nodes[i]))
        return list(islice(is_own, 1)) if tree.parents[head] < 0 else []

    @cached_property
    def _node_counts(self) -> Counter[str]:
        return Counter(self.tree.nodes)


def _is_field(node: str) -> bool:
    word = opening_word(node.lstrip())
    return node.lstrip()[len(word) :].startswith((":", '":', " =", "="))

"""Accessibility trees, as browser tools print them: what is redundant goes, and controls stay."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from distil.kinds.kind import Kind, Passage
from distil.selection.outline import Outline
from distil.spans import Draft, Span
from distil.structure.accessibility import (
    CONTROLS,
    NODE,
    ONLY_AN_ID,
    TEXTS,
    USUAL,
    WRAPPERS,
    is_snapshot,
)
from distil.structure.tree import Tree, levels_of, split
from distil.view import Loss

_REDUNDANT = Loss("empty wrappers, repeated text, defaults cut")


def _claim(passage: Passage) -> bool:
    return not passage.hints.is_file and is_snapshot(passage.sample)


class _Snapshot(Outline):
    quotes = True

    @cached_property
    def tree(self) -> Tree:
        nodes = [line + "\n" for line in self.text.removesuffix("\n").split("\n")]
        nodes[-1] = nodes[-1][: None if self.text.endswith("\n") else -1]
        nodes = nodes if max(map(len, nodes)) < 4000 else split(self.text)
        return Tree(nodes, levels_of(nodes))

    @cached_property
    def _parsed(self) -> list[re.Match[str] | None]:
        return [NODE.fullmatch(node) for node in self.tree.nodes]

    @cached_property
    def _spelled(self) -> dict[int, str]:
        tree, spelled = self.tree, {}
        indents: dict[int, str] = {}  # what a node's children get, where it has moved or gone
        for index, node in enumerate(self._parsed):
            parent = tree.parents[index]
            own = tree.nodes[index]
            width = len(own) - len(own.lstrip(" \t"))
            if tree.depths[index] < 0 or (node is None and parent not in indents):
                continue
            indent = indents.get(parent, own[:width])
            is_gone = node is not None and self._is_redundant(index, node)
            if is_gone or parent in indents:
                indents[index] = indent + ("" if is_gone else "\t" if own[0] == "\t" else "  ")
            brief = "" if is_gone else indent + (_briefly(node) if node else own[width:])
            if brief != own:
                spelled[index] = brief
        return spelled

    def _is_redundant(self, index: int, node: re.Match[str]) -> bool:
        role, name = node[4], (node[5] or "")[1:-1].strip()
        if not ONLY_AN_ID.fullmatch(node[6]):
            return False
        is_plain = role in WRAPPERS or role in TEXTS or role == "ListMarker"
        is_empty = is_plain and not name.strip("\u2022")
        if is_empty and (role not in ("image", "img") or self._in_control(index)):
            return True
        is_leaf = self.tree.ends[index] == index + 1
        owners = (self._parsed[owner] for owner in self._owners(index))
        return (
            role in TEXTS
            and is_leaf
            and bool(name)
            and any(o and _has_words(o[5] or "", name) for o in owners)
        )

    def _owners(self, index: int) -> list[int]:
        parent = self.tree.parents[index]
        return [owner for owner in (parent, self.tree.parents[parent]) if owner >= 0 <= parent]

    def _in_control(self, index: int) -> bool:
        return any((owner := self._parsed[i]) and owner[4] in CONTROLS for i in self._owners(index))

    def landmarks(self) -> list[int]:
        """The rarest roles first, so that one input is not lost among a hundred links."""
        roles = {
            i: n[4]
            for i, n in enumerate(self._parsed)
            if n and (n[4] in CONTROLS or n[4] == "heading")
        }
        counts = Counter(roles.values())
        ranked = sorted(roles, key=lambda index: (roles[index] == "link", counts[roles[index]]))
        targets = {i - 1: i for i, n in enumerate(self._parsed) if n and n[4] == "/url"}
        return [targets.get(index, index) for index in ranked]

    def cost(self, index: int) -> int:
        node = self._spelled.get(index, self.tree.nodes[index])
        return len(node.lstrip()) + 2 * bool(node)

    def respelled(self, shown: Iterable[int]) -> Draft:
        starts, spelled = self.tree.starts, self._spelled
        spans = [Span(starts[i], starts[i + 1], spelled[i]) for i in shown if i in spelled]
        return Draft(spans, (_REDUNDANT,))


def _has_words(text: str, words: str) -> bool:
    before, found, after = text.partition(words)
    return bool(found) and not (before[-1:].isalnum() or after[:1].isalnum())


def _briefly(node: re.Match[str]) -> str:
    _, dash, number, role, name, rest = node.groups("")
    if role == "StaticText" and name:
        return f"{dash}{number}{name}{rest}\n"
    opening = node[0][node.end(1) : node.start(6)]
    opening = opening.removesuffix(" ''")
    return f"{opening}{USUAL[role].sub('', rest) if role in USUAL else rest}\n"


def _plan(passage: Passage) -> Outline:
    return _Snapshot(passage.text, passage.find_hits)


SNAPSHOT = Kind("snapshot", (), _claim, _plan, budget=3500, budget_alone=8000)

"""Accessibility trees, as browser tools print them: what is redundant goes, and controls stay."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from distil.kinds.kind import Kind, Passage
from distil.lazy import cached_property
from distil.patterns import regex
from distil.selection.outline import Outline
from distil.spans import MARKER_CHARS, Draft, Span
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
from distil.view import FOLDED, Loss

# A bullet, or the glyphs of an icon font, which mean nothing outside it.
_ONLY_SIGNS = regex(r"(?:[\s\u2022\ue000-\uf8ff]|\\u(?:e[0-9a-f]|f[0-8])[0-9a-f]{2})*")
_LONG_URL = regex(r"""url[=:] ?["']?[^\s"']{1,100}?[?,;]([^\s"']{50,})""")
_MANY = 5  # controls with one name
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
        is_empty = is_plain and bool(_ONLY_SIGNS.fullmatch(name))
        # Outside a control, an image or an icon may be what there is to click on.
        is_picture = role in ("image", "img") or bool(name.strip("\u2022"))
        if is_empty and (not is_picture or self._in_control(index)):
            return True
        if role in ("list", "listitem") and not name:  # It is there to group several things.
            ends = self.tree.ends
            return ends[index] == index + 1 or ends[index] == ends[index + 1]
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
        # A button that every item has means nothing without the item's name.
        labels = {i: (n[4], n[5]) for i, n in enumerate(self._parsed) if n and n[5] and i in roles}
        repeats = Counter(labels.values())
        roles = {i: role for i, role in roles.items() if repeats[labels.get(i, ("", ""))] < _MANY}
        counts = Counter(roles.values())
        ranked = sorted(roles, key=lambda index: (roles[index] == "link", counts[roles[index]]))
        targets = {i - 1: i for i, n in enumerate(self._parsed) if n and n[4] == "/url"}
        return [targets.get(index, index) for index in ranked]

    @cached_property
    def _long_urls(self) -> dict[int, str]:
        """For each node that has one, its end, which goes before any control does."""
        found = ((index, _LONG_URL.search(node)) for index, node in enumerate(self.tree.nodes))
        ends = {index: url[1] for index, url in found if url and url[1] in self._brief(index)}
        return {index: end for index, end in ends.items() if index not in self.asked_units}

    def _brief(self, index: int) -> str:
        return self._spelled.get(index, self.tree.nodes[index])

    def cost(self, index: int) -> int:
        node, end = self._brief(index), self._long_urls.get(index)
        return len(node.lstrip()) + 2 * bool(node) - (len(end) - MARKER_CHARS if end else 0)

    def draw(self, shown: set[int], allowance: int) -> Draft:
        draft, starts = super().draw(shown, allowance), self.tree.starts
        cut = {starts[index]: index for index in shown if index in self._long_urls}
        spans = [span for span in draft.spans if span.start not in cut]
        for start, index in cut.items():
            end = self._long_urls[index]
            before, _, after = self._brief(index).partition(end)
            place = self.text.index(end, start)
            spans += [Span(start, place, before), Span(place, place + len(end), "", FOLDED)]
            spans.append(Span(place + len(end), starts[index + 1], after))
        return draft._replace(spans=sorted(spans, key=lambda span: span[:2]))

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

"""Markdown and plain prose, as paragraphs under their headings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from distil.kinds.kind import Kind, Passage
from distil.lazy import cached_property
from distil.patterns import regex
from distil.selection.layout import Units
from distil.selection.sections import BODY, Sections
from distil.structure.tree import split

_HEADING = regex(r"(#{1,6}) ")
_UNDERLINE = regex(r"([=~^-])\1{2,}\n")
_MARKDOWN = regex(r"^(?:#{1,4} \w.*\n\n|```)", re.MULTILINE)
_SENTENCE_WORD = regex(r" [^\W\dA-Z_]{2,12}[,.]?(?= )")
_FULL_STOPS = "\u3002\uff0c\uff01\uff1f\u0964\u1362\u06d4"  # of scripts in which words do not tell
_TITLE = regex(r"\w.{0,78}[\w)]\n")  # short, and no sentence
_NUMBERED = regex(r"(?:[A-Z]\w+ )?[\dIVX]+[.:)\d]* +[A-Z]|[^a-z]*\n")
_UNMARKED = 7  # the depth of a heading that only stands alone
_READ_AT_ONCE = 300  # characters of a paragraph


def _claim(passage: Passage) -> bool:
    sample = passage.sample
    if not sample.isascii() and sum(map(sample.count, _FULL_STOPS)) > len(sample) / 60:
        return True
    words = len(_SENTENCE_WORD.findall(sample))
    return len(_MARKDOWN.findall(sample)) >= 2 or (words > len(sample) / 12 and ". " in sample)


def _depths(nodes: list[str]) -> Iterator[int | None]:
    """None for a blank line or a rule."""
    is_fenced = False
    for above, node, below in zip(["\n", *nodes], nodes, [*nodes[1:], ""]):
        is_fenced ^= node.startswith("```")
        if node.isspace() or _UNDERLINE.fullmatch(node):
            yield None
        elif is_fenced or above[-1] != "\n":
            yield BODY
        elif heading := _HEADING.match(node):
            yield len(heading[1])
        elif _UNDERLINE.fullmatch(below):
            yield 1 if below[0] == "=" else 2
        elif above == "\n" and _TITLE.fullmatch(node) and (below == "\n" or _NUMBERED.match(node)):
            yield _UNMARKED
        else:
            yield BODY


class _Prose(Sections):
    @cached_property
    def _blocks(self) -> tuple[list[str], list[int]]:
        """Headings, and paragraphs or as much of one as is read at once, with their depths."""
        nodes = split(self.text)
        blocks: list[list[str]] = []
        depths: list[int] = []
        above, size = None, 0
        for node, depth in zip(nodes, _depths(nodes)):
            goes_on = above == depth == BODY and size + len(node) <= _READ_AT_ONCE
            if not blocks or (depth is not None and not goes_on):
                blocks.append([])
                depths.append(depth or BODY)
                size = 0
            blocks[-1].append(node)
            above, size = depth, size + len(node)
        return list(map("".join, blocks)), depths

    @cached_property
    def units(self) -> Units:
        blocks = self._blocks[0]
        messages = [
            block.partition("\n")[0] if depth < BODY else block.replace("\n", " ")
            for block, depth in zip(*self._blocks)
        ]
        return Units([0, *accumulate(map(len, blocks))], messages)

    @cached_property
    def depths(self) -> list[int]:
        return self._blocks[1]

    def record(self, index: int) -> Iterable[int]:
        return range(max(0, index - 1), min(len(self), index + 2))


def _plan(passage: Passage) -> Sections:
    return _Prose(passage.text, passage.find_hits)


PROSE = Kind("prose", (".md", ".markdown", ".mdx", ".rst", ".adoc"), _claim, _plan)

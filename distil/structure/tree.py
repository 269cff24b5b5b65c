"""A text as a tree of its lines. A long line is several nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from distil.lazy import cached_property
from distil.patterns import regex

LONGEST_NODE = 600  # characters
_BOUNDARY = regex(
    r"(?<=>)(?=<[^/])|(?<=[})\]],) ?(?=[{(\[\"'])|(?<=[.!?;]) |(?<=[\u3002\uff01\uff1f])"
)
_TAG = regex(r"<(/?)[A-Za-z][^<>]*?(/?)>")
_SEPARATOR = regex(r"\s*(?:([-=*_~])\1{2,}\s*)?")
_SECTION = regex(r"\[\[?[\w\"][^\n=]{0,200}\]\]?\s*")
_OPENING_WORD = regex(r"\W{0,3}[^\W\d]+|\S")
_BRANCHES = regex(r"[ |\u2502\xa0]{0,200}(?:[\u251c\u2514][\u2500\u252c]+|[|`+\\]--?) ")
NAMING = regex(r"(?i)[\s\"'<-]*(?:name|title|id|subject)[\"']?\s*[:=>]")
_HEAD = -1  # the level of a line that opens a block


def split(text: str) -> list[str]:
    """Nodes that join to the text."""
    nodes = [line + "\n" for line in text.split("\n")]
    nodes[-1] = nodes[-1][:-1]
    if max(map(len, nodes)) > LONGEST_NODE:
        nodes = [piece for line in nodes for piece in _pieces(line)]
    return nodes if nodes[-1] else nodes[:-1]


def _pieces(line: str) -> Iterator[str]:
    """Cut between records or sentences, and else at a space."""
    done = 0
    stops = [found.end() for found in _BOUNDARY.finditer(line)] if len(line) > LONGEST_NODE else []
    for stop in (*stops, len(line)):
        while stop - done > LONGEST_NODE:
            cut = line.rfind(" ", done + LONGEST_NODE // 2, done + LONGEST_NODE) + 1
            yield line[done : cut or done + LONGEST_NODE // 2]
            done = cut or done + LONGEST_NODE // 2
        if stop > done and (stop == len(line) or line[stop : stop + 1] != "\n"):
            yield line[done:stop]
            done = stop


def is_filler(node: str) -> bool:
    """Blank, or a rule."""
    return node.isspace() or (node[0] in "-=*_~" and _SEPARATOR.fullmatch(node) is not None)


def indent_of(node: str) -> int:
    """The branches that `tree` and package managers draw count as indentation."""
    branches = _BRANCHES.match(node) if node[0] in " |`+\\\u2502\u251c\u2514" else None
    return branches.end() if branches else len(node) - len(node.lstrip(" \t"))


def opening_word(node: str) -> str:
    found = _OPENING_WORD.match(node)
    return found[0] if found else ""


def _opener(nodes: Sequence[str]) -> str | None:
    """How a line starts that opens the text, and then each of its records in the same way."""
    words = [opening_word(node) for node in nodes[:500]]
    # After any title, the first to repeat. A later one would put a record's top in the one above.
    word = next((word for word in words[:3] if words.count(word) > 3), "")
    following = Counter(below for above, below in zip(words, words[1:]) if above == word)
    count = sum(following.values())
    is_regular = 3 < count < len(words) / 3 and max(following.values()) > 0.8 * count
    return word if len(word.strip()) > 1 and is_regular else None


def _colon_column(nodes: Sequence[str]) -> int | None:
    """Where keys are aligned on the right, their indentation is not nesting."""
    columns = Counter(node.find(": ") for node in nodes[:200])
    column = max(columns, key=columns.__getitem__, default=-1)
    return column if column > 0 and columns[column] > 0.75 * min(200, len(nodes)) else None


def levels_of(nodes: Sequence[str]) -> Iterator[int | None]:
    """By indentation, tags, sections and blocks. None for a filler."""
    opener, colon = _opener(nodes), _colon_column(nodes)
    after_filler, line_level, open_tags, continues = True, 0, 0, False
    for node in nodes:
        indent = indent_of(node)
        opens = opener is not None and node.startswith(opener) and opening_word(node) == opener
        if continues:
            yield line_level + 2 + open_tags
        elif is_filler(node):
            yield None
            after_filler = True
        elif (
            colon and node.startswith(": ", colon) and not (opens or (after_filler and not indent))
        ):
            yield (line_level := 1)
            after_filler = False
        elif node[0] == "<" and open_tags:  # markup that is not indented
            yield (line_level := open_tags * 2)
        elif not indent and (after_filler or opens or _SECTION.fullmatch(node)):
            yield (line_level := _HEAD)
            after_filler = False
        else:
            yield (line_level := 4 * indent + 2 * node.startswith("- ", indent))
            after_filler = False
        if node[0] == "<":
            for closes, is_empty in _TAG.findall(node):
                open_tags = max(0, open_tags + (-1 if closes else not is_empty))
        continues = node[-1] != "\n"


class Tree:
    def __init__(self, nodes: list[str], levels: Iterator[int | None]) -> None:
        self.nodes = nodes
        self.starts = [0, *accumulate(map(len, nodes))]
        self.parents: list[int] = []  # -1 for a root
        self.depths: list[int] = []  # -1 for a filler
        stack: list[tuple[int, int]] = []
        for index, level in enumerate(levels):
            while stack and level is not None and stack[-1][0] >= level:
                stack.pop()
            self.parents.append(stack[-1][1] if stack else -1)
            self.depths.append(-1 if level is None else len(stack))
            if level is not None and len(stack) < 100:
                stack.append((level, index))

    @cached_property
    def ends(self) -> list[int]:
        """For each node, the index after its last descendant."""
        ends = list(range(1, len(self.nodes) + 1))
        for index in range(len(ends) - 1, -1, -1):
            parent = self.parents[index]
            if parent >= 0 and self.depths[index] >= 0 and ends[index] > ends[parent]:
                ends[parent] = ends[index]
        return ends

    def size(self, index: int) -> int:
        return self.starts[self.ends[index]] - self.starts[index]

    def record_around(self, index: int, largest: int) -> range:
        """The widest subtree that holds a node and is no larger than that."""
        while (parent := self.parents[index]) >= 0 and self.size(parent) <= largest:
            index = parent
        return range(index, self.ends[index] if self.size(index) <= largest else index + 1)

"""Whatever is a tree of records: YAML, XML, configuration, style sheets, reports and git's logs."""

from __future__ import annotations

from collections import Counter

from distil.kinds.kind import Kind, Passage
from distil.selection.outline import Outline
from distil.structure.tree import Tree, indent_of, levels_of, opening_word, split

_SUFFIXES = (
    ".yaml .yml .toml .ini .cfg .conf .xml .svg .plist .css .scss .less .tf .tfvars .hcl .json"
    " .sh .sql .proto .graphql"
)
_PROVING = 12_000  # characters
_FEWEST_NODES = 12


def _claim(passage: Passage) -> bool:
    """Much of it is nested, or it is in blocks that open alike."""
    nodes = split(passage.text[:_PROVING])
    if len(nodes) < _FEWEST_NODES:
        return False
    if sum(node[-1] != "\n" and node[0] in "<{([" for node in nodes) > len(nodes) / 2:
        return True
    tree = Tree(nodes, levels_of(nodes))
    owned = [node for node, depth in zip(nodes, tree.depths) if depth > 0]
    if sum(node[0] == "<" or indent_of(node) > 0 for node in owned) > len(nodes) / 4:
        return True
    heads = [node for i, node in enumerate(nodes) if tree.depths[i] == 0 and tree.ends[i] > i + 1]
    sorts = Counter("path" if _is_path(head) else opening_word(head) for head in heads)
    alike = max(sorts.values(), default=0)
    return len(owned) > len(nodes) / 3 and alike >= max(3, len(heads) / 2)


def _is_path(head: str) -> bool:
    return " " not in head and ("/" in head or "." in head or head[0] == "[")


def _plan(passage: Passage) -> Outline:
    return Outline(passage.text, passage.find_hits)


RECORDS = Kind("records", _SUFFIXES.split(), _claim, _plan, budget=2000, budget_alone=4000)

"""A loaded tree-sitter grammar, the same on every version of the bindings."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache

import tree_sitter
from tree_sitter import Node

from distil.code.languages.row import Language, Role
from distil.ranges import Range, gaps

# Bindings older than 0.25, which Python 3.9 has, misread a token that spans a gap.
CAN_SKIP = hasattr(tree_sitter, "QueryCursor")
_NOWHERE = (0, 0)  # rows and columns are never read


class Grammar:
    def __init__(self, source: str, language: Language) -> None:
        module, function = source.split(":")
        __import__(module)
        self._grammar = tree_sitter.Language(getattr(sys.modules[module], function)())
        self._parser = tree_sitter.Parser(self._grammar)
        self.roles = {
            kind: role for role, kinds in language.nodes.items() for kind in kinds.split()
        }
        self._query: tree_sitter.Query | None = None

    def parse(self, data: bytes, skipped: Sequence[Range]) -> Node:
        """Positions count what is skipped."""
        self._parser.included_ranges = [
            tree_sitter.Range(_NOWHERE, _NOWHERE, *kept) for kept in gaps(skipped, 0, len(data))
        ]
        return self._parser.parse(data).root_node

    def functions_in(self, node: Node) -> list[Node]:
        if self._query is None:
            kinds = [
                f"({kind})"
                for kind, role in self.roles.items()
                if role in (Role.FUNCTION, Role.CLOSURE)
                and self._grammar.id_for_node_kind(kind, True)
            ]
            self._query = tree_sitter.Query(self._grammar, f"[{' '.join(kinds)}] @found")
        cursor = getattr(tree_sitter, "QueryCursor", lambda query: query)(self._query)  # 0.25+
        return sorted(cursor.captures(node).get("found", ()), key=lambda found: found.start_byte)


load_grammar = cache(Grammar)

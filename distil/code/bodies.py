"""Where the body of a tree-sitter node is."""

from __future__ import annotations

from collections.abc import Mapping

from tree_sitter import Node

from distil.code import outline
from distil.code.languages.row import Blocks, Language, Role
from distil.patterns import regex
from distil.ranges import Range

_EQUALS = regex(r"=>?")


class Bodies:
    """Adds to `regions` the docstrings that it meets."""

    def __init__(
        self,
        text: str,
        language: Language,
        roles: Mapping[str, Role],
        regions: list[outline.Region],
    ) -> None:
        self._text = text
        self._blocks = language.blocks
        self._roles = roles
        self._regions = regions
        self._docstrings: set[int] = set()

    def of(self, node: Node) -> Node | None:
        """A closure may be its own body, as `{ it + 1 }` and `get { ... }` are."""
        if body := node.child_by_field_name("body"):
            return body
        for child in reversed(node.named_children):
            if self._roles.get(child.type) is Role.BODY:
                is_whole = (
                    child.start_byte > node.start_byte + 1 or self._text[node.start_byte] != "{"
                )
                return child if is_whole else node
        is_closure = self._roles.get(node.type) is Role.CLOSURE and self._blocks is Blocks.BRACES
        has_code = self._text[node.end_byte - 1] == "}" or self._text[node.start_byte] == "="
        return node if is_closure and has_code else None

    def holds_accessors(self, node: Node) -> bool:
        """As `{ get { ... } set { ... } }` does, whose outer braces must not fold."""
        first = node.named_child(0) if node.named_child_count else None
        return first is not None and first.type.endswith("getter")

    def is_absent(self, closure: Node) -> bool:
        """As in `get;`. Where blocks have an end word, a skipped body leaves no node either."""
        return self._blocks is Blocks.BRACES and self.of(closure) is None

    def value_of(self, binding: Node) -> Node | None:
        value = binding.child_by_field_name("value") or binding.child_by_field_name("right")
        last = binding.child(binding.child_count - 1)
        sign = last.prev_sibling if last else None
        return value or (last if sign and sign.type == "=" else None)

    def of_type(self, node: Node) -> Range:
        body = self.of(node)
        if body and self._blocks is Blocks.BRACES and self._text[body.end_byte - 1] == "}":
            return self._text.find("{", body.start_byte) + 1, body.end_byte - 1
        start, end = self.interior(node, body)
        return start + self._text.startswith(":", start, end), end

    def interior(self, node: Node, body: Node | None) -> Range:
        """The span of a body without the tokens that open and close it."""
        if self._blocks is Blocks.ENDED:
            last = node.children[-1]
            is_closed = last.type in ("end", "}") and not last.is_missing
            if is_closed:  # a body that was skipped leaves no node
                return _end_of_head(body or last), last.start_byte
        if body is None:
            return node.end_byte, node.end_byte
        text, (start, end) = self._text, body.byte_range
        if self._blocks is Blocks.INDENTED:
            docstring = self.docstring(body)
            return docstring.end_byte if docstring else _end_of_head(body), end
        if self._blocks is Blocks.ENDED:
            return _end_of_head(body), end
        if text[start : start + 1] + text[end - 1 : end] in ("{}", "()"):
            return start + 1, end - 1
        if equals := _EQUALS.match(text, start):
            return equals.end(), end
        if body == node:
            return text.find("{", start) + 1, end - 1
        if text.startswith("do", start) and text.endswith("done", 0, end):
            return start + len("do"), end - len("done")
        for child in reversed(body.named_children) if "indent" in body.type else ():
            if self._roles.get(child.type) is not Role.COMMENT:
                break
            self._regions.append((*child.byte_range, outline.COMMENT))
            end = child.start_byte
        return start, start + len(text[start:end].rstrip())

    def docstring(self, body: Node) -> Node | None:
        for index in range(body.named_child_count if self._blocks is Blocks.INDENTED else 0):
            first = body.named_child(index)
            if first and first.type != "comment":
                string = first.child(0) if first.type == "expression_statement" else None
                if string is None or string.type != "string" or first.child_count > 1:
                    return None
                self._docstrings.add(first.start_byte)
                self._regions.append((first.start_byte, first.end_byte, outline.DOCSTRING))
                return first
        return None

    def is_docstring(self, start: int) -> bool:
        return start in self._docstrings


def _end_of_head(body: Node) -> int:
    before = body.prev_sibling
    while before and before.type == "comment":
        before = before.prev_sibling
    return before.end_byte if before else body.start_byte

"""The names of tree-sitter nodes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from distil.code.languages.row import Language, Role, Trait
from distil.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

TEST_CALL = regex(
    r"(?:\w{1,20}\.)?(?:[fx]?(?:describe|it|test|context)|suite|specify|scenario|feature"
    r"|shared_examples\w{0,4}|Run|It|Describe|Context)\b"
)
_TITLE = regex(r'\("([^"\n]{1,200})"\) ?\{')
_NOT_FUNCTIONS = ("class", "struct", "namespace", "enum", "union")
_LAST_WORD = regex(r"(\w+)(?:\[[^\]]{0,80}\])?\W{0,8}$")
_AFTER_NAME = regex(r"[({]|(?<=\w)\[")
_GENERICS = regex(r"<.*")
_BINDINGS = (Role.BINDING, Role.MEMBER)
_DECLARATORS = ("reference_declarator", "qualified_identifier", "parenthesized_declarator")


class Names:
    def __init__(self, text: str, language: Language, roles: Mapping[str, Role]) -> None:
        self._text = text
        self._traits = language.traits
        self._nodes = language.nodes
        self._roles = roles

    def _source(self, node: Node) -> str:
        start, end = node.byte_range
        return self._text[start : min(end, start + 200)]

    def of(self, node: Node) -> str | None:
        """The name that a definition gives itself."""
        if name := node.child_by_field_name("name"):
            receiver = node.child_by_field_name("receiver")
            owner = _LAST_WORD.search(self._source(receiver)) if receiver else None
            own = self._source(name).strip("'\"`")
            return f"{owner[1]}.{own}" if owner else own.replace("::", ".").replace(":", ".")
        if Trait.C_SYNTAX in self._traits:
            return self._declared(node)
        target = node.child_by_field_name("type") if self._roles[node.type] is Role.TYPE else None
        return _GENERICS.sub("", self._source(target)) if target else None

    def of_function(self, node: Node) -> str | None:
        """None where a C-like grammar took something else for a function."""
        if name := self.of(node):
            return name
        body = node.child_by_field_name("body")
        head = self._text[node.start_byte : body.start_byte if body else node.end_byte]
        if Trait.C_SYNTAX not in self._traits:  # `init`, `constructor`, `operator +`
            return (_AFTER_NAME.split(head, 1)[0].split() or [""])[-1]
        # `MACRO(name) { ... }` is a function whose declarator the grammar cannot see.
        if "(" not in head or any(word in _NOT_FUNCTIONS for word in head.split()):
            return None
        return head.partition("(")[2].partition(")")[0].strip()[:200]

    def _declared(self, node: Node) -> str | None:
        declarator: Node | None = node
        function = None
        while declarator:
            if declarator.type in ("function_declarator", "operator_cast"):
                function = declarator
            declarator = _inner_declarator(declarator)
        if function is None:
            return None
        name = function.child_by_field_name("declarator")
        label = self._source(name if name and function.type[0] == "f" else function)
        return label.replace("::", ".").strip("(*&)") or label

    def of_alias(self, node: Node) -> str:
        name = node.child_by_field_name("declarator")
        while name and (inner := _inner_declarator(name)):
            name = inner
        return self._source(name) if name else self.bound_by(node)

    def bound_by(self, node: Node) -> str:
        """What a binding sets. Empty if that is no short name."""
        target = node.child_by_field_name("name") or node.child_by_field_name("pattern")
        if target is None and Role.TARGET in self._nodes:
            named = node.named_children
            target = next((n for n in named if self._roles.get(n.type) is Role.TARGET), None)
        for index in range(0 if target else min(4, node.named_child_count)):
            target = node.named_child(index)
            if target and target.type not in ("modifiers", "decorator", "annotation"):
                break
        name = self._source(target).partition(": ")[0].strip("'\"") if target else ""
        return name.replace(".prototype.", ".").removeprefix("this.") if len(name) < 80 else ""

    def of_closure(self, node: Node) -> tuple[str, int] | None:
        """The name that a closure is bound to, or its test title, and where that starts."""
        if (own := node.child_by_field_name("name")) and own.is_named:
            return self._source(own), node.start_byte
        parent = node.parent
        while parent and self._roles.get(parent.type) is Role.AROUND:
            parent = parent.parent
        if parent and self._roles.get(parent.type) in _BINDINGS:
            is_named = Trait.BOUND_CLOSURES in self._traits and parent.start_byte < node.start_byte
            return (self.bound_by(parent), parent.start_byte) if is_named else None
        for _ in range(2):  # out of the arguments, to the call
            if parent and (
                parent.start_byte == node.start_byte or self._text[parent.start_byte] == "("
            ):
                parent = parent.parent
        return self._test_title(parent) if parent else None

    def _test_title(self, call: Node) -> tuple[str, int] | None:
        called = TEST_CALL.match(self._text, call.start_byte)
        if called is None or "call" not in call.type:
            return None
        if title := _TITLE.match(self._text, called.end()):
            return title[1], call.start_byte
        arguments = call.child_by_field_name("arguments")
        first = arguments.named_child(0) if arguments and arguments.named_child_count else None
        if first and (self._text[first.start_byte] in "'\"`" or first.type == "constant"):
            return self._source(first).strip("'\"`"), call.start_byte
        return None


def _inner_declarator(node: Node) -> Node | None:
    inner = node.child_by_field_name("declarator")
    return node.named_children[-1] if inner is None and node.type in _DECLARATORS else inner

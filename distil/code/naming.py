"""The names of tree-sitter nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from distil.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node

TEST_CALL = regex(
    r"(?:\w{1,20}\.)?(?:[fx]?(?:describe|it|test|context)|suite|specify|scenario|feature"
    r"|shared_examples\w{0,4}|Run|It|Describe|Context)\b"
)
_BOUND_NAME_FIELDS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")
_NOT_FUNCTIONS = ("class", "struct", "namespace", "enum", "union")
_LAST_WORD = regex(r"(\w+)(?:\[[^\]]{0,80}\])?\W{0,8}$")
_GENERICS = regex(r"<.*")


def _source(node: Node, text: str) -> str:
    return text[node.start_byte : min(node.end_byte, node.start_byte + 200)]


def definition_name(node: Node, text: str) -> str | None:
    """None where a C-like grammar took something else for a function."""
    if name := node.child_by_field_name("name"):
        receiver = node.child_by_field_name("receiver") if node.type[0] == "m" else None
        owner = _LAST_WORD.search(_source(receiver, text)) if receiver else None
        return f"{owner[1]}.{_source(name, text)}" if owner else _source(name, text)
    if node.type == "impl_item" and (target := node.child_by_field_name("type")):
        return _GENERICS.sub("", _source(target, text))
    declarator: Node | None = node
    function = None
    while declarator:
        if declarator.type in ("function_declarator", "operator_cast"):
            function = declarator
        inner = declarator.child_by_field_name("declarator")
        if inner is None and declarator.type in ("reference_declarator", "qualified_identifier"):
            inner = declarator.named_children[-1]
        declarator = inner
    if function:
        name = function.child_by_field_name("declarator")
        label = _source(name if name and function.type[0] == "f" else function, text)
        return label.replace("::", ".").strip("(*&)") or label
    if node.type != "function_definition":
        return None
    # `MACRO(name) { ... }` is a function whose declarator the grammar cannot see.
    body = node.child_by_field_name("body")
    head = text[node.start_byte : body.start_byte if body else node.end_byte]
    if "(" not in head or any(word in _NOT_FUNCTIONS for word in head.split()):
        return None
    return head.partition("(")[2].partition(")")[0].strip()[:200]


def closure_name(node: Node, text: str) -> tuple[str, int] | None:
    """The name that a closure is bound to, or its test title, and where that starts."""
    if own := node.child_by_field_name("name"):
        return _source(own, text), node.start_byte
    parent = node.parent
    while parent and parent.type in _WRAPPERS:
        parent = parent.parent
    if parent is None:
        return None
    if field := _BOUND_NAME_FIELDS.get(parent.type):
        target = parent.child_by_field_name(field)
        if target and node.type != "lambda_expression":
            name = _source(target, text).strip("'\"").replace(".prototype.", ".")
            return name.removeprefix("this."), parent.start_byte
        return None
    call = parent.parent if parent.type in ("arguments", "argument_list") else parent
    if call and call.type in ("call_expression", "call") and TEST_CALL.match(text, call.start_byte):
        arguments = call.child_by_field_name("arguments")
        title = arguments.named_child(0) if arguments and arguments.named_child_count else None
        if title and ("string" in title.type or title.type == "constant"):
            return _source(title, text).strip("'\"`"), call.start_byte
    return None


def innermost_name(parameter: Node) -> tuple[int, int] | None:
    """The span of the name, or names, in a parameter that also has a type or a default."""
    node = parameter
    while True:
        names = node.children_by_field_name("name")
        if len(names) > 1:
            return names[0].start_byte, names[-1].end_byte
        inner = (
            (names[0] if names else None)
            or node.child_by_field_name("pattern")
            or node.child_by_field_name("declarator")
            or node.child_by_field_name("left")
            or (node.named_child(0) if node.type in _NAME_FIRST else None)
        )
        if inner is None:
            return None if node is parameter else node.byte_range
        node = inner


_NAME_FIRST = ("typed_parameter", "reference_declarator")

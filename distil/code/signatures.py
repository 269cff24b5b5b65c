"""What the names level cuts from a tree-sitter function's signature."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from distil.code.outline import DETAIL, WRAPPED, Region

_NAME_FIRST = ("typed_parameter", "reference_declarator")


def details_of(function: Node, text: str) -> Iterator[Region]:
    owner: Node | None = function
    parameters = None
    while owner and not (parameters := owner.child_by_field_name("parameters")):
        owner = owner.child_by_field_name("declarator")
    if parameters is None:
        return
    start, end = parameters.byte_range
    if text.find("\n", start, end) >= 0:
        yield start, end, WRAPPED
    if generics := function.child_by_field_name("type_parameters"):
        yield (*generics.byte_range, DETAIL)
    for parameter in parameters.named_children:
        if names := _innermost_name(parameter):
            if text[parameter.start_byte : names[0]].strip("*&.: "):
                yield parameter.start_byte, names[0], DETAIL
            yield names[1], parameter.end_byte, DETAIL
    result = function.child_by_field_name("return_type") or function.child_by_field_name("result")
    if result:
        yield end, result.end_byte, DETAIL


def _innermost_name(parameter: Node) -> tuple[int, int] | None:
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

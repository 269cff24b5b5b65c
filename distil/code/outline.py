"""What every parser reports about a source text. Positions are character offsets."""

from __future__ import annotations

from typing import NamedTuple

# Kinds of symbol.
FUNCTION = 0  # its body folds; an anonymous one has no name
TYPE = 1  # a class, struct, module or the like: its body stays
DATA = 2  # a large literal, a macro or a block of statements: its body folds
UNPARSED = 3  # stays whole, also inside a body that folds

# Roles of a region.
COMMENT = 0
DOCSTRING = 1
WRAPPED = 2  # a list of names or types that runs over several lines
IMPORT = 3
DETAIL = 4  # a type or a default value
VALUE = 5  # what a name is set to
DECORATOR = 6

SMALLEST_DATA = 100  # characters; a shorter literal says more than its marker would
SMALLEST_ONE_LINE_DATA = 200


class Symbol(NamedTuple):
    """`start` includes decorators. The body is what lies between the braces, or their like."""

    start: int
    end: int
    body_start: int
    body_end: int
    kind: int
    name: str


# Parsers run in the worker and send plain tuples, which are much quicker to pass.
RawSymbol = tuple[int, int, int, int, int, str]
Region = tuple[int, int, int]  # start, end, role
RawOutline = tuple[list[RawSymbol], list[Region]]


class Outline(NamedTuple):
    symbols: list[Symbol]  # by start, the outer one first
    regions: list[Region]  # by start
    language: str
    parser: str | None


def qualified_names(symbols: list[Symbol]) -> list[str]:
    """`Outer.inner` for each symbol; empty for one with no name."""
    names: list[str] = []
    scopes: list[tuple[int, str, int]] = []
    for start, end, _, _, kind, name in symbols:
        while scopes and scopes[-1][0] <= start:
            scopes.pop()
        if name:
            # The cap keeps names from growing with the square of a deep nesting.
            outer = scopes[-1][1][-200:] if scopes else ""
            # A value and the name that it is bound to are one definition.
            same = scopes and scopes[-1][2] == DATA and f".{outer}".endswith(f".{name}")
            name = outer if same else f"{outer}.{name}" if outer else name
            scopes.append((end, name, kind))
        names.append(name)
    return names


def is_large(text: str, start: int, end: int) -> bool:
    """Whether a literal is worth a fold."""
    size = end - start
    return size > SMALLEST_ONE_LINE_DATA or (size > SMALLEST_DATA and "\n" in text[start:end])


def unparsed(start: int, end: int) -> RawSymbol:
    return start, end, end, end, UNPARSED, ""


def shifted(found: RawOutline, by: int) -> RawOutline:
    """The outline of a slice, in the positions of the whole text."""
    symbols, regions = found
    return (
        [(a + by, b + by, c + by, d + by, kind, name) for a, b, c, d, kind, name in symbols],
        [(start + by, end + by, role) for start, end, role in regions],
    )

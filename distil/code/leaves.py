"""Stretches that a grammar need not read: bodies with no function inside, tables, long comments.

They are found by layout alone. The walk then confirms each.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from distil.code.languages.row import Blocks, Language
from distil.patterns import regex
from distil.ranges import Range, gaps, join

# Characters. A shorter text is parsed whole, so that its syntax errors show. Where blocks have no
# closers, layout is less sure.
_SMALLEST_TEXT = {Blocks.BRACES: 3000, Blocks.ENDED: 3000, Blocks.INDENTED: 12_000}
_SMALLEST_BODY = 60
_SMALLEST_TABLE = 400
_MOST_PASSES = 8  # over the text, in search of where bodies end
_DEEPEST = 24
_NOT_SIGNS = bytes(byte for byte in range(256) if byte not in b'(){}[]"`')
_NO_HEAD = regex(r"[ \t]*(?:[/*#-]|(?:\} ?)?(?:else )?(?:if|for|while|switch|catch)\b)")
_COMMENT = regex(r"[ \t]*[/*#-]")
_ROW = r"""[\d"'({\[-].*,(?=\n)"""


class Leaves(NamedTuple):
    bodies: list[Range]
    tables: list[Range]
    comments: list[Range]


def find_leaves(text: str, language: Language) -> Leaves:
    leaves = Leaves([], [], [])
    if len(text) < _SMALLEST_TEXT[language.blocks]:
        return leaves
    leaves.bodies.extend(_bodies(text, language))
    find_runs = _runs(language).finditer
    for gap in gaps(leaves.bodies, 0, len(text)):
        for run in find_runs(text, *gap):
            start, end = text.index("\n", run.start() + 1), run.end()
            if run[1]:
                # Its last character stays, since a grammar may end a statement where a gap ends.
                leaves.comments.append((start, end - 1))
            elif end - start > _SMALLEST_TABLE and _is_leaf(text, start, end, language):
                leaves.tables.append((start, end))
    return leaves


def inside(ranges: list[Range], holders: list[Range]) -> list[Range]:
    holders = join(holders) if ranges else []
    starts = [start for start, _ in holders]
    return [
        (start, end)
        for start, end in ranges
        if (after := bisect_right(starts, start)) and end <= holders[after - 1][1]
    ]


def without(leaves: Leaves, text: str, language: Language) -> tuple[bytes, list[Range]]:
    """What to give a grammar, and the ranges of it to skip."""
    data, bodies = text.encode("ascii"), leaves.bodies
    if language.blocks is Blocks.INDENTED:  # such a block cannot be empty, so each becomes `()`
        marked = bytearray(data)
        for start, end in bodies:
            marked[start], marked[end - 1] = b"()"
        data, bodies = bytes(marked), [(start + 1, end - 1) for start, end in bodies]
    return data, sorted(bodies + leaves.tables + leaves.comments)


def may_nest(text: str, start: int, end: int, language: Language) -> bool:
    """Whether a body may hold a named function."""
    return bool(language.nesting and _compiled(language.nesting).search(text, start, end))


_compiled = cache(re.compile)


@cache
def _runs(language: Language) -> re.Pattern[str]:
    """Of line comments, which set the first group, or of a table's rows."""
    rows = rf"{_ROW}(?:\n[ \t]*{_ROW}){{3,2000}}"
    return re.compile(rf"\n[ \t]*(?:{language.comments.run(2)}|{rows})")


@cache
def _heads(language: Language) -> re.Pattern[str]:
    """A head that ends its line, and the indentation of the first line of code below it."""
    below = r"[ \t]*\n(?:#.*\n|\n){0,9}(?P<indent>[ \t]{1,80})\S"
    return re.compile(rf"(?:{language.head})(?={below})")


@cache
def _outdent(depth: int) -> re.Pattern[str]:
    """Directives and labels stand left of the code around them."""
    label = r"(?!else|try|except|finally)\w+: *\n"
    return re.compile(rf"\n[ \t]{{0,{depth - 1}}}(?=[^\s#])(?!{label})")


def _bodies(text: str, language: Language) -> Iterator[Range]:
    next_head = _heads(language).search
    closer = "end" if language.blocks is Blocks.ENDED else "}"
    is_indented = language.blocks is Blocks.INDENTED
    position = open_until = 0
    effort = _MOST_PASSES * len(text)
    while effort > 0 and (head := next_head(text, position)):
        position = start = head.end()
        line = text.rfind("\n", 0, head.start()) + 1
        # Inside a body any block will do. Outside one, a block of statements may have to show.
        if (_COMMENT if start < open_until else _NO_HEAD).match(text, line):
            continue
        indent = head["indent"]
        below = _outdent(len(indent)).search(text, start)
        end = below.start() if below else len(text)
        effort -= end - line
        if language.blocks is not Blocks.BRACES and text.startswith(indent, line):
            continue  # it is no deeper than its head
        if is_indented:
            start, end = head.end("indent"), _end_of_block(text, end, indent)
        elif below is None or not text.startswith(closer, below.end()):
            continue
        if end - start < _SMALLEST_BODY:
            continue
        if _is_leaf(text, start, end, language):
            position = end
            yield start, end
        else:
            open_until = max(open_until, end)


def _end_of_block(text: str, end: int, indent: str) -> int:
    """Before the blank lines, and the comments that belong to what follows."""
    while True:
        line = text.rfind("\n", 0, end) + 1
        if code := text.startswith(indent, line) and text[line:end].rstrip():
            return line + len(code)
        end = line - 1


def _is_leaf(text: str, start: int, end: int, language: Language) -> bool:
    return not may_nest(text, start, end, language) and _is_closed(text[start:end])


def _is_closed(code: str) -> bool:
    """Whether it closes each bracket, string and comment that it opens, and no other."""
    signs = code.encode().translate(None, _NOT_SIGNS)
    if signs.count(b'"') % 2 or signs.count(b"`") % 2 or code.count("'''") % 2:
        return False
    brackets = signs.translate(None, b'"`')
    for _ in range(_DEEPEST):
        if not brackets:
            return "/*" not in code or code.rfind("/*") < code.rfind("*/")
        brackets = brackets.replace(b"()", b"").replace(b"[]", b"").replace(b"{}", b"")
    return False

"""The spelling of headers, markers and addresses, for writing them and for reading them back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from distil.errors import BadRangeError
from distil.patterns import regex

HANDLE = r"[0-9a-f]{12,32}"
_ADDRESS = r"(?:\d{1,9}:\d{1,9}-\d{1,9}:\d{1,9}|\d{1,9}(?:-\d{1,9})?)(?:@\d{1,6})?"
HEADER_START = "[distil "
HEADER = regex(rf"\[distil ({HANDLE})(?:: [^\n]{{0,600}})?\](?=\r?\n|$)")
COMPACTED = regex(rf"\[distil ({HANDLE}): compacted\b")
MARKER = regex(rf"\.\.\.({_ADDRESS})(?: \(([^()\n]{{1,200}})\))?")
LEGEND = "...A-B = folded lines"
THIN_GUTTER = "|"
_LONGEST_ENTRY = 25_000  # characters

_COLUMNS = regex(r"(\d{1,9}):(\d{1,9})-(\d{1,9}):(\d{1,9})(?:@(\d{1,6}))?")
_LINES = regex(r"L?(\d{1,9})(?:(-|\u2013|:|,|\.\.|to)L?(\d{1,9})?)?(?:@(\d{1,6}))?")


class Address(NamedTuple):
    """Lines of one part of a result. Columns count characters from 1; 0 means the whole line."""

    start: int
    end: int
    part: int = 1
    start_column: int = 0
    end_column: int = 0

    def __str__(self) -> str:
        start, end, part, start_column, end_column = self
        if start_column:
            lines = f"{start}:{start_column}-{end}:{end_column}"
        else:
            lines = str(start) if start == end else f"{start}-{end}"
        return lines if part == 1 else f"{lines}@{part}"


OPEN_END = 10**9 - 1


def parse_address(text: str) -> Address:
    """Read `12`, `12-27`, `12:27`, `12-`, `3:40-3:900` or any of them with `@2`."""
    compact = text.replace(" ", "")
    if match := _COLUMNS.fullmatch(compact):
        start, start_column, end, end_column, part = map(int, match.groups("1"))
        if start_column and end_column and (start, start_column) <= (end, end_column):
            return Address(start, end, part, start_column, end_column)
    elif match := _LINES.fullmatch(compact):
        start = int(match[1])
        end = int(match[3] or (OPEN_END if match[2] else start))
        if start <= end:
            return Address(start, end, int(match[4] or 1))
    raise BadRangeError(f"bad line range {text[:40]!r}: write it as 12-27, the lower number first")


def read_markers(view: str) -> Iterator[tuple[re.Match[str], Address, str]]:
    """Everything in a text that is spelled like a marker, with its address and its note."""
    for match in MARKER.finditer(view):
        with suppress(BadRangeError):
            yield match, parse_address(match[1]), match[2] or ""


def is_compacted(text: str) -> bool:
    """Whether a result is what a compaction left. A very long one only quotes such a line."""
    return COMPACTED.match(text) is not None and len(text) < _LONGEST_ENTRY


def header(handle: str, clauses: list[str]) -> str:
    return f"{HEADER_START}{handle}{': ' if clauses else ''}{'; '.join(clauses)}]\n"


def marker(address: Address, note: str) -> str:
    return f"...{address} ({note})" if note else f"...{address}"

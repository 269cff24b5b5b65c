"""Catches a view that is about to be written into a file as if it were the file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil import markers
from distil.conversation.calls import strings_in
from distil.patterns import regex

# What stands on either side of a marker tells it from a range operator or an ellipsis in prose.
_GUTTER = regex(r"^[1-9]\d{0,6}\|(?![^\n]*\|)(?= *[A-Za-z_@#/}])", re.MULTILINE)
_BEFORE_RANGE = regex(r"(?:^|[\s{\[(\"'`,])$")
_AFTER_RANGE = regex(r"[ \t]*(?:[\r\n\]})\"'`,;]|\Z)| end\b")
_BEFORE_LINE = regex(r"(?:^[-+]?\s*|\{|(?:[=:)|\"']|=>|->|\bdo|def [\w.?!]+) )$")
_AFTER_LINE = regex(r"[ \t]*(?:[\r\n}),;]|\Z)| end\b")


def check_write(content: object, *, existing: str = "") -> str | None:
    """A message for the model if a text, or any string in a tool's arguments, holds a marker.

    Markers that the file's `existing` text has already are let through.
    """
    for _, text in strings_in(content):
        header = markers.HEADER.search(text)
        for match in (*([header] if header else []), *_fold_markers(text), *_gutters(text)):
            if match[0] not in existing:
                line = text.count("\n", 0, match.start()) + 1
                handle = f'handle="{header[1]}"' if header else "the result's handle"
                return (
                    f'Not written: "{match[0][:80]}" on line {line} is a distil marker.'
                    " It gives a line number or stands for folded text, and is not the file's own."
                    f" Get the real lines with expand ({handle}) or by reading that range, then"
                    " write again."
                )
    return None


def _gutters(text: str) -> list[re.Match[str]]:
    """A thinned gutter is on a few lines. In a table with bars, every line has one."""
    found = list(_GUTTER.finditer(text))
    return found if len(found) < max(2, 0.8 * text.count("\n")) else []


def _fold_markers(text: str) -> Iterator[re.Match[str]]:
    for match, address, note in markers.read_markers(text):
        start, end = match.span()
        before = text[max(0, start - 100) : start].rpartition("\n")[2]
        if address.start != address.end or address.start_column or note:
            counted = bool(note) and (note in markers.REFERENCES or note[0] in "+0123456789")
            if _BEFORE_RANGE.search(before) and (counted or _AFTER_RANGE.match(text, end)):
                yield match
        elif _BEFORE_LINE.search(before) and _AFTER_LINE.match(text, end):
            yield match

"""Catches a view that is about to be written into a file as if it were the file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from distil import markers
from distil.conversation.calls import OLD_KEYS, Known, interpret, strings_in
from distil.conversation.messages.providers.fields import as_json
from distil.conversation.policy import Policy
from distil.errors import DistilError
from distil.patterns import regex
from distil.ranges import line_at
from distil.repository.files import decode, read_bytes

_GUTTER = regex(r"^\+?[1-9]\d{0,6}\|(?![\d|]*\w+\)).*", re.MULTILINE)  # but no shell's `1|2)`
_FIRST_CELL = regex(r"\+?(?:[\w.-]+(?: [\w.-]+)*|\"[^\"|]*\")\|(?!\||\t|  )")
_FOLDER = regex(r"(?<![^\s\"'`(=:\[])\u2026(?:/[\w.@+-]+|\.[A-Za-z_]\w+)")
# What stands on either side of a marker tells it from a range operator or an ellipsis in prose.
_BEFORE_RANGE = regex(r"(?:^|[\s{\[(\"'`,])$")
_AFTER_RANGE = regex(r"[ \t]*(?:[\r\n\]})\"'`,;]|\Z)| end\b")
_BEFORE_LINE = regex(
    r"(?:^[-+]?\s*|\{|(?:[=)|\"']|[)\]\"']:|->.*:|class .*:|=>|->|\bdo|def [\w.?!]+) )$"
)
_AFTER_LINE = regex(r"[ \t]*(?:[\r\n}),;]|\Z)| end\b")
_RANGE_IN_SWIFT = regex(r"\b(?:let|case|where|if|guard)\b[^{]*[=:] $")
_PROSE = (".md", ".rst", ".txt")
_CONTENT_KEYS = ("content", "contents", "text", "code", "data", "body", "file_text")
_OUR_NOTE = regex(r"[+\d]|as (?:\d|shown|you|last|in)")


def check_write(content: object, *, existing: str = "") -> str | None:
    """A message for the model if a text, or any string in a tool's arguments, holds a marker.

    Markers that the file's `existing` text has already are let through.
    """
    texts = [text for _, text in strings_in(content)]
    is_swift = any(text.endswith(".swift") for text in texts)
    is_prose = any(text.endswith(_PROSE) and "\n" not in text for text in texts)
    has_rows = any(
        _FIRST_CELL.match(row[0]) for row in _GUTTER.finditer(existing)
    )  # as in 2|Bob|30
    for text in texts:
        header = markers.HEADER.search(text)
        found = chain(
            filter(None, [header]),
            _fold_markers(text, is_swift=is_swift),
            () if has_rows else _gutters(text),
        )
        for match in chain(found, () if is_prose else _FOLDER.finditer(text)):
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


def check_call(tool: str, arguments: object, policy: Policy, folder: str) -> str | None:
    """`check_write`, if the call writes. What its files or its old text hold is let through."""
    effect = interpret(tool, as_json(arguments), known=Known(policy.role_of))
    has_content = effect.opened and any(key in _CONTENT_KEYS for key, _ in effect.texts)
    if policy.role_of(tool) == "other" or not (effect.writes or has_content):
        return None
    new = [text for key, text in effect.texts if key not in (*OLD_KEYS, "description")]
    if check_write(new) is None:
        return None
    existing = [text for key, text in effect.texts if key in OLD_KEYS]
    for path in effect.paths:
        with suppress(DistilError, ValueError):
            existing.append(decode(read_bytes(os.path.realpath(os.path.join(folder, path)), path)))
    return check_write(new, existing="\n".join(existing))


def _gutters(text: str) -> Iterator[re.Match[str]]:
    """A row of a table with bars has a neighbour with as many cells."""
    for match in _GUTTER.finditer(text):
        edges = (at for at in (match.start() - 1, match.end() + 1) if 0 <= at < len(text))
        beside = (text[slice(*line_at(text, at))] for at in edges)
        cells = match[0].count("|")
        alike = (line for line in beside if line.count("|") == cells and _FIRST_CELL.match(line))
        if not (_FIRST_CELL.match(match[0]) and any(alike)):
            yield match


def _fold_markers(text: str, *, is_swift: bool) -> Iterator[re.Match[str]]:
    for match, address, note in markers.read_markers(text):
        start, end = match.span()
        before = text[max(0, start - 100) : start].rpartition("\n")[2]
        if address.start != address.end or address.start_column or note:
            is_noted = _OUR_NOTE.match(note)
            if _BEFORE_RANGE.search(before) and (is_noted or _AFTER_RANGE.match(text, end)):
                yield match
        elif _BEFORE_LINE.search(before) and _AFTER_LINE.match(text, end):
            is_list_item = not before.strip() and text[end : end + 1] == ","
            is_value = is_swift and before.endswith(("= ", ": "))
            if not (is_list_item or is_value or _RANGE_IN_SWIFT.search(before)):
                yield match

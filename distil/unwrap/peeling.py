"""Decodes what is nested in string literals: JSON in JSON, a log in a `repr`, to any depth."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from distil.patterns import regex
from distil.ranges import Range, line_at
from distil.structure import json_source

# A literal may be cut off. One in single quotes opens only where a value can.
_LITERAL = regex(
    r'"[^"\\\n]*(?:\\.[^"\\\n]*)*(?:"|\\?$)'
    r"|(?:(?<=[=(\[])|(?<=[:,] )|^)'[^'\\\n]*(?:\\.[^'\\\n]*)*(?:'|\\?$)",
    re.MULTILINE,
)
_PYTHON_ONLY = regex(r"""\\(?:x[0-9a-f]{2}|U000[0-9a-f]{5}|.)|\"""")
_CUT_ESCAPE = regex(r"(?<!\\)((?:\\\\)*)\\(?:u[0-9a-f]{0,3})?$")
_UNICODE = regex(r"\\\\|(?:\\u(?!00[0-18-9]|0022|005[cC]|007[fF]|202[89])[0-9a-fA-F]{4})+")
_FEWEST_ESCAPES = 8
_FEWEST_UNICODE = 24  # with fewer, a value keeps its spelling
_SHORTEST = 120  # characters of a literal that is worth decoding
_MOST_TEXTS = 8
_GOES_WHOLE = 24_000  # characters; past that, texts are cut record by record
_MOST_IF_CUT = 2
_DEEPEST = 8


class _Nested(NamedTuple):
    start: int
    end: int
    text: str
    is_json: bool


def peeled(text: str) -> str | None:
    """None where little or nothing is nested."""
    if text.count("\\") < _FEWEST_ESCAPES:
        return None
    decoded = _peel(text, 0)
    is_json = decoded.lstrip()[:1] in ("{", "[")
    if is_json and decoded.count("\\u") >= (_FEWEST_UNICODE if decoded == text else 1):
        decoded = _UNICODE.sub(_characters, decoded)
    return None if decoded == text else decoded


def _peel(text: str, depth: int) -> str:
    nested = list(_nested(text)) if depth < _DEEPEST and "\\" in text else []
    texts = [n for n in nested if not n.is_json and n.end - n.start > len(text) / 20]
    # Many texts are fields of records, and are best left in them.
    share = 0.4 if len(texts) == 1 else 0.7
    most = _MOST_TEXTS if len(text) < _GOES_WHOLE else _MOST_IF_CUT
    if len(texts) > most or _size(texts) < share * len(text):
        texts = []
    chosen = sorted([*texts, *(n for n in nested if n.is_json)])
    if _size(chosen) < len(text) / 4:
        return text
    inner = [_peel(n.text, depth + 1).strip("\n") for n in chosen]
    is_json = json_source.top_level(text) is not None
    stays_json = is_json and not texts and all(map(json_source.top_level, inner))
    pieces, done = [], 0
    for (start, end, _, _), content in zip(chosen, inner):
        wrapping = text[done:start]
        pieces.append(
            json_source.without_spacing(wrapping) if is_json and not stays_json else wrapping
        )
        pieces.append(content if stays_json else f"\n{content}\n")
        done = end
    rest = json_source.without_spacing(text[done:]) if is_json and not stays_json else text[done:]
    return "".join([*pieces, rest]).lstrip("\n")


def _size(nested: list[_Nested]) -> int:
    return sum(end - start for start, end, _, _ in nested)


def _escaped_lines(text: str) -> Iterator[Range]:
    end = 0
    while (position := text.find("\\", end)) >= 0:
        start, end = line_at(text, position)
        if end - start >= _SHORTEST:
            yield start, end


def _nested(text: str) -> Iterator[_Nested]:
    lines = list(_escaped_lines(text))
    is_much = sum(end - start for start, end in lines) >= len(text) / 4
    for literal in (found for line in lines * is_much for found in _LITERAL.finditer(text, *line)):
        start, end = literal.span()
        if end - start < _SHORTEST:
            continue
        opens_json = text[start + 1] in "[{"
        is_markup = text[start + 1] == "<" and end - start > len(text) / 2
        has_lines = text.count("\\n", start, end) >= 3
        if (opens_json or is_markup or has_lines) and (inner := _decoded(literal[0])):
            is_json = opens_json and json_source.top_level(inner) is not None
            if is_json or is_markup or inner.count("\n") >= 3:
                yield _Nested(start, end, inner, is_json)


def _decoded(literal: str) -> str | None:
    backslashes = len(literal) - 1 - len(literal[:-1].rstrip("\\"))
    is_closed = literal[-1] == literal[0] and backslashes % 2 == 0
    body = literal[1:-1] if is_closed else literal[1:-9] + _CUT_ESCAPE.sub(r"\1", literal[-9:])
    if literal[0] == "'" or "\\x" in body or "\\'" in body:
        body = _PYTHON_ONLY.sub(_as_json, body)
    with suppress(ValueError):
        return str(json.loads(f'"{body}"', strict=False))
    return None


def _as_json(escape: re.Match[str]) -> str:
    spelled = escape[0]
    if len(spelled) > 2:
        return json.dumps(chr(int(spelled[2:], 16)))[1:-1]
    return {'"': '\\"', "\\'": "'"}.get(spelled, spelled)


def _characters(escapes: re.Match[str]) -> str:
    if escapes[0] == "\\\\":
        return escapes[0]
    decoded = str(json.loads(f'"{escapes[0]}"'))
    return decoded if decoded.isprintable() else escapes[0]

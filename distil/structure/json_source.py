"""Reads JSON by position, so that every value keeps its spelling. It may be cut off at its end."""

from __future__ import annotations

import json
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from distil.patterns import regex
from distil.ranges import Range

_SPACE = regex(r"[ \t\r\n]*")
_BETWEEN = regex(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_STRING = regex(r'("[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?\Z))')
_NO_SPACE = {ord(char): None for char in " \t\r\n"}
_OPENING = regex(r'\n(?=\{\s{0,20}"|\[\s{0,20}["{\[\d])')
_LINE_END = regex(r"[ \t]*(?:\n|\Z)")
_MOST_BODIES = 50
_SHORTEST_BODY = 200  # characters
_LONGEST_CUT = 100  # characters after the last good one: half a word, and a harness's note
_SHORTEST_CUT = 1000  # a shorter text that only starts like JSON proves nothing
# Finds where a value ends, and builds next to nothing on the way.
_skip = json.JSONDecoder(object_pairs_hook=bool, parse_float=bool, parse_int=bool, strict=False)
_read = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)


class Children(NamedTuple):
    """Where each item or member starts, where its value starts, and where it ends."""

    starts: array[int]
    values: array[int]
    ends: array[int]


def value_end(text: str, start: int) -> int | None:
    """Past the text's own end if the value is cut off there, and None if it is no JSON."""
    try:
        return _skip.raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        is_open = error.msg.startswith("Unterminated") and "\n" not in text[error.pos :].strip()
        is_cut = is_open or error.pos > len(text) - _LONGEST_CUT
        return len(text) + 1 if is_cut and len(text) >= _SHORTEST_CUT else None
    except RecursionError:
        return None


def top_level(text: str) -> Children | None:
    """The values of a JSON or JSON Lines text, or None if it is neither."""
    found = Children(array("q"), array("q"), array("q"))
    position = _after(_SPACE, text, 0)
    while position < len(text):
        end = value_end(text, position) if text[position] in "[{" else None
        if end is None:
            return None
        _append(found, position, position, end)
        position = _after(_SPACE, text, end)
    return found if found.starts else None


def bodies(text: str) -> Iterator[Range]:
    """The values that stand on lines of their own among other text."""
    openings = (found.end() for found in islice(_OPENING.finditer(text), _MOST_BODIES))
    done = 0
    for start in chain([0] if text.startswith(("[", "{")) else [], openings):
        end = value_end(text, start) if start >= done else None
        if end and end - start >= _SHORTEST_BODY and _LINE_END.match(text, end):
            yield start, end
            done = end


def children(text: str, start: int) -> Children:
    """The items of the array, or the members of the object, that opens at `start`."""
    found = Children(array("q"), array("q"), array("q"))
    position, past = _after(_SPACE, text, start + 1), len(text) + 1
    while position < len(text) and text[position] not in "]}":
        value = position
        if text[start] == "{":
            value = _after(_BETWEEN, text, value_end(text, position) or past)
        end = value_end(text, value) or past
        _append(found, position, value, end)
        position = _after(_BETWEEN, text, end)
    return found


def _append(found: Children, start: int, value: int, end: int) -> None:
    found.starts.append(start)
    found.values.append(value)
    found.ends.append(end)


def _after(pattern: Any, text: str, position: int) -> int:
    end: int = pattern.match(text, position).end()
    return end


def without_spacing(source: str) -> str:
    pieces = _STRING.split(source)
    pieces[::2] = [piece.translate(_NO_SPACE) for piece in pieces[::2]]
    return "".join(pieces)


def minified(source: str) -> str:
    return without_spacing(source) if source[:1] in ("[", "{") else source


def key_of(text: str, start: int, value: int) -> str:
    return text[start:value].rstrip(" \t\r\n:")


def leaves(text: str, start: int, end: int) -> dict[str, str]:
    """An item's keys, and then each plain value in it by its path. An array's items share one."""
    if end - start > 50_000 or end > len(text):
        return {"": "large"}
    item = _read.raw_decode(text, start)[0]
    found = {"": ",".join(item) if isinstance(item, dict) else type(item).__name__}
    pending = (
        [(f".{n}", v) for n, v in enumerate(item[:20])] if type(item) is list else [(".", item)]
    )
    for path, value in pending:
        if isinstance(value, dict):
            pending += [(f"{path}.{key}", inner) for key, inner in value.items()]
        elif isinstance(value, list):
            pending += [(path, inner) for inner in value[:20]]
        else:
            found[path] = f"{found[path]}\n{value}" if path in found else str(value)
    return found


def path_at(text: str, top: Children, position: int, known: dict[int, Children]) -> str:
    """Such as `.items[3].name`, of the innermost value there. `known` saves reading one twice."""
    found, path, opening = top, "", "[" if len(top.starts) > 1 else ""
    while (index := bisect_right(found.starts, position) - 1) >= 0 and position < found.ends[index]:
        start, value = found.starts[index], found.values[index]
        key = key_of(text, start, value)
        named = f".{key[1:-1]}" if key[1:-1].isidentifier() else f"[{key}]"
        path += {"[": f"[{index}]", "{": named}.get(opening, "")
        opening = text[value : value + 1]
        if opening not in ("[", "{") or position <= value:
            break
        found = known.get(value) or known.setdefault(value, children(text, value))
    return path

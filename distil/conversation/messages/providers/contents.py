"""The texts in a tool's result, whatever its shape, and how another text takes the place of one."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from distil.conversation.messages.parts import BlockRole, Caller, Other, Result
from distil.conversation.messages.providers.fields import (
    TEXT_TYPES,
    Found,
    Place,
    as_json,
    field,
    replaced,
    value_at,
)
from distil.markers import HEADER_START

SMALL_RESULT = 300  # characters
FEWEST_FRAGMENTS = 5
_LONGEST_FRAGMENT = 1000  # characters, on average; a longer block is a text of its own
_SHORTEST_JOINED = 2000
_MOST_APART = 2000  # blocks; more are one text, whatever they hold
_BLOCK_KEYS = frozenset(["type", "text", "cache_control"])
_RESPONSE_KEYS = [(key, "response") for key in ("functionResponse", "function_response")]
# Where a block of each type has its text, or blocks of its own.
_INNER: dict[str | None, list[tuple[str, ...]]] = {
    "document": [("source", "content"), ("source", "data")],
    "search_result": [("content",)],
    "resource": [("resource", "text")],
    "text-plain": [("text",)],
    None: [
        ("document", "source", "text"),
        ("document", "source", "content"),
        ("searchResult", "content"),
    ],
}

Content = tuple[Any, Place]  # a string if it is a text


def contents_at(holder: Any, key: str, place: Place) -> Iterator[Content]:
    """A value, or the blocks of a list. Many small blocks are one text."""
    content, here = field(holder, key), (*place, key)
    if not isinstance(content, (list, tuple)):
        yield from [] if content is None else [(spelled_out(content), here)]
    elif joined := _joined(content):
        yield joined, here
    else:
        for index, block in enumerate(content):
            yield from _block_contents(block, (*here, index))


def _block_contents(block: Any, place: Place) -> list[Content]:
    if isinstance(block, str):
        return [(block if _is_worth_reading(block) else [block], place)]
    keys = ("text", "stdout", "stderr") if field(block, "type") in TEXT_TYPES else ()
    if names := [name for name in keys if isinstance(field(block, name), str)]:
        return [(field(block, name), (*place, name)) for name in names]
    if isinstance(block, dict) and "json" in block:
        text = spelled_out([block["json"]] if isinstance(block["json"], str) else block["json"])
        return [(text if isinstance(text, str) else block, place)]
    return _inner_contents(block, place) or [(block, place)]


def _inner_contents(block: Any, place: Place) -> list[Content]:
    if _may_be_cited(block):
        return []  # a citation counts characters or blocks, and the application has the original
    kind = field(block, "type")
    is_encoded = field(field(block, "source"), "type") == "base64"
    for *path, key in _INNER.get(kind, ()) if isinstance(kind, (str, type(None))) else ():
        found = list(contents_at(value_at(block, tuple(path)), key, (*place, *path)))
        if not is_encoded and _is_worth_reading("".join(v for v, _ in found if isinstance(v, str))):
            return found
    return []


def _may_be_cited(block: Any) -> bool:
    source = field(block, "document") or field(block, "searchResult") or block
    return bool(field(field(source, "citations"), "enabled"))


def _is_worth_reading(text: str) -> bool:
    return len(text) >= SMALL_RESULT or HEADER_START in text


def spelled_out(value: Any) -> Any:
    """Data as its JSON text. What is small, or is more than data, stays as it is."""
    if not isinstance(value, (Mapping, list, tuple)) or field(value, "type") == "image":
        return value
    try:
        text = json.dumps(value, ensure_ascii=False, default=_as_data)
    except (TypeError, ValueError, RecursionError):
        return value
    return text if len(text) >= SMALL_RESULT else value


def _as_data(value: Any) -> Any:
    if isinstance(value, (bytes, bytearray)) or field(value, "inline_data"):
        raise TypeError("media")
    return as_json(value)


def is_plain(block: Any) -> bool:
    """Whether a block has nothing for the model but its text."""
    if isinstance(block, str):
        return True
    members = block if isinstance(block, (dict, Mapping)) else getattr(block, "__dict__", {})
    is_text = members.get("type") in TEXT_TYPES and isinstance(members.get("text"), str)
    if not is_text or _BLOCK_KEYS.issuperset(members):
        return is_text
    others = {key for key, value in members.items() if value} - _BLOCK_KEYS
    # LangChain has an id of its own, which it does not send.
    return not others or (others == {"id"} and str(members["id"]).startswith("lc_"))


def _are_data(blocks: Sequence[Any]) -> bool:
    return all(isinstance(block, dict) and list(block) == ["json"] for block in blocks)


def _joined(blocks: Sequence[Any]) -> str | None:
    if len(blocks) >= FEWEST_FRAGMENTS and _are_data(blocks):
        text = spelled_out([block["json"] for block in blocks])
        return text if isinstance(text, str) else None
    if len(blocks) < FEWEST_FRAGMENTS or not all(map(is_plain, blocks)):
        return None
    texts = [block if isinstance(block, str) else field(block, "text") for block in blocks]
    if len(texts) <= _MOST_APART and not _are_fragments(texts):
        return None
    # MCP servers send a list as one block for each item.
    if all(text.startswith("{") and text.endswith("}") for text in texts):
        return "[" + ",\n".join(texts) + "]"
    return "".join(text if text.endswith("\n") else text + "\n" for text in texts)


def _are_fragments(texts: Sequence[str]) -> bool:
    were_digested = any(text.startswith(HEADER_START) for text in texts)
    size = sum(map(len, texts))
    return not were_digested and _SHORTEST_JOINED <= size < _LONGEST_FRAGMENT * len(texts)


def results(
    call_id: object,
    contents: Iterable[Content],
    holder: Place,
    *,
    failed: bool = False,
    caller: Caller = Caller.MODEL,
) -> Iterator[Found]:
    texts, is_empty = 0, True
    for value, place in contents:
        is_text, is_empty = isinstance(value, str), False
        part = (
            Result(call_id, value, failed, texts, caller)
            if is_text
            else Other(BlockRole.TOOLS, value)
        )
        yield part, place
        texts += is_text
    if is_empty:
        yield Other(BlockRole.TOOLS), holder


def with_text(message: Any, place: Place, text: str) -> Any:
    """A copy with a text at a place, in a shape that the API takes there."""
    was = value_at(message, place)
    new: object = text
    if isinstance(was, str):
        pass
    elif isinstance(place[-1], int):
        new = _text_block([was], text)
    elif place[-2:] in _RESPONSE_KEYS:
        new = {"error" if was.get("error") else "output": text}
    elif isinstance(was, (list, tuple)) and was and (_are_data(was) or all(map(is_plain, was))):
        new = text if isinstance(was[0], str) else [_text_block(was, text)]
    return replaced(message, place, new)


def _text_block(blocks: Sequence[Any], text: str) -> dict[str, Any]:
    """To stand where those blocks stood."""
    kind = field(blocks[0], "type")
    typed = (
        {"type": "input_text" if kind.startswith("input_") else "text"}
        if isinstance(kind, str)
        else {}
    )
    markers = [marker for block in blocks if (marker := field(block, "cache_control"))]
    return {**typed, "text": text, **({"cache_control": markers[-1]} if markers else {})}

"""Anthropic, OpenAI, Gemini and Bedrock messages, as dicts or as the SDKs' objects."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Union

from distil.conversation.events import Call, Event, Result, Said

Place = tuple[Union[str, int], ...]  # the keys and indexes that lead to a result's text
_Found = tuple[Event, Place]
_TEXT_TYPES = (None, "text", "input_text", "output_text")
_CALL_ITEMS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "shell_call": "action",
    "local_shell_call": "action",
    "apply_patch_call": "operation",
}
_RESULT_ITEMS = {f"{kind}_output": "output" for kind in _CALL_ITEMS} | {"function_result": "result"}


def field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, (dict, Mapping)) else getattr(value, name, None)


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, (list, tuple)) else ()


def read_messages(messages: Sequence[Any]) -> Iterator[_Found]:
    """Each event, and where it is. A place starts with the index of the message."""
    unanswered: dict[str, list[object]] = {}  # Gemini may pair calls by name and order alone
    for index, message in enumerate(messages):
        role, kind = field(message, "role"), field(message, "type")
        if role in ("system", "developer"):
            continue  # harnesses rewrite these on every turn
        if role is None and isinstance(kind, str) and kind != "message":
            yield from _item(message, kind, (index,))
        elif role in ("tool", "function") and field(message, "parts") is None:
            call_id = field(message, "tool_call_id")
            yield from result_texts(message, "content", (index,), call_id, False)
        else:
            yield from _turn(message, role == "user", (index,), unanswered)


def _turn(
    message: Any, by_user: bool, place: Place, unanswered: dict[str, list[object]]
) -> Iterator[_Found]:
    key = "content" if field(message, "parts") is None else "parts"
    content = field(message, key)
    if isinstance(content, str) and content:
        yield Said(content, by_user), place
    for index, block in enumerate(_items(content)):
        kind, here = field(block, "type"), (*place, key, index)
        if kind == "tool_use":
            yield Call(field(block, "id"), field(block, "name"), field(block, "input")), place
        elif kind == "tool_result":
            failed = bool(field(block, "is_error")) or field(block, "status") == "failed"
            yield from result_texts(block, "content", here, field(block, "tool_use_id"), failed)
        elif kind in _TEXT_TYPES and isinstance(text := field(block, "text"), str):
            if text and not field(block, "thought"):
                yield Said(text, by_user), place
        elif kind is None:
            yield from _bedrock(block, here)
            yield from _gemini(block, here, unanswered)
    for call in _items(field(message, "tool_calls")):
        called = field(call, "function") or field(call, "custom")
        arguments = field(called, "arguments") or field(called, "input")
        yield Call(field(call, "id"), field(called, "name"), arguments), place


def _item(item: Any, kind: str, place: Place) -> Iterator[_Found]:
    """An item of OpenAI's Responses or of Gemini's Interactions."""
    call_id = field(item, "call_id") or field(item, "id")
    if kind in _CALL_ITEMS:
        arguments = field(item, _CALL_ITEMS[kind])
        if hasattr(arguments, "model_dump"):
            arguments = arguments.model_dump(exclude_none=True)
        yield Call(call_id, field(item, "name") or kind.removesuffix("_call"), arguments), place
    elif kind in _RESULT_ITEMS:
        failed = bool(field(item, "is_error")) or field(item, "status") == "failed"
        yield from result_texts(item, _RESULT_ITEMS[kind], place, call_id, failed)


def _bedrock(block: Any, place: Place) -> Iterator[_Found]:
    if use := field(block, "toolUse"):
        yield Call(field(use, "toolUseId"), field(use, "name"), field(use, "input")), place
    elif result := field(block, "toolResult"):
        call_id, failed = field(result, "toolUseId"), field(result, "status") == "error"
        yield from result_texts(result, "content", (*place, "toolResult"), call_id, failed)


def _gemini(part: Any, place: Place, unanswered: dict[str, list[object]]) -> Iterator[_Found]:
    if call := field(part, "functionCall") or field(part, "function_call"):
        name = field(call, "name")
        unanswered.setdefault(name, []).append(field(call, "id") or place)
        yield Call(unanswered[name][-1], name, field(call, "args")), place
    for key in ("functionResponse", "function_response"):
        if result := field(part, key):
            waiting = unanswered.get(field(result, "name"), [])
            call_id = field(result, "id") or (waiting[0] if waiting else None)
            if call_id in waiting:
                waiting.remove(call_id)
            response = field(result, "response")
            # In key order, which a round trip through JSON or protobuf need not keep.
            for name in sorted(response) if isinstance(response, Mapping) else ():
                here = (*place, key, "response")
                yield from result_texts(response, name, here, call_id, "error" in response)


def result_texts(
    holder: Any, key: str, place: Place, call_id: object, failed: bool
) -> Iterator[_Found]:
    """The text of a result: a string, or the text blocks and shell streams of a list."""
    content = field(holder, key)
    if isinstance(content, str):
        yield Result(call_id, content, failed), (*place, key)
    for index, block in enumerate(_items(content)):
        for name in ("text", "stdout", "stderr") if field(block, "type") in _TEXT_TYPES else ():
            if isinstance(text := field(block, name), str):
                yield Result(call_id, text, failed), (*place, key, index, name)


def replaced(value: Any, place: Place, text: str) -> Any:
    """A copy with `text` at a place. Only the containers on the way to it are copied."""
    if not place:
        return text
    key, rest = place[0], place[1:]
    if isinstance(key, int):
        items = [*value[:key], replaced(value[key], rest, text), *value[key + 1 :]]
        return tuple(items) if isinstance(value, tuple) else items
    inner = replaced(field(value, key), rest, text)
    if isinstance(value, Mapping):
        return {**value, key: inner}
    if hasattr(value, "model_copy"):
        return value.model_copy(update={key: inner})
    twin = copy.copy(value)
    object.__setattr__(twin, key, inner)
    return twin

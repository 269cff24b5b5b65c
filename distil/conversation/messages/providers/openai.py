"""OpenAI's Chat Completions and Responses. Gemini's Interactions has items of the same shape."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Caller, Landmark, Other, Result
from distil.conversation.messages.providers.contents import contents_at, results
from distil.conversation.messages.providers.fields import (
    Found,
    Place,
    caller_of,
    field,
    has_failed,
    items,
)

_CALL_ITEMS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "shell_call": "action",
    "local_shell_call": "action",
    "apply_patch_call": "operation",
}
_REASONING_KEYS = frozenset(["thinking_blocks", "reasoning_details", "reasoning_content"])
_RESULT_ITEMS = {f"{kind}_output": "output" for kind in _CALL_ITEMS} | {"function_result": "result"}


def read_chat_calls(message: Any, place: Place) -> Iterator[Found]:
    """Also the reasoning that gateways and other vendors add to this format."""
    if not (isinstance(message, dict) and _REASONING_KEYS.isdisjoint(message)):
        for index, block in enumerate(items(field(message, "thinking_blocks"))):
            yield Other(BlockRole.BOUND_REASONING, block), (*place, "thinking_blocks", index)
        if details := field(message, "reasoning_details"):
            yield Other(BlockRole.MODELS, details), place
        elif reasoning := field(message, "reasoning_content"):
            yield Other(BlockRole.MODELS, reasoning), (*place, "reasoning_content")
    for index, call in enumerate(items(field(message, "tool_calls"))):
        function = field(call, "function")
        called = function or field(call, "custom")
        keys = ("function", "arguments") if function else ("custom", "input")
        arguments = field(called, "arguments") or field(called, "input")
        here = (*place, "tool_calls", index, *keys)
        yield Call(field(call, "id"), field(called, "name"), arguments), here
        if signed := field(call, "extra_content"):
            yield Other(BlockRole.SIGNATURE, signed), here


def read_chat_result(message: Any, place: Place) -> Iterable[Found]:
    call_id, content = field(message, "tool_call_id"), field(message, "content")
    if isinstance(content, str):  # as most are, and each is read again on every turn
        return [(Result(call_id, content), (*place, "content"))]
    return results(call_id, contents_at(message, "content", place), place)


def read_item(item: Any, kind: str, place: Place) -> Iterator[Found]:
    call_id, caller = field(item, "call_id") or field(item, "id"), caller_of(item)
    if kind in _CALL_ITEMS:
        arguments = field(item, _CALL_ITEMS[kind])
        if hasattr(arguments, "model_dump"):
            arguments = arguments.model_dump(exclude_none=True)
        hosted = field(field(item, "environment"), "type") not in (None, "local")
        caller = Caller.HOST if hosted and caller is Caller.MODEL else caller
        tool = field(item, "name") or kind.removesuffix("_call")
        yield Call(call_id, tool, arguments, caller), (*place, _CALL_ITEMS[kind])
    elif kind in _RESULT_ITEMS:
        contents = contents_at(item, _RESULT_ITEMS[kind], place)
        yield from results(call_id, contents, place, failed=has_failed(item), caller=caller)
    else:
        if kind == "compaction":
            yield Landmark.COMPACTION, place
        elif (kind.endswith("_call") or kind == "program") and caller is Caller.MODEL:
            yield Landmark.OTHER_CALL, place
        is_answer = kind.endswith(("_output", "_response"))
        yield Other(BlockRole.TOOLS if is_answer else BlockRole.MODELS, item), place

"""LangChain's message objects."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Landmark, Other, Said
from distil.conversation.messages.providers.contents import contents_at, results
from distil.conversation.messages.providers.fields import Found, Place, field, is_a, items, replaced

_BOUND = ("thinking", "redacted_thinking", "reasoning_content")  # Claude's, directly or by Bedrock
_CALLS = ("tool_use", "tool_call", "function_call", "custom_tool_call")
_ARGUMENT_KEYS = ("input", "args", "arguments", "partial_json")


def is_message(message: Any) -> bool:
    return is_a(message, "langchain_core", "BaseMessage")


def read_message(message: Any, index: int) -> Iterator[Found]:
    by_user = is_a(message, "langchain_core", "HumanMessage")
    if is_a(message, "langchain_core", "ToolMessage"):
        contents = contents_at(message, "content", (index,))
        failed = message.status == "error"
        yield from results(message.tool_call_id, contents, (index,), failed=failed)
    elif by_user or is_a(message, "langchain_core", "AIMessage"):
        block_role = BlockRole.USERS if by_user else BlockRole.MODELS
        yield from list(_turn(message, index, block_role)) or [(Other(block_role), (index,))]
    else:
        yield Other(BlockRole.INSTRUCTIONS, message.content), (index,)


def respelled(message: Any, call: Call) -> Any:
    """A model's own spelling of a call, beside `tool_calls`, may be the one that is sent."""
    for number, block in enumerate(items(message.content)):
        is_same = call.id in (field(block, "id"), field(block, "call_id"))
        for key in _ARGUMENT_KEYS if is_same else ():
            if (was := field(block, key)) is not None:
                value = json.dumps(call.arguments) if isinstance(was, str) else call.arguments
                message = replaced(message, ("content", number, key), value)
    extras = {key: value for key, value in message.additional_kwargs.items() if key != "tool_calls"}
    return replaced(message, ("additional_kwargs",), extras)


def _turn(message: Any, index: int, block_role: BlockRole) -> Iterator[Found]:
    texts: list[Place] = []
    for number, wrapped in enumerate(items(message.content)):
        # A block that LangChain has no type for is wrapped, as its `value`.
        block, place = field(wrapped, "value") or wrapped, (index, "content", number)
        kind = field(block, "type")
        if kind == "compaction":
            yield Landmark.COMPACTION, (index,)
        if kind == "text" or isinstance(block, str):
            texts.append((*place, "text") if kind else place)
        elif kind in _BOUND or (kind == "reasoning" and field(field(block, "extras"), "signature")):
            yield Other(BlockRole.BOUND_REASONING, block), place
        elif kind not in _CALLS:
            yield Other(block_role, block), place
    if message.text:
        at = texts[0] if len(texts) == 1 else (index,) if texts else (index, "content")
        yield Said(str(message.text), block_role is BlockRole.USERS), at
    for number, call in enumerate(items(field(message, "tool_calls"))):
        yield Call(call["id"], call["name"], call["args"]), (index, "tool_calls", number, "args")
    if any("thought_signature" in key for key in message.additional_kwargs):
        yield Other(BlockRole.SIGNATURE), (index,)

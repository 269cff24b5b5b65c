"""Pydantic AI's message objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Landmark, Other, Result, Said
from distil.conversation.messages.providers.fields import Found, Place, field, is_a, items

# A tool's `ToolReturn.content` goes as the user's words. This key of its metadata names the call.
CALL_KEY = "distil_tool_call_id"
_SERVING_CLAUDE = ("anthropic", "bedrock")
_LANDMARKS = {"compaction": Landmark.COMPACTION, "builtin-tool-call": Landmark.OTHER_CALL}


def is_message(message: Any) -> bool:
    return is_a(message, "pydantic_ai", "ModelRequest") or is_a(
        message, "pydantic_ai", "ModelResponse"
    )


def read_message(message: Any, index: int) -> Iterator[Found]:
    block_role = BlockRole.USERS if message.kind == "request" else BlockRole.MODELS
    for number, part in enumerate(message.parts):
        yield from _read_part(part, (index, "parts", number), block_role)
    if not message.parts:
        yield Other(block_role), (index,)


def _read_part(part: Any, place: Place, block_role: BlockRole) -> Iterator[Found]:
    kind, content, here = part.part_kind, field(part, "content"), (*place, "content")
    # Subclasses have typed arguments and content.
    is_untyped = type(part).__name__ in ("ToolCallPart", "ToolReturnPart")
    if kind == "tool-call":
        arguments = (*place, "args") if is_untyped else place[:1]
        yield Call(part.tool_call_id, part.tool_name, part.args), arguments
    elif kind == "tool-return" and is_untyped and part.files:
        yield Other(BlockRole.TOOLS, content), here
    elif kind == "tool-return" and is_untyped:
        text = part.model_response_str(wrap_if_error=False)
        yield Result(part.tool_call_id, text, part.outcome != "success"), here
    elif kind == "retry-prompt" and isinstance(content, str):
        yield Result(part.tool_call_id, content, failed=True), here
    elif kind in ("user-prompt", "text") and isinstance(content, str):
        yield Said(content, kind == "user-prompt"), here
    elif kind == "user-prompt" and any(map(_call_of, items(content))):
        yield from _returned_content(content, here)
    elif kind == "system-prompt":
        yield Other(BlockRole.INSTRUCTIONS, content), place
    elif kind == "thinking":
        is_bound = part.signature and part.provider_name in _SERVING_CLAUDE
        thought = {"thinking": content, "signature": part.signature}
        yield Other(BlockRole.BOUND_REASONING if is_bound else block_role, thought), place
    else:
        if kind in _LANDMARKS:
            yield _LANDMARKS[kind], place
        yield Other(block_role, content), place
    if "thought_signature" in (field(part, "provider_details") or ()):
        yield Other(BlockRole.SIGNATURE), place


def _call_of(item: Any) -> object:
    return field(field(item, "metadata"), CALL_KEY)


def _returned_content(content: Any, place: Place) -> Iterator[Found]:
    for index, item in enumerate(content):
        if call_id := _call_of(item):
            yield Result(call_id, item.content, block=index + 1), (*place, index, "content")
        else:
            yield Other(BlockRole.TOOLS, item), place[:1]

"""The content blocks of Anthropic's Messages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Caller, Landmark, Other
from distil.conversation.messages.providers.contents import contents_at, results
from distil.conversation.messages.providers.fields import (
    Found,
    Place,
    caller_of,
    field,
    has_failed,
)

_THINKING = ("thinking", "redacted_thinking")


def read_block(blocks: Sequence[Any], place: Place, block_role: BlockRole) -> Iterator[Found]:
    """The block at a place. `matter` says whose a block of any other kind is."""
    block = blocks[int(place[-1])]
    kind = field(block, "type")
    if kind in ("tool_use", "mcp_tool_use"):
        call = Call(
            field(block, "id"), field(block, "name"), field(block, "input"), caller_of(block)
        )
        yield call, (*place, "input")
    elif kind in ("tool_result", "mcp_tool_result"):
        call_id, contents = field(block, "tool_use_id"), contents_at(block, "content", place)
        # The model may already have thought about it, under a signature that covers it.
        later = blocks[int(place[-1]) :] if kind == "mcp_tool_result" else ()
        caller = Caller.HOST if any(field(b, "type") in _THINKING for b in later) else Caller.MODEL
        yield from results(call_id, contents, place, failed=has_failed(block), caller=caller)
    elif kind in _THINKING:
        yield Other(BlockRole.BOUND_REASONING, block), place
    else:
        if kind == "compaction":
            yield Landmark.COMPACTION, place
        elif kind == "server_tool_use":
            yield Landmark.OTHER_CALL, place
        yield Other(block_role, block), place

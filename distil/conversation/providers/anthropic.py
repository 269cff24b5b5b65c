"""The content blocks of Anthropic's Messages."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from distil.conversation.events import Call, Landmark, Matter, Other
from distil.conversation.providers.fields import (
    Found,
    Place,
    caller_of,
    contents_at,
    field,
    has_failed,
    results,
)


def read_block(block: Any, kind: object, place: Place, matter: Matter) -> Iterator[Found]:
    """`matter` says whose a block of any other kind is."""
    if kind == "tool_use":
        call = Call(
            field(block, "id"), field(block, "name"), field(block, "input"), caller_of(block)
        )
        yield call, (*place, "input")
    elif kind == "tool_result":
        contents = contents_at(block, "content", place)
        yield from results(field(block, "tool_use_id"), contents, place, failed=has_failed(block))
    elif kind in ("thinking", "redacted_thinking"):
        yield Other(Matter.BOUND_REASONING, block), place
    else:
        if kind == "compaction":
            yield Landmark.COMPACTION, place
        elif kind in ("server_tool_use", "mcp_tool_use"):
            yield Landmark.OTHER_CALL, place
        yield Other(matter, block), place

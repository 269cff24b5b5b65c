"""The content blocks of Bedrock's Converse."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Other
from distil.conversation.messages.providers.contents import contents_at, results
from distil.conversation.messages.providers.fields import Found, Place, field


def read_block(block: Any, place: Place) -> Iterator[Found]:
    if use := field(block, "toolUse"):
        call = Call(field(use, "toolUseId"), field(use, "name"), field(use, "input"))
        yield call, (*place, "toolUse", "input")
    elif result := field(block, "toolResult"):
        contents = contents_at(result, "content", (*place, "toolResult"))
        failed = field(result, "status") == "error"
        yield from results(field(result, "toolUseId"), contents, place, failed=failed)
    elif field(block, "reasoningContent"):
        yield Other(BlockRole.BOUND_REASONING, block), place

"""The content blocks of one MCP result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from distil.conversation.messages.providers.contents import SMALL_RESULT, contents_at, with_text


def digested_blocks(blocks: Any, view_of: Callable[[str], str]) -> Any:
    holder = {"content": blocks}
    found = list(contents_at(holder, "content", ())) if isinstance(blocks, list) else []
    for text, place in found:
        is_due = isinstance(text, str) and (len(text) >= SMALL_RESULT or len(found) == 1)
        if is_due and (view := view_of(text)) != text:
            holder = with_text(holder, place, view)
    return holder["content"]

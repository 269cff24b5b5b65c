"""The content blocks of one MCP result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from distil.conversation.providers.contents import contents_at, with_text


def digested_blocks(blocks: Any, view_of: Callable[[str], str]) -> Any:
    holder = {"content": blocks}
    for text, place in list(contents_at(holder, "content", ())) if isinstance(blocks, list) else ():
        if isinstance(text, str) and (view := view_of(text)) != text:
            holder = with_text(holder, place, view)
    return holder["content"]

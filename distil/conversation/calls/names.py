"""What a tool does, as far as the words of its name say."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from distil.patterns import regex

Role = Literal["read", "edit", "shell", "other"]
ROLES: tuple[Role, ...] = ("read", "edit", "shell", "other")

_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_READS = regex(r"\b(?:(?:read|view|open|cat)(?:er|files?)?|(?:get|show) ?files?)\b")
_EDITS = regex(
    r"\b(?:(?:multi|over|re|str|apply)?(?:edit|write|replace|patch|insert)(?:s|or|r|files?)?"
    r"|(?:create|save|append|update)(?: \w+){0,2} ?files?|apply diff)\b"
)
_ONLY_EDITING = regex(
    r"(?:(?:multi|str|search|apply|diff|create|files?|text|based|tool|to|and|in|edit(?:or)?|write"
    r"|replace|patch|insert|notebook|block|lines?) ?)+"
)
_WRITES = regex(r"\b(?:over)?(?:write|create)")
_BY_PREFIX = regex(r"distil[_.:/-]{1,3}(?:expand|inspect_skeleton|view_file)$")


@lru_cache(maxsize=512)
def words_of(tool: str) -> str:
    """Less the name of its MCP server."""
    return " ".join(_WORD.findall(tool.rpartition("__")[2])).lower()


def reads(tool: str) -> bool:
    return _READS.search(words_of(tool)) is not None


def edits(tool: str, *, names_file: bool) -> bool:
    """`write_stdin` and `patch_user` name no file, and have words that no editor has."""
    words = words_of(tool)[:80]
    return bool(_EDITS.search(words) and (names_file or _ONLY_EDITING.fullmatch(words)))


def writes_whole(tool: str) -> bool:
    return _WRITES.search(words_of(tool)) is not None


def is_expand(tool: str) -> bool:
    """A name under which our expand tool may be declared."""
    return tool == "expand" or (tool.endswith("expand") and _BY_PREFIX.search(tool) is not None)


def is_ours(tool: str, keys: Collection[str], offered: Collection[str]) -> bool:
    """A harness may have an `expand` or a `view_file` of its own."""
    if tool == "expand":
        return "handle" in keys or "grep" in keys
    return tool == "inspect_skeleton" or tool in offered or _BY_PREFIX.search(tool) is not None

"""The tokens that each part of a message takes of the window."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from distil.conversation.messages.parts import Call, Caller, Other, Part, Result, Said
from distil.conversation.messages.providers.fields import as_json, field
from distil.patterns import regex
from distil.values import TokenCounter

PART_TOKENS = 4  # for a role, or a block's frame
MEDIA_TOKENS = 2000  # for an image; other media take more by their size
_MEDIA_CHARS = 30  # of base64, to a token
_SEALED_CHARS = 5  # of signed or encrypted reasoning, to a token
_SEALED = regex(r"(?i)signature|^encrypted|^redacted|^data$")
_IMAGE = regex(r"image|screenshot")
_MEDIA = regex(r"image|screenshot|audio|video|file|document|binary")
_MEDIA_KEYS = "image document video inlineData inline_data fileData file_data".split()
_LABELS = ("type", "role", "id", "call_id", "status", "cache_control")


def spelled(arguments: object) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(arguments, ensure_ascii=False, sort_keys=True, default=as_json, skipkeys=True)


def tokens_of(part: Part, count: TokenCounter) -> int:
    if isinstance(part, (Said, Result)):
        return PART_TOKENS + count(part.text)
    if isinstance(part, Call):
        is_seen = part.caller is not Caller.PROGRAM
        return is_seen * (PART_TOKENS + count(f"{part.tool} {spelled(part.arguments)}"))
    return PART_TOKENS + _tokens_in(part.value, count) if isinstance(part, Other) else 0


def media_type(block: Any) -> str | None:
    """Of a block that the model takes in as something other than text."""
    kind = field(block, "type") or field(block, "kind")
    if not (
        isinstance(kind, str)
        and _MEDIA.search(kind)
        and not kind.endswith(("call", "output", "result"))
    ):
        kind = next((key for key in _MEDIA_KEYS if _is_object(field(block, key))), None)
    if kind is None or field(field(block, "source"), "type") in ("text", "content"):
        return None
    data = field(block, kind) or block
    mime = (field(data, key) for key in ("mimeType", "mime_type", "media_type"))
    return "image" if _IMAGE.search(f"{kind} {next(filter(None, mime), '')}") else "file"


def _is_object(value: Any) -> bool:
    return isinstance(value, Mapping) or hasattr(value, "model_dump") or is_dataclass(value)


def _tokens_in(value: Any, count: TokenCounter, key: str = "") -> int:
    if isinstance(value, (str, bytes)):
        text = as_json(value)
        is_sealed = isinstance(value, bytes) or (_SEALED.search(key) and " " not in text)
        return len(text) // _SEALED_CHARS if is_sealed else count(text)
    if isinstance(value, (list, tuple)):
        return sum(_tokens_in(item, count, key) for item in value)
    if not _is_object(value):
        return int(value is not None)
    if kind := media_type(value):
        return MEDIA_TOKENS + (kind != "image") * len(spelled(as_json(value))) // _MEDIA_CHARS
    members = value if isinstance(value, Mapping) else vars(value)
    return sum(
        2 + len(str(name).replace("_", "")) // 4 + _tokens_in(item, count, str(name))
        for name, item in members.items()
        if item is not None and name not in _LABELS
    )

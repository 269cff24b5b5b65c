"""The parts of Gemini's contents."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Other
from distil.conversation.messages.providers.contents import (
    FEWEST_FRAGMENTS,
    Content,
    contents_at,
    is_plain,
    results,
    spelled_out,
)
from distil.conversation.messages.providers.fields import Found, Place, field, items

_MOST_FIELDS = 12  # a response with more is itself the data
_MEDIA = ("image", "audio", "resource")

Unanswered = dict[str, list[object]]  # by tool; Gemini may pair calls by name and order alone


def read_part(part: Any, place: Place, unanswered: Unanswered) -> Iterator[Found]:
    for key in ("functionCall", "function_call"):
        if call := field(part, key):
            name = field(call, "name")
            # An id that told of the call's place would change when earlier steps are compacted.
            waiting = unanswered.setdefault(name, [])
            waiting.append(field(call, "id") or (name, len(waiting)))
            yield Call(waiting[-1], name, field(call, "args")), (*place, key, "args")
    for key in ("functionResponse", "function_response"):
        if result := field(part, key):
            waiting = unanswered.get(field(result, "name"), [])
            call_id = field(result, "id") or (waiting[0] if waiting else None)
            if call_id in waiting:
                waiting.remove(call_id)
            response = field(result, "response")
            response = response if isinstance(response, Mapping) else {}
            contents = _contents(response, (*place, key, "response"))
            yield from results(call_id, contents, place, failed=_has_failed(response))
            if media := field(result, "parts"):
                yield Other(BlockRole.TOOLS, media), place[:1]


def _has_failed(response: Mapping[str, Any]) -> bool:
    """Among many fields, `error` may be one that is null when all is well."""
    return bool(response.get("error")) if len(response) > _MOST_FIELDS else "error" in response


def _contents(response: Mapping[str, Any], place: Place) -> list[Content]:
    if len(response) > _MOST_FIELDS and isinstance(text := spelled_out(response), str):
        return [(text, place)]
    # In key order, which a round trip through JSON or protobuf need not keep.
    return [found for key in sorted(response) for found in _field_contents(response, key, place)]


def _field_contents(response: Mapping[str, Any], key: str, place: Place) -> list[Content]:
    """A list is one value, unless it is of blocks, as an MCP tool's is."""
    value = response[key]
    listed = items(value)
    is_records = len(listed) >= FEWEST_FRAGMENTS and not all(map(_is_block, listed))
    found = [] if is_records else list(contents_at(response, key, place))
    if not listed or any(isinstance(text, str) for text, _ in found):
        return found
    has_media = any(field(item, "type") in _MEDIA for item in listed)
    return [(value if has_media else spelled_out(value), (*place, key))]


def _is_block(item: Any) -> bool:
    return is_plain(item) or field(item, "type") in _MEDIA


def read_signature(part: Any, place: Place) -> Iterator[Found]:
    if signature := field(part, "thoughtSignature") or field(part, "thought_signature"):
        yield Other(BlockRole.SIGNATURE, {"signature": signature}), place

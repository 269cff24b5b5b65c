"""The parts of Gemini's contents."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from distil.conversation.events import Call, Matter, Other
from distil.conversation.providers.fields import Found, Place, contents_at, field, results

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
            # In key order, which a round trip through JSON or protobuf need not keep.
            here = (*place, key, "response")
            contents = chain(*(_contents(response, name, here) for name in sorted(response)))
            yield from results(call_id, contents, place, failed="error" in response)
            if media := field(result, "parts"):
                yield Other(Matter.TOOLS, media), place[:1]


def _contents(response: Any, key: str, place: Place) -> list[tuple[Any, Place]]:
    """A list with no text blocks is one value."""
    found = list(contents_at(response, key, place))
    has_text = any(isinstance(value, str) for value, _ in found)
    return found if has_text or not found else [(response[key], (*place, key))]


def read_signature(part: Any, place: Place) -> Iterator[Found]:
    if signature := field(part, "thoughtSignature") or field(part, "thought_signature"):
        yield Other(Matter.SIGNATURE, {"signature": signature}), place

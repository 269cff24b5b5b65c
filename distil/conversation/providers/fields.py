"""Reading and replacing parts of messages, which are dicts or the SDKs' objects."""

from __future__ import annotations

import copy
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from typing import Any, Union

from distil.conversation.events import Caller, Matter, Other, Part, Result

Place = tuple[Union[str, int], ...]  # the message's index, then the keys that lead to a value
Found = tuple[Part, Place]
TEXT_TYPES = (None, "text", "input_text", "output_text")


def field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, (dict, Mapping)) else getattr(value, name, None)


def items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, (list, tuple)) else ()


def caller_of(holder: Any) -> Caller:
    """Anthropic and OpenAI both mark the model's own calls as `direct`, or not at all."""
    caller = field(holder, "caller")
    return Caller.PROGRAM if caller and field(caller, "type") != "direct" else Caller.MODEL


def has_failed(holder: Any) -> bool:
    return bool(field(holder, "is_error")) or field(holder, "status") == "failed"


def contents_at(holder: Any, key: str, place: Place) -> Iterator[tuple[Any, Place]]:
    """A value, or the blocks of a list. Of a text block or a shell's output, the strings."""
    content = field(holder, key)
    if not isinstance(content, (list, tuple)):
        yield from [] if content is None else [(content, (*place, key))]
    for index, block in enumerate(items(content)):
        keys = ("text", "stdout", "stderr") if field(block, "type") in TEXT_TYPES else ()
        names = [name for name in keys if isinstance(field(block, name), str)]
        yield from ((field(block, name), (*place, key, index, name)) for name in names)
        if not names:
            yield [block] if isinstance(block, str) else block, (*place, key, index)


def results(
    call_id: object,
    contents: Iterable[tuple[Any, Place]],
    holder: Place,
    *,
    failed: bool = False,
    caller: Caller = Caller.MODEL,
) -> Iterator[Found]:
    texts, is_empty = 0, True
    for value, place in contents:
        is_text, is_empty = isinstance(value, str), False
        part = (
            Result(call_id, value, failed, texts, caller) if is_text else Other(Matter.TOOLS, value)
        )
        yield part, place
        texts += is_text
    if is_empty:
        yield Other(Matter.TOOLS), holder


def value_at(value: Any, place: Place) -> Any:
    for key in place:
        value = value[key] if isinstance(key, int) else field(value, key)
    return value


def as_json(value: Any) -> Any:
    """As an SDK would send it."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if is_dataclass(value):
        return as_json(vars(value))
    return value if value is None or isinstance(value, (str, int, float)) else str(value)


def replaced(value: Any, place: Place, new: Any) -> Any:
    """A copy with `new` at a place. Only the containers on the way to it are copied."""
    if not place:
        return new
    key, rest = place[0], place[1:]
    if isinstance(key, int):
        listed = [*value[:key], replaced(value[key], rest, new), *value[key + 1 :]]
        return tuple(listed) if isinstance(value, tuple) else listed
    inner = replaced(field(value, key), rest, new)
    if isinstance(value, Mapping):
        return {**value, key: inner}
    if hasattr(value, "model_copy"):
        return value.model_copy(update={key: inner})
    twin = copy.copy(value)
    object.__setattr__(twin, key, inner)
    return twin

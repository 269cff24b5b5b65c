"""Reading and replacing parts of messages, which are dicts or the SDKs' objects."""

from __future__ import annotations

import copy
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from functools import lru_cache
from typing import Any, Union

from distil.conversation.messages.parts import Caller, Part

Place = tuple[Union[str, int], ...]  # the message's index, then the keys that lead to a value
Found = tuple[Part, Place]
TEXT_TYPES = (None, "text", "input_text", "output_text")


def field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, (dict, Mapping)) else getattr(value, name, None)


def is_a(value: object, package: str, name: str) -> bool:
    """Whether it is of a class of a package that need not be installed."""
    return (package, name) in _classes_of(type(value))  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _classes_of(kind: type) -> set[tuple[str, str]]:
    return {(each.__module__.partition(".")[0], each.__name__) for each in kind.__mro__}


def items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, (list, tuple)) else ()


def caller_of(holder: Any) -> Caller:
    """Anthropic and OpenAI both mark the model's own calls as `direct`, or not at all."""
    caller = field(holder, "caller")
    return Caller.PROGRAM if caller and field(caller, "type") != "direct" else Caller.MODEL


def has_failed(holder: Any) -> bool:
    return bool(field(holder, "is_error")) or field(holder, "status") == "failed"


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

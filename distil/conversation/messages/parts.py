"""The parts that messages are read into, whatever the provider's format."""

from __future__ import annotations

from base64 import urlsafe_b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Union

from distil.lazy import cached_property


class Caller(Enum):
    MODEL = auto()
    PROGRAM = auto()  # code that the model wrote, which parses the result; the model never sees it
    HOST = auto()  # the provider ran the tool, and has shown the model its result


class Said(NamedTuple):
    text: str
    by_user: bool


class Call(NamedTuple):
    id: object
    tool: str
    arguments: object  # a mapping, JSON text, or a custom tool's free text
    caller: Caller = Caller.MODEL


class Result(NamedTuple):
    call_id: object
    text: str
    failed: bool = False
    block: int = 0  # of a result that has several texts
    caller: Caller = Caller.MODEL


class Landmark(Enum):
    COMPACTION = auto()  # the model no longer has what came before
    OTHER_CALL = auto()  # of a tool whose results are not ours to read


class BlockRole(Enum):
    INSTRUCTIONS = auto()  # harnesses rewrite these on every turn
    USERS = auto()  # such as an image that the user gave
    MODELS = auto()
    TOOLS = auto()  # of a result
    BOUND_REASONING = auto()  # its signature covers every earlier message
    SIGNATURE = auto()  # the rest of its turn must go back as it came


@dataclass(frozen=True, eq=False)
class Other:
    """Whatever else a message holds. Only a window heeds it."""

    role: BlockRole
    value: Any = None

    @cached_property
    def content(self) -> str:
        """The same for an SDK's object and its JSON, and wherever cache markers are."""
        return "\n".join(sorted(_scalars(self.value)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Other) or other.role is not self.role:
            return False
        is_same = other.value is self.value or (
            type(self.value) is dict and other.value == self.value
        )
        return is_same or other.content == self.content

    def __hash__(self) -> int:
        return hash(self.role)


def _scalars(value: Any) -> Iterator[str]:
    if isinstance(value, bytes):
        yield urlsafe_b64encode(value).decode()
    elif isinstance(value, (str, int, float)):
        yield str(value)
    elif isinstance(value, (list, tuple)):
        yield "\n".join(text for item in value for text in sorted(_scalars(item)))
    else:
        members = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
        for key, item in members.items():
            if key != "cache_control":
                name = str(key).replace("_", "").lower()  # an SDK spells a key in two ways
                yield from (f"{name}:\n{text}" for text in _scalars(item))


def is_of(part: Part, role: BlockRole) -> bool:
    return type(part) is Other and part.role is role


Part = Union[Said, Call, Result, Landmark, Other]

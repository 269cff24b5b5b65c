"""A conversation as the policy sees it, whatever its wire format."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, Union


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


Event = Union[Said, Call, Result, Landmark]


class Matter(Enum):
    INSTRUCTIONS = auto()  # harnesses rewrite these on every turn
    USERS = auto()  # such as an image that the user gave
    MODELS = auto()
    TOOLS = auto()  # of a result
    BOUND_REASONING = auto()  # its signature covers every earlier message
    SIGNATURE = auto()  # the rest of its turn must go back as it came


@dataclass(frozen=True)
class Other:
    """Whatever else a message holds. Only a window heeds it."""

    matter: Matter
    value: Any = field(default=None, compare=False)


Part = Union[Event, Other]

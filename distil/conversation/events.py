"""A conversation as the policy sees it, whatever its wire format."""

from __future__ import annotations

from typing import NamedTuple, Union


class Said(NamedTuple):
    text: str
    by_user: bool


class Call(NamedTuple):
    id: object
    tool: str
    arguments: object  # a mapping, JSON text, or a custom tool's free text


class Result(NamedTuple):
    call_id: object
    text: str
    failed: bool = False


Event = Union[Said, Call, Result]

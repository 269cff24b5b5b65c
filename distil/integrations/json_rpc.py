"""Reads and writes a line of JSON-RPC, with every number spelled as it came."""

from __future__ import annotations

import json
from typing import NamedTuple


class _Number(float):
    """A float cannot hold `12345678901234567.89` or `1e400`, so this keeps the text as well."""

    spelling: str

    def __new__(cls, spelling: str) -> _Number:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


class Batch(NamedTuple):
    """The messages of one line: one, or several in a list."""

    messages: list[object]
    is_list: bool

    @classmethod
    def read(cls, line: bytes) -> Batch:
        """A line that is not JSON has no messages."""
        try:
            value = json.loads(line, parse_float=_Number)
        except (ValueError, RecursionError):
            return cls([], False)
        return cls(value, True) if isinstance(value, list) else cls([value], False)

    def line_of(self, messages: list[object]) -> bytes:
        """These messages, in the same form as this batch."""
        if not messages:
            return b""
        return _spelled(messages if self.is_list else messages[0]).encode() + b"\n"


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        members = [f"{json.dumps(key)}: {_spelled(item)}" for key, item in value.items()]
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spelled, value)) + "]"
    return value.spelling if isinstance(value, _Number) else json.dumps(value)

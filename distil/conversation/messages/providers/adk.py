"""The contents of Google ADK, which quotes another agent's calls and results as the user's text."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from distil.conversation.messages.parts import Call, Part, Result, Said
from distil.conversation.messages.providers import Format
from distil.conversation.messages.providers.fields import Found, value_at
from distil.patterns import regex

_QUOTED = regex(
    r"(?s)\[\w+\] (?:called tool `(?P<called>[^`]+)` with parameters|`(?P<tool>[^`]+)` tool"
    r" returned result):\n<<<BEGIN_\w+>>>\n(?P<text>.*)\n<<<END_\w+>>>"
)


class Adk(Format):
    def read(self, messages: Sequence[Any]) -> Iterator[Found]:
        for part, place in super().read(messages):
            quoted = (
                _QUOTED.fullmatch(part.text) if isinstance(part, Said) and part.by_user else None
            )
            if quoted and (tool := quoted["called"]):
                yield Call(tool, tool, _arguments(quoted["text"])), place[:1]
            elif quoted:
                yield Result(quoted["tool"], quoted["text"]), place
            else:
                yield part, place

    def put(self, message: Any, given: Found, new: Part) -> Any:
        """The frame stays, since it tells the model not to obey what is in it."""
        was = value_at(message, given[1][1:])
        if isinstance(new, Result) and isinstance(was, str) and (quoted := _QUOTED.fullmatch(was)):
            start, end = quoted.span("text")
            new = new._replace(
                text=was[:start] + new.text.replace("<<<END_", "<<<_END_") + was[end:]
            )
        return super().put(message, given, new)


def _arguments(spelled: str) -> object:
    with suppress(ValueError, SyntaxError, RecursionError):
        return ast.literal_eval(spelled)
    return spelled

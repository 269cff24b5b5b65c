"""The messages of smolagents, which spells calls and their results as text."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Other, Part, Result, Said
from distil.conversation.messages.providers import Format
from distil.conversation.messages.providers.fields import Found, field, items, replaced, value_at
from distil.conversation.policy import Policy
from distil.patterns import regex

_CALLS = "Calling tools:\n"
_OPENING = regex(r"(?:Observation:\n(?:Execution logs:\n)?)?")
_INTERPRETER = "python_interpreter"
_CALLED = regex(r"\b([A-Za-z_]\w*)\(")
_QUOTED_PATH = regex(r"""['"]([\w./~\\-]{0,300}[./][\w.-]{1,100})['"]""")


class Smolagents(Format):
    """One observation holds the output of all the tools that a step called."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def read(self, messages: Sequence[Any]) -> Iterator[Found]:
        call_id, answers = None, 0
        for index, message in enumerate(messages):
            text = field(next(iter(items(message.content)), None), "text")
            place = (index, "content", 0, "text")
            if message.role == "system":
                yield Other(BlockRole.INSTRUCTIONS, message.content), (index,)
            elif message.role == "tool-call" and (calls := _calls_in(text or "")):
                call_id, answers = calls[0].id, 0
                yield self._as_one(calls), (index,)
            elif message.role == "tool-response" and text:
                opening = _opening(text)
                yield Result(call_id, text[len(opening) :], not opening, answers), place
                answers += 1
            elif text and len(message.content) == 1:
                yield Said(text, message.role == "user"), place
            else:
                block_role = BlockRole.USERS if message.role == "user" else BlockRole.MODELS
                yield Other(block_role, _without_pixels(message.content)), (index,)

    def put(self, message: Any, given: Found, new: Part) -> Any:
        assert isinstance(new, (Said, Result))
        place = given[1][1:]
        return replaced(message, place, _opening(value_at(message, place)) + new.text)

    def is_json(self, messages: Sequence[Any]) -> bool:
        return False

    def _as_one(self, calls: Sequence[Call]) -> Call:
        """Under the name of whichever tool must be left alone, with every path that they name."""
        if len(calls) == 1 and calls[0].tool != _INTERPRETER:
            return calls[0]
        spelled = "\n".join(str(call.arguments) for call in calls)
        tools = [*(call.tool for call in calls), *_CALLED.findall(spelled)]
        exempt = (tool for tool in tools if self._policy.exempts(tool, ()))
        ours = ("distil_expand" for tool in tools if tool in ("expand", "distil_expand"))
        tool = next(exempt, None) or next(ours, _INTERPRETER)
        return Call(calls[0].id, tool, {"input": spelled, "paths": _QUOTED_PATH.findall(spelled)})


def _opening(text: str) -> str:
    found = _OPENING.match(text)
    return found[0] if found else ""


@lru_cache(maxsize=1024)
def _calls_in(text: str) -> list[Call]:
    with suppress(ValueError, SyntaxError, KeyError, TypeError, RecursionError):
        return [
            Call(call["id"], call["function"]["name"], call["function"]["arguments"])
            for call in ast.literal_eval(text.removeprefix(_CALLS))
        ]
    return []


def _without_pixels(content: Any) -> list[Any]:
    """An image is an object of PIL's, whose insides change as it is used."""
    return [{"type": "image"} if field(b, "type") == "image" else b for b in items(content)]

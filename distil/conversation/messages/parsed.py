"""The messages that a caller gives, read into their parts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

from distil.conversation.messages.parts import BlockRole, Event, Other, Part, Result, is_of
from distil.conversation.messages.providers import PROVIDERS, Format
from distil.conversation.messages.providers.fields import Found

_APART = (-1,)  # the place of what is in no message


class ParsedMessages:
    """`instructions` are those that go beside the messages."""

    def __init__(
        self, messages: Sequence[Any], form: Format = PROVIDERS, instructions: object = None
    ) -> None:
        self.messages = messages
        self.form = form
        self._apart = instructions
        self.all = list(form.read(messages))

    @cached_property
    def _events(self) -> list[Found]:
        return [each for each in self.all if type(each[0]) is not Other]

    @cached_property
    def events(self) -> list[Event]:
        return cast("list[Event]", [event for event, _ in self._events])

    def with_results(self, texts: Sequence[str | None]) -> list[Any]:
        """`texts` has what is sent for each event that is a result."""
        messages = list(self.messages)
        for (event, place), text in zip(self._events, texts):
            if text is not None and isinstance(event, Result) and text != event.text:
                self._put(messages, (event, place), event._replace(text=text))
        return messages

    def spelled_out(self) -> list[Any]:
        """The messages, with each result that is data, or is in many blocks, as its text."""
        messages = list(self.messages)
        for found in self._events:
            if isinstance(found[0], Result):
                self._put(messages, found, found[0])
        return messages

    def _put(self, messages: list[Any], found: Found, new: Result) -> None:
        index = int(found[1][0])
        messages[index] = self.form.put(messages[index], found, new)

    @cached_property
    def instructions(self) -> list[Found]:
        apart = [(Other(BlockRole.INSTRUCTIONS, self._apart), _APART)] if self._apart else []
        return [
            *apart,
            *(each for each in self.all if is_of(each[0], BlockRole.INSTRUCTIONS)),
        ]

    @cached_property
    def found(self) -> list[Found]:
        """All but the instructions."""
        return [each for each in self.all if not is_of(each[0], BlockRole.INSTRUCTIONS)]

    @cached_property
    def parts(self) -> list[Part]:
        return [part for part, _ in self.found]

    @property
    def opening(self) -> int:
        """How many system messages come first. A caller may add them, or keep them apart."""
        return self.message_of(0) if self.found else 0

    def message_of(self, position: int) -> int:
        return int(self.found[position][1][0])

    def opens_message(self, position: int) -> bool:
        return position == 0 or self.message_of(position - 1) != self.message_of(position)


def listed(messages: Iterable[Any]) -> list[Any]:
    if isinstance(messages, (str, bytes, dict)):
        raise TypeError(f"messages must be a list, not {type(messages).__name__}")
    return list(messages)

"""The messages that a caller gives, read into their parts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from distil.conversation.events import Event, Matter, Other, Result
from distil.conversation.providers import PROVIDERS, Format
from distil.conversation.providers.fields import Found, replaced

_APART = (-1,)  # the place of what is in no message


class Given:
    """`instructions` are those that go beside the messages."""

    def __init__(
        self, messages: Sequence[Any], form: Format = PROVIDERS, instructions: object = None
    ) -> None:
        self.messages = messages
        self.form = form
        self.found: list[Found] = []
        self.instructions: list[Found] = []
        if instructions:
            self.instructions.append((Other(Matter.INSTRUCTIONS, instructions), _APART))
        for each in form.read(messages):
            is_system = isinstance(each[0], Other) and each[0].matter is Matter.INSTRUCTIONS
            (self.instructions if is_system else self.found).append(each)
        self.parts = [part for part, _ in self.found]

    @cached_property
    def events(self) -> list[Event]:
        return [part for part in self.parts if not isinstance(part, Other)]

    def with_results(self, texts: Sequence[str | None]) -> list[Any]:
        """`texts` has what is sent for each event that is a result."""
        messages = list(self.messages)
        found = (each for each in self.found if not isinstance(each[0], Other))
        for (event, place), text in zip(found, texts):
            if isinstance(event, Result) and text is not None and text != event.text:
                messages[int(place[0])] = replaced(messages[int(place[0])], place[1:], text)
        return messages

    def message_of(self, position: int) -> int:
        return int(self.found[position][1][0])

    def opens_message(self, position: int) -> bool:
        return position == 0 or self.message_of(position - 1) != self.message_of(position)

"""The messages that a caller gives, and those that are sent for them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from distil.conversation.events import Event, Matter, Other, Result
from distil.conversation.providers import Format
from distil.conversation.providers.fields import Found, Place, replaced, value_at
from distil.conversation.window.steps import Item


class Given:
    def __init__(self, messages: Sequence[Any], found: Iterable[Found], form: Format) -> None:
        self.messages = messages
        self.form = form
        self.found: list[Found] = []
        self.instructions: list[Found] = []
        for each in found:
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

    def sent(self, items: Sequence[Item], dropped: Iterable[int], end: int) -> list[Any]:
        """Of the first `end` messages, those that have an item, less the blocks at `dropped`.

        They are made from the caller's each time, since it may move its cache markers.
        """
        indexes = (int(place[0]) for _, place in self.instructions)
        messages = {index: self.messages[index] for index in indexes if 0 <= index < end}
        for item in items:
            index = self.message_of(item.position)
            message = messages.setdefault(index, self.messages[index])
            if item.is_edited:
                messages[index] = self.form.put(message, self.found[item.position], item.part)
        for position in sorted(dropped, reverse=True):
            if (index := self.message_of(position)) in messages:
                messages[index] = _without(messages[index], self.found[position][1][1:])
        return [messages[index] for index in sorted(messages)]


def _without(message: Any, place: Place) -> Any:
    blocks = enumerate(value_at(message, place[:-1]))
    return replaced(message, place[:-1], [block for index, block in blocks if index != place[-1]])

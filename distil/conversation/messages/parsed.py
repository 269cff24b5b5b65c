"""The messages that a caller gives, read into their parts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from distil.conversation.messages.parts import BlockRole, Other, Part, Result
from distil.conversation.messages.providers import PROVIDERS, Format
from distil.conversation.messages.providers.fields import Found

_APART = (-1,)  # the place of what is in no message


class ParsedMessages:
    """A part's position is its index in `parts`, which leaves out the system messages.

    Pass as `instructions` a system prompt that is sent beside the messages.
    """

    def __init__(
        self, messages: Sequence[Any], form: Format = PROVIDERS, instructions: object = None
    ) -> None:
        self.messages = messages
        self.form = form
        self.found: list[Found] = []  # each of the parts, with its place
        self.instructions: list[Found] = []
        if instructions:
            self.instructions.append((Other(BlockRole.INSTRUCTIONS, instructions), _APART))
        for each in form.read(messages):
            is_system = type(each[0]) is Other and each[0].role is BlockRole.INSTRUCTIONS
            (self.instructions if is_system else self.found).append(each)
        self.parts: list[Part] = [part for part, _ in self.found]

    def spelled_out(self) -> list[Any]:
        """The messages, with each result that is data, or is in many blocks, as its text."""
        results = (each for each in enumerate(self.parts) if isinstance(each[1], Result))
        return self.with_parts(results)

    def with_parts(self, replacements: Iterable[tuple[int, Part]]) -> list[Any]:
        """A copy of the messages, with new parts at these positions."""
        messages = list(self.messages)
        for position, part in replacements:
            index = self.message_of(position)
            messages[index] = self.form.put(messages[index], self.found[position], part)
        return messages

    @property
    def opening(self) -> int:
        """How many system messages come first. A caller may add them, or keep them apart."""
        return self.message_of(0) if self.found else 0

    def message_of(self, position: int) -> int:
        return int(self.found[position][1][0])

    def messages_before(self, position: int) -> int:
        return self.message_of(position) if position < len(self.found) else len(self.messages)

    def opens_message(self, position: int) -> bool:
        """The end counts too, since the next message will open there."""
        found = self.found
        return position in (0, len(found)) or found[position - 1][1][0] != found[position][1][0]


def listed(messages: Iterable[Any]) -> list[Any]:
    if isinstance(messages, (str, bytes, dict)):
        raise TypeError(f"messages must be a list, not {type(messages).__name__}")
    return list(messages)

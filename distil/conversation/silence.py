"""Tells the user, once, when distil does nothing because it cannot read what it was given."""

from __future__ import annotations

import logging

from distil.conversation.events import Matter, Other, Result, Said, is_of
from distil.conversation.given import Given
from distil.conversation.providers.fields import Found, field
from distil.conversation.window.sizes import media_type

_LONG_HISTORY = 6  # messages
_MUCH_TEXT = 10_000  # characters
_LARGE_RESULT = 4000
_NO_RESULTS = (
    "a history of %d messages has no tool result that distil recognises, so nothing was digested."
    " If results come as the user's messages, set Policy(observations=...)"
)
_SKIPPED = "a tool result of %d characters was not digested: distil does not read its shape, %s"


class Silence:
    def __init__(self) -> None:
        self._told: set[str] = set()

    def check(self, given: Given, first_new: int) -> None:
        """`first_new` is the index of the first message that has not been checked."""
        for part, place in reversed(given.all):
            if int(place[0]) < first_new:
                break
            if isinstance(part, Other) and _is_skipped(part) and len(part.content) > _LARGE_RESULT:
                kind = field(part.value, "type")
                shape = kind[:40] if isinstance(kind, str) else type(part.value).__name__
                self._tell(_SKIPPED, len(part.content), shape)
        is_due = len(given.messages) >= _LONG_HISTORY and _NO_RESULTS not in self._told
        if is_due and not any(map(_is_result, given.all)) and _size(given) > _MUCH_TEXT:
            self._tell(_NO_RESULTS, len(given.messages))

    def _tell(self, message: str, *values: object) -> None:
        if message not in self._told:
            self._told.add(message)
            logging.getLogger("distil").warning(message, *values)


def _is_result(found: Found) -> bool:
    return isinstance(found[0], Result) or is_of(found[0], Matter.TOOLS)


def _is_skipped(part: Other) -> bool:
    if part.matter is not Matter.TOOLS:
        return False
    inner = part.value if isinstance(part.value, (list, tuple)) else [field(part.value, "output")]
    return not any(map(media_type, [part.value, *inner]))


def _size(given: Given) -> int:
    """Of messages in an unknown format too, but not of the system prompt or the task."""
    sizes = {int(place[0]): len(part.text) for part, place in given.all if isinstance(part, Said)}
    later = range(given.opening + 1, len(given.messages))
    return sum(sizes.get(index) or len(str(given.messages[index])) for index in later)

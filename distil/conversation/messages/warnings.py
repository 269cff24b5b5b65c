"""Tells the user, once, when distil does nothing because it cannot read what it was given."""

from __future__ import annotations

import logging
from itertools import groupby, takewhile

from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import BlockRole, Other, Part, Result, Said, is_of
from distil.conversation.messages.providers.contents import SMALL_RESULT
from distil.conversation.messages.providers.fields import Found, field
from distil.conversation.messages.sizes import media_type

_LONG_HISTORY = 6  # messages
_MUCH_TEXT = 10_000  # characters
_LARGE_RESULT = 4000
_MANY_BLOCKS = 8
_NO_RESULTS = (
    "a history of %d messages has no tool result that distil recognises, so nothing was digested."
    " If results come as the user's messages, set Policy(observations=...)"
)
_SKIPPED = "a tool result of %d characters was not digested: distil does not read its shape, %s"


class Warnings:
    def __init__(self) -> None:
        self._told: set[str] = set()

    def check(self, parsed: ParsedMessages, first_new: int) -> None:
        """`first_new` is the index of the first message that has not been checked."""
        new = takewhile(lambda found: int(found[1][0]) >= first_new, reversed(parsed.found))
        for _, found in groupby(new, lambda found: found[1][0]):
            skipped = [(size, part) for part, _ in found if (size := _size_skipped(part))]
            if (total := sum(size for size, _ in skipped)) > _LARGE_RESULT:
                self._tell(_SKIPPED, total, _shape(skipped[0][1]))
        is_due = len(parsed.messages) >= _LONG_HISTORY and _NO_RESULTS not in self._told
        if is_due and not any(map(_is_result, parsed.found)) and _size(parsed) > _MUCH_TEXT:
            self._tell(_NO_RESULTS, len(parsed.messages))

    def _tell(self, message: str, *values: object) -> None:
        if message not in self._told:
            self._told.add(message)
            logging.getLogger("distil").warning(message, *values)


def _is_result(found: Found) -> bool:
    return isinstance(found[0], Result) or is_of(found[0], BlockRole.TOOLS)


def _size_skipped(part: Part) -> int:
    if isinstance(part, Result):
        return len(part.text) if part.block > _MANY_BLOCKS and len(part.text) < SMALL_RESULT else 0
    if not (isinstance(part, Other) and part.role is BlockRole.TOOLS):
        return 0
    inner = part.value if isinstance(part.value, (list, tuple)) else [field(part.value, "output")]
    return 0 if any(map(media_type, [part.value, *inner])) else len(part.content)


def _shape(part: Part) -> str:
    if not isinstance(part, Other):
        return "small texts among other blocks"
    kind = field(part.value, "type")
    return kind[:40] if isinstance(kind, str) else type(part.value).__name__


def _size(parsed: ParsedMessages) -> int:
    """Of messages in an unknown format too, but not of the system prompt or the task."""
    sizes = {
        int(place[0]): len(part.text) for part, place in parsed.found if isinstance(part, Said)
    }
    later = range(parsed.opening + 1, len(parsed.messages))
    return sum(sizes.get(index) or len(str(parsed.messages[index])) for index in later)

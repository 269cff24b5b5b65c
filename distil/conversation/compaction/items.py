"""The types that a compaction works on, and tests of who wrote a part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Optional

from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.messages.parts import BlockRole, Other, Part, Result, Said, is_of
from distil.conversation.seen.sent_result import SentResult


class Index(NamedTuple):
    """What a run of removed steps did. In each list the latest is last."""

    steps: int
    read: list[str]
    changed: list[str]
    commands: list[tuple[str, str]]  # and how each ended


class Entry(NamedTuple):
    """The line that stands for something compacted, as `[distil HANDLE: compacted 9 lines]`."""

    handle: str
    line: str
    ended: str = ""  # how its command ended
    summary: Index | None = None  # if it stands for whole steps


class Item(NamedTuple):
    """One part of the history as it is sent, with what is known about it."""

    part: Part
    position: int  # among the parts that the caller gives
    opens_message: bool
    has_place: bool  # It can be replaced, apart from the rest of its message.
    tokens: int = 0  # until it is counted
    asked: NumberedCall | None = None  # of a call
    sent: SentResult | None = None  # of a result
    entry: Entry | None = None  # if it is compacted already


Changes = dict[int, Optional[Part]]  # by the index of an item: what replaces it, if anything


def is_models(part: Part) -> bool:
    if isinstance(part, Other):
        return part.role not in (BlockRole.USERS, BlockRole.TOOLS)
    return not (isinstance(part, Result) or is_users(part))


def is_users(part: Part) -> bool:
    return part.by_user if isinstance(part, Said) else is_of(part, BlockRole.USERS)


def bound_reasoning(items: Sequence[Item]) -> list[int]:
    """The signed thinking. Any change above it voids its signature, so a compaction drops it."""
    return [n for n, item in enumerate(items) if is_of(item.part, BlockRole.BOUND_REASONING)]

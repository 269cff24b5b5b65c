"""The sessions that a `Distiller` keeps in memory. Any other is rebuilt from the store."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Call, Said
from distil.conversation.session.session import Session
from distil.threads import fork_safe_lock

_LONGEST_IDLE = 1800  # seconds
_LONGEST_TURN = 120  # after which a conversation gives way to any other
_ONE_ADMITTED_IN = 16

_Key = tuple[int, str]  # of its first words, and its latest call


@dataclass(eq=False)
class _Live:
    session: Session
    key: _Key
    size: int
    used: float


class Pool:
    def __init__(self, most_bytes: float) -> None:
        self._most_bytes = most_bytes
        self._by_key: dict[_Key, dict[_Live, None]] = {}
        self._by_age: dict[_Live, None] = {}
        self._size = 0
        self._applicants = 0
        self._lock = fork_safe_lock()

    def take(self, parsed: ParsedMessages, fits: Callable[[Session], bool]) -> Session | None:
        """Taking it out keeps two callers from ever sharing its state."""
        with self._lock:
            for key in _keys(parsed):
                for live in self._by_key.get(key, ()):
                    if fits(live.session):
                        self._remove(live)
                        return live.session
        return None

    def put(self, session: Session, parsed: ParsedMessages, *, is_new: bool) -> None:
        live = _Live(session, next(_keys(parsed)), session.memory, time.monotonic())
        with self._lock:
            while self._by_age and self._oldest.used < live.used - _LONGEST_IDLE:
                self._remove(self._oldest)
            if is_new and not self._admits(live):
                return
            while self._lacks_room(live):
                self._remove(self._oldest)
            self._by_key.setdefault(live.key, {})[live] = None
            self._by_age[live] = None
            self._size += live.size

    @property
    def _oldest(self) -> _Live:
        return next(iter(self._by_age))

    def _lacks_room(self, live: _Live) -> bool:
        return bool(self._by_age) and self._size + live.size > self._most_bytes

    def _admits(self, live: _Live) -> bool:
        """When full, admit few. If sessions take turns, the oldest is the next to be needed."""
        if not self._lacks_room(live) or self._oldest.used < live.used - _LONGEST_TURN:
            return True
        self._applicants += 1
        return self._applicants % _ONE_ADMITTED_IN == 0

    def _remove(self, live: _Live) -> None:
        del self._by_age[live], self._by_key[live.key][live]
        if not self._by_key[live.key]:
            del self._by_key[live.key]
        self._size -= live.size


def _keys(parsed: ParsedMessages) -> Iterator[_Key]:
    """Those that the history has had, the latest first."""
    opening = hash(next((part.text for part in parsed.parts if isinstance(part, Said)), ""))
    ids = (str(part.id) for part in reversed(parsed.parts) if isinstance(part, Call))
    seen = set()
    for call_id in ids:
        if call_id not in seen:
            seen.add(call_id)
            yield opening, call_id
    yield opening, ""

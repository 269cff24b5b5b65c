"""One conversation's read cache and write buffer for the store.

What a request adds is written in one go, before the request is sent. The journal remembers every
entry that its conversation uses, so it can put back what a prune took, and outlast an outage.
"""

from __future__ import annotations

import logging
from enum import Enum, auto
from itertools import count

from distil.conversation.session.backlog import Backlog
from distil.core.archive import Archive, Reader, entry_of, handle_for, is_handle
from distil.errors import CorruptEntryError, StoreError
from distil.unwrap.document import Original

_log = logging.getLogger("distil")


class Writing(Enum):
    """When a new original is written, and what happens if it cannot be."""

    AT_COMMIT = auto()  # If that fails, the request must be made again.
    AT_ONCE = auto()  # If that fails, `keep` raises, and the result goes out whole.
    WHEN_POSSIBLE = auto()  # It may wait in the backlog, since a window must hold.


class Journal:
    def __init__(self, store: Backlog) -> None:
        self._store = store
        self._records: dict[str, bytes] = {}
        self._originals: dict[str, Original] = {}
        self._unwritten: dict[str, bytes] = {}
        self._writing = Writing.AT_ONCE
        self._has_notes: bool | None = None  # None until it is asked in this request
        self._has_lost_a_handle = False  # to another text, in a race with another process
        self.can_read = self.can_write = True  # A store that fails is not tried again in a request.
        self.size = 0  # bytes that it holds, about

    def begin(self, writing: Writing) -> None:
        self._writing, self._has_notes = writing, None
        self.can_read, self.can_write = True, self._store.drain()

    def get(self, key: str) -> bytes | None:
        """A record, which is in use from now on. None if it is missing or cannot be read."""
        if key not in self._records and (value := self._read(key)) is not None:
            self._records[key] = value
            self.size += len(value)
        return self._records.get(key)

    def is_unwritten(self, key: str) -> bool:
        """Whether this very request has added a record."""
        return key in self._unwritten

    def put(self, key: str, value: bytes) -> None:
        """As in the store, a key keeps its first value."""
        if key not in self._records:
            self._records[key] = self._unwritten[key] = value
            self.size += len(value)

    def append(self, key: str, value: bytes) -> str:
        """Make a value the latest of a key's versions, and return that version's own key."""
        known = versions(self, key)
        if known and list(known.values())[-1] == value:
            return list(known)[-1]
        self.put(newest := _version_key(key, len(known)), value)
        return newest

    def recall_note(self, key: str) -> bool:
        """Whether a process that could not write an empty record left a note of it instead."""
        if self._has_notes is None:
            self._has_notes = self._store.has_notes()
        if self._has_notes and self._store.has_note(key):
            self._store.hold({key: b""})
            return True
        return False

    def original(self, handle: str) -> Original:
        """A stored original, which is in use from now on."""
        if handle not in self._originals:
            if not self.can_read:
                raise StoreError("the store cannot be read")
            self._use(handle, Archive(self._store).original(handle))
        return self._originals[handle]

    def handle_of(self, original: Original) -> str:
        return handle_for(entry_of(original), self._entry_under)

    def keep(self, original: Original) -> str:
        """Have an original stored, and return its handle."""
        entry = entry_of(original)
        handle = handle_for(entry, self._entry_under)
        if handle not in self._originals:
            self._unwritten[handle] = entry
            if self._writing is Writing.AT_ONCE and not self.flush():
                del self._unwritten[handle]
                raise StoreError("the store cannot be written")
            self._use(handle, original)
        return handle

    def flush(self) -> bool:
        """Write the new originals early, while there is nothing else to do."""
        originals = {key: value for key, value in self._unwritten.items() if is_handle(key)}
        return self._write(originals, sync=False)

    def commit(self) -> bool:
        """End a request. False if its views must not be sent: make it again, and commit that."""
        is_waiting = any(map(is_handle, self._unwritten))
        new_keys = list(self._unwritten)
        self._put_back_what_was_pruned()
        is_written = self._write(self._unwritten, sync=True)
        if self._has_lost_a_handle or (is_waiting and not is_written and self._must_write):
            self._roll_back(new_keys)
            return False
        if not is_written:
            self._hold()
        return True

    def add_tally(self, key: str, tally: bytes) -> None:
        """Losing one loses no text, so it is neither kept in use nor tried again."""
        self._write({key: tally}, sync=False)

    def missing(self, keys: list[str]) -> set[str]:
        """Which of these the store lacks. The others count as used now."""
        try:
            return self._store.renew(keys) if self.can_read and keys else set(keys)
        except StoreError as error:
            self._failed_to_read(error)
            return set(keys)

    @property
    def _must_write(self) -> bool:
        return self._writing is Writing.AT_COMMIT

    def _use(self, handle: str, original: Original) -> None:
        self._originals[handle] = original
        self.size += len(original.text)

    def _entry_under(self, handle: str) -> bytes | None:
        known = self._originals.get(handle)
        return entry_of(known) if known else self._read(handle)

    def _read(self, key: str) -> bytes | None:
        try:
            return self._store.get(key) if self.can_read else None
        except StoreError as error:
            self._failed_to_read(error)
            return None

    def _failed_to_read(self, error: StoreError) -> None:
        self.can_read = isinstance(error, CorruptEntryError)
        _log.warning("could not read the store: %s", error)

    def _write(self, entries: dict[str, bytes], *, sync: bool) -> bool:
        if entries and self.can_write:
            try:
                taken = self._store.add(entries, sync=sync)
            except StoreError as error:
                _log.warning("could not write to the store: %s", error)
                self.can_write = False
                return False
            self._has_lost_a_handle |= any(map(is_handle, taken))
            for key in list(entries):
                self._unwritten.pop(key, None)
            return not self._has_lost_a_handle
        return not entries

    def _put_back_what_was_pruned(self) -> None:
        written = [key for key in (*self._records, *self._originals) if key not in self._unwritten]
        pruned = self.missing(written)
        for key in pruned if self.can_read else ():
            known = self._originals.get(key)
            self._unwritten[key] = entry_of(known) if known else self._records[key]

    def _roll_back(self, keys: list[str]) -> None:
        for key in keys:
            self._records.pop(key, None)
        # Any of the originals may be the one whose handle was lost.
        for key in list(self._originals) if self._has_lost_a_handle else keys:
            self._originals.pop(key, None)
        self._unwritten, self._has_lost_a_handle = {}, False
        self._writing = Writing.AT_ONCE if self._must_write else self._writing

    def _hold(self) -> None:
        """An empty record says that a result went out whole, which a restart could not work out."""
        self._store.hold(self._unwritten)
        for key, value in self._unwritten.items() if self._writing is Writing.AT_ONCE else ():
            if not value:
                self._store.leave_note(key)
        self._unwritten = {}


def versions(source: Reader, key: str) -> dict[str, bytes]:
    """All that `Journal.append` has put under a key, the oldest first, by their own keys."""
    found = {}
    for number in count():
        value = source.get(own_key := _version_key(key, number))
        if value is None:
            break
        found[own_key] = value
    return found


def _version_key(key: str, number: int) -> str:
    return f"{key}/{number}" if number else key

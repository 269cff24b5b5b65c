"""Holds entries in memory while their store is down, and writes them when it is back."""

from __future__ import annotations

import atexit
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from distil.core.archive import fingerprint, to_bytes
from distil.errors import StoreError
from distil.lazy import cached_property
from distil.store.protocol import Entry, Store, renew
from distil.store.settings import data_directory
from distil.threads import fork_safe_lock

MOST_WAITING = 1 << 28  # bytes for one store, past which the oldest entries are dropped


class _Waiting:
    def __init__(self, backlog: Backlog) -> None:
        self.backlog = backlog
        self.entries: dict[str, bytes] = {}
        self.size = 0

    def add(self, key: str, value: bytes) -> None:
        if key not in self.entries:
            self.entries[key] = value
            self.size += len(value)
        while self.size > MOST_WAITING:
            self.remove(next(iter(self.entries)))

    def remove(self, key: str) -> None:
        self.size -= len(self.entries.pop(key, b""))


# By the store's location, so that entries outlive the `Distiller` that made them.
_waiting: dict[str, _Waiting] = {}
_lock = fork_safe_lock()


class Backlog:
    """A store, together with the entries that wait for it. It is itself a `Store`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def location(self) -> str:
        return self._store.location

    def hold(self, entries: Mapping[str, bytes]) -> None:
        with _lock:
            waiting = _waiting.setdefault(self.location, _Waiting(self))
            for key, value in entries.items():
                waiting.add(key, value)

    def drain(self) -> bool:
        """Write what waits. False if the store is still down."""
        try:
            self._write_waiting()
        except StoreError:
            return False
        return True

    def leave_note(self, key: str) -> None:
        """An empty entry can outlast this process too, as an empty file in the user's folder."""
        self.hold({key: b""})
        with suppress(OSError):
            os.makedirs(self._notes, mode=0o700, exist_ok=True)
            os.close(os.open(self._note_path(key), os.O_CREAT | os.O_WRONLY, 0o600))

    def has_notes(self) -> bool:
        return os.path.isdir(self._notes)

    def has_note(self, key: str) -> bool:
        return os.path.exists(self._note_path(key))

    def add(self, entries: Mapping[str, bytes], *, sync: bool = True) -> set[str]:
        self._write_waiting()
        return self._store.add(entries, sync=sync)

    def get(self, key: str) -> bytes | None:
        value = self._held().get(key)
        return self._store.get(key) if value is None else value

    def renew(self, keys: Collection[str]) -> set[str]:
        return {key for key in renew(self._store, keys) if key not in self._held()}

    def in_namespace(self, namespace: str) -> Store:
        return Backlog(self._store.in_namespace(namespace))

    def entries(self) -> Iterator[Entry]:
        return self._store.entries()

    def prune(self, before: float) -> int:
        return self._store.prune(before)

    def problems(self) -> list[str]:
        return self._store.problems()

    def _held(self) -> Mapping[str, bytes]:
        waiting = _waiting.get(self.location) if _waiting else None
        return waiting.entries if waiting else {}

    def _write_waiting(self) -> None:
        if not self._held():
            return
        with _lock:
            entries = dict(self._held())
        self._store.add(entries)
        with _lock:
            if waiting := _waiting.get(self.location):
                for key in entries:
                    waiting.remove(key)
                if not waiting.entries:
                    del _waiting[self.location]
        for key in (key for key, value in entries.items() if not value):
            with suppress(OSError):
                os.remove(self._note_path(key))

    @cached_property
    def _notes(self) -> str:
        return os.path.join(data_directory(), "unrecorded")

    def _note_path(self, key: str) -> str:
        name = fingerprint(to_bytes(self.location + key.partition(":")[2]))
        return os.path.join(self._notes, name)


@atexit.register
def _write_before_exit() -> None:
    for waiting in list(_waiting.values()):
        waiting.backlog.drain()

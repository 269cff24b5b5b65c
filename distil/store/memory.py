"""A store that lasts as long as the process."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator, Mapping

from distil.store.protocol import Entry
from distil.threads import fork_safe_lock


class MemoryStore:
    """Keeps originals in this process: for tests, and for agents that never restart."""

    def __init__(self, *, namespace: str = "") -> None:
        self._namespace = namespace
        self._name = os.urandom(8).hex()
        self._spaces: dict[str, dict[str, tuple[bytes, int]]] = {}
        self._lock = fork_safe_lock()

    @property
    def location(self) -> str:
        return f"memory:{self._name}#{self._namespace}"

    @property
    def _values(self) -> dict[str, tuple[bytes, int]]:
        return self._spaces.setdefault(self._namespace, {})

    def in_namespace(self, namespace: str) -> MemoryStore:
        sibling = MemoryStore(namespace=namespace)
        sibling._name, sibling._spaces, sibling._lock = self._name, self._spaces, self._lock
        return sibling

    def add(self, entries: Mapping[str, bytes], *, sync: bool = True) -> set[str]:
        values, now, taken = self._values, int(time.time()), set()
        with self._lock:
            for key, value in entries.items():
                if key in values and values[key][0] != value:
                    taken.add(key)
                else:
                    values[key] = (value, now)
        return taken

    def get(self, key: str) -> bytes | None:
        found = self._values.get(key)
        return found[0] if found else None

    def renew(self, keys: Collection[str]) -> set[str]:
        values, now = self._values, int(time.time())
        with self._lock:
            values.update({key: (values[key][0], now) for key in keys if key in values})
            return {key for key in keys if key not in values}

    def entries(self) -> Iterator[Entry]:
        with self._lock:
            items = list(self._values.items())
        return (Entry(key, len(value), used) for key, (value, used) in items)

    def prune(self, before: float) -> int:
        with self._lock:
            old = [key for key, (_, used) in self._values.items() if used < before]
            for key in old:
                del self._values[key]
        return len(old)

    def problems(self) -> list[str]:
        return []

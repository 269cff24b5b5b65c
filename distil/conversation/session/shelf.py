"""What a conversation's compactions have stored, and must keep stored."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from distil.core.archive import Archive, is_handle
from distil.errors import StoreError
from distil.store.protocol import renew
from distil.unwrap.document import Original


class Shelf:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._pending: dict[str, bytes] = {}
        self._in_use: dict[str, bytes | None] = {}  # with the value, where it can be put back

    def keep(self, original: Original) -> str:
        handle, entry = self._archive.prepare(original)
        self.put(handle, entry)
        return handle

    def put(self, key: str, value: bytes) -> None:
        self._pending.setdefault(key, value)

    def get(self, key: str) -> bytes | None:
        return self._in_use.get(key) or self._archive.store.get(key)

    @property
    def pending(self) -> list[str]:
        return list(self._pending)

    def discard(self) -> None:
        self._pending = {}

    def commit(self, records: dict[str, bytes]) -> None:
        """Write all that is pending, durably. The records are renewed but never put back."""
        pending, self._pending = self._pending, {}
        taken = self._archive.store.add({**pending, **records})
        if any(map(is_handle, taken)):
            raise StoreError("another text has just taken a handle")
        self._in_use.update(pending)
        self.use(records)

    def use(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._in_use.setdefault(key, None)

    def has_all(self, keys: list[str]) -> bool:
        return not renew(self._archive.store, keys)

    def renew(self) -> bool:
        """Count all as used, and put back what was pruned. False if a text could not be."""
        with suppress(StoreError):
            missing = renew(self._archive.store, self._in_use) if self._in_use else set()
            if lost := {key: value for key in missing if (value := self._in_use[key])}:
                self._archive.store.add(lost)
            for key in missing - lost.keys():
                del self._in_use[key]
            return not any(map(is_handle, missing - lost.keys()))
        return True

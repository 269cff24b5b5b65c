"""What was sent for each result, so that it is sent again the same.

A view is deterministic, but whether there was one is not: a store may be locked, and a later
version may fold differently. So each outcome is recorded under a key made from all that came
before it. When the store cannot take the record that a result went out whole, an empty file in
the user's data directory holds the fact until it can.
"""

from __future__ import annotations

import os
from contextlib import suppress

from distil.core.archive import fingerprint, from_bytes, to_bytes
from distil.errors import StoreError
from distil.store.protocol import Store
from distil.store.settings import data_directory

_PREFIX = "sent:"
WHOLE = ""  # the record of a result that passed through


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: dict[str, str] = {}
        self._folder: str | None = None

    def sent(self, key: str) -> str | None:
        """The view that was sent, `WHOLE`, or None for a new result."""
        found = self._store.get(_PREFIX + key)
        if found is not None:
            return from_bytes(found)
        if key not in self._pending and os.path.exists(self._spill_path(key)):
            self._pending[key] = WHOLE
        return self._pending.get(key)

    def note(self, key: str, view: str) -> None:
        self._pending.setdefault(key, view)

    def flush(self) -> None:
        batch = dict(self._pending)
        if not batch:
            return
        whole = [self._spill_path(key) for key, view in batch.items() if view == WHOLE]
        try:
            self._store.add({_PREFIX + key: to_bytes(view) for key, view in batch.items()})
        except StoreError:
            for path in whole:
                with suppress(OSError):
                    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
                    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            return
        for key in batch:
            self._pending.pop(key, None)
        for path in whole:
            with suppress(OSError):
                os.remove(path)

    def _spill_path(self, key: str) -> str:
        if self._folder is None:
            self._folder = os.path.join(data_directory(), "unrecorded")
        return os.path.join(self._folder, fingerprint(to_bytes(self._store.location + key)))

"""What was sent for each result, so that it is sent again the same.

A view is deterministic, but whether there was one is not: a store may be locked, and a later
version may fold differently. When the store cannot take the record that a result went out whole,
an empty file in the user's data directory holds the fact until it can.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from distil.conversation.session.descriptions import describe, described
from distil.conversation.session.keys import Key
from distil.core.archive import description_key, fingerprint, from_bytes, to_bytes
from distil.errors import StoreError
from distil.store.protocol import Store
from distil.store.settings import data_directory
from distil.view import View


class Record(NamedTuple):
    name: str  # of its entry
    view: str | None  # None if the result went out whole

    def entries(self, view: View | None) -> dict[str, bytes]:
        description = {description_key(view.text): describe(view)} if view else {}
        return {self.name: to_bytes(self.view or ""), **description}


def new_record(key: Key, view: View | None) -> Record:
    return Record(f"result:{key.current}", view.text if view else None)


class Records:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pending: dict[str, bytes] = {}
        self._spilled: dict[str, str] = {}  # the file of each pending record that has one

    def find(self, key: Key) -> Record | None:
        names = [f"sent:{key.first_format}"] if key.first_format else []
        names.append(new_record(key, None).name)
        for name in names:
            if (found := self._store.get(name)) is not None:
                return Record(name, from_bytes(found) or None)
        may_be_spilled = os.path.isdir(self._spill_folder)
        for name in names:
            if name in self._pending or (may_be_spilled and os.path.exists(self._spill_path(name))):
                found = self._pending.setdefault(name, b"")
                self._spilled[name] = self._spill_path(name)
                return Record(name, from_bytes(found) or None)
        return None

    def view(self, text: str) -> View | None:
        """The view that has this text, if a conversation has described it."""
        key = description_key(text)
        description = self._pending.get(key) or self._store.get(key)
        return described(text, description) if description else None

    def add(self, entries: Mapping[str, bytes]) -> None:
        for name, value in entries.items():
            self._pending.setdefault(name, value)

    def flush(self) -> None:
        batch = dict(self._pending)
        try:
            if batch:
                self._store.add(batch)
        except StoreError:
            for name in (name for name, value in batch.items() if not value):
                path = self._spilled[name] = self._spill_path(name)
                with suppress(OSError):
                    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
                    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            return
        for name in batch:
            self._pending.pop(name, None)
            if path := self._spilled.pop(name, ""):
                with suppress(OSError):
                    os.remove(path)

    @cached_property
    def _spill_folder(self) -> str:
        return os.path.join(data_directory(), "unrecorded")

    def _spill_path(self, name: str) -> str:
        key = self._store.location + name.partition(":")[2]
        return os.path.join(self._spill_folder, fingerprint(to_bytes(key)))

"""Holds a request's originals and records, to store them in a single write before it is sent."""

from __future__ import annotations

from collections.abc import Mapping

from distil.core.archive import Archive
from distil.errors import StoreError
from distil.unwrap.document import Original

_MOST_HELD = 1 << 24  # bytes


class Batch:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._originals: dict[str, bytes] = {}
        self._records: dict[str, bytes] = {}
        self._size = 0
        self.has_view = False  # a new one, on which the keys of later records depend
        self.has_failed = False  # so none of its views may be sent

    def keep(self, original: Original) -> str:
        handle, entry = self._archive.prepare(original)
        self.has_failed |= self._originals.setdefault(handle, entry) != entry
        self._size += len(entry)
        if self._size > _MOST_HELD:
            self.flush()
        return handle

    def add(self, records: Mapping[str, bytes]) -> None:
        self._records.update(records)

    def flush(self, *, sync: bool = False) -> None:
        originals, entries = self._originals, {**self._originals, **self._records}
        self._originals, self._records, self._size = {}, {}, 0
        try:
            if entries and not self.has_failed:
                self.has_failed = not self._archive.store.add(entries, sync=sync).isdisjoint(
                    originals
                )
        except StoreError:
            self.has_failed = True

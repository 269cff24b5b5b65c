"""Deleting chosen entries: one original with all that shows it, or the least recently used."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol

from distil.errors import CorruptEntryError
from distil.store.protocol import Store


class Clearable(Store, Protocol):
    def delete(self, keys: Collection[str]) -> int:
        """Delete entries, leaving no copy of their bytes, and return how many there were."""


def keys_quoting(store: Store, text: str, keys: Collection[str]) -> list[str]:
    found = []
    for key in keys:
        try:
            value = store.get(key) or b""
        except CorruptEntryError:
            continue
        found += [key] * (text.encode() in value)
    return found


def prune_to(store: Clearable, most_bytes: int) -> int:
    """Keep the most recently used entries that fit, and return how many went."""
    size, unwanted = 0, []
    for entry in sorted(store.entries(), key=lambda entry: -entry.used):
        size += entry.size * (entry.size <= most_bytes)  # one that could never fit displaces none
        unwanted += [entry.key] * (max(size, entry.size) > most_bytes)
    return store.delete(unwanted)

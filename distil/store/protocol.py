"""What distil needs from a store."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol


class Entry(NamedTuple):
    key: str
    size: int  # bytes as stored
    used: int  # when it was last added, in seconds since the epoch


class Store(Protocol):
    """A write-once map from keys to bytes, within one namespace. Faults raise `StoreError`."""

    @property
    def location(self) -> str:
        """Names this store and namespace. It holds no secret."""

    def in_namespace(self, namespace: str) -> Store:
        """The same storage under another namespace, which shares no key with this one."""

    def add(self, entries: Mapping[str, bytes], *, sync: bool = True) -> set[str]:
        """Durably write each key that is free, and return the keys that hold other bytes.

        A key that already holds the same bytes counts as used now. Without `sync`, the write need
        not survive a power cut until a later one that syncs.
        """

    def get(self, key: str) -> bytes | None:
        """The bytes under a key, or None. Undecodable bytes raise `CorruptEntryError`."""

    def entries(self) -> Iterator[Entry]:
        """Every entry of the namespace."""

    def prune(self, before: float) -> int:
        """Delete the entries last used before a time, and return how many."""

    def problems(self) -> list[str]:
        """Faults of the storage itself that put entries at risk."""

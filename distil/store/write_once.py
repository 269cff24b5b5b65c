"""`add`, for a store that keeps compressed values."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from distil.store.blobs import holds, pack


def add_packed(
    entries: Mapping[str, bytes], write: Callable[[dict[str, bytes]], dict[str, bytes]]
) -> set[str]:
    """Add entries through `write`, and return the keys that hold other bytes.

    `write` stores each blob whose key is free, marks identical ones as used, and returns the
    stored blobs that differ. All compression happens here, outside the store's locks.
    """
    blobs = {key: pack(value) for key, value in entries.items()}
    taken: set[str] = set()
    while blobs:
        found = write(blobs)
        # Another build of zlib packs the same value differently: offer its blob instead.
        blobs = {key: blob for key, blob in found.items() if holds(blob, entries[key])}
        taken.update(found.keys() - blobs.keys())
    return taken

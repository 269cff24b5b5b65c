"""Handles, and what a store holds under them."""

from __future__ import annotations

from typing import NamedTuple

import xxhash

from distil import markers
from distil.errors import CorruptEntryError, StoreError, UnknownHandleError
from distil.store.protocol import Store

# A text whose short handle is taken by another gets the next length.
HANDLE_LENGTHS = (12, 20, 32)
_OUTPUT = "view:"  # marks a text as our own
_NUMBERED = b"\xff"  # never in UTF-8; opens an entry that starts with its first line's number


class Original(NamedTuple):
    text: str
    first_line: int = 1


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def fingerprint(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def is_handle(key: str) -> bool:
    """Whether a store's key names an original, and not a record about views."""
    return ":" not in key


class Archive:
    def __init__(self, store: Store) -> None:
        self.store = store

    def keep(self, original: Original, sync: bool = True) -> str:
        """Store an original, and return its handle."""
        data = to_bytes(original.text)
        if original.first_line != 1:
            data = b"%s%d\n%s" % (_NUMBERED, original.first_line, data)
        digits = fingerprint(data)
        for length in HANDLE_LENGTHS:
            if not self.store.add({digits[:length]: data}, sync=sync):
                return digits[:length]
        raise StoreError("other texts hold every handle that this one could have")

    def original(self, handle: str) -> Original:
        data = self.store.get(handle)
        if data is None:
            raise UnknownHandleError(f"unknown handle {handle}: this store does not hold it")
        if not fingerprint(data).startswith(handle):
            raise CorruptEntryError(f"the stored entry {handle} is corrupt: its hash has changed")
        if data.startswith(_NUMBERED):
            number, _, data = data[1:].partition(b"\n")
            return Original(from_bytes(data), int(number))
        return Original(from_bytes(data))

    @staticmethod
    def _key(output: str) -> str:
        # Harnesses and shells trim the end of a result.
        return _OUTPUT + fingerprint(to_bytes(output.rstrip()))

    def mark_as_ours(self, output: str) -> None:
        self.store.add({self._key(output): b""}, sync=False)  # losing it loses no text

    def is_ours(self, text: str) -> bool:
        """Whether distil wrote this very text. A header alone proves nothing."""
        return text.startswith(markers.HEADER_START) and self.store.get(self._key(text)) is not None

    def check(self) -> list[str]:
        """Every fault of the store and of its entries."""
        problems = self.store.problems()
        for entry in self.store.entries():
            try:
                self.original(entry.key) if is_handle(entry.key) else self.store.get(entry.key)
            except CorruptEntryError as error:
                problems.append(str(error))
            except UnknownHandleError:
                continue  # pruned since it was listed
        return problems

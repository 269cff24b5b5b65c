"""Handles, and what a store holds under them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import xxhash

from distil import markers
from distil.accounts import tallies
from distil.errors import CorruptEntryError, StoreError, UnknownHandleError
from distil.store.protocol import Store, renew
from distil.unwrap.document import Original, Wrapping

# A text whose short handle is taken by another gets the next length.
HANDLE_LENGTHS = (12, 20, 32)
# An entry may open with one of these, which UTF-8 never has, and then its first line's number.
_NUMBERED, _NO_GUTTER = b"\xff", b"\xfe"
_UNWRAPPED = _NUMBERED + b"0"
# This one opens the length of a decoded text, which comes first. Decoding can then change freely.
_PEELED = b"\xfd"
_NO_HANDLE = "other texts hold every handle that this one could have"
_MARK = "view:"  # an empty entry, by which we know our own output
_DESCRIPTION = "shown:"  # in place of a mark, for a view that a conversation sent


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def fingerprint(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def is_handle(key: str) -> bool:
    """Whether a store's key names an original, and not a record about views."""
    return ":" not in key


def description_key(view: str) -> str:
    return _DESCRIPTION + _output_hash(view)


def _output_hash(output: str) -> str:
    return fingerprint(to_bytes(output.rstrip()))  # harnesses and shells trim the end of a result


def entry_of(original: Original) -> bytes:
    text, first_line, wrapping, peeled = original
    if peeled is not None:
        return b"%s%d\n%s" % (_PEELED, len(peeled), to_bytes(peeled + text))
    if wrapping is Wrapping.NONE:
        return b"%s\n%s" % (_UNWRAPPED, to_bytes(text))
    if wrapping is Wrapping.ANY and first_line == 1:
        return to_bytes(text)
    opening = _NUMBERED if wrapping is Wrapping.ANY else _NO_GUTTER
    return b"%s%d\n%s" % (opening, first_line, to_bytes(text))


def _original(entry: bytes) -> Original:
    if not entry.startswith((_NUMBERED, _NO_GUTTER, _PEELED)):
        return Original(from_bytes(entry))
    opening, _, data = entry.partition(b"\n")
    if opening.startswith(_PEELED):
        both, length = from_bytes(data), int(opening[1:])
        return Original(both[length:], peeled=both[:length])
    if opening == _UNWRAPPED:
        return Original(from_bytes(data), wrapping=Wrapping.NONE)
    wrapping = Wrapping.ANY if opening.startswith(_NUMBERED) else Wrapping.NO_GUTTER
    return Original(from_bytes(data), int(opening[1:]), wrapping)


def handle_for(entry: bytes, entry_under: Callable[[str], bytes | None]) -> str:
    """The handle that `Archive.keep` would give, for a caller that writes later."""
    digits = fingerprint(entry)
    for length in HANDLE_LENGTHS:
        if entry_under(digits[:length]) in (None, entry):
            return digits[:length]
    raise StoreError(_NO_HANDLE)


class Reader(Protocol):
    """Reads a store's records and originals."""

    def get(self, key: str) -> bytes | None: ...

    def original(self, handle: str) -> Original: ...


class Archive:
    def __init__(self, store: Store) -> None:
        self.store = store

    def keep(self, original: Original, *, sync: bool = True) -> str:
        """Store an original, and return its handle."""
        data = entry_of(original)
        digits = fingerprint(data)
        for length in HANDLE_LENGTHS:
            if not self.store.add({digits[:length]: data}, sync=sync):
                return digits[:length]
        raise StoreError(_NO_HANDLE)

    def flush(self) -> None:
        """Nothing waits: `keep` writes at once."""

    def get(self, key: str) -> bytes | None:
        return self.store.get(key)

    def original(self, handle: str) -> Original:
        data = self.store.get(handle)
        if data is None:
            raise UnknownHandleError(f"unknown handle {handle}: this store does not hold it")
        if not fingerprint(data).startswith(handle):
            raise CorruptEntryError(f"the stored entry {handle} is corrupt: its hash has changed")
        return _original(data)

    def renew(self, handle: str) -> None:
        with suppress(StoreError):  # it has been read, which is what matters
            renew(self.store, [handle])

    def mark_as_ours(self, output: str, tally: bytes = b"") -> None:
        """A tally goes in the same write. Losing either loses no text."""
        beside = {tallies.new_key(): tally} if tally else {}
        self.store.add({_MARK + _output_hash(output): b"", **beside}, sync=False)

    def is_ours(self, text: str) -> bool:
        """Whether distil wrote this very text. A header alone proves nothing."""
        if not text.startswith(markers.HEADER_START):
            return False
        digits = _output_hash(text)
        return any(self.store.get(key + digits) is not None for key in (_MARK, _DESCRIPTION))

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

"""Reading one file safely."""

from __future__ import annotations

import os
import stat

from distil.core.limits import LARGEST_TEXT
from distil.errors import PathError


def decode(data: bytes) -> str:
    """Any bytes, in a form that `encode` turns back exactly."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # a surrogate that no file gave
        return text.encode("utf-8", "surrogatepass")


def legible(text: str) -> str:
    """For a model: each byte that is not UTF-8 becomes U+FFFD, since no request can carry it."""
    return encode(text).decode("utf-8", "replace")


def read_text(real: str, shown_as: str) -> str:
    return decode(read_bytes(real, shown_as))


def read_bytes(real: str, shown_as: str) -> bytes:
    try:
        # Checked before opening, which can act on a device, and after, in case it was swapped.
        if stat.S_ISREG(os.stat(real).st_mode):
            flags = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
            with open(real, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
                status = os.fstat(file.fileno())
                if status.st_size > LARGEST_TEXT:
                    raise PathError(f"{shown_as} is over the limit of {LARGEST_TEXT:,} bytes")
                if stat.S_ISREG(status.st_mode):
                    return file.read()
    except OSError as error:
        raise PathError(f"cannot read {shown_as[:200]}: {error.strerror}") from None
    except ValueError as error:
        raise PathError(f"{shown_as[:200]!r} is not a usable path: {error}") from None
    raise PathError(f"{shown_as} is not a regular file")

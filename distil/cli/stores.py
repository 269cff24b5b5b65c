"""`distil store stats`, `check`, `prune` and `delete`."""

from __future__ import annotations

import argparse
import math
import re
import time

from distil import markers
from distil.accounts import tallies
from distil.cli.options import store_for
from distil.core.archive import Archive, is_handle
from distil.errors import UnknownHandleError, UsageError
from distil.store.clearing import keys_quoting, prune_to

_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def stats(options: argparse.Namespace) -> int:
    store = store_for(options)
    originals = records = size = 0
    for entry in store.entries():
        originals += is_handle(entry.key)
        records += not is_handle(entry.key)
        size += entry.size
    print(f"store: {store.location.removesuffix('#')}")
    print(f"originals: {originals:,}\nrecords of views: {records:,}\nbytes stored: {size:,}")
    return 0


def check(options: argparse.Namespace) -> int:
    problems = Archive(store_for(options)).check()
    print("\n".join(problems) or "ok")
    return 1 if problems else 0


def prune(options: argparse.Namespace) -> int:
    store = store_for(options)
    if options.max_size is not None:
        deleted = prune_to(store, _size(options.max_size))
    else:
        deleted = store.prune(math.inf if options.all else time.time() - _age(options.older_than))
    print(f"deleted {deleted:,} entries")
    return 0


def delete(options: argparse.Namespace) -> int:
    """Each view, and each record of a compaction that has one, quotes the handle."""
    handle = options.handle
    if not re.fullmatch(markers.HANDLE, handle):
        raise UsageError(f"{handle[:60]!r} is not a handle: one looks like 3f9a2c1b77d0")
    store = store_for(options)
    keys = [entry.key for entry in store.entries()]
    records = [key for key in keys if not (is_handle(key) or key.startswith(tallies.PREFIX))]
    views = keys_quoting(store, handle, records)
    if handle not in keys and not views:
        raise UnknownHandleError(f"unknown handle {handle}: this store does not hold it")
    print(f"deleted {store.delete([*views, handle]):,} entries")
    return 0


def _age(text: str) -> int:
    age = re.fullmatch(r"(\d{1,9})([smhdw])", text)
    if age is None:
        raise UsageError(f"bad age {text!r}: write it as 90m, 12h or 30d")
    return int(age[1]) * _SECONDS[age[2]]


def _size(text: str) -> int:
    size = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)(?:i?b)?", text.lower())
    if size is None:
        raise UsageError(f"bad size {text!r}: write it as 500M or 2G")
    return int(float(size[1]) * _BYTES[size[2]])

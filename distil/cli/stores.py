"""`distil store stats`, `check` and `prune`."""

from __future__ import annotations

import argparse
import math
import re
import time

from distil.core.archive import Archive, is_handle
from distil.errors import UsageError
from distil.store.settings import open_store

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def stats(options: argparse.Namespace) -> int:
    store = open_store(options.store, namespace=options.namespace)
    originals = records = size = 0
    for entry in store.entries():
        originals += is_handle(entry.key)
        records += not is_handle(entry.key)
        size += entry.size
    print(f"store: {store.location.removesuffix('#')}")
    print(f"originals: {originals:,}\nrecords of views: {records:,}\nbytes stored: {size:,}")
    return 0


def check(options: argparse.Namespace) -> int:
    problems = Archive(open_store(options.store, namespace=options.namespace)).check()
    print("\n".join(problems) or "ok")
    return 1 if problems else 0


def prune(options: argparse.Namespace) -> int:
    before = math.inf
    if not options.all:
        age = re.fullmatch(r"(\d{1,9})([smhdw])", options.older_than)
        if age is None:
            raise UsageError(f"bad age {options.older_than!r}: write it as 90m, 12h or 30d")
        before = time.time() - int(age[1]) * _SECONDS[age[2]]
    deleted = open_store(options.store, namespace=options.namespace).prune(before)
    print(f"deleted {deleted:,} entries")
    return 0

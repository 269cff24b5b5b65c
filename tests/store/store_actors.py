"""The child processes of the stress scenarios: `store_actors.py ACTOR LOCATION ARGUMENT...`.

Each prints a key once its write is acknowledged. A key determines its value.
"""

from __future__ import annotations

import itertools
import os
import random
import resource
import sys
import threading
from collections.abc import Iterable

from distil.errors import StoreError
from distil.store.protocol import Store
from distil.store.settings import open_store

NOBODY = 65534


def value_of(key: str) -> bytes:
    chance = random.Random(key)
    return chance.randbytes(chance.choice((6, 400, 6500))).hex().encode()


def say(line: str) -> None:
    os.write(1, line.encode() + b"\n")  # one unbuffered write, so lines never mix


def put(store: Store, name: str, numbers: Iterable[int]) -> None:
    for number in numbers:
        # Every writer also adds the shared key, as when two agents read one file.
        key, shared = f"{name}-{number}", f"shared-{number}"
        assert not store.add({key: value_of(key), shared: value_of(shared)})
        say(f"{key} {shared}")
        assert store.get(key) == value_of(key)


def crowd(store: Store, name: str, threads: str, writes: str) -> None:
    say("ready")
    sys.stdin.read()
    workers = [
        threading.Thread(target=put, args=(store, f"{name}.{index}", range(int(writes))))
        for index in range(int(threads))
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def endless(store: Store, name: str) -> None:
    say("ready")
    put(store, name, itertools.count())


def forking(store: Store, children: str, writes: str) -> None:
    """Fork while a thread writes. The children write on after this process has closed and gone."""
    stop = threading.Event()
    put(store, "parent", range(1))
    numbers = itertools.takewhile(lambda _: not stop.is_set(), itertools.count())
    busy = threading.Thread(target=put, args=(store, "thread", numbers))
    busy.start()
    parent_gone, parent_lives = os.pipe()
    wrote, writing = os.pipe()
    for child in range(int(children)):
        if os.fork() == 0:
            os.close(parent_lives)
            put(store, f"early{child}", range(int(writes)))
            os.close(writing)
            os.read(parent_gone, 1)
            put(store, f"late{child}", range(int(writes)))
            os._exit(0)  # without closing, so the writes are only in the log
    os.close(writing)
    os.read(wrote, 1)
    stop.set()
    busy.join()


def filling(store: Store, limit: str) -> None:
    """Write until the disk is full, read everything, and write again once there is room."""
    _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), hard))
    refused = 0
    for number in range(100_000):
        try:
            put(store, "fill", [number])
        except StoreError:
            refused += 1
            if refused == 20:
                break
    assert refused == 20
    found = [entry.key for entry in store.entries()]
    assert found and all(store.get(key) == value_of(key) for key in found)
    resource.setrlimit(resource.RLIMIT_FSIZE, (hard, hard))
    put(store, "after", range(3))


def cramped(store: Store) -> None:
    """Open the store on a disk with no room even for the log's index."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    read_only(store)


def unprivileged(store: Store) -> None:
    value_of("")  # imports what it needs while the library can still be read
    if os.getuid() == 0:  # root ignores permissions
        os.setuid(NOBODY)
    read_only(store)


def read_only(store: Store) -> None:
    """Print the keys that read back exactly from a store that must refuse writes."""
    for _ in range(2):
        try:
            store.add({"refused": b""})
        except StoreError:
            pass
        else:
            raise AssertionError("wrote to a read-only store")
        for entry in store.entries():
            assert store.get(entry.key) == value_of(entry.key)
            say(entry.key)


def pruning(store: Store, before: str) -> None:
    say(str(store.prune(float(before))))


if __name__ == "__main__":
    actor, location, *arguments = sys.argv[1:]
    globals()[actor](open_store(location), *arguments)

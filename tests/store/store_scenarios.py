"""Stress scenarios. The tests run them small, and benchmarks/store_stress.py runs them large.

Each one asserts that every acknowledged key reads back exactly, and returns its counts.
"""

from __future__ import annotations

import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import store_actors
from store_actors import value_of
from store_servers import DURABLE, HANG, Server, wait_until

from distil.errors import StoreError
from distil.store.protocol import Store
from distil.store.settings import open_store
from distil.store.sqlite import SQLiteStore


@contextmanager
def actor(*arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-W", "ignore:This process", store_actors.__file__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [*command, *map(str, arguments)], 0, stdin=pipe, stdout=pipe, stderr=pipe, env=environment
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(process: subprocess.Popen[bytes]) -> list[str]:
    assert process.stdout
    return process.stdout.readline().decode().split()


def output(process: subprocess.Popen[bytes], status: int = 0) -> set[str]:
    printed, errors = process.communicate(timeout=HANG)
    assert (process.returncode, errors) == (status, b""), errors.decode()
    return set(printed.decode().split())


def audit(location: object, keys: Iterable[str]) -> dict[str, int]:
    store, keys = open_store(str(location)), set(keys)
    wrong = [key for key in keys if store.get(key) != value_of(key)]
    assert not wrong, f"{len(wrong)} keys were lost or changed, such as {wrong[0]}"
    assert not store.problems()
    return {"acknowledged": len(keys), "exact": len(keys) - len(wrong)}


def fill(store: Store, name: str, count: int) -> list[str]:
    keys = [f"{name}-{number}" for number in range(count)]
    assert not store.add({key: value_of(key) for key in keys})
    return keys


def crowd(location: object, processes: int, threads: int, writes: int) -> dict[str, int]:
    """Many threads of many processes start at once on a store that does not exist yet."""
    with ExitStack() as stack:
        children = [
            stack.enter_context(actor("crowd", location, index, threads, writes))
            for index in range(processes)
        ]
        assert all(next_line(child) == ["ready"] for child in children)
        for child in children:
            assert child.stdin
            child.stdin.close()
            child.stdin = None
        keys = set[str]().union(*map(output, children))
    assert len(keys) == (processes * threads + 1) * writes
    return audit(location, keys)


def kills(folder: Path, count: int, seed: int) -> dict[str, int]:
    """Kill writers mid-write, and as many again as they create a store."""
    chance, path, keys = random.Random(seed), folder / "kills.db", set[str]()
    for index in range(count):
        with actor("endless", path, index) as child:
            assert next_line(child) == ["ready"]
            keys.update(next_line(child))
            time.sleep(chance.uniform(0, 0.03))
            child.kill()
            keys |= output(child, -9)
        new = folder / f"new{index}.db"
        with actor("endless", new, index) as child:
            next_line(child)
            time.sleep(chance.uniform(0, 0.004))
            child.kill()
            audit(new, [*output(child, -9), *fill(SQLiteStore(new), "after", 1)])
    return {"kills_mid_write": count, "kills_at_creation": count, **audit(path, keys)}


def fork(location: object, children: int, writes: int) -> dict[str, int]:
    with actor("forking", location, children, writes) as parent:
        keys = output(parent)
    assert sum(key.startswith("late") for key in keys) == children * writes
    return audit(location, keys)


def full_disk(folder: Path, limit: int) -> dict[str, int]:
    with actor("filling", folder / "full.db", limit) as child:
        keys = output(child)
    with actor("cramped", folder / "full.db") as child:
        assert output(child) == keys
    return audit(folder / "full.db", keys)


def read_only_folder(count: int) -> dict[str, int]:
    """Read a store that was closed, one that a crash left, and a copy without the log's index."""
    exact = 0
    for suffixes in ([""], ["", "-wal", "-shm"], ["", "-wal"]):
        # Not under a private parent folder, since the reader may be another user.
        with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as target:
            with closing(SQLiteStore(Path(source, "s.db"))) as store:
                keys = fill(store, "kept", count)
                if suffixes == [""]:
                    store.close()
                for suffix in suffixes:
                    subprocess.run(["cp", f"{source}/s.db{suffix}", target], check=True)
                    os.chmod(f"{target}/s.db{suffix}", 0o444)
            os.chmod(target, 0o555)
            with actor("unprivileged", Path(target, "s.db")) as child:
                assert output(child) == set(keys)
            os.chmod(target, 0o700)
            exact += len(keys)
    return {"acknowledged": 3 * count, "exact": exact}


def corrupt_file(folder: Path, count: int, rounds: int, seed: int) -> dict[str, int]:
    """Overwrite or cut off part of a store. A read is exact, absent or an error, never wrong."""
    chance, outcomes = random.Random(seed), Counter[str]()
    with closing(SQLiteStore(folder / "sound.db")) as store:
        keys = fill(store, "kept", count)
    sound = (folder / "sound.db").read_bytes()
    for index in range(rounds):
        at, path = chance.randrange(4096, len(sound) - 4096), folder / f"damaged{index}.db"
        damaged = sound[:at] + (chance.randbytes(4096) + sound[at + 4096 :] if index % 4 else b"")
        path.write_bytes(damaged)
        with closing(SQLiteStore(path)) as store:
            found = Counter(_outcome(store, key) for key in keys)
            if found["absent"]:  # a damaged index hides keys, which the check must bring up
                with suppress(StoreError):
                    assert store.problems()
        assert path.read_bytes() == damaged
        outcomes += found
    assert not outcomes["wrong"]
    return {name: outcomes[name] for name in ("exact", "clear_error", "absent", "wrong")}


def _outcome(store: Store, key: str) -> str:
    try:
        value = store.get(key)
    except StoreError:
        return "clear_error"
    return "absent" if value is None else "exact" if value == value_of(key) else "wrong"


def prune_during_reads(folder: Path, count: int, seed: int) -> dict[str, int]:
    chance, path, reads = random.Random(seed), folder / "pruned.db", 0
    with closing(SQLiteStore(path)) as store:
        old = fill(store, "old", count)
        with closing(sqlite3.connect(path)) as raw, raw:
            raw.execute("UPDATE entries SET used = 1")
        kept = fill(store, "kept", count // 10)
        store.close()
        size = path.stat().st_size
        with actor("pruning", path, 2) as child:
            while child.poll() is None:
                assert _outcome(store, chance.choice(kept)) == "exact"
                assert _outcome(store, chance.choice(old)) in ("exact", "absent")
                reads += 2
                if reads % 100 == 0:
                    kept += fill(store, f"during{reads}", 1)
                    time.sleep(0.001)
            assert output(child) == {str(count)}
    sizes = {"bytes_before": size, "bytes_after": path.stat().st_size}
    return {"pruned": count, "reads": reads, **sizes, **audit(path, kept)}


def redis_restart(folder: Path, restarts: int, writes: int) -> dict[str, int]:
    """Kill the server under a writer, which must fail clearly and then carry on by itself."""
    from distil.store.redis import RedisStore

    keys: list[str] = []
    refused: list[str] = []
    stop = threading.Event()

    def write(store: Store) -> None:
        while not stop.is_set():
            try:
                keys.extend(fill(store, f"{len(keys)}.{len(refused)}", 2))
            except StoreError as error:
                refused.append(str(error))
                time.sleep(0.005)

    def grows(items: list[str], by: int) -> None:
        goal = len(items) + by
        wait_until(lambda: len(items) >= goal)

    with Server(folder, *DURABLE) as server:
        writer = threading.Thread(target=write, args=[RedisStore(server.url, timeout=0.2)])
        writer.start()
        try:
            for _ in range(restarts):
                grows(keys, writes)
                server.kill()
                grows(refused, 1)
                server.start()
            grows(keys, writes)
        finally:
            stop.set()
            writer.join()
        return {"restarts": restarts, "refused": len(refused), **audit(server.url, keys)}

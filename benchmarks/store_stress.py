"""Stress the durable stores, audit every acknowledged key, and write results/store_stress.json.

    python benchmarks/store_stress.py [--entries N]

It needs the [redis] extra and `redis-server`. The scenarios are the ones that the tests run small.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from distil.store.protocol import Store
from distil.store.sqlite import SQLiteStore

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests" / "store"))

import store_scenarios as scenarios  # noqa: E402
from store_servers import DURABLE, Server  # noqa: E402

SEED = 7
TEXT_BYTES = 13_000
SAMPLES = 2000
TURN = 100


def handle(number: int) -> str:
    return hashlib.md5(str(number).encode()).hexdigest()[:12]


def timed(samples: list[float], call: Callable[..., object], argument: object) -> object:
    start = time.perf_counter()
    result = call(argument)
    samples.append((time.perf_counter() - start) * 1e6)
    return result


def latencies(stores: dict[str, Store]) -> dict[str, dict[str, float]]:
    """Microseconds to add and to get a source text. Stores take turns, so noise hits all alike."""
    source = Path(argparse.__file__).read_bytes()
    texts = [(handle(-n), source[n * 30 :][:TEXT_BYTES]) for n in range(1, SAMPLES + 1)]
    samples: dict[str, list[float]] = defaultdict(list)
    for start in range(0, SAMPLES, TURN):
        for name, store in stores.items():
            for key, text in texts[start : start + TURN]:
                assert not timed(samples[f"add_{name}"], store.add, {key: text, key[::-1]: b"1"})
    random.Random(SEED).shuffle(texts)
    for start in range(0, SAMPLES, TURN):
        for name, store in stores.items():
            for key, text in texts[start : start + TURN]:
                assert timed(samples[f"get_{name}"], store.get, key) == text
    return {
        name: {"median_us": round(statistics.median(us)), "mean_us": round(statistics.mean(us))}
        for name, us in samples.items()
    }


def scale(folder: Path, entries: int) -> dict[str, object]:
    """Time a full store against an empty one. The filler is small, and its keys are scattered."""
    full = SQLiteStore(folder / "full.db")
    for start in range(0, entries, 50_000):
        keys = map(handle, range(start, min(start + 50_000, entries)))
        assert not full.add({key: hashlib.sha512(key.encode()).digest() for key in keys})
    full.close()
    times = latencies({"empty": SQLiteStore(folder / "empty.db"), "full": full})
    ratios = {
        f"{call}_{kind}": round(
            times[f"{call}_full"][f"{kind}_us"] / times[f"{call}_empty"][f"{kind}_us"], 2
        )
        for call in ("add", "get")
        for kind in ("median", "mean")
    }
    sizes = {"entries": entries, "file_bytes": (folder / "full.db").stat().st_size}
    return {**sizes, **times, "ratios": ratios, "within_2x": max(ratios.values()) <= 2}


def redis_crowd(folder: Path) -> dict[str, int]:
    with Server(folder, *DURABLE) as server:
        return scenarios.crowd(server.url, processes=8, threads=8, writes=25)


def main() -> None:
    parser = argparse.ArgumentParser(description="Stress the durable stores.")
    parser.add_argument("--entries", type=int, default=1_000_000, help="size of the full store")
    entries = parser.parse_args().entries
    runs: dict[str, Callable[[Path], object]] = {
        "8_processes_8_threads": lambda folder: scenarios.crowd(folder / "s.db", 8, 8, writes=100),
        "kill_9": lambda folder: scenarios.kills(folder, count=100, seed=SEED),
        "fork": lambda folder: scenarios.fork(folder / "s.db", children=8, writes=50),
        "full_disk": lambda folder: scenarios.full_disk(folder, limit=3_000_000),
        "read_only_folder": lambda _: scenarios.read_only_folder(count=300),
        "corrupt_file": lambda folder: scenarios.corrupt_file(folder, 200, rounds=60, seed=SEED),
        "prune_during_reads": lambda folder: scenarios.prune_during_reads(folder, 10_000, SEED),
        "redis_8_processes_8_threads": redis_crowd,
        "redis_restart": lambda folder: scenarios.redis_restart(folder, restarts=5, writes=200),
        "scale": lambda folder: scale(folder, entries),
    }
    versions = {"python": platform.python_version(), "sqlite": sqlite3.sqlite_version}
    hardware = {"system": f"{platform.system()} {platform.machine()}", "cores": os.cpu_count()}
    results: dict[str, object] = {"machine": {**versions, **hardware}}
    for name, run in runs.items():
        with tempfile.TemporaryDirectory() as folder:
            results[name] = run(Path(folder))
        print(name, json.dumps(results[name]), flush=True)
    (HERE / "results").mkdir(exist_ok=True)
    (HERE / "results" / "store_stress.json").write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()

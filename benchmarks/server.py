"""A server with many live conversations, which take turns: time for a turn, and memory."""

from __future__ import annotations

import json
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import peers

import distil

STEPS, TIMED_ROUNDS = 60, 3
# Live conversations, and `cache_mb`.
SETTINGS = [(10, 1024), (100, 1024), (1000, 1024), (1000, 512), (1000, 256), (1000, 0)]


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def runs() -> list[list[str]]:
    """The first steps of each long recorded run, as JSON."""
    found = []
    for path in sorted((peers.DATA / "trajectories").glob("*.json")):
        messages = json.loads(path.read_bytes())["messages"]
        ends = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
        if len(ends) > STEPS:
            last = ends[STEPS - TIMED_ROUNDS : STEPS + 1]
            found.append([json.dumps(messages[:end]) for end in last])
    return found


def measure(count: int, cache_mb: int) -> dict:
    recorded, times = runs(), []
    with tempfile.TemporaryDirectory() as folder:
        distiller = distil.Distiller(store=distil.SQLiteStore(f"{folder}/s.db"), cache_mb=cache_mb)
        before = resident_mb()
        for turn in range(TIMED_ROUNDS + 1):
            for user in range(count):
                # As a server gets them: parsed afresh, so that no string is shared.
                messages = json.loads(recorded[user % len(recorded)][turn])
                messages.insert(0, {"role": "user", "content": f"This is user {user}."})
                started = time.perf_counter()
                distiller.digest_messages(messages)
                times += [1000 * (time.perf_counter() - started)] * (turn > 0)
        return {
            "conversations": count,
            "cache_mb": cache_mb,
            "characters_each": round(statistics.mean(len(run[-1]) for run in recorded)),
            "median_ms": round(statistics.median(times), 1),
            "mean_ms": round(statistics.mean(times), 1),
            "growth_mb": round(resident_mb() - before),
        }


if __name__ == "__main__":
    rows = []
    for setting in SETTINGS:
        with ProcessPoolExecutor(1) as fresh:
            rows.append(fresh.submit(measure, *setting).result())
    peers.save("server", {"rows": rows})

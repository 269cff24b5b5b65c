"""Recorded runs, each in a window of half its size: distil beside the usual ways to make room."""

from __future__ import annotations

import json
import logging
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from functools import partial

import peers

import distil
from distil.gates.long_runs import Meter, figures, replay_in_window
from distil.tokens import exact_counter

LEAST_TOKENS, LEAST_STEPS = 32_000, 20
CLEARED = "[cleared]"
meter = Meter(exact_counter())


def tokens(messages: list) -> int:
    return sum(map(meter.size, messages))


def results_in(messages: list) -> list[int]:
    return [index for index, message in enumerate(messages) if message["role"] == "tool"]


def cleared(messages: list, indexes: set[int]) -> list:
    return [{**m, "content": CLEARED} if n in indexes else m for n, m in enumerate(messages)]


def all_but_the_last_ten(window: int):
    return lambda messages: cleared(messages, set(results_in(messages)[:-10]))


def clear_when_full(window: int):
    gone: set[int] = set()

    def prepare(messages: list) -> list:
        if tokens(cleared(messages, gone)) > window:
            gone.update(results_in(messages)[:-3])
        return cleared(messages, gone)

    return prepare


def drop_the_oldest(window: int):
    """When full, whole steps go until half is free. What comes before the first step stays."""
    kept_from = 0

    def prepare(messages: list) -> list:
        nonlocal kept_from
        steps = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
        head = messages[: steps[0]] if steps else messages
        kept_from = max(kept_from, len(head))
        if tokens(head + messages[kept_from:]) > window:
            fitting = (at for at in steps if tokens(head + messages[at:]) <= window / 2)
            kept_from = next(fitting, steps[-1] if steps else kept_from)
        return head + messages[kept_from:]

    return prepare


def with_distil(window: int):
    return partial(distil.Distiller(store=distil.MemoryStore()).digest_messages, window=window)


WAYS = {
    "distil": with_distil,
    "Clear all but the last ten results": all_but_the_last_ten,
    "Clear old results when full": clear_when_full,
    "Drop the oldest steps when full": drop_the_oldest,
}


def long_runs() -> list[list]:
    files = [
        file
        for name in ("trajectories", "wide")
        for file in sorted((peers.DATA / name).glob("*.json"))
    ]
    runs = (json.loads(file.read_bytes())["messages"] for file in files)
    return [
        run
        for run in runs
        if tokens(run) >= LEAST_TOKENS and sum(m["role"] == "assistant" for m in run) >= LEAST_STEPS
    ]


def scores(runs: list[list]) -> dict:
    totals: dict = defaultdict(lambda: defaultdict(Counter))
    for index, run in enumerate(runs):
        window = tokens(run) // 2
        for name, way in {"uncut": lambda window: list, **WAYS}.items():
            scored = replay_in_window(run, way(window), meter, window).totals
            for group in ("all", *["held out"] * peers.is_held_out(index)):
                totals[name][group].update(scored)
    return {
        name: {
            group: figures(total, totals["uncut"][group]) for group, total in totals[name].items()
        }
        for name in WAYS
    }


def joined(runs: list[list], size: int) -> list:
    """One history of about so many tokens."""
    history = runs[0][:]
    for number, run in enumerate(runs[1:]):
        run = json.loads(json.dumps(run).replace('"call_', f'"call{number}_'))
        history += [message for message in run if message["role"] in ("assistant", "tool")]
        if tokens(history) >= size:
            break
    return history


def timings(history: list) -> dict:
    """The window is such that one of the last 30 turns compacts."""

    def timed(prepare, end: int) -> float:
        started = time.perf_counter()
        prepare(history[:end])
        return 1000 * (time.perf_counter() - started)

    ends = [n for n, message in enumerate(history) if message["role"] == "assistant"][-30:]
    with tempfile.TemporaryDirectory() as folder:
        plain, windowed = (
            distil.Distiller(store=distil.SQLiteStore(f"{folder}/{n}.db")) for n in "ab"
        )
        size = tokens(
            distil.Distiller(store=distil.MemoryStore()).digest_messages(history[: ends[0]])
        )
        for window in range(int(size * 1.05), 2 * size, size // 50):
            trial = distil.Distiller(store=distil.MemoryStore())
            if "compacted" not in json.dumps(
                trial.digest_messages(history[: ends[0]], window=window)
            ):
                break
        prepare = partial(windowed.digest_messages, window=window)
        pairs = [(timed(plain.digest_messages, end), timed(prepare, end)) for end in ends]
        assert "compacted" in json.dumps(prepare(history[: ends[-1]]))
    return {
        "tokens_before_compaction": size,
        "digest_ms": pairs[0][0],
        "compaction_ms": max(ms for _, ms in pairs[1:]),
        "turn_ms": statistics.median(ms for ms, _ in pairs[1:]),
        "turn_in_window_ms": statistics.median(ms for _, ms in pairs[1:]),
    }


if __name__ == "__main__":
    logging.getLogger("distil").addHandler(logging.NullHandler())
    runs = long_runs()
    history = joined(runs[2::3], 280_000)
    rounds = [timings(history) for _ in range(5)]
    speed = {key: round(statistics.median(each[key] for each in rounds), 1) for key in rounds[0]}
    peers.save("long_runs", {"runs": len(runs), **scores(runs), "speed": speed})

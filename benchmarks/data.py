"""Questions about large results, and what a query costs beside digesting the same text."""

from __future__ import annotations

import importlib
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable

import inputs
import peers

import distil
from distil.data.query import answer
from distil.tokens import exact_counter

sys.path.append(str(peers.DATA.parent))
questions = importlib.import_module("questions")

QUERY = "select count(*) from (select distinct * from t)"  # It needs every cell.
TUNED_ON, HELD_OUT = range(10), range(100, 110)


def fresh() -> distil.Distiller:
    return distil.Distiller(store=distil.MemoryStore())


def first_views(seeds: range) -> dict:
    def prepare(messages: list, window: int | None) -> list:
        return fresh().digest_messages(messages, window=window)

    scores = questions.score(questions.BUILDERS, prepare, exact_counter(), seeds)
    names = ("all_evidence_percent", "decisive_part_percent", "tokens_percent")
    return {name: round(score, 1) for name, score in zip(names, scores)}


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return round(statistics.median(once() for _ in range(3)), 3)


def query_cost(kind: str, size: int) -> dict:
    text, distiller = inputs.text_of(kind, size, seed=7), fresh()
    handle = distiller.digest(text).handle
    cost = {
        "digest_seconds": seconds(lambda: fresh().digest(text)),
        "query_seconds": seconds(lambda: distiller.expand(handle, sql=QUERY)),
    }
    tracemalloc.start()  # The worker's function runs here, where its memory can be traced.
    assert answer(QUERY, handle, {handle: [text]})[0]
    cost["query_bytes_for_each_character"] = round(tracemalloc.get_traced_memory()[1] / size, 1)
    tracemalloc.stop()
    return cost


if __name__ == "__main__":
    sizes = {"1 MB": 10**6, "20 MB": 20 * 10**6}
    costs = {
        f"{kind}, {name}": query_cost(kind, size)
        for kind in ("json", "table")
        for name, size in sizes.items()
    }
    views = {"seeds_0_to_9": first_views(TUNED_ON), "seeds_100_to_109": first_views(HELD_OUT)}
    peers.save("data", {"questions": views, "queries": costs})

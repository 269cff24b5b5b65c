"""Recorded agent runs: net saving, extra steps and speed, beside the peers."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

import peers

import distil
from distil.gates.inputs import History, load
from distil.gates.replay import figures, replay
from distil.gates.transcript import results_of
from distil.tokens import exact_counter

count = cache(exact_counter())
LONGEST = 5
CUT_TO = 4000  # characters


class Run(NamedTuple):
    history: History
    is_held_out: bool


def scored(runs: list[Run], views: list[list[str]], ranged: bool) -> dict:
    totals: dict[str, Counter] = defaultdict(Counter)
    for (history, is_held_out), sent in zip(runs, views):
        replayed = replay(history.messages, sent, count, ranged=ranged)
        for group in ("all", history.harness, *["held out"] * is_held_out):
            totals[group].update(replayed)
    return {group: figures(total) for group, total in totals.items()}


def texts_of(messages: list) -> list[str]:
    return [result.text for result in results_of(messages)]


def tail(text: str) -> str:
    return text if len(text) <= CUT_TO else f"...\n{text[-CUT_TO:]}"


def head_and_tail(text: str) -> str:
    return text if len(text) <= CUT_TO else f"{text[: CUT_TO // 2]}\n...\n{text[-CUT_TO // 2 :]}"


def compare(folder: str) -> dict:
    runs = [
        Run(history, folder == "wide" and peers.is_held_out(index))
        for index, path in enumerate(sorted((peers.DATA / folder).glob("*.json")))
        for history in load([path])
    ]
    lists = [run.history.messages for run in runs]
    scripted = peers.HERE.parent / "corpus" / "histories"
    warm_up = [json.loads(next(scripted.glob("scripted-openhands*")).read_bytes())["messages"]]
    # The slow peer gets one round. The close one gets enough for a steady ratio.
    once = peers.race(["distil", "headroom"], "messages", warm_up, lists, rounds=7)
    once |= peers.race(["distil-llm"], "messages", warm_up, lists, rounds=1)
    results = {
        name: scored(runs, list(map(texts_of, run["outputs"])), ranged=name == "distil")
        for name, run in once.items()
    }
    careful = distil.Distiller(store=distil.MemoryStore(), policy=distil.Policy(hide_nothing=True))
    views = [texts_of(careful.digest_messages(messages)) for messages in lists]
    results["hide_nothing"] = scored(runs, views, ranged=True)
    for cut in (tail, head_and_tail):
        views = [list(map(cut, texts_of(messages))) for messages in lists]
        results[cut.__name__] = scored(runs, views, ranged=True)
    longest = sorted(lists, key=len)[-LONGEST:]
    growing = peers.race(list(once), "every-request", warm_up, longest, rounds=1)
    seconds = {"each_once": once, "before_every_request": growing}
    results["seconds"] = {
        job: {name: run["seconds"] for name, run in raced.items()} for job, raced in seconds.items()
    }
    return results


if __name__ == "__main__":
    peers.save("conversations", {folder: compare(folder) for folder in ("trajectories", "wide")})

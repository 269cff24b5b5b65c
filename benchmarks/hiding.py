"""What stays visible through `digest_messages`: failures in any disguise, and planted needles."""

from __future__ import annotations

import importlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import mean
from typing import NamedTuple

import baselines
import inputs
import peers

import distil
from distil.tokens import exact_counter

count = exact_counter()
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
TIMESTAMP = re.compile(r"^\s*(?:\[?\d{4}-\d\d-\d\d[T ][\d:.]+Z?\]?|\[?\d\d:\d\d:\d\d\]?)")
MOST_ERROR_LINES = 30
sys.path.append(str(peers.DATA.parent))
floor, needles = map(importlib.import_module, ("floor", "needles"))


class Trial(NamedTuple):
    messages: list
    score: Callable[[str], float]  # of the last result's view, from 0 to 1
    weight: int = 1
    is_held_out: bool = False


def squeezed(text: str) -> str:
    return " ".join(COLOUR.sub("", text).split())


def share_shown(wanted: list[list[str]], most: int, view: str) -> float:
    """Each thing wanted has one spelling or more."""
    text = squeezed(view)
    return min(most, sum(any(s in text for s in spellings) for spellings in wanted)) / most


def ci_history(log: str) -> list:
    function = {"name": "bash", "arguments": json.dumps({"command": "gh run view 1 --log"})}
    call = {"id": "1", "type": "function", "function": function}
    return needles.history("Why did the CI run fail?", call, log)


def labelled_logs(folder: str) -> Iterator[tuple[str, dict]]:
    for path in sorted((peers.DATA / folder).glob("*.log")):
        yield path.read_bytes().decode(), json.loads(path.with_suffix(".json").read_bytes())


def disguised_as(name: str) -> Callable[[str], list]:
    def history(log: str) -> list:
        return next(needles.history(*each[1:]) for each in floor.disguised(log) if each[0] == name)

    return history


def held_by(messages: list, wanted: list[list[str]]) -> list[list[str]]:
    """A disguise may cut a labelled line out, or change it."""
    whole = squeezed(messages[-1]["content"])
    return [texts for texts in wanted if any(text in whole for text in texts)]


def critical_signals(history: Callable[[str], list] = ci_history) -> Iterator[Trial]:
    for log, labels in labelled_logs("logs"):
        signals = [s for s in labels["required_signals"] if s["importance"] == "critical"]
        spellings = ([s.get("value") or s.get("file"), *s.get("aliases", [])] for s in signals)
        messages = history(log)
        wanted = held_by(messages, [[squeezed(x) for x in texts if x] for texts in spellings])
        yield Trial(messages, partial(share_shown, wanted, len(wanted)), len(wanted))


def error_lines(history: Callable[[str], list] = ci_history) -> Iterator[Trial]:
    for log, labels in labelled_logs("labelled"):
        bare = (TIMESTAMP.sub("", COLOUR.sub("", error["text"])) for error in labels["error"])
        lines = dict.fromkeys(squeezed(line.strip()[:200]) for line in bare)
        messages = history(log)
        if wanted := held_by(messages, [[line] for line in lines if len(line) >= 12]):
            yield Trial(messages, partial(share_shown, wanted, min(MOST_ERROR_LINES, len(wanted))))


def every_result(messages: list) -> Iterator[tuple[dict, str]]:
    calls = {call["id"]: call for message in messages for call in message.get("tool_calls") or []}
    results = (message for message in messages if message.get("tool_call_id") in calls)
    return ((calls[result["tool_call_id"]], result["content"]) for result in results)


def planted(plant: Callable, results: Callable = needles.large_results) -> Iterator[Trial]:
    for folder in ("trajectories", "wide"):
        for index, path in enumerate(sorted((peers.DATA / folder).glob("*.json"))):
            for result in results(json.loads(path.read_bytes())["messages"]):
                for question, call, text, word in plant(*result):
                    yield Trial(
                        needles.history(question, call, text),
                        partial(share_shown, [[word]], 1),
                        is_held_out=folder == "wide" and peers.is_held_out(index),
                    )


def figures(scored: list[tuple[Trial, str]]) -> dict:
    weight = sum(trial.weight for trial, _ in scored)
    kept = sum(trial.weight * trial.score(view) for trial, view in scored if trial.weight)
    return {
        "of": weight,
        "kept_percent": round(100 * kept / weight, 1),
        "mean_tokens": round(mean(count(view) for _, view in scored)),
    }


def compare(trials: list[Trial], rounds: int) -> dict:
    histories = [trial.messages for trial in trials]
    warm_up = [ci_history(inputs.text_of("log", 50_000))]
    raced = peers.race(["distil", "headroom", "distil-llm"], "messages", warm_up, histories, rounds)
    views = {name: [sent[-1]["content"] for sent in run["outputs"]] for name, run in raced.items()}
    sized = [(h[-1]["content"], count(view)) for h, view in zip(histories, views["distil"])]
    views["tail"] = [baselines.tail(*each) for each in sized]
    views["head and tail"] = [baselines.head_and_tail(*each) for each in sized]
    results: dict = {"seconds": {name: run["seconds"] for name, run in raced.items()}}
    for name, texts in views.items():
        scored = list(zip(trials, texts))
        held_out = [(trial, view) for trial, view in scored if trial.is_held_out]
        results[name] = {"all": figures(scored)}
        if held_out:
            results[name]["held_out"] = figures(held_out)
    return results


def by_distil_alone(trials: Iterable[Trial]) -> dict:
    def view(trial: Trial) -> str:
        distiller = distil.Distiller(store=distil.MemoryStore())
        return distiller.digest_messages(trial.messages)[-1]["content"]

    return figures([(trial, view(trial)) for trial in trials])


def under_disguises(trials: Callable[..., Iterable[Trial]]) -> dict:
    return {name: by_distil_alone(trials(disguised_as(name))) for name in floor.DISGUISES}


def seconds_alone() -> dict:
    """`digest` beside the quickest way that a peer has with a log."""
    logs = [{"text": log} for folder in ("logs", "labelled") for log, _ in labelled_logs(folder)]
    warm_up = [{"text": inputs.text_of("log", 50_000)}]
    raced = peers.race(["distil", "headroom"], "log", warm_up, logs, rounds=7)
    return {name: run["seconds"] for name, run in raced.items()}


if __name__ == "__main__":
    compared = {
        "seconds_for_logs_alone": seconds_alone(),
        "critical_signals": compare(list(critical_signals()), rounds=3),
        "error_lines": compare(list(error_lines()), rounds=3),
        "critical_signals_disguised": under_disguises(critical_signals),
        "error_lines_disguised": under_disguises(error_lines),
        "planted_failures": by_distil_alone(planted(floor.planted_failure, every_result)),
        "asked_for": compare(list(planted(needles.asked_for)), rounds=1),
        "odd_one_out": compare(list(planted(needles.odd_one_out)), rounds=1),
    }
    peers.save("hiding", compared)

"""The checks of `verify` and `validate` on a history that is compacted to fit a window."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from typing import Any

from distil.distiller import Distiller
from distil.gates.inputs import History
from distil.gates.reader import read_all
from distil.gates.rebuilding import misreadings
from distil.gates.replay import turns_of
from distil.gates.report import Report
from distil.gates.transcript import Call, Result, Words, leaves, results_of, steps_of
from distil.gates.trial import Pair, Trial

_HANDLE = re.compile(r"\[distil ([0-9a-f]{12,32})[:\]]")
_ENTRY = re.compile(r"\[distil \w+: compacted .*")
_SHORTEST_STORED = 400  # characters; a shorter argument may be in a transcript, as JSON


def _window_for(trial: Trial, history: History) -> int:
    """Unless one is given: half of what the history takes once it is digested."""
    if trial.window:
        return trial.window
    distiller = trial.distiller()
    texts = _texts(distiller.digest_messages(copy.deepcopy(history.messages)))
    return sum(map(distiller.count_tokens, texts)) // 2 + 1


def _texts(messages: Sequence[Any], shortest_argument: int = 0) -> Iterator[str]:
    for step in steps_of(messages):
        if isinstance(step, Call):
            yield from (
                text for _, text in leaves(step.arguments) if len(text) >= shortest_argument
            )
        elif isinstance(step, (Result, Words)):
            yield step.text


def verify_compacted(report: Report, trial: Trial, history: History) -> None:
    """Request by request, from the originals, and then from what was sent, after a restart."""
    messages, window = history.messages, _window_for(trial, history)
    ends = [*(indexes[0] for is_step, indexes in turns_of(messages) if is_step), len(messages)]
    distiller = trial.distiller("window")
    requests = [distiller.digest_messages(messages[:end], window=window) for end in ends]
    reopened, sent = trial.distiller("window"), requests[-1]
    report.check("all can be expanded", history.name, _out_of_reach(reopened, messages, sent))
    problem = None if reopened.restore(sent) == messages else "restoring gives another history"
    report.check("history restores", history.name, problem)
    half = len(ends) // 2
    kept = requests[half]
    for start, end in zip(ends[half:], ends[half + 1 :]):
        kept = reopened.digest_messages([*kept, *messages[start:end]], window=window)
    problem = None if kept == sent else "keeping what was sent gives another compaction"
    report.check("compaction is stable", history.name, problem)


def _out_of_reach(distiller: Distiller, messages: Sequence[Any], sent: Sequence[Any]) -> str | None:
    """By the handles that the model sees, and those that they lead to."""
    originals = set(_texts(messages, _SHORTEST_STORED))
    pending, reached = list(_texts(sent)), set()
    while pending:
        if (text := pending.pop()) not in reached:
            reached.add(text)
            handles = () if text in originals else _HANDLE.findall(text)
            quoted = (h for h in handles if not any(f"[distil {h}" in x for x in originals))
            pending += map(distiller.expand, quoted)
    made = "\n".join(reached - originals)
    lost = (text for text in sorted(originals - reached) if text not in made)
    return next((f"no handle leads to {text[:80]!r}" for text in lost), None)


def validate_compacted(report: Report, trial: Trial, history: History) -> None:
    distiller, messages = trial.distiller("window"), history.messages
    sent = distiller.digest_messages(copy.deepcopy(messages), window=_window_for(trial, history))
    report.check("compacted shape", history.name, _misshapen(messages, sent))
    originals = {result.text for result in results_of(messages)}
    # An outline is not a copy that anything may refer to.
    bare = copy.deepcopy(sent)
    for result in results_of(sent):
        if entry := _ENTRY.match(result.text):
            holder: Any = reduce(getitem, result.path[:-1], bare)  # type: ignore[arg-type]
            holder[result.path[-1]] = entry[0]
    readings = read_all(bare, distiller.policy.role_of)
    for number, (result, reading) in enumerate(zip(results_of(bare), readings), 1):
        handle = _HANDLE.match(result.text)
        if handle and reading.references and result.text not in originals:
            name = f"{history.name}, compacted, result {number}"
            pair = Pair(name, distiller.expand(handle[1]), result.text)
            for problem in misreadings(distiller, pair, reading):
                report.check("no reference to what went", name, problem)


def _misshapen(messages: Sequence[Any], sent: Sequence[Any]) -> str | None:
    if _peoples_words(sent) != _peoples_words(messages):
        return "the system prompt or the user's words changed"
    if any(now > before for now, before in zip(_unpaired(sent), _unpaired(messages))):
        return "a call or a result has lost its partner"
    calls = [
        [s.arguments for s in steps_of(each) if isinstance(s, Call)] for each in (messages, sent)
    ]
    ends_in_results = bool(messages) and bool(results_of(messages[-1:]))
    return "the last call changed" if ends_in_results and calls[0][-1:] != calls[1][-1:] else None


def _peoples_words(messages: Sequence[Any]) -> list[str]:
    spoken = [m for m in messages if m.get("role") in ("user", "system", "developer")]
    return [step.text for step in steps_of(spoken) if isinstance(step, Words)]


def _unpaired(messages: Sequence[Any]) -> tuple[int, int]:
    """Calls with no result, and results with no call."""
    steps = steps_of(messages)
    answered = [step.call for step in steps if isinstance(step, Result) and step.is_first]
    calls = sum(isinstance(step, Call) for step in steps)
    return calls - sum(call is not None for call in answered), answered.count(None)

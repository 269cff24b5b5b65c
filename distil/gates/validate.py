"""Views are true and no larger than their input, and messages keep their shape."""

from __future__ import annotations

import copy
import threading
from collections.abc import Sequence
from functools import reduce
from operator import getitem
from typing import Any

from distil.distiller import Distiller
from distil.gates.awkward import awkward_samples
from distil.gates.compacted import validate_compacted
from distil.gates.inputs import History, Sample
from distil.gates.reader import Reading, read_all
from distil.gates.rebuilding import hidden_change, misreadings
from distil.gates.report import Report
from distil.gates.transcript import results_of
from distil.gates.trial import Pair, Trial, attempt, history_pairs, pairs_of
from distil.gates.truth import untruth

HANG_SECONDS = 20.0


def validate(trial: Trial, hang_seconds: float = HANG_SECONDS) -> Report:
    report = Report("validate")
    distiller = trial.distiller()
    for item in trial.each(report):
        with attempt(report, item.name):
            if isinstance(item, History):
                check_history(report, distiller, item)
                validate_compacted(report, trial, item)
            else:
                _check_sample(report, distiller, item)
    for sample in awkward_samples():
        problem = _raises_or_hangs(distiller, sample, hang_seconds)
        report.check("awkward input", sample.name, problem)
    return report


def _check_sample(report: Report, distiller: Distiller, sample: Sample) -> None:
    pairs = pairs_of(distiller, sample)
    for level in ("docs", "names") if "skeleton" in pairs[0].header else ():
        view = distiller.digest(sample.text, path=sample.name, level=level).text
        pairs.append(Pair(f"{sample.name}, {level}", sample.text, view))
    for pair in pairs:
        [alone] = read_all([{"role": "tool", "content": pair.view}])
        _check_view(report, distiller, pair, alone)


def check_history(report: Report, distiller: Distiller, history: History) -> None:
    given = copy.deepcopy(history.messages)
    sent = distiller.digest_messages(given)
    problem = None
    if given != history.messages:
        problem = "the input messages were changed in place"
    elif _without_results(sent) != _without_results(given):
        problem = "something other than the text of a tool result changed"
    report.check("message shape", history.name, problem)
    pairs = history_pairs(history, sent)
    for index, (pair, reading) in enumerate(zip(pairs, read_all(sent, distiller.policy.role_of))):
        _check_view(report, distiller, pair, reading, pairs[:index])


def _check_view(
    report: Report, distiller: Distiller, pair: Pair, reading: Reading, earlier: Sequence[Pair] = ()
) -> None:
    if pair.view == pair.original:
        report.facts["sent_unchanged"] = int(report.facts.get("sent_unchanged") or 0) + 1
        return
    count = distiller.count_tokens
    larger = len(pair.view) > len(pair.original) or count(pair.view) > count(pair.original)
    report.check("never larger", pair.name, "the view is larger than its input" if larger else None)
    with attempt(report, pair.name):
        report.check("true", pair.name, untruth(distiller, pair, earlier))
        for problem in misreadings(distiller, pair, reading):
            report.check("reference rebuilds", pair.name, problem)
        if reading.copy:
            report.check("changes show", pair.name, hidden_change(distiller, pair, reading))


def _without_results(messages: list[Any]) -> list[Any]:
    blanked = copy.deepcopy(messages)
    for result in results_of(messages):
        holder: Any = reduce(getitem, result.path[:-1], blanked)  # type: ignore[arg-type]
        holder[result.path[-1]] = ""
    return blanked


def _raises_or_hangs(distiller: Distiller, sample: Sample, seconds: float) -> str | None:
    outcome: list[str | None] = [f"no answer within {seconds:g} seconds"]

    def run() -> None:
        try:
            reason = distiller.digest(sample.text, path=sample.name).reason or ""
            outcome[0] = reason if reason.startswith("internal error") else None
        except Exception as error:
            outcome[0] = f"it raised {error!r}"

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    return outcome[0]

"""Views are true and no larger than their input, and messages keep their shape."""

from __future__ import annotations

import copy
import threading
from typing import Any

from distil.conversation.calls import as_mapping, strings_in
from distil.conversation.events import Call, Result
from distil.conversation.messages import read_messages, replaced
from distil.distiller import Distiller
from distil.gates.awkward import awkward_samples
from distil.gates.inputs import History, Input, Sample
from distil.gates.notes import contents
from distil.gates.reading import readable
from distil.gates.report import Report
from distil.gates.trial import Pair, Trial, attempt, history_pairs, pairs_of
from distil.gates.truth import untruth

HANG_SECONDS = 20.0


def validate(trial: Trial, hang_seconds: float = HANG_SECONDS) -> Report:
    report = Report("validate")
    distiller = trial.distiller()
    for item in trial.each():
        with attempt(report, item.name):
            if isinstance(item, History):
                pairs = _check_shape(report, distiller, item)
            else:
                pairs = pairs_of(distiller, item)
            earlier = _written(item)
            for pair in pairs:
                _check_view(report, distiller, pair, earlier)
                for header in ("", "JSON string decoded") if isinstance(item, History) else ():
                    earlier |= contents(readable(pair.original, header))
    for sample in awkward_samples():
        problem = _raises_or_hangs(distiller, sample, hang_seconds)
        report.check("awkward input", sample.name, problem)
    return report


def _written(item: Input) -> set[str]:
    """The lines in a history's calls."""
    events = read_messages(item.messages) if isinstance(item, History) else ()
    calls = (as_mapping(event.arguments) for event, _ in events if isinstance(event, Call))
    return contents("\n".join(text for call in calls for _, text in strings_in(call)))


def _check_view(report: Report, distiller: Distiller, pair: Pair, earlier: set[str]) -> None:
    if pair.view == pair.original:
        report.check("unchanged", pair.name, None)
        return
    count = distiller.count_tokens
    larger = len(pair.view) > len(pair.original) or count(pair.view) > count(pair.original)
    report.check("never larger", pair.name, "the view is larger than its input" if larger else None)
    with attempt(report, pair.name):
        report.check("true", pair.name, untruth(distiller, pair, earlier))


def _check_shape(report: Report, distiller: Distiller, history: History) -> list[Pair]:
    given = copy.deepcopy(history.messages)
    digested = distiller.digest_messages(given)
    problem = None
    if given != history.messages:
        problem = "the input messages were changed in place"
    elif _without_results(digested) != _without_results(given):
        problem = "something other than the text of a tool result changed"
    report.check("message shape", history.name, problem)
    return history_pairs(history, digested)


def _without_results(messages: list[Any]) -> list[Any]:
    blanked = list(messages)
    for event, (index, *place) in read_messages(messages):
        if isinstance(event, Result):
            blanked[int(index)] = replaced(blanked[int(index)], tuple(place), "")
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

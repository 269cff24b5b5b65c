"""Tokens saved, by kind and by harness, with limits that make the measurement a gate."""

from __future__ import annotations

import heapq
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from distil.accounts.event import DistilEvent, Handled
from distil.accounts.tallies import breakdown
from distil.conversation.session.view_records import view_with_text
from distil.core.archive import Archive
from distil.distiller import Distiller
from distil.errors import PathError, UsageError
from distil.gates import long_runs
from distil.gates.inputs import History, Sample, read_saved
from distil.gates.long_runs import Meter, replay_in_window
from distil.gates.replay import Expanded, figures, replay, saving
from distil.gates.report import Curve, Report
from distil.gates.transcript import results_of
from distil.gates.trial import Pair, Trial, attempt, history_pairs
from distil.tokens import best_counter
from distil.values import TokenCounter
from distil.view import Unchanged

ALL = "all"
_LARGEST_SHOWN = 8
# Percentage points by which a figure may be worse than the baseline, and which way is worse.
_TOLERANCES = {
    "saving_percent": -0.5,
    "net_saving_percent": -0.5,
    "extra_steps_percent": 0.1,
    "over_window_percent": 0.1,
}


class Limits(NamedTuple):
    min_saving: float | None = None
    max_extra_steps: float | None = None
    baseline: dict[str, Any] | None = None


def read_baseline(path: str) -> dict[str, Any]:
    try:
        baseline = json.loads(read_saved(Path(path)))
    except ValueError:
        baseline = None
    if not isinstance(baseline, dict) or not {"kind", "harness"} & set(baseline):
        raise PathError(f"{path} is not a report from distil bench --json")
    return baseline


def bench(trial: Trial, limits: Limits) -> tuple[Report, list[Pair]]:
    """The report, and the largest results that were changed."""
    count, tokenizer = best_counter()
    report = Report("bench", facts={"tokenizer": tokenizer})
    distiller = trial.distiller()
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    harnesses: dict[str, Counter[str]] = defaultdict(Counter)
    runs: dict[str, Counter[str]] = {}
    events: list[DistilEvent] = []
    largest: list[Pair] = []
    seconds = characters = 0.0
    for item in trial.each(report):
        with attempt(report, item.name):
            started = time.perf_counter()
            if isinstance(item, Sample):
                digest = distiller.digest(item.text, path=item.name)
                seconds += time.perf_counter() - started
                pairs = [Pair(item.name, item.text, digest.text)]
                kinds[digest.kind].update(
                    inputs=1, before=count(item.text), after=count(digest.text)
                )
            else:
                digested = distiller.digest_messages(item.messages)
                seconds += time.perf_counter() - started
                pairs = history_pairs(item, digested)
                expanded: list[Expanded] = []
                runs[item.name] = replay(item.messages, [p.view for p in pairs], count, expanded)
                harnesses[item.harness].update(runs[item.name])
                events += _events(distiller, item, pairs, expanded, count)
            characters += sum(len(pair.original) for pair in pairs)
            changed = [pair for pair in pairs if pair.view != pair.original]
            largest = heapq.nlargest(
                _LARGEST_SHOWN, largest + changed, key=lambda p: len(p.original)
            )
    _tabulate(report, kinds, harnesses)
    if runs:
        report.details = {
            "run": {name: {**figures(totals)} for name, totals in runs.items()},
            **{f"result's {name}": table for name, table in breakdown(events).items()},
        }
    if trial.window:
        _score_windows(report, trial, trial.window, Meter(count))
    report.facts["million_characters_a_second"] = round(characters / max(seconds, 1e-9) / 1e6, 2)
    _apply(report, limits)
    return report, largest


def _events(
    distiller: Distiller,
    history: History,
    pairs: list[Pair],
    expanded: list[Expanded],
    count: TokenCounter,
) -> Iterator[DistilEvent]:
    """As `distil savings` would have them. Each result has its name in place of a handle."""
    archive = Archive(distiller.store)
    for result, pair in zip(results_of(history.messages), pairs):
        known = view_with_text(archive, pair.view) if pair.handle else None
        view = known.view._replace(text=pair.view) if known else None
        tool = result.call.tool if result.call else ""
        handled = Handled.result(tool, pair.original, view or Unchanged("", kind="(sent whole)"))
        named = handled._replace(handle=pair.name if view else None)
        yield named.counted(count(pair.original), count(pair.view))
    for index, tokens in expanded:
        yield DistilEvent("expansion", "", "", "expand", 0, tokens, None, pairs[index].name)


def _score_windows(report: Report, trial: Trial, window: int, meter: Meter) -> None:
    histories = [item for item in trial.inputs if isinstance(item, History)]
    if not histories:
        raise UsageError("--window needs histories, and the inputs have none")
    totals, uncut_totals = Counter[str](), Counter[str]()
    for number, history in enumerate(histories):
        with attempt(report, history.name):
            prepare = partial(trial.distiller(f"run {number}").digest_messages, window=window)
            run = replay_in_window(history.messages, prepare, meter, window)
            uncut = replay_in_window(history.messages, list, meter, window)
            totals, uncut_totals = totals + run.totals, uncut_totals + uncut.totals
            report.curves.append(Curve(history.name, window, uncut.sizes, run.sizes))
    report.facts["window_tokens"] = window
    report.tables["window"] = {
        "without distil": {**long_runs.figures(uncut_totals, uncut_totals)},
        ALL: {**long_runs.figures(totals, uncut_totals)},
    }


def _with_total(groups: dict[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    return [*sorted(groups.items()), (ALL, sum(groups.values(), Counter()))] if groups else []


def _tabulate(
    report: Report, kinds: dict[str, Counter[str]], harnesses: dict[str, Counter[str]]
) -> None:
    for kind, totals in _with_total(kinds):
        report.tables.setdefault("kind", {})[kind] = {
            "inputs": totals["inputs"],
            "tokens_before": totals["before"],
            "tokens_after": totals["after"],
            "saving_percent": saving(totals["before"], totals["after"]),
        }
    for harness, totals in _with_total(harnesses):
        report.tables.setdefault("harness", {})[harness] = {**figures(totals)}


def _apply(report: Report, limits: Limits) -> None:
    """With a window, its extra steps are the ones that count."""
    totals = {
        name: float(value or 0) for t in report.tables.values() for name, value in t[ALL].items()
    }
    for name, about in (("saving_percent", "single texts"), ("net_saving_percent", "histories")):
        if limits.min_saving is not None and totals.get(name, 100) < limits.min_saving:
            report.fail(about, f"saving is {totals[name]:.1f}%, under {limits.min_saving:g}%")
    if limits.max_extra_steps is not None:
        extra = totals.get("extra_steps_percent")
        if extra is None:
            raise UsageError("--max-extra-steps needs histories, and the inputs have none")
        if extra > limits.max_extra_steps:
            report.fail(
                "histories", f"extra steps are {extra:.1f}%, over {limits.max_extra_steps:g}%"
            )
    if limits.baseline is not None:
        _compare(report, limits.baseline)


def _compare(report: Report, baseline: dict[str, Any]) -> None:
    if baseline.get("tokenizer") != report.facts["tokenizer"]:
        raise UsageError(
            f"the baseline's token counts are {baseline.get('tokenizer')} and these are"
            f" {report.facts['tokenizer']}: use the [bench] extra for both or for neither"
        )
    for table in ("kind", "harness", "window"):
        for row, old in baseline.get(table, {}).items():
            new = report.tables.get(table, {}).get(row)
            if new is None:
                report.fail(f"{table} {row}", "the baseline has it, but this run does not")
                continue
            for name in _TOLERANCES.keys() & old.keys():
                value = float(new[name] or 0)
                if (value - old[name]) / _TOLERANCES[name] > 1:
                    report.fail(
                        f"{table} {row}", f"{name} is {value}; the baseline has {old[name]}"
                    )

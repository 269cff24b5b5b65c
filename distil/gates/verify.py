"""Nothing is lost: handles and folds expand exactly, and the same input gives the same output."""

from __future__ import annotations

import re

from distil.distiller import Distiller
from distil.errors import DistilError
from distil.gates.compacted import verify_compacted
from distil.gates.inputs import History
from distil.gates.reading import readable
from distil.gates.report import Report
from distil.gates.trial import Pair, Trial, attempt, pairs_of

_CUTS = 6  # prefixes of each history


def verify(trial: Trial) -> Report:
    report = Report("verify")
    distiller, twin = trial.distiller(), trial.distiller("twin")
    for item in trial.each(report):
        with attempt(report, item.name):
            pairs = pairs_of(distiller, item)
            reopened = trial.distiller()
            for pair in pairs:
                if pair.view != pair.original:
                    _check_expansions(report, reopened, pair)
                    again = reopened.digest(pair.view).text
                    problem = None if again == pair.view else "digesting the view changes it"
                    report.check("idempotent", pair.name, problem)
            problem = None if pairs_of(twin, item) == pairs else "a second run gives another view"
            report.check("deterministic", item.name, problem)
            if isinstance(item, History):
                report.check("prefix-stable", item.name, _instability(trial, item))
                verify_compacted(report, trial, item)
    return report


def _check_expansions(report: Report, distiller: Distiller, pair: Pair) -> None:
    try:
        if pair.handle is None:
            problem = "the text was changed but its view shows no handle"
        elif distiller.expand(pair.handle) != pair.original:
            problem = f"handle {pair.handle} expands to other text"
        else:
            problem = None
    except DistilError as error:
        problem = str(error)
    report.check("handle expands", pair.name, problem)
    clean = None
    for _, _, handle in pair.markers() if problem is None else ():
        try:
            lines = distiller.expand(handle)
            if not lines or lines not in pair.original:
                clean = clean or _comparable(pair.original, pair.header)
                if not lines or _comparable(lines, pair.header) not in clean:
                    problem = f"fold {handle} expands to text that is not the original's"
        except DistilError as error:
            problem = f"fold {handle}: {error}"
        report.check("fold expands", pair.name, problem)
        problem = None


def _comparable(text: str, header: str) -> str:
    """A fold of decoded text has lost the quotes and the spacing around what was nested."""
    text = readable(text, header)
    return re.sub(r"[\s\"']", "", text) if "escapes decoded" in header else text.strip("\n")


def _instability(trial: Trial, history: History) -> str | None:
    """Grow the history across restarts, from the originals and from what was sent."""
    messages = history.messages
    sent: list[object] = []
    for cut in sorted({-(-len(messages) * step // _CUTS) for step in range(1, _CUTS + 1)}):
        longer = trial.distiller("grown").digest_messages(messages[:cut])
        if longer[: len(sent)] != sent:
            return f"at {cut} messages, one of the first {len(sent)} changed after it was sent"
        if trial.distiller("grown").digest_messages([*sent, *messages[len(sent) : cut]]) != longer:
            return f"at {cut} messages, keeping the digests gives another output"
        sent = longer
    return None

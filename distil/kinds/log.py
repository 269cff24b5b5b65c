"""Logs: the output of a command that failed, of runners and builds, and of loggers."""

from __future__ import annotations

from dataclasses import replace

from distil.kinds.code import declared_language, guessed_language
from distil.kinds.kind import Failure, Kind, Passage
from distil.kinds.prose import PROSE
from distil.selection.margins import margin_of, without_margin
from distil.selection.output import Log
from distil.selection.routine import is_progress
from distil.selection.shapes import Shapes
from distil.selection.times import CLOCK
from distil.structure.log_signs import (
    FAILURE_WORDS,
    ends_in_failure,
    has_logged_lines,
    is_run_report,
    is_surely_log,
    may_be_log,
    reports_failure,
)

_FEWEST_REPEATING = 40  # lines
_SHORT = 4000  # characters; such a text goes whole, whatever it is taken for
_COMPARED = 40_000  # characters


def failure_in(passage: Passage, *, is_last: bool) -> Failure:
    """By the text alone. One failure anywhere is enough, but a document may quote one."""
    if passage.hints.holds_file or declared_language(passage):
        return Failure.NONE
    text = passage.text
    if is_last and ends_in_failure(text):
        return Failure.CERTAIN
    if len(text) > _SHORT and _is_stamped(passage):  # It is a log in any case.
        return Failure.NONE
    if not any(map(text.__contains__, FAILURE_WORDS)):
        return Failure.NONE
    text = without_margin(text) if len(text) > _SHORT else text
    is_reported = reports_failure(text) and "\n```" not in text and not PROSE.claim(passage)
    return Failure.REPORTED if is_reported else Failure.NONE


def _is_stamped(passage: Passage) -> bool:
    has_colons = passage.sample.count(":") > passage.sample.count("\n") / 2
    return has_colons and margin_of(passage.text).has_time


def _is_failed_run(passage: Passage) -> bool:
    hints = passage.hints
    is_output = not (declared_language(passage) or hints.holds_file)
    return passage.suffix == ".log" or (is_output and hints.failure is not Failure.NONE)


def _is_log(passage: Passage) -> bool:
    sample = passage.messages if len(passage.text) > _SHORT else passage.sample
    if is_run_report(sample) or has_logged_lines(sample):
        return True
    lines = sample.split("\n")
    reports_progress = sum(map(is_progress, lines)) > max(5, len(lines) / 3)
    return (reports_progress or is_surely_log(sample)) and _may_be_output(passage)


def _is_repetitive(passage: Passage) -> bool:
    text = passage.text
    middle = text[max(0, (len(text) - _COMPARED) // 2) :][:_COMPARED]
    lines = list(filter(str.strip, without_margin(middle).split("\n")))
    repeats = len(lines) > _FEWEST_REPEATING and len(Shapes(lines).members) < len(lines) / 2
    return (repeats or may_be_log(passage.messages)) and _may_be_output(passage)


def _may_be_output(passage: Passage) -> bool:
    """Code that would not parse repeats itself too, but none of it is routine."""
    return not (passage.hints.is_file or declared_language(passage) or guessed_language(passage))


def _plan(passage: Passage) -> Log:
    asks_for_a_time = bool(passage.focus and CLOCK.search(passage.focus + ":00"))
    is_build = passage.hints.is_build
    return Log(passage.text, passage.find_hits, is_build=is_build, keeps_times=asks_for_a_time)


LOG = Kind("log", (), _is_log, _plan, budget=2200, budget_alone=3500, slack=1)
STAMPED = replace(LOG, claim=_is_stamped)
FAILED_RUN = replace(LOG, claim=_is_failed_run)
# What only repeats may be measurements, so hiding it must be worth more.
REPETITIVE = replace(LOG, claim=_is_repetitive, slack=2)

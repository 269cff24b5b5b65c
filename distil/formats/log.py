"""Logs: the lines that rank highest, without timestamps and progress redraws."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from distil.formats.log_ranking import ROUTINE, TIMESTAMP, Ranking, is_passing, shapes_of
from distil.patterns import regex
from distil.spans import (
    EVERYTHING,
    MARKER_CHARS,
    Draft,
    Plan,
    Range,
    Span,
    clip,
    count_note,
    fold_lines,
    gaps,
    lines_of,
)
from distil.words import focus_hits

_STAMP = regex(TIMESTAMP)
_SIGN = regex(
    rf"^(?:{TIMESTAMP}|\W{{0,4}}(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|PASS|FAIL|RUN|npm )"
    rf"|make(?:\[\d+\])?: |ok [\d ]"
    rf"|not ok"
    r"|Traceback \(most|[ \t]+at \S+ ?\(| +File \".*\", line |E {3}|(?:error|warning)(?:\[\w+\])?: "
    r"| +(?:Compiling|Downloading) |={5,} \w.* ={5,}$| *[\u2713\u2714\u25cf] |Ran \d+ tests?"
    r"|\S{1,200}(?::\d+(?::\d+)?|\(\d+,\d+\)): (?:fatal )?(?:error|warning)"
    r"|.{0,200}(?: PASSED| FAILED| \.\.\. ok$| (?:INFO|DEBUG|WARN|ERROR) |\d\d:\d\d:\d\d))",
    re.MULTILINE,
)
_FAILURES = (
    regex(
        r"\n(?:--- FAIL|FAIL(?:ED)?\s|make.{0,5}: \*\*\*|Traceback \(most|\[ERROR\]|panic: "
        r"|error[:\[])"
    ),
    regex(r": (?:fatal error:|error(?:(?<=[\d)]: error)| TS\d))"),
)
_LONGEST_LINE = 600


def looks_like_log(sample: str, sure: bool) -> bool:
    """By the marks of runners and loggers; unless `sure`, a few of them or repetition will do."""
    lines = sample.count("\n") + 1
    signs = len(_SIGN.findall(sample))
    if sure or signs >= max(2, lines / 25):
        return signs >= max(2, lines / (4 if sure else 25))
    return lines > 40 and len(set(shapes_of(sample))) < lines / 4


def reports_failure(text: str) -> bool:
    return any(pattern.search(text) for pattern in _FAILURES)


def plan_log(text: str, focus: str | None = None, sure: bool = True) -> Plan:
    """Text that may be no log loses nothing while all of it fits."""
    draft = _Log(text, focus).draft
    return Plan(
        "log", draft if sure else lambda room: draft(room if room < len(text) else EVERYTHING)
    )


class _Log:
    def __init__(self, text: str, focus: str | None) -> None:
        self._text = text
        self._focus = focus
        self._keeps_times = bool(focus and _STAMP.search(focus + ":00"))

    @cached_property
    def _starts(self) -> array[int]:
        return array("q", [0, *(end for _, end in lines_of(self._text))])

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._text)

    @cached_property
    def _order(self) -> list[int]:
        scores = self._ranking.scores
        for nth, hit in enumerate(focus_hits(self._text, self._focus)):
            index = bisect_left(self._starts, hit + 1) - 1
            scores[index] = max(scores[index], 95 / (1 + nth / 20))
        ranked = [index for index, score in enumerate(scores) if score > ROUTINE]
        return sorted(ranked, key=scores.__getitem__, reverse=True)

    def _visible(self, index: int, tidy: bool) -> tuple[list[Range], str]:
        """What shows of a line, and the note for what was cut from its start."""
        text, start, end = self._text, self._starts[index], self._starts[index + 1]
        note = ""
        if tidy and index and not self._keeps_times and (stamp := _STAMP.match(text, start)):
            start, note = stamp.end(), "timestamps cut"
        if text.find("\r", start, end) >= 0:
            drawn = text.rfind("\r", start, start + len(text[start:end].rstrip())) + 1
            start, note = (drawn, "redraws cut") if drawn else (start, note)
        return clip((start, end), _LONGEST_LINE) if tidy else [(start, end)], note

    def _choose(self, allowance: int) -> list[int]:
        chosen: set[int] = set()
        for index in self._order:
            pieces, _ = self._visible(index, tidy=True)
            cost = sum(end - start for start, end in pieces)
            cost += 2 * MARKER_CHARS * (1 - (index - 1 in chosen) - (index + 1 in chosen))
            if self._ranking.scores[index] < 12 and is_passing(self._text[slice(*pieces[0])]):
                continue
            if cost > allowance and self._ranking.scores[index] < 50:
                break
            if cost <= allowance:
                allowance -= cost
                chosen.add(index)
        return sorted(chosen)

    def draft(self, allowance: int) -> Draft:
        tidy = allowance < EVERYTHING
        if not tidy and "\r" not in self._text:
            return Draft()
        count = len(self._starts) - 1
        shown = self._choose(allowance) if tidy else range(count)
        spans: list[Span] = []
        notes: dict[str, None] = {}
        for first, last, hidden in self._runs([(index, index + 1) for index in shown], count):
            if hidden:
                spans.append(self._fold(first, last))
                continue
            for index in range(first, last):
                pieces, note = self._visible(index, tidy)
                if note:
                    spans.append(Span(self._starts[index], pieces[0][0]))
                    notes[note] = None
                if len(pieces) > 1:
                    spans.append(Span(pieces[0][1], pieces[1][0], " ", True, " "))
        return Draft(spans, tuple(notes))

    def _runs(self, shown: list[Range], count: int) -> Iterator[tuple[int, int, bool]]:
        """Runs of lines, hidden or not. A gap shorter than its marker shows."""
        done = 0
        for first, last in gaps(shown, 0, count):
            if last - first < 4:
                pieces = [p for i in range(first, last) for p in self._visible(i, tidy=True)[0]]
                if sum(len(self._text[a:b].strip()) for a, b in pieces) < 2 * MARKER_CHARS:
                    continue
            yield done, first, False
            yield first, last, True
            done = last
        yield done, count, False

    def _fold(self, first: int, last: int) -> Span:
        note = ""
        if last - first >= 10:
            shapes = self._ranking.shapes
            alike = first and shapes[first:last].count(shapes[first - 1]) == last - first
            note = count_note(last - first, "similar line" if alike else "line")
        return fold_lines(self._text, self._starts[first], self._starts[last], note)

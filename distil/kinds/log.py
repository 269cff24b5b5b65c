"""Logs: the end, whole failure blocks and rare events. Each fold says what it holds."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import groupby

from distil.kinds.code import declared_language, guessed_language
from distil.kinds.kind import Kind, Passage
from distil.kinds.prose import PROSE
from distil.patterns import regex
from distil.ranges import Range, gaps, line_starts
from distil.spans import MARKER_CHARS, Draft, Plan, Span, clip, count_note, fold_lines
from distil.structure.log_signs import (
    has_logged_lines,
    is_run_report,
    is_stamped,
    is_surely_log,
    may_be_log,
    reports_failure,
)
from distil.structure.stream import JOB_AND_STEP, ROUTINE, TIMESTAMP, Ranking
from distil.structure.verdicts import PASSING_WORDS, is_passing
from distil.view import FOLDED, Folded, Loss

_PREFIX = regex(rf"({JOB_AND_STEP})??(?:{TIMESTAMP})")
_TIME = regex(r"\d\d:\d\d:\d\d")
_SET_UP = regex(
    r"(?:platform \w+ -- |(?:cachedir|rootdir|configfile|plugins|asyncio|benchmark|testpaths"
    r"|metadata|timeout(?: \w+)?): |hypothesis profile |=== (?:RUN|PAUSE|CONT) |\[ RUN )"
)
_SKIPPED = regex(r"\b(?:SKIP(?:PED)?|XFAIL)\b|\.\.\. ?(?:skipped|ignored)|# skip|^\s*\u25cb")
_DOTS = regex(r"^(?:\S+ )?[.sx]+ *(?:\[.*)?$|^PASS$")  # which may stand for any number of tests
_IDLE_WORDS = (*PASSING_WORDS, "rootdir")
_LONGEST_LINE = 600
_SHORT_LOG = 4000  # characters; of such a log, no line is routine
_FEWEST_PASSES = 5
_TIMES, _REDRAWS = Loss("timestamps shortened, shown where they change"), Loss("redraws cut")


def _is_failed_run(passage: Passage) -> bool:
    """One failure, far from any sample, is enough; but a document may quote one."""
    if passage.suffix == ".log":
        return True
    text = passage.text
    fails = not (declared_language(passage) or passage.hints.is_file) and reports_failure(text)
    return fails and "\n```" not in text and not PROSE.claim(passage)


def _is_stamped(passage: Passage) -> bool:
    return is_stamped(passage.sample)


def _is_log(passage: Passage) -> bool:
    sample = passage.sample
    return (
        is_run_report(sample)
        or has_logged_lines(sample)
        or (is_surely_log(sample) and not guessed_language(passage))
    )


def _is_repetitive(passage: Passage) -> bool:
    """Code that would not parse repeats itself too, but none of it is routine."""
    return may_be_log(passage.sample) and not (
        passage.hints.is_file or declared_language(passage) or guessed_language(passage)
    )


def _plan(passage: Passage) -> Plan:
    log = _Log(passage)
    return Plan(log.lossless, log.within, tidy=log.tidy)


def _plan_cautiously(passage: Passage) -> Plan:
    """Text that may be no log loses nothing while all of it fits."""
    log = _Log(passage)
    return Plan(
        log.lossless,
        lambda room: log.within(room) if room < len(passage.text) else log.tidy(),
        tidy=log.tidy,
    )


def _plan_failed_run(passage: Passage) -> Plan:
    return _plan(passage) if may_be_log(passage.sample) else _plan_cautiously(passage)


def _is_idle(line: str) -> bool:
    return is_passing(line) or _SET_UP.match(line) is not None


class _Log:
    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._text = passage.text
        self._message = cache(self._find_message)
        self._keeps_times = bool(passage.focus and _TIME.search(passage.focus + ":00"))

    @cached_property
    def _starts(self) -> array[int]:
        lines = self._text.removesuffix("\n").split("\n")
        starts = array("q", line_starts(lines))
        starts[-1] = len(self._text)
        return starts

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._text)

    @cached_property
    def _asked(self) -> list[int]:
        return [bisect_left(self._starts, hit + 1) - 1 for hit in self._passage.hits]

    @cached_property
    def _order(self) -> list[int]:
        scores = self._ranking.scores
        for nth, index in enumerate(self._asked):
            scores[index] = max(
                scores[index], 95 / (1 + nth / (20 if self._passage.hints.focus else 1))
            )
        ranked = [index for index, score in enumerate(scores) if score > ROUTINE]
        return sorted(ranked, key=scores.__getitem__, reverse=True)

    def _find_message(self, index: int) -> Range:
        """A line without its time, and in its last state if it was redrawn."""
        text, start, end = self._text, self._starts[index], self._starts[index + 1]
        start = prefix.end() if (prefix := _PREFIX.match(text, start, end)) else start
        if text.find("\r", start, end) >= 0:
            start = text.rfind("\r", start, start + len(text[start:end].rstrip())) + 1 or start
        return start, end

    def _line(self, index: int) -> str:
        start, end = self._message(index)
        return self._text[start : min(end, start + _LONGEST_LINE)].rstrip("\n")

    def lossless(self) -> Draft:
        return self._draft([], clips=False)

    def tidy(self) -> Draft:
        """Passing tests and a runner's preamble."""
        runs: list[Range] = []
        first, count = 0, len(self._starts) - 1
        may_have_any = any(word in self._text for word in _IDLE_WORDS)
        for is_idle, run in groupby(map(_is_idle, map(self._line, range(count * may_have_any)))):
            last = first + len(list(run))
            runs += (
                [(first, last)] if is_idle and last < count and self._is_long(first, last) else []
            )
            first = last
        asked = sorted((index, index + 1) for index in self._asked) if runs else []
        parts = (gap for a, b in runs for gap in gaps((x for x in asked if a <= x[0] < b), a, b))
        hidden = [part for part in parts if self._is_long(*part)]
        return self._draft(hidden, clips=False)

    def _is_long(self, first: int, last: int) -> bool:
        size = self._starts[last] - self._starts[first]
        return last - first >= _FEWEST_PASSES or size > 16 * MARKER_CHARS

    def within(self, allowance: int) -> Draft:
        if len(self._text) <= min(allowance, _SHORT_LOG):
            return self.tidy()
        shown = [(index, index + 1) for index in self._choose(allowance)]
        hidden = gaps(shown, 0, len(self._starts) - 1)
        return self._draft([gap for gap in hidden if self._is_worth_a_marker(*gap)], clips=True)

    def _choose(self, allowance: int) -> list[int]:
        chosen: set[int] = set()
        for index in self._order:
            if self._ranking.scores[index] < 15 and is_passing(self._line(index)):
                continue
            # Without its title, a line would seem to be from the last job or step that shows.
            title = self._ranking.title_over(index)
            lines = {index, index if title is None else title} - chosen
            cost = sum(self._cost(line, chosen) for line in lines)
            if cost > allowance and self._ranking.scores[index] < 50:
                break
            if cost <= allowance:
                allowance -= cost
                chosen |= lines
        return sorted(chosen)

    def _cost(self, index: int, chosen: set[int]) -> int:
        start, end = self._message(index)
        new_markers = 1 - (index - 1 in chosen) - (index + 1 in chosen)
        return min(end - start, _LONGEST_LINE) + 3 * MARKER_CHARS * new_markers

    def _is_worth_a_marker(self, first: int, last: int) -> bool:
        sizes = (len(self._line(index).strip()) for index in range(first, last))
        return last - first > 6 or sum(sizes) > 10 * MARKER_CHARS

    def _draft(self, hidden: Sequence[Range], *, clips: bool) -> Draft:
        text, starts = self._text, self._starts
        spans = [
            fold_lines(text, starts[a], starts[b], Folded(self._tally(a, b))) for a, b in hidden
        ]
        losses: dict[Loss, None] = {}
        has_times = not self._keeps_times and is_stamped(self._passage.sample)
        if has_times or clips or "\r" in text:
            shown = (i for gap in gaps(hidden, 0, len(starts) - 1) for i in range(*gap))
            for span, loss in self._trimmings(shown, has_times=has_times, clips=clips):
                spans.append(span)
                losses.update({loss: None} if loss else {})
        return Draft(sorted(spans, key=lambda span: span[:2]), tuple(losses))

    def _trimmings(
        self, shown: Iterator[int], *, has_times: bool, clips: bool
    ) -> Iterator[tuple[Span, Loss | None]]:
        text = self._text
        step = day = time = ""  # as last shown
        for index in shown:
            start, (message, end) = self._starts[index], self._message(index)
            prefix = _PREFIX.match(text, start, end)
            clock = prefix and _TIME.search(text, start + len(prefix[1] or ""), prefix.end())
            after = prefix.end() if prefix else start
            if has_times and prefix and clock:
                own = prefix[1] or "", text[start + len(prefix[1] or "") : clock.start()], clock[0]
                # A runner's own stamps are noise. A service's fractions of a second are data.
                is_fine = 2 < prefix.end() - clock.end() < 7 and text[clock.end()] in ".,"
                if own[1] == day:
                    stamp = (
                        text[clock.start() : after].replace("]", "")
                        if is_fine
                        else f"{own[2]} " * (own[2] != time)
                    )
                    yield Span(start, after, own[0] * (own[0] != step) + stamp), _TIMES
                step, day, time = own
            if message > after:
                yield Span(after, message), _REDRAWS
            if clips and end - message > 2 * _LONGEST_LINE:
                near = [
                    (max(message, h - 100), min(end, h + 200))
                    for h in self._passage.hits[:5]
                    if message <= h < end
                ]
                for low, high in gaps(
                    sorted([*clip((message, end), _LONGEST_LINE), *near]), message, end
                ):
                    yield Span(low, high, " ", FOLDED, " "), None

    def _idle_tally(self, first: int, last: int) -> str | None:
        """For lines that are all passes or set-up."""
        passes, skips, has_dots = 0, 0, False
        for line in map(self._line, range(first, last)):
            if not line.strip() or _SET_UP.match(line):
                continue
            if not is_passing(line):
                return None
            if _DOTS.search(line):
                has_dots = True
            elif _SKIPPED.search(line):
                skips += 1
            else:
                passes += 1
        said = ["no failures"] if has_dots else [f"{passes} ok"] * bool(passes)
        return ", ".join(said + [f"{skips} skipped"] * bool(skips)) or "set-up"

    def _tally(self, first: int, last: int) -> str:
        count = last - first
        if count < 5000 and (idle := self._idle_tally(first, last)):
            return idle
        ranking = self._ranking
        troubles = [
            f"{found} {level}"
            for level, lines in self._troubles
            if (found := bisect_left(lines, last) - bisect_left(lines, first))
        ]
        if skips := self._text.count("SKIP", self._starts[first], self._starts[last]):
            troubles.append(f"{skips} SKIP")
        if count < 10 and not troubles:
            return ""
        is_alike = first and ranking.shapes[first:last].count(ranking.shapes[first - 1]) == count
        lines = count_note(count, "similar line" if is_alike else "line")
        note = ", ".join([lines, *(troubles or ranking.levels(first, last))])
        span = self._time_span(first, last - 1) if count >= 10 else None
        return f"{note}; {span}" if span else note

    @cached_property
    def _troubles(self) -> list[tuple[str, list[int]]]:
        """Where events have a time, the lines of a trace below one are not events of their own."""
        found = []
        for level, lines in (("ERROR", self._ranking.failures), ("WARN", self._ranking.warnings)):
            prefixes = (_PREFIX.match(self._text, self._starts[line]) for line in lines)
            stamped = [n for n, prefix in zip(lines, prefixes) if prefix and ":" in prefix[0]]
            found.append((level, stamped if len(stamped) > len(lines) / 10 else lines))
        return found

    def _time_span(self, first: int, last: int) -> str | None:
        days, times = [], []
        for index in (first, last):
            prefix = _PREFIX.match(self._text, self._starts[index])
            stamp = prefix[0][len(prefix[1] or "") :] if prefix else ""
            if (clock := _TIME.search(stamp)) is None:
                return None
            days.append(stamp[: clock.start()].strip("[T "))
            times.append(clock[0][:5])
        if days[0] != days[1]:
            return f"{days[0]} {times[0]} to {days[1]} {times[1]}"
        return "-".join(times) if times[0] != times[1] else None


LOG = Kind("log", (), _is_log, _plan, budget=2200, budget_alone=3500, slack=1)
STAMPED = replace(LOG, claim=_is_stamped)
FAILED_RUN = replace(LOG, claim=_is_failed_run, plan=_plan_failed_run)
REPETITIVE = replace(LOG, claim=_is_repetitive, plan=_plan_cautiously)

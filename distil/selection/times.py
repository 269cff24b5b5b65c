"""The times in the margins of a log: a briefer spelling, the span of a fold, and silences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from distil.patterns import regex
from distil.spans import Span
from distil.structure.log_signs import TIMESTAMP

CLOCK = regex(r"\d\d:\d\d:\d\d")
_STAMP = regex(TIMESTAMP)
_FRACTION = regex(r"[.,]\d{1,4}(?!\d)")
_LONGEST_PAUSE = 4  # minutes
_MOST_SILENCES = 5


class Stamp(NamedTuple):
    margin_start: int
    start: int
    end: int
    day: str
    clock: str
    fraction: str  # A runner's own long fractions are noise. A service's short ones are data.


def stamp_in(text: str, start: int, end: int) -> Stamp | None:
    """In the margin at `start:end`."""
    found = _STAMP.search(text, start, end)
    clock = found and CLOCK.search(text, *found.span())
    if not (found and clock):
        return None
    is_fine = _FRACTION.match(text, clock.end())
    fraction = text[clock.end() : found.end()].strip("] ") if is_fine else ""
    return Stamp(start, *found.span(), text[found.start() : clock.start()], clock[0], fraction)


def shortened(text: str, stamps: Iterable[Stamp]) -> Iterator[Span]:
    """The day and the time show where they change, as do a CI service's job and step."""
    step = day = clock = None
    for stamp in stamps:
        own_step = text[stamp.margin_start : stamp.start].rstrip("\ufeff")
        if stamp.day == day:
            start = stamp.margin_start if own_step == step and "\t" in own_step else stamp.start
            is_news = stamp.fraction or stamp.clock != clock
            yield Span(start, stamp.end, f"{stamp.clock}{stamp.fraction} " if is_news else "")
        step, day, clock = own_step, stamp.day, stamp.clock


def span_between(first: Stamp, last: Stamp) -> str:
    """Empty within one minute."""
    start, end = first.clock[:5], last.clock[:5]
    if first.day != last.day:
        return f"{first.day.strip('[T ')} {start} to {last.day.strip('[T ')} {end}"
    return f"{start}-{end}" if start != end else ""


def silences(margins: Sequence[str]) -> list[int]:
    """In a log that has lines every minute, the lines on both sides of a pause of several."""
    minutes = [found[0][:5] if found else "" for found in map(CLOCK.search, margins)]
    changes = [i for i in range(1, len(minutes)) if "" != minutes[i - 1] != minutes[i] != ""]
    pauses = [
        index
        for index in changes
        if (_of_day(minutes[index]) - _of_day(minutes[index - 1])) % 1440 > _LONGEST_PAUSE
    ]
    is_unusual = len(pauses) <= min(_MOST_SILENCES, len(changes) / 10)
    return [side for index in pauses for side in (index - 1, index)] if is_unusual else []


def _of_day(minute: str) -> int:
    return 60 * int(minute[:2]) + int(minute[3:])

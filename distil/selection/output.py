"""The layout of a program's output, and of any text that has no other."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain

from distil.lazy import cached_property
from distil.ranges import line_starts
from distil.selection import routine, times
from distil.selection.layout import MARKER_COST, Layout, Units
from distil.selection.margins import Margin, margin_of
from distil.spans import Draft, Span, count_note, listed
from distil.structure.log_signs import FAILURE_WORDS
from distil.structure.verdicts import LONGEST_READ, Verdict, verdict_of
from distil.view import Loss
from distil.words import indent

_TIMES, _REDRAWS = Loss("timestamps shortened, shown where they change"), Loss("redraws cut")
_REACH = 300  # lines above one, in which the line that it is indented under is looked for
_PIECE = 300  # characters of a line that is too long to be one unit
_DEEP = 4  # as an indent
_SHORTEST_REPEAT = 20  # characters
_DEEPEST = 12  # owners of one line
_LONGEST_PARAGRAPH = 30  # lines
_LONGEST_RECORD = 12
_FEWEST_DESCRIBED = 10  # lines; the note of a shorter fold only counts what is wrong in it


def _is_no_value(line: str) -> bool:
    """A short line, or one deep in a record, is read however many others are the same."""
    return not line.strip() or (indent(line) < _DEEP and len(line) >= _SHORTEST_REPEAT)


def _last_state(line: str) -> str:
    """Of a line that was drawn again and again. A failure is not drawn over."""
    start = line.rfind("\r", 0, len(line.rstrip())) + 1
    if any(map(line[:start].__contains__, FAILURE_WORDS)):
        states = line.split("\r")
        failures = (nth for nth, state in enumerate(states) if verdict_of(state).is_failure)
        start = min(start, sum(len(state) + 1 for state in states[: next(failures, len(states))]))
    return line[start:]


def _pieces(line: str) -> Iterator[str]:
    done = 0
    while len(line) - done > _PIECE:
        stop = line.rfind(" ", done + _PIECE * 3 // 4, done + _PIECE) + 1 or done + _PIECE
        yield line[done:stop]
        done = stop
    yield line[done:]


def _with_long_lines_split(text: str, line_starts: array[int], lines: list[str]) -> Units:
    starts, messages, done = array("q"), [], 0
    for long in [index for index, line in enumerate(lines) if len(line) > LONGEST_READ]:
        pieces, end = list(_pieces(lines[long])), line_starts[long + 1]
        start = end - (text[end - 1] == "\n") - len(lines[long])
        messages += lines[done:long] + pieces
        starts += line_starts[done : long + 1]
        starts.extend(start + offset for offset in accumulate(map(len, pieces[:-1])))
        done = long + 1
    return Units(starts + line_starts[done:], messages + lines[done:])


class Output(Layout):
    def __init__(
        self, text: str, hits: Callable[[], list[int]] = list, *, is_build: bool = False
    ) -> None:
        super().__init__(text, hits)
        self.is_build = is_build
        self._owners: dict[int, list[int]] = {}

    @cached_property
    def margin(self) -> Margin:
        return margin_of(self.text)

    @cached_property
    def units(self) -> Units:
        text = self.text.removesuffix("\n")
        lines = text.split("\n")
        starts = array("q", line_starts(lines))
        messages = self.margin.messages_of(text) if self.margin.fields else lines
        if "\r" in text:
            messages = [_last_state(line) if "\r" in line else line for line in messages]
        starts[-1] = len(self.text)
        if max(map(len, messages)) <= LONGEST_READ:
            return Units(starts, messages)
        return _with_long_lines_split(self.text, starts, messages)

    def _margin_span(self, index: int) -> tuple[int, int]:
        starts, messages = self.units
        end = starts[index + 1] - (self.text[starts[index + 1] - 1] == "\n")
        return starts[index], max(starts[index], end - len(messages[index]))

    def speaker(self, index: int) -> str:
        if not self.margin.has_names:
            return ""
        return "".join(filter(str.isalpha, self.text[slice(*self._margin_span(index))][:200]))

    def _stamp(self, index: int) -> times.Stamp | None:
        has_time = self.margin.has_time
        return times.stamp_in(self.text, *self._margin_span(index)) if has_time else None

    def owners(self, index: int) -> Iterable[int]:
        if index not in self._owners:
            owners, line = self.titles.over(index), index
            top = max(self.titles.marked_over(index), default=0)
            for _ in range(_DEEPEST):
                if (parent := self._parent(line, top)) is None:
                    break
                owners.append(line := parent)
                if parent in self._owners:
                    owners += self._owners[parent]
                    break
            self._owners[index] = owners
        return self._owners[index]

    def _parent(self, index: int, top: int) -> int | None:
        """The line that this one is indented under, or else the first of its paragraph."""
        messages = self.units.messages
        if not self.opens_line(index):
            lines = self._line_starts
            return self.unit_at(lines[bisect_left(lines, self.units.starts[index]) - 1])
        width = indent(messages[index])
        in_paragraph = index > 0 and bool(messages[index - 1].strip())
        top = max(top, index - (_REACH if width else _LONGEST_PARAGRAPH))
        for above in range(index - 1, top - 1, -1):
            line = messages[above]
            if not line or line.isspace():
                if in_paragraph and indent(messages[above + 1]) <= width:
                    return above + 1
                in_paragraph = False
            elif width and not line[:width].isspace() and self.opens_line(above):
                return above
        return None

    @cached_property
    def _line_starts(self) -> array[int]:
        return array("q", line_starts(self.text.split("\n")))

    def record(self, index: int) -> Iterable[int]:
        """A short paragraph, or else the lines that are indented under this one."""
        messages = self.units.messages
        near = range(max(0, index - _LONGEST_RECORD), min(len(self), index + _LONGEST_RECORD))
        blanks = [line for line in near if not messages[line].strip()]
        after = bisect_left(blanks, index)
        if 0 < after < len(blanks) and blanks[after] - blanks[after - 1] <= _LONGEST_RECORD:
            return range(blanks[after - 1] + 1, blanks[after])
        width = indent(messages[index])
        below = range(index + 1, near.stop)
        return range(index, next((i for i in below if indent(messages[i]) <= width), near.stop))

    def groups(self) -> Iterable[Iterable[int]]:
        """The head and the tail."""
        middle = len(self) // 2
        return range(middle), range(len(self) - 1, middle - 1, -1)

    @cached_property
    def _repeats(self) -> set[int]:
        return set(routine.repeats(self.units.messages))

    @cached_property
    def routine(self) -> set[int]:
        messages, shapes = self.units.messages, self.shapes
        return {
            *routine.passes_and_set_up(messages, shapes),
            *(index for index in self._repeats if self.is_log or _is_no_value(messages[index])),
            *routine.progress(messages, shapes, is_build=self.is_build),
        }

    def is_worth_a_marker(self, first: int, last: int) -> bool:
        return last - first > 6 or sum(map(self.cost, range(first, last))) > 4 * MARKER_COST

    def note(self, first: int, last: int) -> str:
        lines, messages = self.line_count(first, last), self.units.messages
        if not lines:
            return ""
        if passes := routine.tally_of_passes(messages[index] for index in range(first, last)):
            return passes
        counts = [count_note(lines, "line")]
        for level, indexes in self._troubles:
            if found := bisect_left(indexes, last) - bisect_left(indexes, first):
                counts.append(f"{found} {level}")
        if lines == last - first and self.continues(first, last):
            said = f"{lines} more like this"
        elif not counts[1:] and self._are_repeats(range(first, last)):
            said = count_note(lines, "repeated line")
        elif lines < _FEWEST_DESCRIBED:
            return ", ".join(counts) if counts[1:] else ""
        elif counts[1:]:
            said = ", ".join(counts)
        else:
            titles = list(self.titles.names_in(first, last))
            said = listed(counts[0], titles or self.sorts(first, last))
        start, end = self._stamp(first), self._stamp(last - 1)
        span = times.span_between(start, end) if start and end else ""
        return f"{said}; {span}" if span else said

    def _are_repeats(self, lines: range) -> bool:
        have_old_shapes = all(self.shapes.of[index] < index for index in lines)
        return have_old_shapes and self._repeats.issuperset(lines)

    @cached_property
    def _troubles(self) -> list[tuple[str, list[int]]]:
        """Where events have a time, the lines of a trace below one are not events of their own."""
        verdicts = self.shapes.verdicts.items()
        errors = [i for i, verdict in verdicts if verdict in (Verdict.ERROR, Verdict.EXIT)]
        warnings = [i for i, verdict in verdicts if verdict is Verdict.WARNING]
        found = []
        for level, lines in (("ERROR", errors), ("WARN", warnings)):
            spans = map(self._margin_span, lines if self.margin.has_time else ())
            stamped = [i for i, span in zip(lines, spans) if times.CLOCK.search(self.text, *span)]
            found.append((level, stamped if len(stamped) > len(lines) / 10 else lines))
        return found


class Source(Output):
    """Code that is not folded, of which no line is routine."""

    quotes = True

    @cached_property
    def routine(self) -> set[int]:
        return set()


class Log(Output):
    """Output that is known to be a log, so its times may be shortened."""

    is_log = True

    def __init__(
        self, text: str, hits: Callable[[], list[int]], *, is_build: bool, keeps_times: bool
    ) -> None:
        super().__init__(text, hits, is_build=is_build)
        self._keeps_times = keeps_times

    def odd(self) -> Iterable[int]:
        """Where its state changes, and both sides of a silence."""
        yield from routine.changes_of_state(self.shapes)
        if self.margin.has_time:
            starts = self.units.starts
            yield from times.silences([self.text[start : start + 120] for start in starts[:-1]])

    def lossless(self) -> Draft:
        has_any = self.margin.has_time or "\r" in self.text
        return super().lossless() if has_any else Draft()

    def respelled(self, shown: Iterable[int]) -> Draft:
        text, shown = self.text, list(shown)
        stamps = [] if self._keeps_times else list(filter(None, map(self._stamp, shown)))
        brief = list(times.shortened(text, stamps))
        redraws = []
        for index in shown if "\r" in text else ():
            start, end = self._margin_span(index)
            if text[start:end].endswith("\r"):
                line = text[start : text.index("\r", start)]
                redraws.append(Span(start + len(line) - len(self.margin.messages_of(line)[0]), end))
        losses = [loss for loss, spans in ((_TIMES, brief), (_REDRAWS, redraws)) if spans]
        return Draft(sorted(chain(brief, redraws), key=lambda span: span[:2]), tuple(losses))

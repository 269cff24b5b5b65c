"""The engine for events in time: how much each line of a log tells about what happened."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import compress, islice

from distil.patterns import regex
from distil.ranges import line_starts
from distil.structure.outliers import LETTERS, odd_rows
from distil.structure.verdicts import (
    DECISIVE,
    EXIT,
    FAILURE,
    GOOD_SUMMARY,
    HEADING,
    LONGEST_READ,
    PASSED,
    WARNED,
    is_passing,
    weight_of,
)
from distil.words import lowered

TIMESTAMP = (
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
    r"(?:Z|[+-]\d\d:?\d\d)?\]? ?"
)
# CI services may put the job and the step before the time.
JOB_AND_STEP = r"[^\t\n]{1,200}\t[^\t\n]{1,200}\t\ufeff?"
_LINE_PREFIX = regex(rf"\n(?:{JOB_AND_STEP})??{TIMESTAMP}")
_MINUTE = regex(r"\n(?:.{0,12}?(\d\d:\d\d):\d\d)?")
_ALARMS = (
    "err", "fail", "fatal", "panic", "exception", "traceback", "assert", "exit", "passed",
    "passing", "denied", "not found", "no such", "cannot", "could not", "unable", "timed out",
    "killed", "abort", "fault", "expected", "undefined", "refused", "not ok", "\ne  ", "\nran ",
    "\nok", "critical", "warn", "caused by", "\n___", "***",
    "multiple def", "\u25cf", "\u2715", "\u2716", "\u2717", "\u00d7", "test result",
    "# pass", "\u9519\u8bef", "\u5931\u8d25", "\u043e\u0448\u0438\u0431\u043a",
)  # fmt: skip
_LIBRARY_FRAME = regex(
    r"^\s*(?:at |File \"|from |\d+: |[./]).*(?:site-packages|dist-packages|node_modules"
    r"|node:internal"
    r"|/lib/python\d|<frozen |/rustc/|/\.cargo/|/gems/|/go/src/)|^\s*at (?:java|jdk|sun"
    r"|org\.junit)\.|\(node:[\w/]+:\d"
)
# Of a job or step, as GitHub, Azure, GitLab, Travis, Jenkins, Docker, Ansible and tail print them.
_TITLE = regex(
    r"\n(?:##\[(?:group|section)\]|::group::|section_start:|travis_fold:start:|\[Pipeline\] \{ \("
    r"|Step \d+/\d+ : |TASK \[|==> )"
)
_LOCATION = regex(r"\w\.[a-z]{1,4}(?::\d+|\", line \d+|\(\d+,)")
_MOST_JUDGED = 3  # lines of one shape that are matched; the rest weigh the same
_MOST_TEMPLATES = 12
_MOST_LEVELS = 5
_MOST_REPEATS = 8  # lines of one shape that may show
_BLOCK_LINES = 40
_LONGEST_STACK = 300
_LAST_LINES = 40
_EVENT = 11.0  # the score of a rare line amid routine ones
ROUTINE = 0.0  # the score of a line that never shows

# Digits and the letters of hexadecimal go, so that lines which differ in ids have one shape.
_VARYING = b"0123456789abcdef"


def shapes_of(text: str) -> list[bytes]:
    return text.encode("utf-8", "surrogatepass").translate(None, _VARYING).split(b"\n")


class Ranking:
    """`scores[i]` for line i. `shapes[i]` is the same for lines that differ only in numbers."""

    def __init__(self, text: str) -> None:
        body = _LINE_PREFIX.sub("\n", "\n" + text.removesuffix("\n"))[1:]
        self._lines = body.split("\n")
        distinct: dict[bytes, bytes] = {}
        self.shapes = [distinct.setdefault(shape, shape) for shape in shapes_of(body)]
        self._titles = list(_title_lines("\n" + body))
        self._counts = Counter(self.shapes)
        opening = {shape: _opening(shape) for shape in distinct}
        self._kinds = [opening[shape] for shape in self.shapes]
        self._kind_counts = Counter(self._kinds)
        self._nths = array("i")  # how often each line's shape has occurred, up to it
        self.failures: list[int] = []
        self.warnings: list[int] = []
        self._library: set[int] = set()  # stack frames
        self._last_exit: int | None = None
        self.scores = self._by_rarity()
        weights = self._weights()
        self._has_failed = any(w >= FAILURE and w != GOOD_SUMMARY for w in weights.values())
        self._tell_events_from_chatter()
        self._weigh_templates()
        self._weigh_odd_values()
        if not self._has_failed and len(body) + 1 < len(text):
            self._weigh_silences(text)
        self._weigh_alarms(weights)
        self._weigh_ends()
        del self._lines, self._kind_counts, self._counts, self._nths

    def _by_rarity(self) -> list[float]:
        scores = []
        met = dict.fromkeys(self._counts, 0)
        for shape, kind, line in zip(self.shapes, self._kinds, self._lines):
            met[shape] = nth = met[shape] + 1
            self._nths.append(nth)
            count = self._counts[shape]
            if (nth > 1 and count > 4) or not line or line.isspace():
                scores.append(ROUTINE)
            elif count > 4:  # the first of many stands for the rest
                scores.append(3.0 if count * 20 > len(self._lines) else 1.5)
            else:
                rarity = 1 + 9 / self._kind_counts[kind] ** 0.5
                scores.append(rarity / nth / (1 + len(line) / 300))
        return scores

    def _tell_events_from_chatter(self) -> None:
        """What breaks a routine is an event. Where a run failed, other rare lines are set-up."""
        counts, shapes, scores = self._counts, self.shapes, self.scores
        usual = {shape for shape, count in counts.items() if count > 12 and shape.strip()}
        is_routine = bytes(map(usual.__contains__, shapes))
        for index in list(compress(range(len(scores)), scores)):
            is_rare = counts[shapes[index]] <= 4
            if is_rare and is_routine.count(0, max(0, index - 6), index + 7) <= 3:
                scores[index] = (_EVENT + scores[index] / 10) / self._nths[index]
            elif self._has_failed:
                scores[index] = ROUTINE

    def _weigh_templates(self) -> None:
        """In a log of a few sorts of line, the first of each shows, whatever its language."""
        common = [kind for kind, count in self._kind_counts.items() if count > 8 and kind]
        for kind in common if len(common) <= _MOST_TEMPLATES else ():
            self._raise(self._kinds.index(kind), _EVENT)

    def title_over(self, index: int) -> int | None:
        """The line that opens the job or step which this line is in."""
        count = bisect_right(self._titles, index)
        return self._titles[count - 1] if count else None

    def levels(self, first: int, last: int) -> list[str]:
        """A count of each word that opens these lines, if those are few and look like levels."""
        counts: Counter[str] = Counter()
        for kind, count in Counter(self._kinds[first:last]).items():
            word = kind.partition(b" ")[0].decode("utf-8", "replace")
            counts[word] += count
            if len(counts) > _MOST_LEVELS or word != word.upper() or not word.isalpha():
                return []
        # Shapes lack some small letters, so a word such as `Add` may only seem to be in capitals.
        are_levels = len(counts) > 1 and all(1 < len(word) < 10 for word in counts)
        return [f"{count} {word}" for word, count in counts.most_common()] if are_levels else []

    def _weigh_odd_values(self) -> None:
        """Among lines with the same fields, a rare value is an event, even if it is a number."""
        widths = Counter(shape.count(b" ") for shape in islice(self.shapes, 2000))
        width, count = widths.most_common(1)[0]
        if not width or count <= 0.6 * min(2000, len(self.shapes)):
            return
        rows = [i for i, shape in enumerate(self.shapes) if shape.count(b" ") == width]
        kinds = {self._kinds[row] for row in rows}
        # A few sorts of line, such as metrics, each have values of their own.
        by_kind = ([row for row in rows if self._kinds[row] == kind] for kind in kinds)
        for alike in [rows, *by_kind] if 1 < len(kinds) <= 4 else [rows]:
            for rank, odd in enumerate(odd_rows(self._lines[i].split(" ") for i in alike)[:12]):
                self._raise(alike[odd.row], _EVENT - rank / 4)

    def _weigh_silences(self, text: str) -> None:
        """In a log that has lines every minute, a pause of several is an event."""
        clocks = _MINUTE.findall("\n" + text.removesuffix("\n"))
        changes = [i for i in range(1, len(clocks)) if "" != clocks[i - 1] != clocks[i] != ""]
        pauses = [i for i in changes if (_minutes(clocks[i]) - _minutes(clocks[i - 1])) % 1440 > 4]
        for index in pauses if len(pauses) <= min(5, len(changes) / 10) else ():
            self._raise(index - 1, _EVENT)
            self._raise(index, _EVENT)

    def _alarmed_lines(self) -> list[int]:
        """One line of each shape speaks for the others."""
        samples = dict(zip(self.shapes, self._lines))
        lower = lowered("\n" + "\n".join(samples.values()))
        shapes = list(samples)
        starts = list(line_starts(samples.values()))[1:]
        found: set[bytes] = set()
        for word in _ALARMS:
            position = lower.find(word)
            while position >= 0:
                index = bisect_right(starts, position - (word[0] != "\n"))
                found.add(shapes[index])
                position = lower.find(word, starts[index])
        return list(compress(range(len(self.shapes)), map(found.__contains__, self.shapes)))

    def _weights(self) -> dict[int, float]:
        alarmed = self._alarmed_lines()
        by_shape: dict[bytes, float] = {}
        weights: dict[int, float] = {}
        for index in alarmed:
            shape, line = self.shapes[index], self._lines[index]
            if self._nths[index] <= _MOST_JUDGED or shape not in by_shape or "xit" in line:
                by_shape[shape] = weight_of(line[:LONGEST_READ])
            if by_shape[shape]:
                weights[index] = by_shape[shape]
        self.failures = [i for i, w in weights.items() if w in (FAILURE, EXIT)]
        self.warnings = [i for i, w in weights.items() if w == WARNED]
        self._last_exit = max((i for i, w in weights.items() if w == EXIT), default=None)
        return weights

    def _weigh_alarms(self, weights: dict[int, float]) -> None:
        # A build prints a clean summary for each module. Only the last few are news.
        for index in [i for i, weight in weights.items() if weight == GOOD_SUMMARY][:-3]:
            weights[index] = PASSED
        met: Counter[tuple[bytes, float]] = Counter()
        heading = -1
        for index, weight in weights.items():
            if weight < 0:
                self.scores[index] = ROUTINE
                continue
            nth = self._nths[index]
            # Some compilers give the place on the next line, and a new place is a new failure.
            below = self._lines[index + 1][:LONGEST_READ] if index + 1 < len(self._lines) else ""
            if nth > 2 and _LOCATION.search(below):
                nth = min(nth, 2 * self._nths[index + 1])
            # Failed tests and diagnostics are listed alike; their messages tell them apart.
            reason = _opening(self.shapes[index].rpartition(b" - ")[2].rpartition(b"rror: ")[2])
            met[self._kinds[index] + reason, weight] += 1
            crowding = nth * met[self._kinds[index] + reason, weight] ** 0.35
            # Of a summary or an exit status that repeats, the last one holds.
            if weight > FAILURE and nth == self._counts[self.shapes[index]]:
                crowding = 1
            elif nth > _MOST_REPEATS and weight != HEADING:
                continue
            score = weight * (0.75 + 0.25 * index / len(self._lines)) / crowding
            # Far from a failure, a warning is as much set-up as any other line.
            if weight >= DECISIVE or weight == HEADING or not self._has_failed:
                self._raise(index, score)
            elif weight != WARNED:
                self._raise(index, score / 3)
            if (
                weight >= DECISIVE
                and score > 4
                and not (weight == GOOD_SUMMARY and self._has_failed)
            ):
                self._spread(index, score, weights)
            if self._lines[index].startswith("--- FAIL"):
                self._raise(self._first_message_above(index), score * 0.6)
            if weight == HEADING:
                heading = index
            elif weight == FAILURE and heading >= 0 and self._lines[index].startswith("E  "):
                self._raise(heading, score * 1.01)  # an error must not seem to be another test's

    def _first_message_above(self, index: int) -> int:
        """`go test -v` prints a test's messages, indented, before its verdict."""
        top = max(0, index - _LONGEST_STACK)
        while index > top and self._lines[index - 1].startswith("    "):
            index -= 1
        return index

    def _raise(self, index: int, score: float) -> None:
        if score > self.scores[index]:
            self.scores[index] = score

    def _spread(self, index: int, score: float, weights: dict[int, float]) -> None:
        """A failure is explained by what follows it, and an exit by what led up to it."""
        leading = weights[index] == EXIT
        for step, reach in ((1, 0 if leading else _BLOCK_LINES), (-1, 25 if leading else 10)):
            share = 0.62
            for near in islice(self._neighbours(index, step), reach):
                weight, line = weights.get(near, 0), self._lines[near][:LONGEST_READ]
                if weight >= DECISIVE and leading:
                    continue
                # Another failure has a score, and a block, of its own.
                if weight < 0 or weight >= DECISIVE or score * share < 2 or is_passing(line):
                    break
                indented = line[:1] in " \t>"
                if indented or self._nths[near] <= _MOST_REPEATS:
                    located = 1.4 if _LOCATION.search(line) else 1
                    self._raise(near, score * share * located / self._nths[near] ** 0.3)
                share *= 0.95 if indented or leading else 0.85

    def _neighbours(self, index: int, step: int) -> Iterator[int]:
        """The lines in one direction, less the stack frames of libraries, which it hides."""
        for near in range(index + step, index + step * _LONGEST_STACK, step):
            if not 0 <= near < len(self._lines):
                return
            frame = near
            # Python prints a frame's source, and carets, under it.
            while near - frame < 3 and frame and self._lines[frame].startswith("    "):
                frame -= 1
            frame = frame if self._lines[frame].startswith('  File "') else near
            if _LIBRARY_FRAME.search(self._lines[frame][:LONGEST_READ]):
                self.scores[near] = ROUTINE
                self._library.add(near)
            else:
                yield near

    def _weigh_ends(self) -> None:
        count = len(self._lines)
        self._raise(0, 20)
        # After a failed step, a runner only cleans up.
        has_cleaned_up = (
            self._last_exit is not None
            and count - self._last_exit > 6
            and self._lines[self._last_exit].startswith("##[")
        )
        for distance in range(min(1 if has_cleaned_up else 12, count)):
            index = count - 1 - distance
            if distance < 2 or self.scores[index] > ROUTINE:
                self._raise(index, 70 / (1 + distance))
        # What led up to the end of a failed run is often its only explanation.
        last = count - 1 if self._last_exit is None else self._last_exit
        met: Counter[bytes] = Counter()
        for distance, index in enumerate(range(last, max(-1, last - _LAST_LINES), -1)):
            met[self.shapes[index]] += 1
            is_news = (
                self._counts[self.shapes[index]] < 20 and met[self.shapes[index]] <= _MOST_REPEATS
            )
            if (
                self._has_failed
                and is_news
                and self._lines[index].strip()
                and index not in self._library
            ):
                self._raise(index, 14 - distance / 5)


def _title_lines(text: str) -> Iterator[int]:
    line = position = 0
    for title in _TITLE.finditer(text):
        line += text.count("\n", position, title.start())
        position = title.start()
        yield line


def _minutes(clock: str) -> int:
    return 60 * int(clock[:2]) + int(clock[3:])


def _opening(shape: bytes) -> bytes:
    return b" ".join(shape[:60].translate(LETTERS).split()[:2])

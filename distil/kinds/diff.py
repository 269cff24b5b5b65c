"""Diffs: whole, but for generated files; past the budget, whole changes from each file in turn."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from distil.code.detection import guess
from distil.kinds.kind import Kind, Passage, never
from distil.lazy import cached_property
from distil.patterns import regex
from distil.ranges import Range, gaps, join, line_at, lines_of
from distil.spans import MARKER_CHARS, Draft, Plan, Span, clip, fold_rest
from distil.structure.generated import is_generated
from distil.view import Loss
from distil.words import around

_GRAPH = r"(?:[|*\\/][|*\\/ ]{0,40} |  )?"  # what `git log --graph` puts before each line
_OPENING = rf"{_GRAPH}(?:diff --(?:git|cc|combined) |commit [0-9a-f]{{7,64}}\b)|--- \S.*\n\+\+\+ \S"
_START = regex(rf"^(?:{_OPENING})", re.MULTILINE)
_HUNK = regex(rf"\n{_GRAPH}@@@? -\d")
_BOUNDARY = regex(rf"\n(?:{_OPENING}|{_GRAPH}@@@? -\d)")
_HEADER_LINE = regex(
    r"$|[\s|*\\/+=-]|(?:diff|index|commit|new|old|deleted|rename|copy|(?:dis)?similarity|Binary|Only"
    r"|From|GIT|literal) |[A-Z][A-Za-z-]+: |[0-9a-f]{7,40} "
)
_ANY_COUNTS = regex(r"[^@\n]{0,50}@@@?((?: [-+]\d+(?:,\d{1,9})?)+) @@")
_MOST_STRETCHES = 100
_MOST_FOREIGN = 12  # lines
_COUNTS = regex(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_COMMIT = regex(rf"^{_GRAPH}commit \w.*\n(?:.*\w.*\n){{0,6}}[|\\/ ]*\n.*\n", re.MULTILINE)
_FILE_NAME = regex(rf"^{_GRAPH}(?:\+\+\+ (?!/dev/null)|diff --).*\n", re.MULTILINE)
# Where a file keeps its name, its `+++` line says all that the three lines above it do.
_PLAIN_HEADER = regex(
    r"^diff --git a/(.+) b/\1\nindex .*\n--- a/\1\t?\n(?=\+\+\+ b/\1\t?\n)", re.MULTILINE
)
_CHANGE = regex(r"(?:^[-+\\].*\n?)+", re.MULTILINE)
_HEADERS_CUT = Loss("file headers cut to +++")
_NEAR = 3  # lines of context, as git shows by default


class _Hunk(NamedTuple):
    start: int
    end: int
    is_plain: bool  # its first column tells its changes


class _File(NamedTuple):
    header: Range  # with any commit message above it
    hunks: list[_Hunk]
    generated: bool


def _stretches(passage: Passage) -> Iterator[Range]:
    """From a file's header over its hunks, and on for as long as only headers come between."""
    text, done = passage.text, 0
    opening = _START.search(text) if "@@ -" in text else None
    if opening and opening.start() and '"""' in text and guess(text[: opening.start()]):
        return  # A program quotes it.
    for _ in range(_MOST_STRETCHES if opening else 0):
        opening = _START.search(text, done)
        hunk = opening and _HUNK.search(text, opening.start())
        if not (opening and hunk):
            return
        start = end = opening.start()
        while hunk and _is_header(text[end : hunk.start()]):
            end = _hunk_at(text, hunk.start() + 1).end
            hunk = _HUNK.search(text, end - 1)
        if end > start:
            yield start, (done := end)
        elif hunk:  # Other output follows this header, so the next to try is the last one.
            above = _START.finditer(text, opening.end(), hunk.start())
            done = max([opening.end(), *(each.start() for each in above)])


def _is_header(between: str) -> bool:
    """Of the text before a hunk. A few other lines may be a commit's subject, or a remark."""
    foreign = (line for line in between.split("\n") if not _HEADER_LINE.match(line))
    return len(list(islice(foreign, _MOST_FOREIGN + 1))) <= _MOST_FOREIGN


def _hunk_at(text: str, start: int) -> _Hunk:
    """By the counts in its header, since a removed line can look like a file header."""
    counts = _COUNTS.match(text, start)
    old, new = (int(count or 1) for count in counts.groups()) if counts else (1, 1)
    position, changes = line_at(text, start)[1], 0
    for begin, position_after in lines_of(text, position) if counts else ():
        mark = text[begin]
        if mark not in " +-\n\\" or (old <= 0 and new <= 0 and mark != "\\"):
            break
        old -= mark in " -\n"
        new -= mark in " +\n"
        position, changes = position_after, changes + (mark in "+-")
    if changes and old <= 0 and new <= 0:
        return _Hunk(start, position, is_plain=True)
    following = _BOUNDARY.search(text, line_at(text, start)[1] - 1)
    end = following.start() + 1 if following else len(text)
    # A hunk of another form, or one that was cut, has at most as many lines as its header counts.
    sizes = ranges[1].split() if (ranges := _ANY_COUNTS.match(text, start)) else []
    most = 1 + sum(int(size.partition(",")[2] or 1) for size in sizes)
    end = max([position, *(stop for _, stop in islice(lines_of(text, start, end), most))])
    return _Hunk(start, end, is_plain=bool(changes) and position >= end)


def _files(text: str) -> list[_File]:
    files: list[_File] = []
    done = 0
    while found := _HUNK.search(text, max(0, done - 1)):
        hunk = _hunk_at(text, start := found.start() + 1)
        if start > done or not files:
            names = text[max(done, start - 1000) : start].split("\n")[-3:-1]
            paths = [name[4:].partition("\t")[0] for name in names]
            opens_file = " +1," in text[start : start + 30]
            top = text[line_at(text, start)[1] : start + 500] if opens_file else ""
            files.append(_File((done, start), [], any(is_generated(path, top) for path in paths)))
        files[-1].hunks.append(hunk)
        done = hunk.end
    return [*files, _File((done, len(text)), [], False)]


class _Diff:
    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._text = passage.text

    @cached_property
    def _files(self) -> list[_File]:
        return _files(self._text)

    @cached_property
    def _hunks(self) -> list[_Hunk]:
        return [hunk for file in self._files for hunk in file.hunks]

    def lossless(self) -> Draft:
        return self._draft([(0, len(self._text))])

    def tidy(self) -> Draft:
        generated = [(f.header[1], f.hunks[-1].end) for f in self._files if f.generated]
        return self._draft(list(gaps(generated, 0, len(self._text))))

    def within(self, allowance: int) -> Draft:
        kept: set[Range] = set()
        misses = 0
        for group in self._ranked(allowance):
            new = [unit for unit in group if unit not in kept]
            cost = sum(end - start for start, end in new) + MARKER_CHARS * bool(new)
            if cost <= allowance:
                allowance -= cost
                kept.update(new)
            elif (misses := misses + 1) > 20:
                break
        return self._draft(join(kept))

    def _ranked(self, allowance: int) -> Iterator[list[Range]]:
        """Each group shows whole or not at all."""
        text, hits = self._text, self._passage.hits
        yield from ([around(text, hit)] for hit in hits[:3] if not self._in_hunk(hit))
        yield from (group for hit in hits[:3] for group in self._around(hit, allowance))
        for file in self._files:
            for commit in _COMMIT.finditer(text, *file.header):
                yield [line_at(text, commit.start()), line_at(text, commit.end() - 1)]
        yield from (self._name_of(file) for file in self._files)
        yield from (group for hit in hits[3:8] for group in self._around(hit, allowance))
        # Files take turns, so that one large change does not hide all the others.
        turns = [self._changes(file, allowance) for file in self._files if not file.generated]
        for turn in zip_longest(*turns):
            yield from filter(None, turn)
        yield from ([file.header] for file in self._files)

    def _name_of(self, file: _File) -> list[Range]:
        """And the names of the files above it that have no hunks, such as images."""
        names = [found.span() for found in _FILE_NAME.finditer(self._text, *file.header)]
        has_both = len(names) > 1 and "+++ " in self._text[slice(*names[-1])][:50]
        return names[:-2] + names[-1:] if has_both else names

    def _in_hunk(self, position: int) -> bool:
        index = bisect_right(self._hunks, (position, len(self._text))) - 1
        return index >= 0 and position < self._hunks[index].end

    def _around(self, hit: int, allowance: int) -> Iterator[list[Range]]:
        for file in (f for f in self._files if f.hunks and f.header[1] <= hit < f.hunks[-1].end):
            groups = (g for g in self._changes(file, allowance) if g[-1][0] <= hit < g[-1][1])
            small = [
                group for group in islice(groups, 1) if group[-1][1] - group[-1][0] < allowance / 3
            ]
            yield [*self._name_of(file), *(small[0] if small else [around(self._text, hit)])]

    def _changes(self, file: _File, allowance: int) -> Iterator[list[Range]]:
        """Runs of changed lines with their context. A removal never parts from its replacement."""
        text = self._text
        for start, end, is_plain in file.hunks:
            title = line_at(text, start)
            runs = (
                [found.span() for found in _CHANGE.finditer(text, title[1], end)]
                if is_plain
                else []
            )
            if not is_plain:
                yield [(start, end)]
            for low, high in join(self._with_context(run, title[1], end) for run in runs):
                is_one_sided = (
                    len({text[at] for at, _ in lines_of(text, low, high)} & {"+", "-"}) == 1
                )
                if high - low < allowance / 3:
                    yield [title, (low, high)]
                elif is_one_sided:
                    lines = list(chain.from_iterable(map(clip, lines_of(text, low, high))))
                    yield from (
                        [title, *join(lines[at : at + 10])] for at in range(0, len(lines), 10)
                    )
                else:
                    yield from ([title, run] for run in runs if low <= run[0] < high)

    def _with_context(self, run: Range, top: int, bottom: int) -> Range:
        low, high = run
        for _ in range(_NEAR):
            low = max(top, self._text.rfind("\n", 0, low - 1) + 1)
            high = min(bottom, self._text.find("\n", high) + 1 or bottom)
        return low, high

    def _draft(self, kept: list[Range]) -> Draft:
        text, is_file = self._text, self._passage.hints.is_file
        found = _PLAIN_HEADER.finditer(text) if not is_file else ()
        repeated = [header.span() for header in found]
        # A header goes only where the line that stands for it shows.
        starts = [start for start, _ in kept]
        cut = [h for h in repeated if (at := bisect_right(starts, h[1])) and h[1] < kept[at - 1][1]]
        spans = fold_rest(text, join([*kept, *cut]), self._tally) + [
            Span(*header) for header in cut
        ]
        return Draft(sorted(spans, key=lambda span: span.start), (_HEADERS_CUT,) if cut else ())

    def _tally(self, start: int, end: int) -> str:
        """Counted inside hunks only, since a file header starts with the same marks."""
        hunks = self._hunks
        near = hunks[max(0, bisect_left(hunks, (start,)) - 1) : bisect_left(hunks, (end,))]
        near = [hunk for hunk in near if hunk.end > start]
        if not all(hunk.is_plain for hunk in near):
            return "with changes"
        added, removed = (
            sum(self._text.count(mark, max(h.start, start - 1), min(h.end, end)) for h in near)
            for mark in ("\n+", "\n-")
        )
        return f"+{added} -{removed}" if added or removed else ""


def _plan(passage: Passage) -> Plan:
    diff = _Diff(passage)
    return Plan(diff.lossless, diff.within, tidy=diff.tidy)


DIFF = Kind("diff", (), never, _plan, budget=25_000, budget_alone=8000, stretches=_stretches)

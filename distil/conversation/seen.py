"""The lines that the model has been shown or has written, and the runs of them in a new text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Optional

from distil import markers
from distil.unwrap.document import NOTICE, Document, Section

_SHORTEST_ANCHOR = 12  # characters; a shorter line is too common to start a match
_MOST_PLACES = 6  # for each line, the latest ones
_LEAST_HIDDEN = 50  # characters that a marker must replace
_SHORTEST_TWIN = 6  # lines
_MOST_LINES = 20_000  # remembered of one section
_LOSSY = (
    "skeleton",
    "markup",
    "timestamps",
    "redraws",
)  # header words for views that drop text with no marker

_Lines = list[Optional[str]]  # None stands for a line that the model was not shown


class _Source(NamedTuple):
    lines: _Lines
    subject: str  # the file, or else the call
    first_line: int | None  # None for text that the model wrote


class Run(NamedTuple):
    first: int
    last: int
    note: str


class _Match(NamedTuple):
    first: int
    last: int
    source: int
    shift: int  # from an index in the new text to one in the source


class Seen:
    def __init__(self) -> None:
        self._sources: list[_Source] = []
        # For each line, the source and index of its latest places, flat: these are very many.
        self._places: dict[str, tuple[int, ...]] = {}
        self._copies: dict[str, list[_Source]] = {}  # by subject
        self._hidden: set[str] = set()

    def wrote(self, text: str) -> None:
        lines: list[str | None] = [*text.split("\n", _MOST_LINES)[:_MOST_LINES]]
        if "\n@@" in text or "*** Begin Patch" in text:  # what it wrote is the patch's new side
            lines = [x[1:] if x and x[0] in "+ " else None for x in lines if not x or x[0] != "-"]
        self._add(_Source(lines, "", None))

    def shown(self, document: Document, view: str | None, subject: str) -> None:
        """Take in a result. What a view hid is read from the view itself, so it cannot be wrong."""
        folds = [(address, note) for _, address, note in markers.read_markers(view or "")]
        literal = None
        if view and any(word in view[: view.index("\n")] for word in _LOSSY):
            literal = {line.lstrip("0123456789").removeprefix("|") for line in view.split("\n")}
        for section in document.sections:
            if section.part == NOTICE:
                continue
            real = _lines(section)
            lines: list[str | None] = list(real)
            if literal is not None:
                lines = [line if line in literal else None for line in real]
            for address, note in folds:
                span = section.lines_at(address, len(real))
                first, last = span.start, span.stop
                if first < last:
                    known = note in markers.REFERENCES and self._knows(real[first:last])
                    lines[first:last] = real[first:last] if known else [None] * (last - first)
            if view:
                self._hidden.update(old for old, new in zip(real, lines) if new is None)
            source = _Source(lines, section.path or subject, section.first_line)
            self._supersede(source, set(real))
            self._add(source)

    def replaced(self, subject: str, texts: Sequence[str]) -> None:
        """The model now believes these lines gone. If a read finds them, that is news."""
        pieces = [line.strip() for text in texts for line in text.split("\n", 200)[:200]]
        pieces = [piece for piece in pieces if len(piece) > 2]
        for copy in self._copies.get(subject, [])[-_MOST_PLACES:] if pieces else ():
            whole = "\n".join(filter(None, copy.lines))
            present = [piece for piece in pieces if piece in whole and whole.count(piece) < 3]
            for index, line in enumerate(copy.lines if present else ()):
                if line and any(piece in line for piece in present):
                    copy.lines[index] = None

    def _supersede(self, newer: _Source, present: set[str]) -> None:
        """A line that a newer copy lacks is stale. If it comes back, that is news."""
        earlier = self._copies.setdefault(newer.subject, [])
        for older in earlier[-_MOST_PLACES:]:
            shift = (newer.first_line or 0) - (older.first_line or 0)
            for index in range(max(0, shift), min(len(older.lines), shift + len(newer.lines))):
                if older.lines[index] not in present:
                    older.lines[index] = None
        earlier.append(newer)

    def _knows(self, lines: Sequence[str]) -> bool:
        return all(line in self._places for line in lines if _is_anchor(line))

    def _add(self, source: _Source) -> None:
        number = len(self._sources)
        self._sources.append(source)
        places = self._places
        for index, line in enumerate(source.lines):
            if line and len(line.strip()) >= _SHORTEST_ANCHOR:
                places[line] = (number, index, *places.get(line, ())[: 2 * _MOST_PLACES - 2])

    def hid_much_of(self, document: Document) -> bool:
        """Whether much of what is new in a result is what an earlier view hid."""
        if not self._hidden:
            return False
        sections = (section for section in document.sections if section.part != NOTICE)
        new = [
            line
            for section in sections
            for line in _lines(section)
            if _is_anchor(line) and line not in self._places
        ]
        return sum(line in self._hidden for line in new) > len(new) / 4

    def runs(self, section: Section, subject: str) -> list[Run]:
        """The runs of a section's lines that a marker can stand for."""
        lines, subject = _lines(section), section.path or subject
        matches = list(self._matches(lines, subject))
        runs = []
        for index, (first, last, number, shift) in enumerate(matches):
            source = self._sources[number]
            before, after = matches[max(0, index - 1) : index], matches[index + 1 : index + 2]
            if source.first_line is not None:
                # A few lines amid new code that only resemble others are better shown.
                amid = first > 0 and last < len(lines) and not (before and before[0].last == first)
                moved = source.first_line + shift != section.first_line
                if amid and moved and section.gutter and last - first < _SHORTEST_TWIN:
                    continue
                # The first line tells which text is meant, unless its number does. Where two
                # runs meet, lines went or moved, and both sides of the seam show.
                located = source.subject == subject and bool(section.gutter)
                seam = any(self._meet(match, matches[index]) for match in before)
                if seam or not located:
                    first = next(i for i in range(first, last) if _is_anchor(lines[i])) + 1
                last -= any(self._meet(matches[index], match) for match in after)
            if last - first > 1 and sum(len(x.strip()) for x in lines[first:last]) >= _LEAST_HIDDEN:
                written = source.first_line is None
                note = markers.WRITTEN_EARLIER if written else markers.SHOWN_EARLIER
                runs.append(Run(first, last, note))
        return runs

    def _meet(self, upper: _Match, lower: _Match) -> bool:
        shown = all(self._sources[m.source].first_line is not None for m in (upper, lower))
        return shown and upper.last == lower.first and self._diverges(upper)

    def _diverges(self, match: _Match) -> bool:
        """Whether the source went on with another line, and did not just end."""
        lines, following = self._sources[match.source].lines, match.last + match.shift
        return following < len(lines) and lines[following] is not None

    def _matches(self, lines: Sequence[str], subject: str) -> Iterator[_Match]:
        index = done = 0
        newest, covers_until = -1, 0
        while index < len(lines):
            best = None
            places = self._places.get(lines[index], ())
            for number, position in zip(places[::2], places[1::2]) if places else ():
                source = self._sources[number]
                if source.lines[position] is None:
                    continue
                # An older version of a file must not vouch for lines that a newer one lacks.
                if index < covers_until and number < newest and source.subject in (subject, ""):
                    continue
                match = _extend(lines, index, done, source.lines, number, position - index)
                if source.subject == subject and number > newest and match.last - match.first > 2:
                    newest, covers_until = number, len(source.lines) - match.shift
                if best is None or match.last - match.first > best.last - best.first:
                    best = match
            if best and best.last - best.first > 1:
                yield best
                index = done = best.last
            else:
                index += 1


def repeats_within(section: Section) -> list[Run]:
    """Blocks that a section repeats from further up in itself. The first line of each shows."""
    lines = _lines(section)
    first_at: dict[str, int] = {}
    runs = []
    index = 0
    while index < len(lines):
        earlier = first_at.setdefault(lines[index], index)
        if earlier == index or not _is_anchor(lines[index]):
            index += 1
            continue
        last = _extend(lines, index, index, lines, 0, earlier - index).last
        if sum(len(line.strip()) for line in lines[index + 1 : last]) >= 2 * _LEAST_HIDDEN:
            runs.append(Run(index + 1, last, markers.SHOWN_EARLIER))
        index = last
    return runs


def _extend(
    lines: Sequence[str], index: int, floor: int, old: Sequence[str | None], number: int, shift: int
) -> _Match:
    first, last = index, index + 1
    while first > floor and first + shift > 0 and lines[first - 1] == old[first - 1 + shift]:
        first -= 1
    stop = min(len(lines), len(old) - shift)
    while last < stop and lines[last] == old[last + shift]:
        last += 1
    return _Match(first, last, number, shift)


def _is_anchor(line: str) -> bool:
    return len(line.strip()) >= _SHORTEST_ANCHOR


def _lines(section: Section) -> list[str]:
    return section.text.removesuffix("\n").split("\n", _MOST_LINES)[:_MOST_LINES]

"""What the model has in its context: the results as they were sent, and its files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from distil.conversation.arrival import Arrival, Rows, Spelling
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.calls.paths import FileName
from distil.conversation.calls.request import Action, Request, Rewrite
from distil.conversation.contested import Version
from distil.conversation.copies import Copies, is_anchor
from distil.conversation.glimpses import glimpses
from distil.conversation.interests import Interests
from distil.conversation.leads import Leads
from distil.patterns import regex
from distil.ranges import Range
from distil.unwrap.document import Document
from distil.view import Folded, Source, View, Written
from distil.words import file_name

_SEARCHES = ("grep", "rg ", "search", "diff", " show", "git log")
_LABEL = regex(r"[^:/\\]*")  # of a notice, before any value
_PATH = regex(r"[\w./-]{1,300}\.\w+")


@dataclass(eq=False)
class Received:
    """An earlier result, or a file that the model wrote."""

    call: NumberedCall
    files: list[FileName]  # that it may show
    rows: Rows
    verbatim: Rows  # those that showed in it
    had: Rows  # those too that it referred to
    is_whole: bool = False  # its view folded nothing, though it may have respelled some
    is_written: bool = False  # it is the text of the call, and not its result
    # Where its rows are the lines of its one file: a stretch of rows, and the first one's number.
    numbering: Sequence[tuple[range, int]] = ()
    document: Document | None = None  # of a result
    outdated: set[int] = field(default_factory=set)  # rows that a later version of it lacked

    def number_of(self, row: int) -> int | None:
        return next(
            (first + row - rows.start for rows, first in self.numbering if row in rows), None
        )

    def superseded_by(self, newer: Rows, *, is_same_call: bool) -> None:
        """Where a later output has other lines, these are no longer what the model believes."""
        shared = [
            (self.row_of[x], row)
            for row, x in enumerate(newer)
            if is_anchor(x) and x in self.row_of
        ]
        first, last = 0, len(self.rows)
        if not is_same_call:
            if (
                not shared
                or len(shared) < min(sum(map(is_anchor, each)) for each in (newer, self.rows)) / 2
            ):
                return
            (top, above), (bottom, below) = min(shared), max(shared)
            first, last = max(0, top - above), bottom + len(newer) - below
        present = set(newer)
        rows = range(first, min(last, len(self.rows)))
        self.outdated.update(row for row in rows if self.rows[row] not in present)

    @cached_property
    def row_of(self) -> dict[str | None, int]:
        """Of each line that it has only once."""
        counts = Counter(self.rows)
        if self.is_written and self.files:  # the call may have written other files too
            spelled = (line for _, text in self.call.request.texts for line in text.split("\n"))
            counts |= Counter(line.removeprefix("+") for line in spelled)
        return {line: row for row, line in enumerate(self.rows) if counts[line] == 1}


class Context:
    def __init__(self) -> None:
        self.interests = Interests()
        self.leads = Leads()
        self.edits_by_line = False
        self.forget()

    def forget(self) -> None:
        self.copies = Copies()
        self.by_line: dict[str | None, Received] = {}  # the latest that showed it
        self._showing: dict[str, list[Version]] = {}  # by the name of a file
        self._touched: dict[str, int] = {}  # by the same, the last call to show or change it
        self._numbered: dict[
            str, dict[int, str]
        ] = {}  # by the same, the latest line at each number
        self._spellings: dict[str, Spelling] = {}  # by the same, or by a call's identity
        self.by_call: dict[str, Received] = {}  # the latest for each identity
        self.latest_other: Received | None = None  # of a tool that is no reader, editor or shell
        self.failed_edits: set[str] = set()  # file names; empty for an unknown file
        self.withheld: dict[str, str] = {}  # by identity, a result that was not sent in full
        self.hidden: set[str | None] = set()  # lines
        self.hid_since_write = False
        self.knows_legend = False
        self.notices: dict[str, str] = {}  # the harness's latest sentence with each label

    def changed_at(self, arrival: Arrival) -> int:
        """Results of calls before this one may show other versions of its files."""
        return max((copy.changed_at for copy in self.copies.like(arrival.shown_files)), default=0)

    def is_latest(self, earlier: Received, arrival: Arrival) -> bool:
        """Whether the model has learnt nothing of the result's files since that one."""
        since = (self._touched.get(file.base.lower(), 0) for file in arrival.shown_files)
        return earlier.call.number >= max([self.changed_at(arrival), *since])

    def still_numbers(self, file: FileName, lines: Mapping[int, str]) -> bool:
        """Whether these numbers in a file of that name can only mean these lines."""
        shown = self._numbered.get(file.base.lower(), {})
        return all(shown.get(number) == line for number, line in lines.items())

    def is_respelled(self, arrival: Arrival) -> bool:
        """Whether its line endings or its byte-order mark are not as the model last had them."""
        spelling = arrival.spelling
        return any(self._spellings.get(key, spelling) != spelling for key in _subjects(arrival))

    def failed_edits_of(self, request: Request) -> set[str]:
        name = file_name(request.path)
        return {failed for failed in self.failed_edits if not name or failed in ("", name)}

    def lose_track(self, call: NumberedCall) -> None:
        """Of the files of a call whose result we cannot follow."""
        unnamed = any(change.file is None for change in call.request.changes)
        for copy in self.copies.all() if unnamed else self.copies.like(call.request.files):
            copy.apply(None, call.number)

    def carry_out(self, arrival: Arrival) -> None:
        """A call's changes hold from its result on, which may already echo them."""
        if arrival.request.writes:  # so the same call asks a new question
            self.hid_since_write, self.withheld = False, {}
        for file, edit in arrival.request.changes:
            if file := file or arrival.file:
                copy = self.copies.take(file)
                for namesake in self.copies.namesakes(file):
                    if not copy.known or namesake.resembles(copy.known):
                        namesake.apply(None, arrival.call.number)
                copy.apply(edit, arrival.call.number)
                numbered = self._numbered.get(file.base.lower(), {}).items()
                in_place = {n: line for n, line in numbered if copy.lines.get(n) == line}
                self._numbered[file.base.lower()] = in_place
                if arrival.failed:
                    copy.void()
                elif isinstance(edit, Rewrite):
                    written: Rows = [*copy.lines.values()]
                    source = Received(
                        arrival.call, [file], written, written, written, is_written=True
                    )
                    source.numbering = [(range(len(written)), 1)]
                    self._numbered[file.base.lower()] = dict(copy.lines)
                    self._spellings[file.base.lower()] = Spelling.of(edit.text)
                    self.by_line.update(dict.fromkeys(written, source))
                    self._showing[file.base.lower()] = [Version(written)]
            else:
                self.lose_track(arrival.call)

    def receive(self, arrival: Arrival, view: View | None) -> None:
        """Take in a result, which the model got as this view or else whole."""
        request, rows = arrival.request, arrival.rows
        # Sent whole, a decoded text keeps its escapes, so the model lacks these spellings.
        verbatim = had = _only(rows, ()) if arrival.document.is_decoded else rows
        self.withheld.pop(request.identity, None)
        if view:
            verbatim = _only(rows, view.verbatim_lines)
            referred = [arrival.rows_at(hidden.address) for hidden in view.references]
            had = _only(rows, [*view.verbatim_lines, *referred]) if referred else verbatim
            self.hidden.update([line for line, kept in zip(rows, had) if kept is None])
            self.knows_legend |= len(view.hidden) > len(referred)
            self.hid_since_write |= len(view.hidden) > len(referred)
            if view.hidden:
                self.withheld[request.identity] = arrival.document.raw
        is_whole = view is None or len(view.hidden) == len(view.references)
        self.notices.update((_LABEL.findall(words)[0], words) for words in arrival.notices)
        received = Received(arrival.call, arrival.shown_files, rows, verbatim, had, is_whole)
        received.document = arrival.document
        self._supersede(received)
        if rows and not arrival.failed:
            self._spellings.update(dict.fromkeys(_subjects(arrival), arrival.spelling))
        self.leads.add(request, rows if is_whole else had)
        for file in (*request.files, *received.files):
            self._touched[file.base.lower()] = arrival.call.number
        if arrival.file and arrival.file_sections:
            self._read(arrival, arrival.file, had, view)
            received.numbering = [
                (range(section.row, section.row + section.line_count), section.first_line)
                for section in arrival.file_sections
                if received.files == [arrival.file]
            ]
        elif not arrival.is_refusal:
            self._glimpse(arrival)
            self._outdate(received)
        if arrival.is_first:
            self.by_line.update(dict.fromkeys(verbatim, received))
            self.by_call[request.identity] = received
            self.latest_other = received if request.action is Action.OTHER else self.latest_other
        elif rows:
            self.by_call.pop(request.identity, None)
        if request.action is Action.EDIT and arrival.failed:
            self.failed_edits.add(file_name(request.path))
        elif request.shows_file:
            self.failed_edits -= self.failed_edits_of(request)

    def _supersede(self, newer: Received) -> None:
        version = Version(newer.rows)
        for file in newer.files:
            earlier = self._showing.setdefault(file.base.lower(), [])
            contested = self.copies.take(file).contested
            for older in earlier if newer.rows else ():
                contested.superseded(older, version)
            earlier.append(version)

    def _outdate(self, newer: Received) -> None:
        """Earlier outputs of which this one is a later version."""
        same_call = self.by_call.get(newer.call.request.identity)
        sharing = Counter(map(self.by_line.get, filter(is_anchor, newer.rows)))
        for older in dict.fromkeys([same_call, *(each for each, _ in sharing.most_common(4))]):
            if older and not (older.is_written or older.numbering):
                older.superseded_by(newer.rows, is_same_call=older is same_call)

    def _read(self, arrival: Arrival, file: FileName, had: Rows, view: View | None) -> None:
        copy, real = self.copies.take(file), arrival.file_lines(arrival.rows)
        for namesake in self.copies.namesakes(file):
            if namesake.differs_from(real) and namesake.resembles(real.values()):
                namesake.apply(None, arrival.call.number)
        whys = [(hidden.address, hidden.why) for hidden in view.hidden] if view else []
        moved = any(not isinstance(why, Folded) and why.lines for _, why in whys)
        shorter = arrival.reaches_end and copy.goes_past(real)
        if moved or shorter or copy.differs_from(real):
            copy.clear()
        if shorter:
            copy.changed_at = arrival.call.number
        lines = real if had is arrival.rows else arrival.file_lines(had)
        self._numbered.setdefault(file.base.lower(), {}).update(real)
        if view and not all(loss.keeps_lines for loss in view.losses):
            copy.unsure.update(lines)  # the model cannot count its way to them
            return
        copy.lines.update(lines)
        written = set(copy.written)
        copy.written.difference_update(lines)
        for address, why in whys:
            if isinstance(why, Written) and why.source is Source.THIS_FILE:
                copy.written.update(range(address.start, address.end + 1))
            elif isinstance(why, Written) and why.source is Source.THIS_EDIT:
                echoed = range(address.start, address.end + 1)
                copy.written.update(echoed if why.lines else written.intersection(echoed))

    def _glimpse(self, arrival: Arrival) -> None:
        """A result that is not one file's numbered lines may still show that a copy is stale."""
        request = arrival.request
        is_echo = request.action is Action.EDIT and not arrival.headed_files
        for copy in () if is_echo else self.copies.like(arrival.shown_files):
            copy.void()
        call = request.identity[:1000].lower()
        if not any(words in call for words in _SEARCHES):
            return
        for path, lines in glimpses(filter(None, arrival.rows)).items():
            paths = [path] if path else _PATH.findall(request.identity, 0, 1000)
            for copy in self.copies.like(map(FileName.of, paths)):
                if copy.differs_from(lines):
                    copy.apply(None, arrival.call.number)


def _subjects(arrival: Arrival) -> list[str]:
    """What it is a version of: its call, and the files that it shows."""
    if arrival.request.action is Action.EDIT:
        return []
    return [arrival.request.identity, *(file.base.lower() for file in arrival.shown_files)]


def _only(rows: Rows, ranges: Iterable[Range]) -> Rows:
    kept: Rows = [None] * len(rows)
    for first, last in ranges:
        kept[first:last] = rows[first:last]
    return kept

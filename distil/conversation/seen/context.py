"""What the model has in its context: the results as they were sent, and its files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from distil.conversation.calls.effect import Action, CallEffect, Rewrite
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.calls.paths import FileName
from distil.conversation.messages.parts import Caller, Said
from distil.conversation.seen.copies import Copies, is_anchor
from distil.conversation.seen.interests import Interests
from distil.conversation.seen.leads import Leads
from distil.conversation.seen.numbered_hits import numbered_hits
from distil.conversation.seen.tool_result import Rows, Spelling, ToolResult
from distil.lazy import cached_property
from distil.patterns import regex
from distil.ranges import Range
from distil.unwrap.document import Document
from distil.view import Folded, Source, View, Written
from distil.words import file_name

_SEARCHES = ("grep", "rg ", "search", "diff", " show", "git log")
_LABEL = regex(r"[^:/\\]*")  # of a notice, before any value
_PATH = regex(r"[\w./-]{1,300}\.\w+")


@dataclass(eq=False)
class SeenText:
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
    # Each with whether it came from the same call. They are compared only if it comes to matter.
    later_versions: list[tuple[Rows, bool]] = field(default_factory=list)
    _outdated: set[int] = field(default_factory=set)

    def outdated_rows(self) -> set[int]:
        """Those that a later version of it lacked."""
        while self.later_versions:
            newer, is_same_call = self.later_versions.pop()
            self._superseded_by(newer, is_same_call=is_same_call)
        return self._outdated

    def number_of(self, row: int) -> int | None:
        return next(
            (first + row - rows.start for rows, first in self.numbering if row in rows), None
        )

    def _superseded_by(self, newer: Rows, *, is_same_call: bool) -> None:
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
        self._outdated.update(row for row in rows if self.rows[row] not in present)

    @cached_property
    def row_of(self) -> dict[str | None, int]:
        """Of each line that it has only once."""
        counts = Counter(self.rows)
        if self.is_written and self.files:  # the call may have written other files too
            spelled = (line for _, text in self.call.effect.texts for line in text.split("\n"))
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
        self.by_line: dict[str | None, SeenText] = {}  # the latest that showed it
        self._touched: dict[str, int] = {}  # the last call to show or change each file, by name
        self._numbered: dict[str, dict[int, str]] = {}  # each file's latest line at each number
        self._spellings: dict[str, Spelling] = {}  # by a file's name, or by a call's identity
        self.by_call: dict[str, SeenText] = {}  # the latest for each identity
        self.latest_other: SeenText | None = None  # of a tool that is no reader, editor or shell
        self.failed_edits: set[str] = set()  # file names; empty for an unknown file
        self.withheld: dict[str, str] = {}  # by identity, a result that was not sent in full
        self.hidden: set[str | None] = set()  # lines
        self.hid_since_write = False
        self.knows_legend = False
        self.notices: dict[str, str] = {}  # the harness's latest sentence with each label

    def said(self, said: Said) -> None:
        self.interests.said(said)
        if said.by_user:
            self.leads.said(said.text)

    def called(self, effect: CallEffect) -> None:
        self.interests.called(effect)
        self.edits_by_line |= effect.edits_by_line

    def changed_at(self, result: ToolResult) -> int:
        """Results of calls before this one may show other versions of its files."""
        return max((copy.changed_at for copy in self.copies.like(result.shown_files)), default=0)

    def is_latest(self, earlier: SeenText, result: ToolResult) -> bool:
        """Whether the model has learnt nothing of the result's files since that one."""
        since = (self._touched.get(file.base.lower(), 0) for file in result.shown_files)
        return earlier.call.number >= max([self.changed_at(result), *since])

    def still_numbers(self, file: FileName, lines: Mapping[int, str]) -> bool:
        """Whether these numbers in a file of that name can only mean these lines."""
        shown = self._numbered.get(file.base.lower(), {})
        return all(shown.get(number) == line for number, line in lines.items())

    def is_respelled(self, result: ToolResult) -> bool:
        """Whether its line endings or its byte-order mark are not as the model last had them."""
        spelling = result.spelling
        return any(self._spellings.get(key, spelling) != spelling for key in _subjects(result))

    def failed_edits_of(self, effect: CallEffect) -> set[str]:
        name = file_name(effect.path)
        return {failed for failed in self.failed_edits if not name or failed in ("", name)}

    def lose_track(self, call: NumberedCall) -> None:
        """Of the files of a call whose result we cannot follow."""
        unnamed = any(change.file is None for change in call.effect.changes)
        for copy in self.copies.all() if unnamed else self.copies.like(call.effect.files):
            copy.apply(None, call.number)

    def carry_out(self, result: ToolResult) -> None:
        """A call's changes hold from its result on, which may already echo them."""
        if result.call.caller is Caller.PROGRAM:
            self.lose_track(result.call)
        elif result.is_first:
            self._carry_out(result)

    def _carry_out(self, result: ToolResult) -> None:
        if result.effect.writes:  # so the same call asks a new question
            self.hid_since_write, self.withheld = False, {}
        for file, edit in result.effect.changes:
            if file := file or result.file:
                copy = self.copies.take(file)
                for namesake in self.copies.namesakes(file):
                    if not copy.known or namesake.resembles(copy.known):
                        namesake.apply(None, result.call.number)
                copy.apply(edit, result.call.number)
                numbered = self._numbered.get(file.base.lower(), {}).items()
                in_place = {n: line for n, line in numbered if copy.lines.get(n) == line}
                self._numbered[file.base.lower()] = in_place
                if result.failed:
                    copy.void()
                elif isinstance(edit, Rewrite):
                    written: Rows = [*copy.lines.values()]
                    source = SeenText(
                        result.call, [file], written, written, written, is_written=True
                    )
                    source.numbering = [(range(len(written)), 1)]
                    self._numbered[file.base.lower()] = dict(copy.lines)
                    self._spellings[file.base.lower()] = Spelling.of(edit.text)
                    self.by_line.update(dict.fromkeys(written, source))
            else:
                self.lose_track(result.call)

    def receive(self, result: ToolResult, view: View | None) -> None:
        """Take in a result, which the model got as this view or else whole."""
        if result.call.caller is Caller.PROGRAM:  # The model never sees it.
            return
        effect, rows = result.effect, result.rows
        # Sent whole, a decoded text keeps its escapes, so the model lacks these spellings.
        verbatim = had = _only(rows, ()) if result.document.is_decoded else rows
        self.withheld.pop(effect.identity, None)
        if view:
            verbatim = _only(rows, view.verbatim_lines)
            referred = [result.rows_at(hidden.address) for hidden in view.references]
            had = _only(rows, [*view.verbatim_lines, *referred]) if referred else verbatim
            self.hidden.update([line for line, kept in zip(rows, had) if kept is None])
            self.knows_legend |= len(view.hidden) > len(referred)
            self.hid_since_write |= len(view.hidden) > len(referred)
            if view.hidden:
                self.withheld[effect.identity] = result.document.raw
        is_whole = view is None or len(view.hidden) == len(view.references)
        self.notices.update((_LABEL.findall(words)[0], words) for words in result.notices)
        seen = SeenText(result.call, result.shown_files, rows, verbatim, had, is_whole)
        seen.document = result.document
        for file in seen.files:
            self.copies.take(file)
        if rows and not result.failed:
            self._spellings.update(dict.fromkeys(_subjects(result), result.spelling))
        self.leads.add(effect, rows if is_whole else had)
        for file in (*effect.files, *seen.files):
            self._touched[file.base.lower()] = result.call.number
        if result.file and result.file_sections:
            self._read(result, result.file, had, view)
            seen.numbering = [
                (range(section.row, section.row + section.line_count), section.first_line)
                for section in result.file_sections
                if seen.files == [result.file]
            ]
        elif not result.is_refusal:
            self._glimpse(result)
            self._outdate(seen)
        if result.is_first:
            self.by_line.update(dict.fromkeys(verbatim, seen))
            self.by_call[effect.identity] = seen
            self.latest_other = seen if effect.action is Action.OTHER else self.latest_other
        elif rows:
            self.by_call.pop(effect.identity, None)
        if effect.action is Action.EDIT and result.failed:
            self.failed_edits.add(file_name(effect.path))
        elif effect.shows_file:
            self.failed_edits -= self.failed_edits_of(effect)

    def _outdate(self, newer: SeenText) -> None:
        """Earlier outputs of which this one is a later version."""
        same_call = self.by_call.get(newer.call.effect.identity)
        shared = filter(is_anchor, self.by_line.keys() & newer.rows)
        sharing = Counter(map(self.by_line.get, sorted(shared, key=str)))
        for older in dict.fromkeys([same_call, *(each for each, _ in sharing.most_common(4))]):
            if older:
                older.later_versions.append((newer.rows, older is same_call))

    def _read(self, result: ToolResult, file: FileName, had: Rows, view: View | None) -> None:
        copy, real = self.copies.take(file), result.file_lines(result.rows)
        for namesake in self.copies.namesakes(file):
            if namesake.differs_from(real) and namesake.resembles(real.values()):
                namesake.apply(None, result.call.number)
        whys = [(hidden.address, hidden.why) for hidden in view.hidden] if view else []
        moved = any(not isinstance(why, Folded) and why.lines for _, why in whys)
        shorter = result.reaches_end and copy.goes_past(real)
        if moved or shorter or copy.differs_from(real):
            copy.clear()
            copy.changed_at = result.call.number
        lines = real if had is result.rows else result.file_lines(had)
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

    def _glimpse(self, result: ToolResult) -> None:
        """A result that is not one file's numbered lines may still show that a copy is stale."""
        effect = result.effect
        is_echo = effect.action is Action.EDIT and not result.headed_files
        for copy in () if is_echo else self.copies.like(result.shown_files):
            copy.void()
        call = effect.identity[:1000].lower()
        if not any(words in call for words in _SEARCHES):
            return
        for path, lines in numbered_hits(filter(None, result.rows)).items():
            paths = [path] if path else _PATH.findall(effect.identity, 0, 1000)
            for copy in self.copies.like(map(FileName.of, paths)):
                if copy.differs_from(lines):
                    copy.apply(None, result.call.number)


def _subjects(result: ToolResult) -> list[str]:
    """What it is a version of: its call, and the files that it shows."""
    if result.effect.action is Action.EDIT:
        return []
    return [result.effect.identity, *(file.base.lower() for file in result.shown_files)]


def _only(rows: Rows, ranges: Iterable[Range]) -> Rows:
    kept: Rows = [None] * len(rows)
    for first, last in ranges:
        kept[first:last] = rows[first:last]
    return kept

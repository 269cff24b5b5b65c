"""A tool result once it has been read: its lines, and the call that it answers."""

from __future__ import annotations

from collections.abc import Container, Iterable
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple, Optional

from distil.conversation.calls.effect import Action, CallEffect
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.calls.paths import FileName
from distil.conversation.seen.copies import MOST_REMEMBERED_LINES, lines_in
from distil.core.treatment import Excerpt
from distil.lazy import cached_property
from distil.markers import Address
from distil.patterns import regex
from distil.ranges import Range
from distil.unwrap.document import NOTICE, Document, Section
from distil.unwrap.notices import sentences

Rows = list[Optional[str]]  # a result's lines; None for a notice, or for one that is left out

_LOG_FILE = regex(r"\.(?:log|out|\d+)$")
_EDIT_FAILED = regex(
    r"(?i)error|fail|not found|no replacement|did not (?:appear|match)|(?:could not|couldn't) find"
    r"|no match|multiple occurrences|not unique|reject|denied|doesn't want|not written|blocked"
    r"|invalid"
)
_QUOTED_OR_PATH = regex(r"[/\\]\S*|`[^`]*`")


class Spelling(NamedTuple):
    """What a text has that its lines do not show."""

    has_crlf: bool
    has_bom: bool

    @classmethod
    def of(cls, text: str) -> Spelling:
        return cls("\r\n" in text, "\ufeff" in text[:2000])


@dataclass(frozen=True)
class ToolResult:
    call: NumberedCall
    document: Document
    flagged: bool = False  # by the harness, as an error
    is_first: bool = True  # of the texts that answer a call that we know

    @property
    def effect(self) -> CallEffect:
        return self.call.effect

    def answers(self, call: NumberedCall, *, is_first: bool) -> bool:
        """Whether it would be read the same as the answer to that call."""
        return self.effect is call.effect and self.is_first == is_first

    def unread(self) -> ToolResult:
        """The same result, with none of its lines known."""
        document = Document(self.document.raw, [], ())
        return ToolResult(self.call, document, self.flagged, self.is_first)

    def renumbered(self, call: NumberedCall) -> ToolResult:
        """For the same call at another count, with all that has been worked out of it."""
        twin = copy(self)
        vars(twin)["call"] = call
        return twin

    @cached_property
    def rows(self) -> Rows:
        rows: Rows = []
        for section in self.document.content:
            if section.row < MOST_REMEMBERED_LINES:
                rows[section.row :] = [None] * (section.row - len(rows))
                rows += lines_in(section.text)
        return rows[:MOST_REMEMBERED_LINES]

    @cached_property
    def failed(self) -> bool:
        if self.flagged or self.effect.action is not Action.EDIT:
            return self.flagged or self.is_refusal
        return self._opens_with_failure()

    @cached_property
    def is_refusal(self) -> bool:
        """A range that the tool turned down, which says nothing about the file."""
        effect, raw = self.effect, self.document.raw
        is_range = effect.action is Action.READ and not effect.command and effect.ranged
        is_short = raw.strip().count("\n") < 3 and not any(s.gutter for s in self.document.sections)
        return is_range and is_short and (self.flagged or self._opens_with_failure())

    def _opens_with_failure(self) -> bool:
        opening = self.document.raw[:300].lstrip().partition("\n")[0].replace("</", " ")
        return _EDIT_FAILED.search(_QUOTED_OR_PATH.sub("", opening)) is not None

    @cached_property
    def shows_file(self) -> bool:
        """A name with no suffix may be a folder's, but no folder is printed or has a gutter."""
        effect = self.effect
        is_numbered = any(section.gutter for section in self.document.content)
        is_read = effect.action is Action.READ and bool(effect.command or is_numbered)
        return effect.shows_file or (is_read and not _LOG_FILE.search(effect.path or ""))

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling.of(self.document.raw)

    @property
    def notices(self) -> list[str]:
        """The harness's sentences."""
        texts = (section.text for section in self.document.sections if section.part == NOTICE)
        return [words for text in texts for _, words in sentences(text, self.effect.path)]

    @cached_property
    def file(self) -> FileName | None:
        """The one file that the call names, or that the harness says it shows."""
        file = self.effect.file
        named = {section.path for section in self.document.content if section.gutter}
        if len(named) == 1 and (path := named.pop()) and not self.effect.printed:
            said = FileName.of(path)
            file = said if file is None or (said.path[0] == "/" and said.may_be(file)) else file
        return file

    @cached_property
    def headed_files(self) -> list[FileName]:
        """Those that headers in the result name."""
        paths = dict.fromkeys(section.path for section in self.document.content)
        return [FileName.of(path) for path in paths if path]

    @property
    def paths(self) -> list[str]:
        """As a policy's patterns are matched: as spelled, and from the call's folder."""
        spelled = [self.effect.path, *(section.path for section in self.document.content)]
        return [*filter(None, spelled), *(file.path for file in self.shown_files)]

    @cached_property
    def shown_files(self) -> list[FileName]:
        named = [*filter(None, [self.file]), *self.effect.printed, *self.headed_files]
        return list(dict.fromkeys(named))

    @cached_property
    def file_sections(self) -> list[Section]:
        """The sections that are lines of `file` under their own numbers."""
        content, effect = self.document.content, self.effect
        if (
            self.file is None
            or not self.is_first
            or self.failed
            or _LOG_FILE.search(self.file.path)
        ):
            return []
        if numbered := [section for section in content if section.gutter]:
            return numbered if all(section.part == 1 for section in numbered) else []
        if effect.action is not Action.READ or len(content) != 1:
            return []
        return content if effect.first_line or content[0].first_line > 1 else []

    @property
    def reaches_end(self) -> bool:
        """Whether its last line is known to be the file's last."""
        effect = self.effect
        if effect.action is not Action.READ or not effect.ranged:
            return effect.action is Action.READ
        return sum(s.line_count for s in self.file_sections) < (effect.line_count or 0)

    @property
    def may_reach_end(self) -> bool:
        unknown = self.effect.action is Action.READ and self.effect.line_count is None
        return unknown or self.reaches_end

    def rows_at(self, address: Address) -> Range:
        """Of lines in one section."""
        for section in self.document.content:
            if lines := section.lines_at(address, section.line_count):
                return section.row + lines.start, section.row + lines.stop
        return 0, 0

    def rows_outside(self, numbers: Container[int], taken: Iterable[Excerpt]) -> Rows:
        """Its rows, less those that have these numbers in the file or are in an excerpt."""
        rows = self.rows[:]
        for section in self.file_sections if numbers else ():
            for row in range(section.row, min(len(rows), section.row + section.line_count)):
                if section.first_line + row - section.row in numbers:
                    rows[row] = None
        for first, last, _ in taken:
            rows[first:last] = [None] * (last - first)
        return rows

    def file_lines(self, rows: Rows) -> dict[int, str]:
        """By their numbers in the file, those of the rows that are there."""
        return {
            number: line
            for section in self.file_sections
            for number, line in enumerate(
                rows[section.row : section.row + section.line_count], section.first_line
            )
            if line is not None
        }

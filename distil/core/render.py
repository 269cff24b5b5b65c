"""The one place that turns spans into a view: markers, line numbers and the header."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from distil import markers
from distil.markers import Address
from distil.patterns import regex
from distil.spans import Draft, Span
from distil.unwrap.document import Section

_SLACK = 300  # a fold that leaves out more than this of its lines is addressed by column
_SHORTEST_NUMBERED_RUN = 4
# Definitions keep their number, as does a line that would otherwise seem to have one.
_LANDMARK = regex(
    r"\s*(?:(?:export|pub|public|private|protected|static|async|default) )*"
    r"(?:def|class|function|func|fn|impl|struct|interface) |\d+\|"
)
_AFTER_MARKER = " \t\n)]},;\"'`"
_CONTENT = regex(r"\S")


class Hidden(NamedTuple):
    address: Address
    spelled: str
    name: str | None
    note: str


class Rendered(NamedTuple):
    body: str
    hidden: list[Hidden]
    notes: list[str]


def render(drafts: Sequence[tuple[Section, Draft]], thin: bool) -> Rendered:
    pieces: list[str] = []
    hidden: list[Hidden] = []
    notes: list[str] = []
    for section, draft in drafts:
        if pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        if shown := _section(section, draft.spans, thin, hidden):
            pieces.append(shown)
        notes += draft.notes if draft.spans else ()
        if section.gutter and thin:
            notes.append(markers.THINNED)
    return Rendered("".join(pieces), hidden, notes)


def _section(section: Section, spans: Sequence[Span], thin: bool, hidden: list[Hidden]) -> str:
    text, pieces = section.text, ["\n"]
    done = counted = 0
    line = section.first_line  # of the position `counted`
    for start, end, lead, fold, trail, note, name in (*spans, Span(len(text), len(text))):
        if done < start and section.gutter:
            line += text.count("\n", counted, done)
            counted = done
            pieces.append(_numbered(section, done, start, line, thin, pieces[-1].endswith("\n")))
        elif done < start:
            pieces.append(text[done:start])
        done = end
        if fold:
            content = None if trail == "\n" else _CONTENT.search(text, start, end)
            first = content.start() if content else start
            line += text.count("\n", counted, first)
            counted = first
            address = _address(section, first, end, line, content is None)
            spelled = str(address)
            hidden.append(Hidden(address, spelled, name, note))
            if not trail and text[end : end + 1] not in _AFTER_MARKER:
                trail = " "  # or the text would read as more of the address
            lead = lead or " " * pieces[-1][-1].isalnum()
            pieces.append(lead + markers.marker(spelled, note) + trail)
        elif lead:
            pieces.append(lead)
    return "".join(pieces[1:])


def _address(section: Section, start: int, end: int, line: int, whole_lines: bool) -> Address:
    text = section.text
    end -= whole_lines and text[end - 1] == "\n"
    if not whole_lines:
        end = start + len(text[start:end].rstrip())
    last = line + text.count("\n", start, end)
    before = start - text.rfind("\n", 0, start) - 1
    line_end = text.find("\n", end)
    if before + (len(text) if line_end < 0 else line_end) - end <= _SLACK:
        return Address(line, last, section.part)
    return Address(line, last, section.part, before + 1, max(1, end - text.rfind("\n", 0, end) - 1))


def _numbered(
    section: Section, start: int, end: int, line: int, thin: bool, opens_line: bool
) -> str:
    """`text[start:end]` with a number before the lines that begin in it and need one."""
    text = section.text
    lines = text[start:end].split("\n")
    first = 0 if opens_line and (lines[0] or start == 0 or text[start - 1] == "\n") else 1
    last = len(lines) - (lines[-1] == "")
    if not thin:
        for index in range(first, last):
            lines[index] = f"{line + index}{section.gutter}{lines[index]}"
        return "\n".join(lines)
    # In a short run, the markers on either side already tell where the lines are.
    counts = last - first >= _SHORTEST_NUMBERED_RUN
    due = start == 0 or counts
    for index in range(first, last):
        due = due or (counts and (line + index) % 10 == 0)
        content = lines[index]
        landmark = _LANDMARK.match(content)
        if (due and content.strip()) or (landmark and (counts or landmark[0].endswith("|"))):
            lines[index] = f"{line + index}{markers.THIN_GUTTER}{content}"
            due = False
    return "\n".join(lines)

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
_CONTENT = regex(r"\S")


class Hidden(NamedTuple):
    address: Address
    name: str | None
    note: str


class Rendered(NamedTuple):
    body: str
    hidden: list[Hidden]
    notes: list[str]


def render(drafts: Sequence[tuple[Section, Draft]], thin_gutters: bool) -> Rendered:
    pieces: list[str] = []
    hidden: list[Hidden] = []
    notes: list[str] = []
    for section, draft in drafts:
        if pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        thin = thin_gutters or (draft.skeleton and bool(draft.spans))
        if shown := _section(section, draft.spans, thin, hidden):
            pieces.append(shown)
        notes += draft.notes if draft.spans else ()
        if section.gutter and thin:
            notes.append("numbers thinned")
    return Rendered("".join(pieces), hidden, notes)


def _section(section: Section, spans: Sequence[Span], thin: bool, hidden: list[Hidden]) -> str:
    text, pieces = section.text, []
    done = counted = 0
    line = section.first_line  # of the position `counted`
    for start, end, lead, fold, trail, note, name in (*spans, Span(len(text), len(text))):
        if not section.gutter:
            pieces.append(text[done:start])
        elif done < start or not spans:
            line += text.count("\n", counted, done)
            counted = done
            pieces.append(_numbered(section, done, start, line, thin))
        pieces.append(lead)
        done = end
        if fold:
            content = _CONTENT.search(text, start, end) if not trail.endswith("\n") else None
            first = content.start() if content else start
            line += text.count("\n", counted, first)
            counted = first
            address = _address(section, first, end, line, whole_lines=content is None)
            hidden.append(Hidden(address, name, note))
            pieces += (markers.marker(str(address), note), trail)
    return "".join(pieces)


def _address(section: Section, start: int, end: int, line: int, whole_lines: bool) -> Address:
    text = section.text
    end -= whole_lines and text[end - 1] == "\n"
    while not whole_lines and text[end - 1].isspace():
        end -= 1
    last = line + text.count("\n", start, end)
    before = start - text.rfind("\n", 0, start) - 1
    line_end = text.find("\n", end)
    if before + (len(text) if line_end < 0 else line_end) - end <= _SLACK:
        return Address(line, last, section.part)
    return Address(line, last, section.part, before + 1, max(1, end - text.rfind("\n", 0, end) - 1))


def _numbered(section: Section, start: int, end: int, line: int, thin: bool) -> str:
    """`text[start:end]` with a number before the lines that begin in it and need one."""
    text = section.text
    lines = text[start:end].split("\n")
    first = 0 if start == 0 or text[start - 1] == "\n" else 1
    last = len(lines) - (lines[-1] == "")
    if not thin:
        separator = section.gutter.strip(" ") or " "
        for index in range(first, last):
            lines[index] = f"{line + index}{separator}{lines[index]}"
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

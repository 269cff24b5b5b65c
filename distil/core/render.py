"""The one place that turns spans into text: markers, line numbers and the header."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from distil import markers
from distil.core.classify import Piece
from distil.definitions import is_definition
from distil.markers import Address
from distil.patterns import regex
from distil.ranges import Range
from distil.spans import Draft, Span
from distil.unwrap.document import Section
from distil.view import Folded, Hidden, Loss

THINNED = Loss("N| = line number", keeps_lines=True)
_SLACK = 300  # a fold that leaves out more than this of its lines is addressed by column
_SHORTEST_NUMBERED_RUN = 4
_SEEMS_NUMBERED = regex(r"\d+\|")
_AFTER_MARKER = " \t\n)]},;\"'`"
_CONTENT = regex(r"\S")


@dataclass
class Drawing:
    """A view before it has a handle."""

    body: str = ""
    hidden: list[Hidden] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    verbatim_lines: list[Range] = field(default_factory=list)
    skeletons: list[str] = field(default_factory=list)  # their languages
    remarks: Sequence[str] = ()  # on how to read its markers
    has_clauses: bool = True
    has_legend: bool = True
    kind: str = "text"  # of its largest piece, as the next two are
    language: str | None = None
    parser: str | None = None

    def text(self, handle: str) -> str:
        clauses = [f"{', '.join(dict.fromkeys(self.skeletons))} skeleton"] if self.skeletons else []
        if self.has_legend and any(isinstance(hidden.why, Folded) for hidden in self.hidden):
            clauses.append(markers.LEGEND)
        clauses += self.remarks if self.hidden else ()
        clauses += dict.fromkeys(loss.words for loss in self.losses)
        return markers.header(handle, clauses if self.has_clauses else []) + self.body


def render(drafts: Iterable[tuple[Piece, Draft]], *, thin: bool) -> Drawing:
    drawing = Drawing()
    texts: list[str] = []
    for (section, plan, _), draft in drafts:
        if texts and not texts[-1].endswith("\n"):
            texts.append("\n")
        if shown := _section(section, draft.spans, drawing, thin=thin):
            texts.append(shown)
        if draft.spans:
            drawing.losses += draft.losses
            drawing.skeletons += [plan.language] if plan.language else []
        if section.gutter and thin:
            drawing.losses.append(THINNED)
    drawing.body = "".join(texts)
    return drawing


def _section(section: Section, spans: Sequence[Span], drawing: Drawing, *, thin: bool) -> str:
    text, pieces = section.text, ["\n"]
    done = 0
    above = 0  # lines, at the position `done`
    for span in (*spans, Span(len(text), len(text))):
        start, end, lead, why, trail, name = span
        if done < start:
            opens_line = pieces[-1].endswith("\n")
            breaks = text.count("\n", done, start)
            first = above + (not opens_line or (done > 0 and text[done - 1] != "\n"))
            last = above + breaks + (start == len(text) and not lead and text[-1] != "\n")
            if first < last:
                drawing.verbatim_lines.append((section.row + first, section.row + last))
            shown = text[done:start]
            if section.gutter:
                continues = not opens_line or (shown[0] == "\n" and first > above)
                shown = _numbered(section, shown, above, continues=continues, thin=thin)
            pieces.append(shown)
            above += breaks
        breaks = text.count("\n", start, end)
        if why:
            address = _address(section, span, above, breaks)
            drawing.hidden.append(Hidden(address, name, why))
            if not trail and text[end : end + 1] not in _AFTER_MARKER:
                trail = " "  # or the text would read as more of the address
            lead = lead or " " * pieces[-1][-1].isalnum()
            pieces.append(lead + markers.marker(address, why.note) + trail)
        elif lead:
            pieces.append(lead)
        above += breaks
        done = end
    return "".join(pieces[1:])


def _address(section: Section, fold: Span, above: int, breaks: int) -> Address:
    """`breaks` counts the line breaks in the fold."""
    text, start, end = section.text, fold.start, fold.end
    is_lines = fold.trail == "\n" or (end == len(text) and text[start - 1 : start] in ("\n", ""))
    line = section.first_line + above
    last = line + breaks
    if content := None if is_lines else _CONTENT.search(text, start, end):
        line += text.count("\n", start, content.start())
        start, end = content.start(), start + len(text[start:end].rstrip())
    else:
        end -= text[end - 1] == "\n"
    last -= text.count("\n", end, fold.end)
    before = start - text.rfind("\n", 0, start) - 1
    line_end = text.find("\n", end)
    if before + (len(text) if line_end < 0 else line_end) - end <= _SLACK:
        return Address(line, last, section.part)
    return Address(line, last, section.part, before + 1, max(1, end - text.rfind("\n", 0, end) - 1))


def thinly_numbered(section: Section) -> str:
    return _numbered(section, section.text, 0, continues=False, thin=True)


def _numbered(section: Section, shown: str, above: int, *, continues: bool, thin: bool) -> str:
    """Put a number before the lines that begin in `shown` and need one."""
    lines, line = shown.split("\n"), section.first_line + above
    first, last = int(continues), len(lines) - (lines[-1] == "")
    if not thin:
        for index in range(first, last):
            lines[index] = f"{line + index}{section.gutter}{lines[index]}"
        return "\n".join(lines)
    # In a short run, the markers on either side already tell where the lines are.
    counts = last - first >= _SHORTEST_NUMBERED_RUN
    due = not above or counts
    for index in range(first, last):
        due = due or (counts and (line + index) % 10 == 0)
        content = lines[index]
        # Definitions keep their number, as does a line that would otherwise seem to have one.
        is_landmark = (counts and is_definition(content)) or _SEEMS_NUMBERED.match(content)
        if is_landmark or (due and content.strip()):
            lines[index] = f"{line + index}{markers.THIN_GUTTER}{content}"
            due = False
    return "\n".join(lines)

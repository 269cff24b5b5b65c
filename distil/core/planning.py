"""From a result and its treatment to pieces that each have a plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from distil.code.parsing import Parsing
from distil.core.classify import Piece, classify
from distil.core.treatment import Aim, Excerpt, Treatment
from distil.kinds.kind import Kind, Passage
from distil.kinds.log import LOG
from distil.kinds.notebook import NOTEBOOK
from distil.kinds.plain import TEXT, plan_plain
from distil.ranges import line_starts
from distil.spans import Draft, Plan, Span, fold_lines
from distil.structure.shortening import shortened, without_folder_of
from distil.unwrap.document import NOTICE, Document, Section
from distil.unwrap.notices import sentences
from distil.view import Loss

_USUAL = Loss("usual notice cut", keeps_lines=True)


def plan(
    document: Document,
    treatment: Treatment,
    kinds: Sequence[Sequence[Kind]],
    parsing: Parsing | None = None,
) -> list[Piece]:
    pieces: list[Piece] = []
    for section in document.sections:
        if section.part == NOTICE:
            pieces.append(Piece(section, _notice(section, treatment)))
            continue
        hints = treatment.hints._replace(
            path=section.path or treatment.hints.path,
            open_lines=[row - section.row for row in treatment.open_rows],
        )
        for part, excerpt in _split(section, treatment.excerpts):
            if excerpt:
                pieces.append(_settled(part, excerpt))
            elif treatment.aim in (Aim.EXACT, Aim.PLAIN):
                pieces.append(Piece(part, plan_plain(Passage(part.text, hints)), TEXT))
            else:
                pieces += classify(part, Passage(part.text, hints, parsing), kinds)
    return pieces


def lossless(pieces: Sequence[Piece], treatment: Treatment) -> Iterator[tuple[Piece, Draft]]:
    """In a command's output, a long folder is said only once."""
    for piece in pieces:
        if piece.kind and treatment.hints.is_file and piece.kind.name != NOTEBOOK.name:
            yield piece, Draft()
            continue
        draft = piece.plan.tidy() if piece.plan.tidy and treatment.tidies else piece.plan.lossless()
        if piece.kind and treatment.shorten_folders:
            if not draft.spans:
                draft = shortened(piece.section.text)
            elif piece.kind.name == LOG.name:
                draft = shortened(piece.section.text, draft)
        yield piece, draft


def _notice(notice: Section, treatment: Treatment) -> Plan:
    """A harness says much the same each time, and repeats the path that the model gave."""
    text, path = notice.text, treatment.hints.path
    usual = [Span(*at) for at, words in sentences(text, path) if words in treatment.usual_notices]
    draft = Draft(usual, (_USUAL,)) if usual else Draft()
    if path and treatment.aim is Aim.EXACT:
        draft = without_folder_of(path, text, draft)
    return Plan.fixed(draft)


def _settled(section: Section, excerpt: Excerpt) -> Piece:
    text = section.text
    spans = [fold_lines(text, 0, len(text), excerpt.why)] if excerpt.why else []
    return Piece(section, Plan.fixed(Draft(spans)))


def _split(
    section: Section, excerpts: Sequence[Excerpt]
) -> Iterator[tuple[Section, Excerpt | None]]:
    rows = range(section.row, section.row + section.line_count) if excerpts else ()
    inside = [excerpt for excerpt in excerpts if excerpt.first in rows]
    if not inside:
        yield section, None
        return
    lines = section.text.split("\n", inside[-1].last - section.row)
    starts = list(line_starts(lines))
    done = 0
    for excerpt in inside:
        first, last = excerpt.first - section.row, excerpt.last - section.row
        if first > done:
            yield section.slice(starts[done], starts[first], done), None
        yield section.slice(starts[first], starts[last], first), excerpt
        done = last
    if starts[done] < len(section.text):
        yield section.slice(starts[done], len(section.text), done), None

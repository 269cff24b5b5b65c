"""From a result and its treatment to pieces that each have a plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from distil.code.parsing import Parsing
from distil.core.classify import Claimed, Piece, classify
from distil.core.treatment import Aim, Excerpt, Treatment
from distil.kinds.kind import Failure, Kind, Passage
from distil.kinds.log import LOG, failure_in
from distil.kinds.notebook import NOTEBOOK
from distil.kinds.plain import TEXT
from distil.ranges import line_starts
from distil.selection.drawn import Drawn
from distil.selection.layout import Layout
from distil.selection.output import Source
from distil.selection.selector import Selector
from distil.spans import Draft, Plan, Span, fold_lines
from distil.structure.asked import Asked, asked_hits
from distil.structure.shortening import shortened, without_folder_of
from distil.unwrap.document import NOTICE, Document, Section
from distil.unwrap.notices import exit_status, sentences
from distil.view import Loss

_USUAL = Loss("usual notice cut", keeps_lines=True)


class Planned(NamedTuple):
    pieces: list[Piece]
    selector: Selector | None  # None if every piece has a drawing of its own


def plan(
    document: Document,
    treatment: Treatment,
    kinds: Sequence[Sequence[Kind]],
    parsing: Parsing | None = None,
) -> Planned:
    failure = _failure_of(document, treatment)
    [only, *others] = document.content or document.sections
    size = None if others else len(only.text)
    claimed: list[Claimed] = []
    for section in document.sections:
        if section.part == NOTICE:
            claimed.append(Claimed(section, _notice(section, treatment)))
            continue
        hints = treatment.hints._replace(
            path=section.path or treatment.hints.path,
            open_lines=[row - section.row for row in treatment.open_rows],
            failure=failure,
            result_size=size,
        )
        for part, excerpt in _split(section, treatment.excerpts):
            passage = Passage(part.text, hints._replace(is_fragment=part is not section), parsing)
            if excerpt:
                claimed.append(_settled(part, excerpt))
            elif treatment.aim in (Aim.EXACT, Aim.PLAIN):
                claimed.append(Claimed(part, Source(part.text, passage.find_hits), TEXT))
            else:
                claimed += classify(part, passage, kinds)
    return _under_one_selector(claimed, failure)


def _failure_of(document: Document, treatment: Treatment) -> Failure:
    hints, content = treatment.hints, document.content
    notices = (section.text for section in document.sections if section.part == NOTICE)
    if hints.failure is Failure.CERTAIN or any(map(exit_status, notices)):
        return Failure.CERTAIN
    for section in reversed(content):
        passage = Passage(section.text, hints._replace(path=section.path or hints.path))
        if (found := failure_in(passage, is_last=section is content[-1])) is not Failure.NONE:
            return found
    return Failure.NONE


def _under_one_selector(claimed: list[Claimed], failure: Failure) -> Planned:
    """It chooses from every layout, and after a failure from what other kinds draw too."""
    failed = failure is not Failure.NONE
    layouts: list[Layout] = []
    for section, own, kind in claimed:
        if isinstance(own, Layout) or (failed and kind):
            layouts.append(own if isinstance(own, Layout) else Drawn(section.text, own))
    selector, numbers = Selector(layouts, has_failed=failure is Failure.CERTAIN), count()
    pieces = []
    for section, own, kind in claimed:
        if isinstance(own, Layout):
            own = selector.plan_of(next(numbers))
        elif failed and kind:
            own = selector.plan_of(next(numbers))._replace(language=own.language, parser=own.parser)
        pieces.append(Piece(section, own, kind))
    return Planned(pieces, selector if layouts else None)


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
    question = treatment.hints.asked.question
    usual = [Span(*at) for at, words in sentences(text, path) if words in treatment.usual_notices]
    draft = Draft(usual, (_USUAL,)) if usual else Draft()
    if path and treatment.aim is Aim.EXACT and not asked_hits(path, Asked(question)):
        draft = without_folder_of(path, text, draft)
    return Plan.fixed(draft)


def _settled(section: Section, excerpt: Excerpt) -> Claimed:
    text = section.text
    spans = [fold_lines(text, 0, len(text), excerpt.why)] if excerpt.why else []
    return Claimed(section, Plan.fixed(Draft(spans)))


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

"""Ask the kinds, in order, for each section of a result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from distil.code.languages import suffix_of
from distil.kinds.kind import Kind, Passage
from distil.ranges import gaps
from distil.selection.layout import Layout
from distil.spans import Plan
from distil.unwrap.document import Section


class Claimed(NamedTuple):
    """Lines of a result, with their kind's own plan or else its layout for the selector."""

    section: Section
    plan: Plan | Layout
    kind: Kind | None = None


class Piece(NamedTuple):
    """Lines of a result, and their plan. Notices and references have no kind."""

    section: Section
    plan: Plan
    kind: Kind | None = None


def classify(section: Section, passage: Passage, groups: Sequence[Sequence[Kind]]) -> list[Claimed]:
    """Within each group of kinds, what a text is declared to be comes before what it looks like."""
    language = passage.hints.language
    suffix = language.suffixes.split()[0] if language else suffix_of(passage.path)
    for number, kinds in enumerate(groups):
        for kind in kinds if suffix else ():
            if suffix in kind.suffixes and (plan := kind.plan(passage)) is not None:
                return [Claimed(section, plan, kind)]
        for index, kind in enumerate(kinds):
            if kind.claim(passage) and (plan := kind.plan(passage)) is not None:
                return [Claimed(section, plan, kind)]
            if kind.stretches and (found := list(kind.stretches(passage))):
                later = [kinds[index + 1 :], *groups[number + 1 :]]
                return list(_mixture(section, passage, kind, found, later))
    raise LookupError("no kind took the text")


def _mixture(
    section: Section,
    passage: Passage,
    kind: Kind,
    found: list[tuple[int, int]],
    later: Sequence[Sequence[Kind]],
) -> Iterator[Claimed]:
    """The stretches of one kind, and whatever the later kinds make of the rest."""
    above, own = 0, set(found)
    for start, end in sorted([*found, *gaps(found, 0, len(section.text))]):
        part = section.slice(start, end, above)
        lines = [line - above for line in passage.hints.open_lines]
        inner = replace(passage, text=part.text, hints=passage.hints._replace(open_lines=lines))
        above += part.text.count("\n")
        plan = kind.plan(inner) if (start, end) in own else None
        yield from [Claimed(part, plan, kind)] if plan is not None else classify(part, inner, later)

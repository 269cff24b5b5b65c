"""File listings: one path a line, or the long form of `ls`."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice, zip_longest

from distil.kinds.kind import Kind, Passage, never
from distil.kinds.plain import plan_plain
from distil.kinds.records import plan_records
from distil.patterns import regex
from distil.ranges import Range, gaps, lines_of
from distil.spans import Draft, Plan, Span, count_note, fold_rest, take
from distil.structure.grouping import Group, PathLines
from distil.structure.line_runs import path_runs
from distil.view import Folded, Loss
from distil.words import around

_PATH_LINE = regex(
    r"(?:[A-Za-z]:)?[\w.@+~$-]{0,200}[/\\](?:[\w.@+~$%=,#/\\()\[\]-]| (?=\w)){0,600}$"
)
_MOST_TOP_NAMES = 60
_FOLDER_HEADING = regex(r"^(?:\.|[\w.~@+-]{0,200}/.{0,600}):\n", re.MULTILINE)
_LONG_FORM = regex(
    r"([-dlcbps][-rwxsStT]{9}[.+@]? {1,9}\d{1,9} \S{1,40} {1,20}\S{1,40})"
    r" {1,20}(\d[\d.,]{0,18}[BKMGT]?)"
    r" ([A-Z][a-z]{2} [ \d]\d [ \d:]{5}|\d{4}-\d\d-\d\d \d\d:\d\d) "
)


def _path_stretches(passage: Passage) -> Iterator[Range]:
    def are_paths(lines: list[str]) -> list[bool]:
        return [_PATH_LINE.match(line) is not None and line.count(" ") < 4 for line in lines]

    return iter(()) if passage.hints.is_file else path_runs(passage.text, passage.sample, are_paths)


def _long_form_stretches(passage: Passage) -> Iterator[Range]:
    def are_long_form(lines: list[str]) -> list[bool]:
        return [_LONG_FORM.match(line) is not None for line in lines]

    text = passage.text
    if passage.hints.is_file:
        return iter(())
    # `ls -lR` is one result, in which each folder heads its own rows.
    if text.count(":\ntotal ", 0, 20_000) > 1:
        return iter([(0, len(text))])
    return path_runs(text, passage.sample, are_long_form)


def _plan_paths(passage: Passage) -> Plan:
    text = passage.text
    starts = array("q", [0])
    groups: list[Group] = []
    folder, first = "", 0
    for index, (start, end) in enumerate(lines_of(text)):
        starts.append(end)
        name_end = end - 1 - (text[end - 1] == "\n")  # a folder's own line belongs to its parent
        parent = text[start : text.rfind("/", start, max(start, name_end)) + 1]
        if parent != folder:
            if index:
                groups.append(Group(folder, first, index))
            folder, first = parent, index
    groups.append(Group(folder, first, len(starts) - 1))
    return PathLines(text, starts, groups, range(len(starts)), "path", lambda: passage.salient).plan


def _is_recursive(passage: Passage) -> bool:
    """Whether this is `ls -R`: blocks of names, each under a line such as `./src:`."""
    text = passage.text
    if ":\n" not in text[:400].partition(" ")[0] or "\ntotal " in text[:2000]:
        return False
    blocks = text[:20_000].split("\n\n")[1:]
    headed = sum(bool(_FOLDER_HEADING.match(block)) for block in blocks)
    return headed >= max(2, 0.9 * len(blocks))


def _plan_recursive(passage: Passage) -> Plan:
    """Past the budget: the top folder, the shallowest headings, then names under each in turn."""
    text = passage.text

    @cache
    def survey() -> tuple[list[Range], list[Range]]:
        headings = [heading.span() for heading in _FOLDER_HEADING.finditer(text)]
        headings.sort(key=lambda heading: text.count("/", *heading))
        return headings, [around(text, hit) for hit in passage.hits]

    def ranked() -> Iterator[Range]:
        headings, hits = survey()
        yield from hits
        yield from islice(lines_of(text, 0, text.find("\n\n") + 1), _MOST_TOP_NAMES)
        yield from headings
        blocks = [
            lines_of(text, end, text.find("\n\n", end - 1) + 1 or None) for _, end in headings
        ]
        for turn in zip_longest(*blocks):
            yield from filter(None, turn)

    def note(start: int, end: int) -> str:
        lines = text[start:end].split("\n")
        return count_note(sum(bool(line) and not line.endswith(":") for line in lines), "path")

    def draft(allowance: int) -> Draft:
        if allowance >= len(text):
            return Draft()
        return Draft(fold_rest(text, take(ranked(), allowance), note))

    return Plan(Draft, draft)


def _plan_long_form(passage: Passage) -> Plan:
    """Mode, links and owners, and the date, show only where they differ from the line above."""
    text = passage.text

    @cache
    def each_mode_and_owner() -> list[int]:
        firsts: dict[tuple[str, ...], int] = {}
        for row in _LONG_FORM.finditer(text):
            mode, _, *owners = row[1].split()
            firsts.setdefault((mode, *owners), row.start())
        return list(firsts.values())

    is_recursive = ":\ntotal " in text
    plain = plan_records(passage) if is_recursive else plan_plain(passage, each_mode_and_owner)

    def draft(allowance: int) -> Draft:
        # About two thirds of each line repeats.
        folds = plain.within(allowance * 2).spans
        spans = [
            fold._replace(why=Folded(count_note(text.count("\n", *fold[:2]), "line")))
            for fold in folds
        ]
        for low, high in gaps((fold[:2] for fold in folds), 0, len(text)):
            above = ("", "")
            for start, end in lines_of(text, low, high):
                if row := _LONG_FORM.match(text, start, end):
                    owner, date = " ".join(row[1].split()), " ".join(row[3].split())
                    cells = (owner * (owner != above[0]), row[2], date * (date != above[1]))
                    spans.append(Span(start, row.end(), " ".join(filter(None, cells)) + " "))
                    above = owner, date
                else:
                    above = ("", "")
        spans.sort(key=lambda span: span[:2])
        return Draft(spans, (Loss("mode, owner and date shown where they change"),))

    return Plan(lambda: draft(len(text)), draft)


RECURSIVE = Kind("listing", (), _is_recursive, _plan_recursive, budget=1000, budget_alone=4000)
PATHS = replace(RECURSIVE, claim=never, plan=_plan_paths, stretches=_path_stretches)
LONG_FORM = replace(PATHS, plan=_plan_long_form, stretches=_long_form_stretches)

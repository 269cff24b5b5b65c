"""File listings: one path a line, or the long form of `ls`."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from distil.kinds.kind import Kind, Passage, never
from distil.lazy import cached_property
from distil.patterns import regex
from distil.ranges import Range, line_starts, lines_of
from distil.selection.layout import Units
from distil.selection.paths import Group, PathLines
from distil.selection.sections import BODY, Sections
from distil.spans import Draft, Span, count_note, listed
from distil.structure.line_runs import path_runs
from distil.view import Loss

_PATH_LINE = regex(
    r"(?:[A-Za-z]:)?[\w.@+~$-]{0,200}[/\\](?:[\w.@+~$%=,#/\\()\[\]-]| (?=\w)){0,600}$"
)
_WORD_AFTER_A_FILE = regex(r"\.[A-Za-z]\w{0,4} [^./]*$")
_MOST_TOP_NAMES = 60
_FOLDER_HEADING = regex(r"^(?:\.|[\w.~@+-]{0,200}/.{0,600}):\n", re.MULTILINE)
_LONG_FORM = regex(
    r"([-dlcbps][-rwxsStT]{9}[.+@]? {1,9}\d{1,9} \S{1,40} {1,20}\S{1,40})"
    r" {1,20}(\d[\d.,]{0,18}[BKMGT]?)"
    r" ([A-Z][a-z]{2} [ \d]\d [ \d:]{5}|\d{4}-\d\d-\d\d \d\d:\d\d) "
)


def _is_a_path(line: str) -> bool:
    has_words = " " in line and (line.count(" ") > 3 or _WORD_AFTER_A_FILE.search(line))
    has_cells = line.count(",") > (not line[:1].isdigit())  # It may open with a date.
    return not (has_words or has_cells) and _PATH_LINE.match(line) is not None


def _path_stretches(passage: Passage) -> Iterator[Range]:
    def are_paths(lines: list[str]) -> list[bool]:
        return list(map(_is_a_path, lines))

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


def _plan_paths(passage: Passage) -> PathLines:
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
    return PathLines(text, passage.find_hits, starts, groups, range(len(starts)))


def _is_recursive(passage: Passage) -> bool:
    """Whether this is `ls -R`: blocks of names, each under a line such as `./src:`."""
    text = passage.text
    if ":\n" not in text[:400].partition(" ")[0] or "\ntotal " in text[:2000]:
        return False
    blocks = text[:20_000].split("\n\n")[1:]
    headed = sum(bool(_FOLDER_HEADING.match(block)) for block in blocks)
    return headed >= max(2, 0.9 * len(blocks))


class _Folders(Sections):
    """Rows under a line that names their folder, as `ls -R` prints them."""

    is_list = True

    @cached_property
    def units(self) -> Units:
        lines = self.text.removesuffix("\n").split("\n")
        return Units([*line_starts(lines[:-1]), len(self.text)], lines)

    @cached_property
    def depths(self) -> list[int]:
        return [
            min(BODY - 1, line.count("/") + 1) if _FOLDER_HEADING.match(line + "\n") else BODY
            for line in self.units.messages
        ]

    def owners(self, index: int) -> Iterator[int]:
        """A heading has its folder's whole path."""
        return islice(super().owners(index), 1)

    def landmarks(self) -> Iterable[int]:
        top = next(filter(None, map(list, self.groups())))
        return [*top[:_MOST_TOP_NAMES], *super().landmarks()]

    def note(self, first: int, last: int) -> str:
        lines = self.units.messages[first:last]
        count = count_note(sum(bool(line) and not line.endswith(":") for line in lines), "path")
        return listed(count, (name.rstrip(":") for name in self.names(first, last)))


class _LongForm(_Folders):
    """Mode, links and owners, and the date, show only where they differ from the line above."""

    def landmarks(self) -> Iterable[int]:
        firsts: dict[tuple[str, ...], int] = {}
        for index, row in enumerate(map(_LONG_FORM.match, self.units.messages)):
            mode, _, *owners = row[1].split() if row else ("", "")
            firsts.setdefault((mode, *owners), index)
        return [*firsts.values(), *Sections.landmarks(self)]

    def cost(self, index: int) -> int:
        return super().cost(index) // 2  # Most of each line repeats.

    def note(self, first: int, last: int) -> str:
        names = (name.rstrip(":") for name in self.names(first, last))
        return listed(count_note(last - first, "line"), names)

    def respelled(self, shown: Iterable[int]) -> Draft:
        (starts, lines), spans = self.units, []
        above, last = ["", "", ""], -1
        for index in shown:
            if row := _LONG_FORM.match(lines[index]):
                mode, links, *owners = row[1].split()
                own = [f"{mode} {links}", " ".join(owners), " ".join(row[3].split())]
                is_next = index == last + 1
                mode, owner, date = ("" if is_next and a == b else a for a, b in zip(own, above))
                brief = " ".join(filter(None, (mode, owner, row[2], date))) + " "
                spans.append(Span(starts[index], starts[index] + row.end(), brief))
                above, last = own, index
        return Draft(spans, (Loss("mode, owner and date shown where they change"),))


def _plan_recursive(passage: Passage) -> Sections:
    return _Folders(passage.text, passage.find_hits)


def _plan_long_form(passage: Passage) -> Sections:
    return _LongForm(passage.text, passage.find_hits)


RECURSIVE = Kind("listing", (), _is_recursive, _plan_recursive, budget=1000, budget_alone=4000)
PATHS = replace(RECURSIVE, claim=never, plan=_plan_paths, stretches=_path_stretches)
LONG_FORM = replace(PATHS, plan=_plan_long_form, stretches=_long_form_stretches)

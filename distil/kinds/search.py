"""Search results as grep and ripgrep print them, and a checker's findings, one a line."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from distil.code.languages import language_of_path
from distil.definitions import is_definition
from distil.kinds.kind import Kind, Passage, never
from distil.patterns import regex
from distil.ranges import Range, line_at, lines_of
from distil.selection.paths import Group, PathLines
from distil.spans import listed
from distil.structure.line_runs import path_runs
from distil.view import Loss
from distil.words import file_name

_REVISION = r"(?:[A-Za-z]:(?=[\\/])|[\w/~^.@{}-]{1,64}:(?=[\w./-]{1,300}\.\w+[:=-]\d))?"
_PATH = _REVISION + r"[\w.@+~/\\\[\]()$-]{1,400}?(?: [\w.@+~/\\()-]{1,100}?){0,3}?"
_MATCH = regex(rf"({_PATH}):\d+:|((?:[A-Za-z]:(?=[\\/]))?[\w.@+~/\\-]{{1,400}}):(?!:)")
_CONTEXT = regex(r"-\d+-|=\d+=|-(?![\w.-]{0,80}[./]\w+:)")
_FINDING = regex(
    r"^[\w./\\-]{1,300}\.\w+:\d+(?::\d+)?: (?:error|warning|note|[A-Z]{1,4}\d)", re.MULTILINE
)
_HIT = regex(r":(?:(\d{1,9}):)?(.*)")  # after its path
# The matches have line numbers of their own, which a marker's must not be taken for.
_OWN_NUMBERS = Loss("A-B count this output's lines")
_CONTEXT_LINES = 6
_FEW_FILES = 8
_MOST_DEFINITIONS = 20
_MOST_READ = 5000  # lines, among which definitions are looked for
_DIAGNOSTIC = regex(
    r":\d+(?::\d+)?: (?:fatal )?(?:error|warning|note|[A-Z]{1,4}\d+:? [A-Z]|in [\w<]+$|\w+Error$)"
)


def _match_path(text: str, start: int, end: int) -> str | None:
    """The file that a line of the form `path:line:text` or `path:text` is about."""
    colon = text.find(":", start + 2, min(end, start + 500))
    found = _MATCH.match(text, start, min(end, colon + 320)) if colon > 0 else None
    if found is None:
        return None
    path = found[1] or found[2]
    name = file_name(path)
    has_suffix = name.rpartition(".")[2][:1].isalpha() and "." in name
    if found[1]:
        is_path = has_suffix or (" " not in path and ("/" in path or path.endswith("file")))
    else:
        is_path = has_suffix and ("/" in path or name.rpartition(".")[2].islower())
    return path if is_path else None


def _is_context(text: str, start: int, path: str) -> bool:
    return text.startswith(path, start) and _CONTEXT.match(text, start + len(path)) is not None


def _hits(lines: list[str]) -> list[bool]:
    """Which lines are matches, or their context."""
    hits: list[bool] = []
    path = None
    for line in lines:
        if path and (line == "--" or _is_context(line, 0, path)):
            hits.append(True)
            continue
        path = None if line[:1] in " \t" else _match_path(line, 0, len(line))
        hits.append(path is not None and not _DIAGNOSTIC.search(line))
        above = len(hits) - 2
        while path and hits[-1] and above >= 0 and not hits[above]:
            if not _is_context(lines[above], 0, path):
                break
            hits[above] = True
            above -= 1
    return hits


class _Matches(PathLines):
    noun = "match"

    def _is_match(self, index: int) -> bool:
        return self.counted[index + 1] > self.counted[index]

    def owners(self, index: int) -> Iterable[int]:
        """A match and the few lines around it, each of which would else need a marker."""
        _, top, bottom = self.group_of(index)
        reach = _CONTEXT_LINES if len(self.finest) <= _FEW_FILES else 1
        for lines in (range(index - 1, top - 1, -1), range(index + 1, bottom)):
            yield from takewhile(self._is_context, lines[:reach])

    def _is_context(self, index: int) -> bool:
        return not self._is_match(index) and self.units.messages[index] != "--"

    def landmarks(self) -> Iterator[int]:
        """The first match in each source file, and then definitions."""
        sources = [group for group in self.finest if language_of_path(group.prefix)]
        for _, first, last in sources:
            yield from islice(filter(self._is_match, range(first, last)), 1)
        hits = (_HIT.match(message) for message in self.units.messages[:_MOST_READ])
        defining = (index for index, hit in enumerate(hits) if hit and is_definition(hit[2]))
        yield from islice(defining, _MOST_DEFINITIONS)

    def groups(self) -> Iterable[Iterable[int]]:
        """Source files come first, and in each file the matches before their context."""
        files = sorted(self.finest, key=lambda group: language_of_path(group.prefix) is None)
        lines = (range(first, last) for _, first, last in files)
        return (chain(filter(self._is_match, own), own) for own in lines)

    def note_under(self, heading: str, first: int, last: int) -> str:
        """With the file's own numbers for the lines, or under a folder with the files' names."""
        if heading != self.group_of(first).prefix:
            lines = range(first, min(last, first + _MOST_READ))
            names = (self.group_of(index).prefix[len(heading) :] for index in lines)
            return listed(self.note(first, last), filter(None, dict.fromkeys(names)))
        hits = map(_HIT.match, self.units.messages[first:last])
        numbers = [int(hit[1]) for hit in hits if hit and hit[1]]
        low, high = min(numbers, default=0), max(numbers, default=0)
        place = f" at lines {low}-{high}" if low < high else f" at line {low}" if numbers else ""
        return self.note(first, last) + place

    def remarks(self) -> Iterable[Loss]:
        return [_OWN_NUMBERS]


class _Findings(_Matches):
    quotes = False
    noun = "finding"

    def landmarks(self) -> Iterator[int]:
        return iter(())


def _plan_matches(passage: Passage) -> PathLines:
    return _plan(passage, _Matches)


def _plan_findings(passage: Passage) -> PathLines:
    return _plan(passage, _Findings)


def _plan(passage: Passage, layout: type[PathLines]) -> PathLines:
    text = passage.text
    starts, counted = array("q", [0]), array("q", [0])
    groups: list[Group] = []
    path, first = "", 0
    for index, (start, end) in enumerate(lines_of(text)):
        starts.append(end)
        is_match = bool(path) and text.startswith(path + ":", start)
        belongs = is_match or (
            path and (_is_context(text, start, path) or text[start:end] == "--\n")
        )
        if not belongs:
            found = _match_path(text, start, end) or ""
            is_match = bool(found)
            if found != path:
                # Context comes before a file's first match, where its path cannot be told yet.
                begin = index
                while found and begin and _is_context(text, starts[begin - 1], found):
                    begin -= 1
                groups.append(Group(path, first, max(first, begin)))
                while groups and groups[-1].first >= begin:
                    groups.pop()
                if groups:
                    groups[-1] = groups[-1]._replace(last=begin)
                path, first = found, begin
        counted.append(counted[-1] + is_match)
    groups.append(Group(path, first, len(starts) - 1))
    return layout(text, passage.find_hits, starts, groups, counted)


def _stretches(passage: Passage) -> Iterator[Range]:
    return iter(()) if passage.hints.is_file else path_runs(passage.text, passage.sample, _hits)


def _findings(passage: Passage) -> Iterator[Range]:
    """Only where they are nearly all of it. With source quoted between them, they are a log."""
    text, sample = passage.text, passage.sample
    least = max(5, 0.7 * sample.count("\n"))
    is_list = sample.count(": ") > least and len(_FINDING.findall(sample)) > least
    if is_list and not passage.hints.is_file:
        found = [line.span() for line in _FINDING.finditer(text)]
        yield found[0][0], line_at(text, found[-1][0])[1]


SEARCH = Kind(
    "search", (), never, _plan_matches, budget=1200, budget_alone=4000, stretches=_stretches
)
DIAGNOSTICS = replace(SEARCH, plan=_plan_findings, budget=3000, stretches=_findings)

"""Search results as grep and ripgrep print them, and a checker's findings, one a line."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace

from distil.kinds.kind import Kind, Passage, never
from distil.patterns import regex
from distil.ranges import Range, line_at, lines_of
from distil.spans import Plan
from distil.structure.grouping import Group, PathLines
from distil.structure.line_runs import path_runs
from distil.words import file_name

_REVISION = r"(?:[A-Za-z]:(?=[\\/])|[\w/~^.@{}-]{1,64}:(?=[\w./-]{1,300}\.\w+[:=-]\d))?"
_PATH = _REVISION + r"[\w.@+~/\\\[\]()$-]{1,400}?(?: [\w.@+~/\\()-]{1,100}?){0,3}?"
_MATCH = regex(rf"({_PATH}):\d+:|((?:[A-Za-z]:(?=[\\/]))?[\w.@+~/\\-]{{1,400}}):(?!:)")
_CONTEXT = regex(r"-\d+-|=\d+=|-(?![\w.-]{0,80}[./]\w+:)")
_FINDING = regex(
    r"^[\w./\\-]{1,300}\.\w+:\d+(?::\d+)?: (?:error|warning|note|[A-Z]{1,4}\d)", re.MULTILINE
)
_SORT = regex(r":\d+: ([A-Z]{1,4}\d+|(?:fatal )?[a-z]+: \S{0,30})")
_MOST_TELLING = 20
_DIAGNOSTIC = regex(r":\d+(?::\d+)?: (?:fatal )?(?:error|warning|note|in [\w<]+$|\w+Error$)")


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


def _plan_matches(passage: Passage) -> Plan:
    return _plan(passage.text, "match", lambda: passage.salient)


def _plan_findings(passage: Passage) -> Plan:
    return _plan(passage.text, "finding", lambda: passage.hits + _telling(passage.text))


def _telling(text: str) -> list[int]:
    """One finding of each sort, the rarest first, and then errors."""
    places: dict[str, list[int]] = {}
    for found in _SORT.finditer(text):
        places.setdefault(found[1], []).append(found.start())
    sorts = sorted(places.items(), key=lambda sort: ("error" not in sort[0], len(sort[1])))
    errors = [place for sort, found in sorts if "error" in sort for place in found]
    return [found[0] for _, found in sorts[:_MOST_TELLING]] + errors[:_MOST_TELLING]


def _plan(text: str, noun: str, foremost: Callable[[], list[int]]) -> Plan:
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
    return PathLines(text, starts, groups, counted, noun, foremost).plan


def _stretches(passage: Passage) -> Iterator[Range]:
    return iter(()) if passage.hints.is_file else path_runs(passage.text, passage.sample, _hits)


def _findings(passage: Passage) -> Iterator[Range]:
    """Only where they are nearly all of it. With source quoted between them, they are a log."""
    text, sample = passage.text, passage.sample
    least = max(5, 0.8 * sample.count("\n"))
    is_list = sample.count(": ") > least and len(_FINDING.findall(sample)) > least
    if is_list and not passage.hints.is_file:
        found = [line.span() for line in _FINDING.finditer(text)]
        yield found[0][0], line_at(text, found[-1][0])[1]


SEARCH = Kind(
    "search", (), never, _plan_matches, budget=1200, budget_alone=4000, stretches=_stretches
)
DIAGNOSTICS = replace(SEARCH, plan=_plan_findings, budget=3000, stretches=_findings)

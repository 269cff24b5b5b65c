"""Decide what each section of a result is, and ask that kind's planner for a plan."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Callable, NamedTuple, Optional

from distil.code.detection import guess, refine
from distil.code.focus import Focus
from distil.code.languages import Language, language_of_path, suffix_of
from distil.code.parsing import Parsing
from distil.code.planning import plan_code
from distil.formats import diff, listing, search
from distil.formats.html_page import looks_like_html, plan_html
from distil.formats.json_data import plan_json
from distil.formats.log import looks_like_log, plan_log, reports_failure
from distil.formats.plain import plan_plain
from distil.formats.prose import looks_like_prose, plan_prose
from distil.formats.table import plan_table
from distil.patterns import regex
from distil.spans import Draft, Plan, line_at, lines_of
from distil.unwrap.document import NOTICE, Document, Section

Planner = Callable[[str, Optional[str]], Optional[Plan]]
Planned = tuple[Section, Plan]

AS_IT_IS = Plan("text", lambda allowance: Draft())
_BY_SUFFIX: dict[str, Planner] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".ipynb"), plan_json),
    **dict.fromkeys((".md", ".markdown", ".mdx", ".rst", ".adoc"), plan_prose),
    **dict.fromkeys((".html", ".htm", ".xhtml"), plan_html),
    **dict.fromkeys((".csv", ".tsv"), lambda text, focus: plan_table(text, focus, named=True)),
    **dict.fromkeys((".yaml", ".yml", ".toml", ".ini", ".cfg", ".xml", ".sh", ".sql"), plan_plain),
}
_REPORT_MARK = regex(r"\n(?:E   |Traceback \(most recent call last|=====|FAIL|error[:\[ ])")
_MOST_PARSED = 2000  # sections of one result
_PROBES = 12
_PATH_FIRST = regex(
    r"(?![/*#]{2}|/\*)[^\s(=]{0,400}(?:[/\\]|\w[:-]\d|\.\w+:)|[-dl][-r][-w]|[^\n=(]{1,200}\.\w+:\d"
)
_SHORTEST_RUN = 4  # lines of search results or paths that count as a command's own output
_LONGEST_MIXTURE = 100_000  # characters; a longer text is judged by a sample


class Options(NamedTuple):
    path: str | None = None
    language: Language | None = None
    level: str = "signatures"
    focus: str | None = None
    code_focus: str = ""  # names whose bodies stay open; other kinds ignore it
    parsing: Parsing | None = None  # without it, code is plain text


def plan_document(document: Document, options: Options) -> list[Planned]:
    if len(document.sections) > _MOST_PARSED:  # no budget could show their skeletons
        options = options._replace(parsing=None)
    return [pair for section in document.sections for pair in plan_section(section, options)]


def plan_section(section: Section, options: Options) -> list[Planned]:
    """One plan, or several where the section joins the output of several commands."""
    if section.part == NOTICE:
        return [(section, AS_IT_IS)]
    if plan := _by_declaration(section, options) or _as_document(section.text, options):
        return [(section, plan)]
    planned = []
    above = 0
    for start, end, planner in _stretches(section.text):
        piece = section.slice(start, end, above)
        above += piece.text.count("\n")
        plan = planner(piece.text, options.focus) if planner else None
        planned.append((piece, plan or _by_look(piece.text, options)))
    return planned


def _code(text: str, language: Language, options: Options) -> Plan | None:
    if options.parsing is None:
        return plan_plain(text, options.focus)
    focus = Focus(options.focus) if options.focus else Focus(options.code_focus, exact=True)
    return plan_code(text, language, options.level, focus, options.parsing)


def _by_declaration(section: Section, options: Options) -> Plan | None:
    """What the caller, or the file's name, says that the text is."""
    text, path = section.text, section.path or options.path
    language = options.language or language_of_path(path)
    if language is None:
        planner = _BY_SUFFIX.get(suffix_of(path))
        return planner(text, options.focus) if planner else None
    if not options.language and text.startswith(("diff --git ", "commit ")):
        return None
    language = (
        refine(language, text) if suffix_of(path) == ".h" and not options.language else language
    )
    return _code(text, language, options)


def _as_document(text: str, options: Options) -> Plan | None:
    if looks_like_html(text):
        return plan_html(text, options.focus)
    if listing.looks_recursive(text) and "\ntotal " not in text[:2000]:
        return listing.plan_recursive_listing(text, options.focus)
    return plan_json(text, options.focus) if text[:200].lstrip()[:1] in ("[", "{") else None


def _sample(text: str) -> str:
    """Whole lines from the start, the middle and the end."""
    if len(text) <= 4500:
        return text
    middle = len(text) // 2
    windows = (text[:1500], text[middle : middle + 1500].partition("\n")[2], text[-1500:])
    return (
        windows[0].rpartition("\n")[0] + "\n" + windows[1].rpartition("\n")[0] + "\n" + windows[2]
    )


def _by_look(text: str, options: Options) -> Plan:
    focus, sample = options.focus, _sample(text)
    is_report = _is_run_report(sample)
    # A test runner quotes source, so its own marks decide first.
    language = None if is_report else guess(text)
    tried = options.language or language_of_path(options.path)
    if language and language != tried and (plan := _code(text, language, options)):
        return plan
    if suffix_of(options.path) == ".log" or (not tried and _failed_run(text, sample)):
        return plan_log(text, focus, sure=is_report or looks_like_log(sample, sure=False))
    if plan := plan_table(text, focus):
        return plan
    if is_report or looks_like_log(sample, sure=True):
        return plan_log(text, focus)
    if looks_like_prose(sample):
        return plan_prose(text, focus)
    # Code that would not parse repeats itself too, but none of it is routine.
    if not language and not tried and looks_like_log(sample, sure=False):
        return plan_log(text, focus, sure=False)
    return plan_plain(text, focus)


def _failed_run(text: str, sample: str) -> bool:
    """One failure, far from any sample, is enough; but a document may quote one."""
    return reports_failure(text) and "\n```" not in text and not looks_like_prose(sample)


def _is_run_report(sample: str) -> bool:
    return _REPORT_MARK.search(sample) is not None and looks_like_log(sample, sure=False)


def _stretches(text: str) -> Iterator[tuple[int, int, Planner | None]]:
    start, end = diff.extent(text) or (len(text), len(text))
    if start < end and start and guess(text[:start]) and '"""' in text[end:]:
        start = end = len(text)  # a diff quoted in a program
    yield from _runs(text, 0, start)
    if start < end:
        yield start, end, diff.plan_diff
    yield from _runs(text, end, len(text))


def _runs(text: str, start: int, end: int) -> Iterator[tuple[int, int, Planner | None]]:
    """Cut out the runs of search results and of paths, where they are much of the text."""
    if start == end:
        return
    probes = {line_at(text, start + (end - start) * step // _PROBES) for step in range(_PROBES)}
    if not any(_may_name_path(text, *line) for line in probes):
        yield start, end, None
        return
    sample = _sample(text[start:end])
    kinds = _line_kinds(sample)
    commonest = max(filter(None, kinds), key=kinds.count, default=None)
    share = kinds.count(commonest) / len(kinds) if commonest else 0
    if share and _is_run_report(sample):
        share = 0  # the paths in a log are for its ranking to judge
    if share < 0.2 or end - start > _LONGEST_MIXTURE:
        yield start, end, commonest if share > 0.8 else None
        return
    done = start
    lines = zip(lines_of(text, start, end), _line_kinds(text[start:end]))
    for planner, group in groupby(lines, key=lambda line: line[1]):
        run = [line for line, _ in group]
        if planner and len(run) >= _SHORTEST_RUN:
            if run[0][0] > done:
                yield done, run[0][0], None
            done = run[-1][1]
            yield run[0][0], done, planner
    if done < end:
        yield done, end, None


def _may_name_path(text: str, start: int, end: int) -> bool:
    return _PATH_FIRST.match(text, start, end) is not None


def _line_kinds(text: str) -> list[Planner | None]:
    lines = text.removesuffix("\n").split("\n")
    kinds: list[Planner | None] = []
    path = None
    for line in lines:
        kind: Planner | None = None
        if path and (line == "--" or search.is_context(line, 0, path)):
            kind = search.plan_search
        elif line[:1] in " \t":
            path = None
        elif (path := search.match_path(line, 0, len(line))) and not search.is_diagnostic(line):
            kind = search.plan_search
            above = len(kinds) - 1
            while above >= 0 and kinds[above] != kind and search.is_context(lines[above], 0, path):
                kinds[above] = kind
                above -= 1
        elif listing.is_path(line):
            kind = listing.plan_listing
        elif listing.is_long_form(line):
            kind = listing.plan_long_listing
        kinds.append(kind)
    return kinds

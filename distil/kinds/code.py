"""Source code: a skeleton where one is wanted, and otherwise text of which nothing is routine."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from distil.code.detection import guess, opens_as_code, refine
from distil.code.focus import Focus
from distil.code.languages import LANGUAGES, Language, language_named, language_of_path
from distil.code.planning import plan_code
from distil.kinds.kind import Failure, Hints, Kind, Passage, never
from distil.kinds.plain import TEXT
from distil.patterns import regex
from distil.ranges import Range
from distil.selection.output import Source
from distil.spans import Plan
from distil.structure.log_signs import has_logged_lines, is_run_report

_SUFFIXES = [suffix for row in LANGUAGES.values() for suffix in row.suffixes.split()]
_WITH_SCRIPTS = (".html", ".htm", ".vue", ".svelte", ".astro")
_BLAME = regex(r"(?:\^?[0-9a-f]{7,40} [^\n]{0,300}?\([^\n]{0,120}? \d+\)[^\n]*\n){3}")
_SCRIPT = regex(r"<script\b(?![^>\n]*json)[^>\n]{0,300}>\n(.*?\n)[ \t]*</script", re.DOTALL)


def declared_language(passage: Passage) -> Language | None:
    """What the caller, or the file's name, says."""
    text, named = passage.text, language_of_path(passage.path)
    if passage.hints.language or named is None:
        return passage.hints.language
    if text.startswith(("diff --git ", "commit ")):
        return None
    return refine(named, text) if passage.suffix == ".h" else named


def guessed_language(passage: Passage) -> Language | None:
    return _by_its_look(passage) if passage.hints.failure is Failure.NONE else None


def _by_its_look(passage: Passage) -> Language | None:
    # A test runner quotes source, so its own marks decide first.
    sample = passage.sample
    return None if has_logged_lines(sample) or is_run_report(sample) else guess(passage.text)


def expected_language(text: str, hints: Hints) -> Language | None:
    """Of a text that will very likely be parsed just as it is."""
    if not opens_as_code(text):
        return None
    return declared_language(Passage(text, hints)) or (None if hints.path else guess(text))


def focus_of(hints: Hints) -> Focus:
    if hints.focus:
        return Focus(hints.focus)
    return Focus(hints.open_names, True, hints.asked.question, hints.open_lines)


def _plan(passage: Passage) -> Plan | None:
    hints, parsing = passage.hints, passage.parsing
    if parsing is None:
        return None
    focus = focus_of(hints)
    declared = declared_language(passage)
    plan = declared and plan_code(passage.text, declared, hints.level, focus, parsing)
    # A program may quote a failure. Then all of it must parse, as no run's output would.
    is_doubtful = hints.failure is Failure.REPORTED
    guessed = None if plan else _by_its_look(passage) if is_doubtful else guessed_language(passage)
    if guessed and guessed != declared:
        return plan_code(passage.text, guessed, hints.level, focus, parsing, strict=is_doubtful)
    return plan


def _is_unfolded_code(passage: Passage) -> bool:
    if _BLAME.match(passage.text):
        return True
    return passage.parsing is None and bool(declared_language(passage) or guessed_language(passage))


def _plan_unfolded(passage: Passage) -> Source | None:
    return Source(passage.text, passage.find_hits) if _is_unfolded_code(passage) else None


def _is_undeclared(passage: Passage) -> bool:
    """A file that has a language's suffix was tried already."""
    return passage.suffix not in (*CODE.suffixes, *_WITH_SCRIPTS)


def _scripts(passage: Passage) -> Iterator[Range]:
    """Those of a component, or of a page that is read as source."""
    if passage.parsing and passage.suffix in _WITH_SCRIPTS:
        yield from (found.span(1) for found in _SCRIPT.finditer(passage.text))


def _plan_script(passage: Passage) -> Plan | None:
    language = refine(language_named(".js"), passage.text)
    return _plan(replace(passage, hints=passage.hints._replace(language=language)))


CODE = Kind("code", _SUFFIXES, _is_undeclared, _plan, budget=8000, budget_alone=50_000, slack=1)
SCRIPTS = replace(CODE, suffixes=(), claim=never, plan=_plan_script, stretches=_scripts)
UNFOLDED = replace(TEXT, suffixes=_SUFFIXES, claim=_is_undeclared, plan=_plan_unfolded)

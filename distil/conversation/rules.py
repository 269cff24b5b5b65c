"""The policy: what to do with one result, given its call and what came before it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import Optional

from distil.code.detection import guess
from distil.code.languages import language_of_path
from distil.code.parsing import Parsing
from distil.conversation.calls import EDIT, READ, Request
from distil.conversation.memory import Memory
from distil.conversation.policy import Policy
from distil.conversation.seen import Run, repeats_within
from distil.core.archive import Original
from distil.core.classify import AS_IT_IS, Options, Planned, plan_document, plan_section
from distil.core.compressor import Compressor, Job
from distil.core.views import View, fit, main_plan
from distil.formats.folders import with_folders_once
from distil.spans import Draft, Plan, fold_lines
from distil.unwrap.document import NOTICE, Document, Section
from distil.values import Digest

LARGE_FILE = 6000  # unseen characters from which a whole-file read becomes a skeleton
LARGE_RANGE = 250  # unseen lines from which a range is a whole-file read in effect
CEILING = 25_000  # tokens; the cap on text that is otherwise never cut
_MOST_CHARS_PER_TOKEN = 20

_Piece = tuple[Section, Optional[Plan]]  # with a plan if it only refers back


class Rules:
    def __init__(self, compressor: Compressor, policy: Policy, memory: Memory) -> None:
        self._compressor = compressor
        self._policy = policy
        self._memory = memory

    def digest(
        self, original: Original, document: Document, request: Request, forced: bool
    ) -> Digest:
        memory, policy = self._memory, self._policy
        job = Job(self._compressor, original, sync=False)  # the ledger's write syncs them all
        if request.first_line is None and _counts_from_one(document):
            document = document._replace(fold_notes=("line 1 is this result's first",))
        again = not forced and memory.asks_again(request, document)
        pieces: list[_Piece] = []
        for section in document.sections:
            refers = not again and section.part != NOTICE
            pieces += _split(section, memory.seen.runs(section, request.subject) if refers else [])
        may_hide = forced or not (
            policy.hide_nothing or again or memory.asks_for_hidden(request, document)
        )
        large = forced or _is_whole_file(request, pieces)
        by_harness = request.action in (READ, EDIT) and not request.by_shell
        thin = by_harness and not (policy.keep_line_numbers or memory.edits_by_line)
        if may_hide and large and (planned := self._skeleton(document, request)):
            return job.publish(
                planned, self._fit(document, planned, policy.budget_for("code"), thin)
            )
        verbatim = bool(request.shows_file and request.path and not large)
        planned = _plans(pieces, request, verbatim)
        budget = None if policy.hide_nothing else CEILING
        if may_hide and (large or not request.shows_file):
            budget = policy.budget_for(main_plan(planned).kind)
        size = sum(len(section.text) for section, plan in pieces if plan is None)
        if budget is None or size <= _MOST_CHARS_PER_TOKEN * budget:
            shares = not (again or request.shows_file)
            whole = self._fit(document, _repeats(planned) if shares else planned, None, thin)
            if budget is None or self._within(whole.body, budget):
                return job.publish(planned, whole)
        planned = _plans(pieces, request, False) if verbatim else planned
        return job.publish(planned, self._fit(document, planned, budget, thin))

    def _within(self, text: str, budget: int) -> bool:
        return len(text) <= budget or self._compressor.count_tokens(text) <= budget

    def _fit(
        self, document: Document, planned: list[Planned], budget: int | None, thin: bool
    ) -> View:
        return fit(document, planned, budget, self._compressor.count_tokens, thin)

    def _skeleton(self, document: Document, request: Request) -> list[Planned] | None:
        if request.action != READ and request.ranged:
            return None  # of several commands, which one chose its lines cannot be told
        largest = max(document.sections, key=lambda section: len(section.text))
        if not (language_of_path(largest.path or request.path) or guess(largest.text)):
            return None
        parsing = Parsing(len(document.raw))
        options = Options(request.path, code_focus=self._memory.focus(), parsing=parsing)
        planned = plan_document(document, options)
        return planned if main_plan(planned).kind == "code" else None


def _counts_from_one(document: Document) -> bool:
    content = [section for section in document.sections if section.part != NOTICE]
    return any(section.first_line == 1 and not section.gutter for section in content[:1])


def _is_whole_file(request: Request, pieces: list[_Piece]) -> bool:
    unseen = [section for section, plan in pieces if plan is None and section.part != NOTICE]
    if sum(len(section.text) for section in unseen) < LARGE_FILE or request.action == EDIT:
        return False
    return not request.ranged or sum(section.line_count for section in unseen) >= LARGE_RANGE


def _plans(pieces: list[_Piece], request: Request, verbatim: bool) -> list[Planned]:
    """A file that the agent reads stays `verbatim`, since an edit must quote its spelling."""
    planned: list[Planned] = []
    for section, reference in pieces:
        if section.part == NOTICE:
            named = "" if planned else request.path or ""
            planned.append((section, with_folders_once(section.text, AS_IT_IS, named)))
        elif reference or verbatim:
            planned.append((section, reference or AS_IT_IS))
        else:
            planned += plan_section(section, Options(request.path))
    return planned


def _repeats(planned: list[Planned]) -> list[Planned]:
    """In a command's output, say a repeated block of lines, or a long folder, only once."""
    result: list[Planned] = []
    for section, plan in planned:
        is_output = plan.kind in ("log", "text") and not plan.reference and section.part != NOTICE
        if not is_output or "\r" in section.text:  # redraws are for the log's own plan
            result.append((section, plan))
            continue
        for piece, reference in _split(section, repeats_within(section)):
            result.append((piece, reference or with_folders_once(piece.text, AS_IT_IS)))
    return result


def _split(section: Section, runs: list[Run]) -> Iterator[_Piece]:
    if not runs:
        yield section, None
        return
    lines = section.text.split("\n", runs[-1].last)
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    done = 0
    for first, last, note in runs:
        if first > done:
            yield section.slice(starts[done], starts[first], done), None
        piece = section.slice(starts[first], starts[last], first)
        yield piece, _reference(piece.text, note)
        done = last
    if starts[done] < len(section.text):
        yield section.slice(starts[done], len(section.text), done), None


def _reference(text: str, note: str) -> Plan:
    draft = Draft([fold_lines(text, 0, len(text), note)])
    return Plan("text", lambda allowance: draft, reference=True)

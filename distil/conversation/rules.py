"""The policy: what to do with one result, given its call and what came before it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import accumulate

from distil import markers
from distil.code.languages import language_of_path
from distil.conversation.calls import EDIT, READ, Request
from distil.conversation.policy import Policy
from distil.conversation.seen import Seen
from distil.core.archive import Original
from distil.core.classify import AS_IT_IS, Options, Planned, plan_section
from distil.core.compressor import Compressor
from distil.core.views import View, fit, main_plan
from distil.patterns import regex
from distil.spans import Draft, Plan, fold_lines
from distil.unwrap.document import NOTICE, Document, Section
from distil.values import Digest

LARGE_FILE = 6000  # unseen characters from which a whole-file read becomes a skeleton
LARGE_RANGE = 250  # lines from which a range is a whole-file read in effect
CEILING = 25_000  # tokens; the cap on text that is otherwise never cut
_RECENT = 4
_CODE_WORD = regex(r"`([\w.]{3,80})|\b(\w{1,80}(?:_|[a-z][A-Z])\w{0,80}|\w{3,80}(?=\())")
_NAME = regex(r"\w{4,80}")
_EDIT_FAILED = regex(
    r"(?i)error|fail|not found|no replacement|did not (?:appear|match)|(?:could not|couldn't) find"
    r"|no match|multiple occurrences|not unique"
)
_ARGUMENT_OR_PATH = regex(r"\S*[/\\]\S*|`[^`]*`")


class Rules:
    """All the state of one conversation that decides a view."""

    def __init__(self, compressor: Compressor, policy: Policy) -> None:
        self._compressor = compressor
        self._policy = policy
        self._task_names: dict[str, None] = {}
        self._recent: deque[str] = deque(maxlen=_RECENT)
        self._numbers_needed = policy.keep_line_numbers
        self.forget()

    def forget(self) -> None:
        self._seen = Seen()
        self._failed_edits: set[str | None] = set()
        self._withheld: dict[str, str] = {}  # by call, a result that we folded or referred back
        self._unchanged: set[str] = set()  # calls made since the agent last wrote anything
        self._hid_since_write = False

    def said(self, text: str, by_user: bool) -> None:
        if by_user:
            self._task_names.update(dict.fromkeys(_code_words(text)))
        else:
            self._recent.append(" ".join(_code_words(text)))

    def called(self, request: Request) -> None:
        for text in request.written:
            self._seen.wrote(text)
        if request.writes:
            self._unchanged.clear()
            self._hid_since_write = False
        elif request.action != READ:
            self._recent.append(" ".join(_NAME.findall(request.words[:1000])))
        self._numbers_needed |= request.edits_by_line

    def sent(self, request: Request, document: Document, view: str | None, failed: bool) -> None:
        """Take note of a result and, if it was digested, of the view that stood for it."""
        self._seen.shown(document, view, request.path or request.identity)
        notes = [note for _, _, note in markers.read_markers(view or "")]
        self._withheld.pop(request.identity, None)
        if notes:
            self._withheld[request.identity] = document.raw
            self._unchanged.add(request.identity)
            self._hid_since_write |= any(note not in markers.REFERENCES for note in notes)
        if request.action == EDIT and (failed or _reports_failure(document)):
            self._failed_edits.add(request.path)
        elif request.action in (READ, EDIT):
            self._failed_edits -= self._failures_about(request)

    def _failures_about(self, request: Request) -> set[str | None]:
        name = _file_name(request.path)
        return {p for p in self._failed_edits if not p or not name or _file_name(p) == name}

    def _asks_again(self, request: Request, document: Document) -> bool:
        if request.action != EDIT and (request.action == READ or request.ranged):
            if self._failures_about(request):
                return True
        earlier = self._withheld.get(request.identity)
        return earlier is not None and (
            earlier == document.raw or request.identity in self._unchanged
        )

    def digest(
        self, original: Original, document: Document, request: Request, forced: bool
    ) -> Digest:
        again = self._asks_again(request, document) and not forced
        subject = request.path or request.identity
        pieces = [
            piece
            for section in document.sections
            for piece in ([(section, None)] if again else self._without_seen(section, subject))
        ]
        is_file = request.action in (READ, EDIT) or request.ranged
        wanted = again or (
            (is_file or self._hid_since_write) and self._seen.asks_for_hidden(document)
        )
        may_hide = forced or not (wanted or self._policy.hide_nothing)
        thin = request.action in (READ, EDIT) and not (request.by_shell or self._numbers_needed)
        options = Options(request.path, skeletons=False)
        large = forced or self._is_whole_file(request, pieces)
        if may_hide and large and (planned := self._skeleton(document, request)):
            budget = self._policy.budget_for("code")
            view = fit(document, planned, budget, self._compressor.count_tokens, thin)
            return self._compressor.publish(original, planned, view)
        # A file that the agent reads keeps its spelling, since an edit must quote it.
        verbatim = request.action in (READ, EDIT) and not large and _names_a_file(request)
        planned = [
            pair
            for section, plan in pieces
            for pair in (
                [(section, plan or AS_IT_IS)]
                if plan or verbatim
                else plan_section(section, options)
            )
        ]
        cuts = may_hide and (
            large or not is_file or not _names_a_file(request) and not request.ranged
        )
        view = self._fit(document, planned, thin, cuts)
        return self._compressor.publish(original, planned, view)

    def _fit(self, document: Document, planned: list[Planned], thin: bool, cuts: bool) -> View:
        """All of it if that is within the budget, and else the best of it."""
        count = self._compressor.count_tokens
        if self._policy.hide_nothing and not cuts:
            return fit(document, planned, None, count, thin)
        budget = self._policy.budget_for(main_plan(planned).kind) if cuts else CEILING
        if sum(len(section.text) for section, plan in planned if not plan.reference) < 20 * budget:
            whole = fit(document, planned, None, count, thin)
            if len(whole.body) <= budget or count(whole.body) <= budget:
                return whole
        plannable = [
            pair
            for section, plan in planned
            for pair in (
                plan_section(section, Options(skeletons=False))
                if plan is AS_IT_IS
                else [(section, plan)]
            )
        ]
        return fit(document, plannable, budget, count, thin)

    def _without_seen(
        self, section: Section, subject: str
    ) -> Iterator[tuple[Section, Plan | None]]:
        runs = self._seen.runs(section, subject) if section.part != NOTICE else []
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

    def _is_whole_file(self, request: Request, pieces: list[tuple[Section, Plan | None]]) -> bool:
        unseen = [section for section, plan in pieces if plan is None and section.part != NOTICE]
        if sum(len(section.text) for section in unseen) < LARGE_FILE or request.action == EDIT:
            return False
        return not request.ranged or sum(section.line_count for section in unseen) >= LARGE_RANGE

    def _skeleton(self, document: Document, request: Request) -> list[Planned] | None:
        if request.action != READ and request.ranged:
            return None  # which lines of which file it chose cannot be told
        focus = " ".join(["in:", *self._task_names, *self._recent])
        options = Options(request.path, code_focus=focus)
        planned = [pair for section in document.sections for pair in plan_section(section, options)]
        return planned if main_plan(planned).kind == "code" else None


def _reference(text: str, note: str) -> Plan:
    draft = Draft([fold_lines(text, 0, len(text), note)])
    return Plan("text", lambda allowance: draft, reference=True)


def _code_words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _CODE_WORD.findall(text[:50_000])]


def _file_name(path: str | None) -> str:
    return (path or "").replace("\\", "/").rpartition("/")[2]


def _names_a_file(request: Request) -> bool:
    """An editor's `view` lists a folder too, and a folder's name seldom has a suffix."""
    suffix = _file_name(request.path).rpartition(".")[2]
    return (
        request.action == EDIT
        or bool(language_of_path(request.path))
        or ("." in _file_name(request.path) and suffix.isalpha() and suffix != "log")
    )


def _reports_failure(document: Document) -> bool:
    opening = document.raw[:300].lstrip().removeprefix("<returncode>").partition("\n")[0]
    return _EDIT_FAILED.search(_ARGUMENT_OR_PATH.sub("", opening.replace("</", " "))) is not None

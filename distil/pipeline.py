"""The only way from a text to a view: unwrap, classify, plan, fit, render, store."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Callable, Protocol

from distil import markers
from distil.accounts import tallies
from distil.accounts.accounts import Accounts, Listener
from distil.accounts.event import Handled
from distil.code.languages import language_of_path
from distil.code.parsing import Begun, Parsing, head_start
from distil.core.archive import Archive
from distil.core.expansion import NO_MATCHES, Expansion, Lines, expand
from distil.core.fitting import COSTLIEST_HANDLE, Fitting, is_within
from distil.core.limits import refusal
from distil.core.planning import plan
from distil.core.render import Drawing
from distil.core.treatment import CEILING, Aim, Characters, Gutter, Treatment
from distil.credentials.files import Exposure, exposure_of
from distil.credentials.withholding import Withheld, withhold
from distil.errors import LimitError, StoreError
from distil.kinds import BUILT_IN, DATA, ONLY_HIDING, SHORTENING
from distil.kinds.code import CODE, UNFOLDED, expected_language
from distil.kinds.kind import Hints, Kind
from distil.kinds.plain import TEXT
from distil.unwrap.document import Document, Original, Wrapping, unwrap
from distil.unwrap.reading import read
from distil.values import (
    SMALLEST_BUDGET,
    Digest,
    TokenCounter,
    check_budget,
    check_level,
    check_text,
)
from distil.view import Outcome, Unchanged, View

OUR_OWN = Unchanged("already distil's own output")
TOO_SMALL = Unchanged("too small to gain from")
CREDENTIALS = Unchanged("it holds credentials, which are not stored")
_FOR_NOTES_ON_SECRETS = 40  # tokens
_SMALLEST_TEXT = 200  # characters; a header would cost most of what could be saved
_MOST_LETTERS = 8  # to a token, over any stretch of text
_NOT_LETTERS = bytes(byte for byte in range(256) if not chr(byte).isalnum() or byte > 127)
_MOST_SPLIT = 100_000  # characters
_LEAST_SAVING = 0.02
_MUCH_DATA = 4000  # characters beside the references, from which a table is better read as one
_MOST_PARSED = 2000  # sections of one result; no budget could show more skeletons


def guarded(attempt: Callable[[], Outcome]) -> Outcome:
    """The one boundary at which a fault becomes the text itself, with the reason."""
    try:
        return attempt()
    except Exception as error:
        import logging  # slow to import, and seldom needed

        expected = isinstance(error, (StoreError, LimitError))
        reason = str(error) if expected else f"internal error: {error!r}"
        logging.getLogger("distil").warning("made no view: %s", reason, exc_info=not expected)
        return Unchanged(reason, fault=True)


def secrets_allowance(ceiling: int | None) -> int:
    """How many tokens of secrets a view may show."""
    return min(ceiling or CEILING, CEILING) // 4


def with_secrets(outcome: Outcome, withheld: Withheld, ceiling: int) -> Outcome:
    """A view as it is to be shown: with its secrets in place of their placeholders."""
    if not (withheld.secrets and isinstance(outcome, View)):
        return outcome
    allowance = secrets_allowance(ceiling)
    return outcome._replace(text=withheld.put_back(outcome.text, allowance)[0])


def _under(treatment: Treatment, ceiling: int) -> Treatment:
    ceiling = max(ceiling, SMALLEST_BUDGET)

    def budget(kinds: Sequence[Kind]) -> int | Characters:
        usual = treatment.budget(kinds) or ceiling
        return min(usual, ceiling) if isinstance(usual, int) else usual

    return treatment._replace(budget=budget, ceiling=ceiling)


def _letters(text: str) -> int:
    return len(text.encode("ascii", "ignore").translate(None, _NOT_LETTERS))


class Keeper(Protocol):
    def keep(self, original: Original) -> str:
        """The original's handle."""

    def flush(self) -> object:
        """There is time to write whatever is waiting."""


class _Chores:
    """Work on an original that needs no view, and so can be done while the worker parses."""

    def __init__(self, original: Original, keeper: Keeper) -> None:
        self.original = original
        self._keeper = keeper
        self._handle: str | None = None
        self._letters: int | None = None

    @property
    def handle(self) -> str:
        self._handle = self._handle or self._keeper.keep(self.original)
        return self._handle

    @property
    def letters(self) -> int:
        self._letters = self._letters or _letters(self.original.text)
        return self._letters

    def do_early(self) -> None:
        with suppress(StoreError):  # it is met again when the handle is needed
            _ = self.letters, self.handle
            self._keeper.flush()


class Pipeline:
    def __init__(
        self,
        archive: Archive,
        count: TokenCounter,
        kinds: Iterable[Kind] = (),
        on_event: Listener | None = None,
    ) -> None:
        self.accounts = Accounts(count, on_event)
        self.archive = archive
        self.count_tokens = count
        self.own_kinds = tuple(kinds)

    def digest(
        self,
        original: Original,
        hints: Hints,
        budget: int | None = None,
        tool: str = "",
        exposure: Exposure | None = None,
    ) -> Digest:
        """A view of one text, outside any conversation. `exposure` is by default its path's."""
        text = original.text
        check_text(text)
        check_level(hints.level)
        check_budget(budget)
        outcome: Outcome
        if len(text) < _SMALLEST_TEXT and self.within(text, budget):
            outcome = TOO_SMALL
        elif reason := refusal(text):
            outcome = Unchanged(reason)
        else:
            exposure = exposure or exposure_of(hints.path)
            outcome = guarded(lambda: self._alone(original, hints, budget, exposure))
        tally = self.accounts.note([Handled.result(tool, text, outcome)])
        if isinstance(outcome, View):
            with suppress(StoreError):  # the original is safe, which is what matters
                self.archive.mark_as_ours(outcome.text, tally)
        return Digest.of(text, outcome, self.count_tokens)

    def expand(
        self,
        handle: str,
        lines: Lines | None = None,
        symbol: str | None = None,
        grep: str | None = None,
        sql: str | None = None,
    ) -> Expansion:
        """For a program, so a search has its total in its text."""
        found = expand(self.archive, handle, lines, symbol, grep, sql)
        if grep is not None and found.label != NO_MATCHES:
            found = found._replace(text=f"{found.label}\n{found.text}")
        tally = self.accounts.expansion(handle.strip().partition(":")[0], found.text)
        tallies.keep(self.archive.store, tally)
        return found

    def _alone(
        self, original: Original, hints: Hints, budget: int | None, exposure: Exposure
    ) -> Outcome:
        text = original.text
        if self.archive.is_ours(text):
            return OUR_OWN

        def tokens(kinds: Sequence[Kind]) -> int:
            return budget or max(kind.budget_alone or kind.budget for kind in kinds)

        treatment = Treatment(
            hints,
            Aim.SUMMARY,
            tokens,
            budget,
            is_usual=lambda kind: budget is None,
            gutter=Gutter.THIN_IN_SKELETON,
        )
        language = None if self.own_kinds else expected_language(text, hints)
        with head_start(text, language, detail=hints.level == "names") as begun:
            withheld = withhold(text, exposure)
            is_file = bool(hints.path or hints.language)
            both = read(original._replace(text=withheld.text), hints.path, is_file=is_file)
            outcome = self.view(*both, treatment, self.archive, withheld, begun)
        return with_secrets(outcome, withheld, budget or CEILING)

    def view(
        self,
        original: Original,
        document: Document,
        treatment: Treatment,
        keeper: Keeper,
        withheld: Withheld,
        begun: Begun | None = None,
    ) -> Outcome:
        """Have the original kept and give its view, if that is the smaller.

        The original has placeholders for its secrets, and so has the view.
        """
        if not withheld.secrets:
            return self._view(original, document, treatment, keeper, begun)
        whole, ceiling = withheld.whole(), treatment.ceiling
        allowance = secrets_allowance(ceiling)
        needed = withheld.tokens_to_show()
        fits = self.within(whole, ceiling)
        if fits and (needed > allowance or self.within(whole, 2 * needed)):
            return CREDENTIALS
        if ceiling and not fits:
            treatment = _under(treatment, ceiling - allowance - _FOR_NOTES_ON_SECRETS)
        outcome = self._view(original, document, treatment, keeper)
        if isinstance(outcome, Unchanged):
            if fits:
                return outcome
            handle = keeper.keep(original)  # Only its secrets made it too large.
            shown = markers.header(handle, []) + original.text
            outcome = View(shown, handle, outcome.kind, None, None, (), (), ())
        view = outcome._replace(text=withheld.with_missing_lines(outcome.text, allowance))
        is_smaller = len(withheld.put_back(view.text, allowance)[0]) < len(whole)
        return view if is_smaller or not fits else CREDENTIALS

    def _view(
        self,
        original: Original,
        document: Document,
        treatment: Treatment,
        keeper: Keeper,
        begun: Begun | None = None,
    ) -> Outcome:
        if not document.sections:
            return Unchanged("no text but colour codes")
        chores = _Chores(original, keeper)
        drawing = self.draw(document, treatment, chores.do_early, begun)
        kind, language, parser = drawing.kind, drawing.language, drawing.parser
        if not self._saves(chores, drawing, treatment.ceiling):
            return Unchanged("nothing worth folding", kind=kind, language=language, parser=parser)
        facts = tuple(drawing.hidden), tuple(drawing.losses), tuple(drawing.verbatim_lines)
        return View(drawing.text(chores.handle), chores.handle, kind, language, parser, *facts)

    def draw(
        self,
        document: Document,
        treatment: Treatment,
        meanwhile: Callable[[], None] | None = None,
        begun: Begun | None = None,
    ) -> Drawing:
        """A view with no handle. `meanwhile` runs while the worker parses on another core."""
        kinds: Sequence[Sequence[Kind]] = self.own_kinds, BUILT_IN

        def fitting_for(treatment: Treatment, parsing: Parsing | None = None) -> Fitting:
            planned = plan(document, treatment, kinds, parsing)
            return Fitting(document, planned, treatment, self.count_tokens)

        wants_skeleton = treatment.aim is Aim.SUMMARY or treatment.prefer_skeleton
        if wants_skeleton and len(document.sections) <= _MOST_PARSED:
            summary = treatment._replace(aim=Aim.SUMMARY, excerpts=())
            parsing = Parsing(len(document.raw), meanwhile=meanwhile, begun=begun)
            try:
                fitting = fitting_for(summary, parsing)
                if treatment.aim is Aim.SUMMARY or fitting.kinds[0].name == CODE.name:
                    return fitting.fullest() or fitting.ends()
            except LimitError:
                if self.within(document.raw, treatment.ceiling):
                    raise
                # What only looked like code may be something else.
                is_declared = treatment.hints.language or language_of_path(treatment.hints.path)
                rest = [k for k in BUILT_IN if k.name != CODE.name and k is not UNFOLDED]
                kinds = self.own_kinds, [TEXT] if is_declared else rest
        if treatment.aim is Aim.LOSSLESS and self._goes_whole(document.raw, treatment):
            kinds = self.own_kinds, SHORTENING
        fitting = fitting_for(treatment)
        if treatment.aim is Aim.LOSSLESS and treatment.excerpts and fitting.size > _MUCH_DATA:
            # A profile must count every row, also those that the model has.
            undivided = fitting_for(treatment._replace(excerpts=()))
            fitting = undivided if undivided.kinds[0] in DATA else fitting
        if treatment.aim is not Aim.SUMMARY and (drawing := fitting.whole()):
            return drawing
        if treatment.aim is Aim.EXACT:
            treatment = treatment._replace(aim=Aim.LOSSLESS)
            fitting = fitting_for(treatment)
        drawing = fitting.fullest()
        if drawing is None and treatment.excerpts:  # a reference must not lose the line above it
            fitting = fitting_for(treatment._replace(excerpts=()))
            drawing = fitting.fullest()
        return drawing or fitting.ends()

    def _goes_whole(self, text: str, treatment: Treatment) -> bool:
        """Whichever of the kinds that only hide would take it."""
        budgets = ((treatment.budget([kind]), treatment.slack(kind)) for kind in ONLY_HIDING)
        limits = [int(budget * slack) for budget, slack in budgets if isinstance(budget, int)]
        least = min([*limits, treatment.ceiling or sys.maxsize]) if limits else None
        return least is None or (len(text) < 4 * least and self.within(text, least))

    def capped(self, withheld: Withheld, budget: int, keeper: Keeper) -> Outcome | None:
        """The ends of a text that nothing else could be made of. None if all of it fits."""
        if self.within(withheld.whole(), budget):
            return None
        bare = Original(withheld.text, wrapping=Wrapping.NONE)
        treatment = Treatment(Hints(), Aim.PLAIN, lambda kinds: budget, budget)
        return guarded(lambda: self.view(bare, unwrap(bare), treatment, keeper, withheld))

    def within(self, text: str, budget: int | None) -> bool:
        return budget is None or is_within(text, budget, self.count_tokens)

    def _saves(self, chores: _Chores, drawing: Drawing, ceiling: int | None) -> bool:
        """For a text over the ceiling, any saving will do."""
        text, view = chores.original.text, drawing.text(COSTLIEST_HANDLE)
        if len(view) >= len(text):
            return False
        # Counting is slow, and needless where far more letters have gone than markers could cost.
        added = view.index("\n") / 2 + 12 * len(drawing.hidden)  # tokens, at most
        if (chores.letters - _letters(view)) / _MOST_LETTERS > added + len(view) / 100:
            return True
        # So too with words, such as the numbers of a gutter.
        keeps_spacing = all(loss.keeps_lines for loss in drawing.losses)
        words = len(text.split()) if keeps_spacing and len(text) < _MOST_SPLIT else 0
        if words - len(view.split()) > words / 12 + view.index("\n") / 3 + 12 * len(drawing.hidden):
            return True
        before, after = self.count_tokens(text), self.count_tokens(view)
        return after < before * (1 - _LEAST_SAVING) or (
            after < before and not self.within(text, ceiling)
        )

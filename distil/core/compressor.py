"""Digest one text."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Callable

from distil.code.parsing import Parsing
from distil.core.archive import Archive, Original
from distil.core.classify import Options, Planned, plan_document
from distil.core.views import (
    COSTLIEST_HANDLE,
    SMALLEST_BUDGET,
    View,
    default_budget,
    fit,
    main_plan,
)
from distil.errors import LimitError, StoreError, UsageError
from distil.tokens import fitting_share
from distil.unwrap.document import BARE, unwrap
from distil.values import LEVELS, Digest, Fold, TokenCounter

SMALLEST_TEXT = 200  # characters; a header would cost most of what could be saved
LARGEST_TEXT = 64_000_000
MOST_LINES = 2_000_000
_CONTROLS = bytes([*range(8), *range(14, 27), *range(28, 32)])
_SURE_SAVING = 1500  # characters
_LEAST_SAVING = 0.02
OUR_OWN = "already distil's own output"
TOO_SMALL = "too small to gain from"


def check_arguments(text: object, level: str, budget: int | None) -> None:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    if level not in LEVELS:
        raise UsageError(f"unknown level {level!r}: choose from {', '.join(LEVELS)}")
    check_budget(budget)


def check_budget(budget: int | None) -> None:
    if budget is not None and (not isinstance(budget, int) or budget < SMALLEST_BUDGET):
        raise UsageError(f"budget must be a whole number of tokens, at least {SMALLEST_BUDGET}")


def refusal(text: str) -> str | None:
    """Why a text cannot be digested at all."""
    if len(text) > LARGEST_TEXT:
        return f"over the limit of {LARGEST_TEXT:,} characters"
    if len(text) > MOST_LINES and text.count("\n") > MOST_LINES:
        return f"over the limit of {MOST_LINES:,} lines"
    head = text[:2000].encode("ascii", "replace")
    return "binary" if len(head.translate(None, _CONTROLS)) < 0.95 * len(head) else None


class Compressor:
    def __init__(self, archive: Archive, count_tokens: TokenCounter) -> None:
        self.archive = archive
        self.count_tokens = count_tokens

    def digest(
        self, text: str, options: Options, budget: int | None = None, bare: bool = False
    ) -> Digest:
        """With `bare`, the text is known to be a file, with no envelope."""
        check_arguments(text, options.level, budget)
        cap = math.inf if budget is None else budget * fitting_share(self.count_tokens)
        if len(text) < SMALLEST_TEXT and (budget is None or self.count_tokens(text) <= cap):
            return self.unchanged(text, TOO_SMALL)

        return self.guarded(text, lambda: self._digest(text, options, budget, cap, bare))

    def _digest(
        self, text: str, options: Options, budget: int | None, cap: float, bare: bool
    ) -> Digest:
        if self.archive.is_ours(text):
            return self.unchanged(text, OUR_OWN)
        original, document = Original(text), unwrap(text)
        # Only a file that looks wrapped needs the fact stored, which gives it another handle.
        if bare and (len(document.sections) > 1 or any(s.gutter for s in document.sections)):
            original, document = Original(text, BARE), unwrap(text, BARE)
        job = Job(self, original)
        options = options._replace(
            parsing=options.parsing or Parsing(len(text), meanwhile=job.prepare)
        )
        try:
            planned = plan_document(document, options)
        except LimitError:
            if budget is None:
                raise
            planned = plan_document(document, options._replace(parsing=None))  # the cap still holds
        if not planned:
            return self.unchanged(text, "no text but colour codes")
        thin = main_plan(planned).kind == "code"  # a skeleton's markers give the numbers
        view = fit(document, planned, budget or default_budget(planned), self.count_tokens, thin)
        return job.publish(planned, view, cap)

    def guarded(self, text: str, attempt: Callable[[], Digest]) -> Digest:
        """The one boundary at which a fault becomes the text itself, with the reason."""
        if reason := refusal(text):
            return self.unchanged(text, reason)
        try:
            return attempt()
        except (StoreError, LimitError) as error:
            return self.fallback(text, str(error))
        except Exception as error:
            return self.fallback(text, f"internal error: {error!r}", error)

    def fallback(self, text: str, reason: str, error: Exception | None = None) -> Digest:
        import logging  # slow to import, and seldom needed

        logging.getLogger("distil").warning("passed a text through: %s", reason, exc_info=error)
        return Digest(text, text, self.count_tokens, reason=reason, fault=True)

    def unchanged(self, text: str, reason: str) -> Digest:
        return Digest(text, text, self.count_tokens, reason=reason)


class Job:
    """One original on its way to a handle."""

    def __init__(self, compressor: Compressor, original: Original, sync: bool = True) -> None:
        self._archive = compressor.archive
        self._count = compressor.count_tokens
        self._original = original
        self._sync = sync
        self._handle: str | None = None
        self._prepared = False

    def prepare(self) -> None:
        """Store the original now, while the worker parses on another core."""
        if not self._prepared:
            self._prepared = True
            with suppress(StoreError):  # `publish` meets it again
                self._handle = self._archive.keep(self._original, self._sync)

    def publish(self, planned: Sequence[Planned], view: View, cap: float = math.inf) -> Digest:
        """Store the original and give the view its handle, if the view is the smaller."""
        text, plan = self._original.text, main_plan(planned)
        about = plan.kind, plan.language, plan.parser
        if not self._saves(view.text(COSTLIEST_HANDLE), cap):
            return Digest(text, text, self._count, None, *about, "nothing worth folding")
        handle = self._handle or self._archive.keep(self._original, self._sync)
        shown = view.text(handle)
        self._archive.mark_as_ours(shown)
        folds = [
            Fold(at[0], at[1], name, f"{handle}:{spelled}") for at, spelled, name, _ in view.hidden
        ]
        return Digest(shown, text, self._count, handle, *about, None, tuple(folds))

    def _saves(self, view: str, cap: float) -> bool:
        """For a text over the cap, in tokens, any saving will do."""
        text = self._original.text
        if len(view) >= len(text):
            return False
        # Counting is slow, and needless where the text's ink alone is far more than the view.
        ink = len(text) - 7 * sum(map(text[::7].count, " \t\n"))
        if ink > 1.5 * len(view) + _SURE_SAVING:
            return True
        before = self._count(text)
        return before > self._count(view) / (1 if before > cap else 1 - _LEAST_SAVING)

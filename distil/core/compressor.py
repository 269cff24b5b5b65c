"""Digest one text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Callable

from distil.core.archive import Archive, Original
from distil.core.classify import Options, Planned, plan_section
from distil.core.views import SMALLEST_BUDGET, View, default_budget, fit, main_plan
from distil.errors import LimitError, StoreError, UsageError
from distil.tokens import fitting_share
from distil.unwrap.document import unwrap
from distil.values import LEVELS, Digest, Fold, TokenCounter

SMALLEST_TEXT = 200  # characters; a header would cost most of what could be saved
LARGEST_TEXT = 64_000_000
MOST_LINES = 2_000_000
_CONTROLS = bytes([*range(8), *range(14, 27), *range(28, 32)])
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

    def digest(self, text: str, options: Options, budget: int | None = None) -> Digest:
        check_arguments(text, options.level, budget)
        if len(text) < SMALLEST_TEXT and not self._over(text, budget):
            return self.unchanged(text, TOO_SMALL)

        def attempt() -> Digest:
            if self.archive.is_ours(text):
                return self.unchanged(text, OUR_OWN)
            document = unwrap(text)
            planned = [p for section in document.sections for p in plan_section(section, options)]
            if not planned:
                return self.unchanged(text, "no text but colour codes")
            view = fit(document, planned, budget or default_budget(planned), self.count_tokens)
            return self.publish(Original(text), planned, view, budget=budget)

        return self.guarded(text, attempt)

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

    def publish(
        self,
        original: Original,
        planned: Sequence[Planned],
        view: View,
        budget: int | None = None,
    ) -> Digest:
        """Store the original and give the view its handle, if the view is the smaller."""
        text, plan = original.text, main_plan(planned)
        about = plan.kind, plan.language, plan.parser
        if not self._saves(text, view.text("0a" * 6)) and not self._over(text, budget):
            return Digest(text, text, self.count_tokens, None, *about, "nothing worth folding")
        handle, shown = self.archive.keep(original, view.text)
        folds = tuple(
            Fold(address.start, address.end, name, f"{handle}:{address}")
            for address, name, _ in view.hidden
        )
        return Digest(shown, text, self.count_tokens, handle, *about, None, folds)

    def _over(self, text: str, budget: int | None) -> bool:
        count = self.count_tokens
        return budget is not None and count(text) > budget * fitting_share(count)

    def _saves(self, text: str, view: str) -> bool:
        if len(view) >= len(text):
            return False
        after = self.count_tokens(view) / (1 - _LEAST_SAVING)
        # The start of the text is most often enough to tell.
        head = text[: len(view) * 3 // 2]
        return self.count_tokens(head) > after or self.count_tokens(text) > after

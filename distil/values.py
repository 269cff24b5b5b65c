"""What `digest` takes and returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable, Literal, NamedTuple

from distil.errors import UsageError
from distil.lazy import cached_property
from distil.view import Outcome, View

Level = Literal["docs", "signatures", "names"]
LEVELS: tuple[Level, ...] = ("docs", "signatures", "names")
TokenCounter = Callable[[str], int]
SMALLEST_BUDGET = 32


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")


def check_level(level: str) -> None:
    if level not in LEVELS:
        raise UsageError(f"unknown level {level!r}: choose from {', '.join(LEVELS)}")


def check_budget(budget: int | None) -> None:
    if budget is not None and (not isinstance(budget, int) or budget < SMALLEST_BUDGET):
        raise UsageError(f"budget must be a whole number of tokens, at least {SMALLEST_BUDGET}")


def check_window(window: int | None) -> None:
    if window is not None and (type(window) is not int or window < 1):
        raise UsageError(f"window must be a whole number of tokens, not {window!r}")


class Fold(NamedTuple):
    """Hidden lines `start` to `end`, counted from 1. `expand(handle)` returns them."""

    start: int
    end: int
    name: str | None
    handle: str


@dataclass(frozen=True)
class Digest:
    """A view of a text. Where the text passed through, `handle` is None and `reason` says why."""

    text: str
    original: str = field(repr=False)
    count_tokens: TokenCounter = field(repr=False, compare=False)
    handle: str | None = None
    kind: str = "text"
    language: str | None = None
    parser: str | None = None
    reason: str | None = None
    folds: tuple[Fold, ...] = ()
    fault: bool = False  # it passed through because a store or a parser failed

    @classmethod
    def of(cls, original: str, outcome: Outcome, count: TokenCounter) -> Digest:
        about = outcome.kind, outcome.language, outcome.parser
        if not isinstance(outcome, View):
            return cls(original, original, count, None, *about, outcome.reason, (), outcome.fault)
        handle = outcome.handle
        folds = [Fold(at[0], at[1], name, f"{handle}:{at}") for at, name, _ in outcome.hidden]
        return cls(outcome.text, original, count, handle, *about, None, tuple(folds))

    # Counting can take longer than digesting, and most callers want only the text.
    @cached_property
    def tokens_before(self) -> int:
        return self.count_tokens(self.original)

    @cached_property
    def tokens_after(self) -> int:
        return self.count_tokens(self.text)

    def __str__(self) -> str:
        return self.text

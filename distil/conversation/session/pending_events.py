"""Counts a session's results, and reports each once, though workers replay the same history."""

from __future__ import annotations

from collections import Counter

from distil.accounts import tallies
from distil.accounts.event import Handled
from distil.conversation.calls.effect import Action
from distil.conversation.calls.names import is_expand
from distil.conversation.messages.parts import Caller, Result
from distil.conversation.seen.sent_result import SentResult
from distil.conversation.session.journal import Journal
from distil.pipeline import OUR_OWN, Pipeline


class PendingEvents:
    """A request's tally is stored under the key of its last result, so a replay finds it."""

    def __init__(self, pipeline: Pipeline, journal: Journal) -> None:
        self._accounts = pipeline.accounts
        self._journal = journal
        self._pending: list[tuple[str, Handled]] = []
        self._answered = 0  # how many of those the model has replied to
        self._has_reported = False
        self.texts: list[tuple[str, str]] = []  # each result's original, and what was sent for it
        self.expansions: Counter[str] = Counter()

    def add(self, key: str, part: Result, sent: SentResult) -> None:
        call = sent.result.call
        if call.effect.action is Action.OURS:
            self.expansions[sent.text] += is_expand(call.tool)
        elif call.caller is not Caller.PROGRAM:
            is_kept_view = sent.view is not None and sent.text == part.text
            self.texts.append((sent.original.text if is_kept_view else part.text, sent.text))
            if sent.outcome is not OUR_OWN and not is_kept_view:
                handled = Handled.result(call.tool, part.text, sent.shown)
                self._pending.append((tallies.PREFIX + key, handled))

    def mark_answered(self) -> None:
        self._answered = len(self._pending)

    def report(self, without_us: str | None = None) -> None:
        """`without_us` is what the model would have had, where that is not the original."""
        if not self._pending:
            return
        keys, results = [key for key, _ in self._pending], [each for _, each in self._pending]
        if without_us is not None:
            results = [each.instead_of(without_us) for each in results]
        first_unseen = min(self._answered, self._accounts.count_seen(keys))
        first_unreported = max(first_unseen, min(self._answered, self._tallied(keys)))
        opens = not (first_unseen or self._has_reported)
        self._pending, self._answered, self._has_reported = [], 0, True
        self._accounts.add_up(results[first_unseen:first_unreported], opens_conversation=opens)
        if results[first_unreported:]:
            self._journal.add_tally(keys[-1], self._accounts.note(results[first_unreported:]))

    def _tallied(self, keys: list[str]) -> int:
        missing = self._journal.missing(keys) if self._answered else set(keys)
        return max((n for n, key in enumerate(keys, 1) if key not in missing), default=0)

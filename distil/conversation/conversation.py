"""One conversation: results go in one at a time, or as a growing list of messages."""

from __future__ import annotations

import json
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

from distil.conversation.events import Call, Event, Result, Said
from distil.conversation.given import Given
from distil.conversation.history import History
from distil.conversation.policy import Policy
from distil.conversation.records import Records
from distil.conversation.savings import EXPAND_CALL_TOKENS, Savings
from distil.conversation.tools import Toolbox
from distil.conversation.window.window import Window
from distil.pipeline import Pipeline
from distil.values import Digest, check_text, check_window


class Conversation:
    """Get one from `Distiller.conversation()`."""

    def __init__(
        self, pipeline: Pipeline, policy: Policy, records: Records, tools: Toolbox
    ) -> None:
        self._count = pipeline.count_tokens
        self._records = records
        self._tools = tools
        self._lock = threading.RLock()
        self._opening: list[Said] = []  # what it was told before any message, such as the task
        self._parts = pipeline, policy, records, tools
        self._history = self._new_history()
        self._window: Window | None = None
        self._expansions: Counter[str] = Counter()
        self.policy = policy

    def digest(
        self, text: str, *, tool: str = "", arguments: object = None, failed: bool = False
    ) -> Digest:
        """The view of the next tool result. `failed` is the harness's error flag."""
        check_text(text)
        with self._lock:
            self._history.renew()
            self._history.take(Call(None, tool, arguments))
            digest = self._history.answer(Result(None, text, failed))
            self._records.flush()
        return digest

    def said(self, text: str, *, by_user: bool = True) -> None:
        """Tell it of the task, or of the model's words. Functions that they name stay open."""
        with self._lock:
            self._opening += [Said(text, by_user)] if self._history.is_empty else []
            self._history.said(Said(text, by_user))

    def forget(self) -> None:
        """Tell it that history was dropped or summarised, so that no view refers back to it."""
        with self._lock:
            self._history.forget()

    def call_tool(self, name: str, arguments: object) -> str:
        """`Distiller.call_tool`, counted in `savings`. A search covers this conversation."""
        with self._lock:
            compacted = self._window.entries() if self._window else []
        text = self._tools.call(name, arguments, compacted)
        with self._lock:
            self._expansions[text] += name.endswith("expand")
        return text

    def digest_messages(self, messages: Sequence[Any], *, window: int | None = None) -> list[Any]:
        """The whole history, with its tool results digested. Only new messages cost any work.

        With a `window`, in tokens, old steps are compacted whenever the history would pass it.
        """
        check_window(window)
        return self.prepare(Given(messages), window)

    def prepare(self, given: Given, window: int | None) -> list[Any]:
        with self._lock:
            if not self.continues_in(given, window) or (self._window and not self._window.renew()):
                self._history = self._new_history()
                self._window = Window(window, self._new_history, *self._parts) if window else None
                self._expansions = Counter()
            if self._window:
                return self._window.prepare(given)
            before = self._history.sent
            texts = self._history.extend_in_batch(given.events)
            if texts is None:  # each result then finds out for itself whether it can be stored
                self._history = self._new_history()
                texts = self._history.extend_to(_as_sent(given.events, before))
        return given.with_results(texts)

    def continues_in(self, given: Given, window: int | None) -> bool:
        if self._window:
            return window == self._window.size and self._window.continues_in(given)
        return window is None and self._history.continues_in(given.events)

    def _new_history(self) -> History:
        history = History(*self._parts[:3])
        for said in self._opening:
            history.said(said)
        return history

    @property
    def savings(self) -> Savings:
        count = self._count
        with self._lock:
            history = self._window.history if self._window else self._history
            # An expansion costs once, whether we ran it, saw it come back, or both.
            expansions = self._expansions | history.expansions
            return Savings(
                sum(digest.tokens_before for digest in history.digests),
                sum(digest.tokens_after for digest in history.digests),
                count(json.dumps(self._tools.definitions("anthropic")[0])),
                sum(count(text) + EXPAND_CALL_TOKENS for text in expansions.elements()),
            )


def _as_sent(events: list[Event], sent: list[str | None]) -> list[Event]:
    """What has gone out stays as it is, even if the store can no longer be read."""
    earlier = (
        e._replace(text=text) if isinstance(e, Result) and text else e
        for e, text in zip(events, sent)
    )
    return [*earlier, *events[len(sent) :]]

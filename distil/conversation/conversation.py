"""One conversation: results go in one at a time, or as a growing list of messages."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from distil.accounts.savings import EXPAND_CALL_TOKENS, Savings
from distil.conversation.calls import Known
from distil.conversation.calls.names import is_expand
from distil.conversation.messages.parsed import ParsedMessages, listed
from distil.conversation.messages.parts import Call, Event, Result, Said
from distil.conversation.messages.providers import PROVIDERS, Format
from distil.conversation.messages.providers.observations import Observing
from distil.conversation.messages.warnings import Warnings
from distil.conversation.policy import Policy
from distil.conversation.session.history import History
from distil.conversation.session.records import Records
from distil.conversation.session.window import Window
from distil.conversation.tools.toolbox import Toolbox
from distil.errors import UsageError
from distil.pipeline import Pipeline
from distil.threads import in_thread
from distil.values import Digest, check_text, check_window


class Shared(NamedTuple):
    """By all the conversations of a `Distiller`."""

    pipeline: Pipeline
    records: Records
    tools: Toolbox
    silence: Warnings


class Conversation:
    """Get one from `Distiller.conversation()`."""

    def __init__(self, shared: Shared, policy: Policy, name: str = "") -> None:
        """A `name` gives it records of its own, apart from conversations that are the same."""
        pipeline, records, tools, self._silence = shared
        self._name = name
        self._pipeline = pipeline
        self._checked = 0  # messages
        self._count = pipeline.count_tokens
        self._records = records
        self._tools = tools
        self._lock = threading.RLock()
        self._opening: list[Said] = []  # what it was told before any message, such as the task
        self.policy = policy
        self._history = self._new_history()
        self._window: Window | None = None
        self._expansions: Counter[str] = Counter()

    def digest(
        self, text: str, *, tool: str = "", arguments: object = None, failed: bool = False
    ) -> Digest:
        """The view of the next tool result. `failed` is the harness's error flag."""
        with self._lock:
            digest = self.answer(Call(None, tool, arguments), text, failed=failed)
            self.report()
        return digest

    def answer(self, call: Call, text: str, *, failed: bool = False) -> Digest:
        check_text(text)
        if self._window:
            raise UsageError("with a window, results must come through digest_messages")
        self._history.renew()
        self._history.take(call._replace(id=None))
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
        text = self._tools.call(name, arguments, compacted).text
        with self._lock:
            self._expansions[text] += is_expand(name)
        return text

    def digest_messages(self, messages: Sequence[Any], *, window: int | None = None) -> list[Any]:
        """The whole history, with its tool results digested. Only new messages cost any work.

        With a `window`, in tokens, old steps are compacted whenever the history would pass it.
        """
        check_window(window)
        with self._lock:
            sent = self.prepare(ParsedMessages(listed(messages), format_for(self.policy)), window)
            self.report()
        return sent

    adigest = in_thread(digest)
    adigest_messages = in_thread(digest_messages)
    acall_tool = in_thread(call_tool)

    def report(self, without_us: str | None = None) -> None:
        pipeline = self._pipeline
        self._current.unreported.report(pipeline.accounts, pipeline.archive.store, without_us)

    @property
    def memory(self) -> int:
        """About how many bytes it takes."""
        return self._current.memory

    @property
    def _current(self) -> History:
        return self._window.history if self._window else self._history

    def prepare(self, given: ParsedMessages, window: int | None) -> list[Any]:
        with self._lock:
            if not self.continues_in(given, window) or (self._window and not self._window.renew()):
                self._history = self._new_history()
                self._window = self._new_window(window) if window else None
                self._expansions, self._checked = Counter(), 0
            self._silence.check(given, self._checked)
            self._checked = len(given.messages) - 1
            if self._window:
                return self._window.prepare(given)
            before = self._history.sent
            texts = self._history.extend_in_batch(given.events)
            if texts is None:  # each result then finds out for itself whether it can be stored
                self._history = self._new_history()
                texts = self._history.extend_to(_as_sent(given.events, before))
        return given.with_results(texts)

    def continues_in(self, given: ParsedMessages, window: int | None) -> bool:
        if self._window:
            return window == self._window.size and self._window.continues_in(given)
        return window is None and self._history.continues_in(given.events)

    def _new_window(self, size: int) -> Window:
        return Window(
            size, self._new_history, self._pipeline, self.policy, self._records, self._tools
        )

    def _new_history(self) -> History:
        known = Known(self.policy.role_of, self._tools.names)
        history = History(self._pipeline, self.policy, self._records, known)
        if self._name:
            history.set_apart(self._name)
        for said in self._opening:
            history.said(said)
        return history

    @property
    def savings(self) -> Savings:
        count = self._count
        with self._lock:
            history = self._current
            # An expansion costs once, whether we ran it, saw it come back, or both.
            expansions = self._expansions | history.expansions
            return Savings(
                sum(digest.tokens_before for digest in history.digests),
                sum(digest.tokens_after for digest in history.digests),
                count(self._tools.spelled_expand),
                sum(count(text) + EXPAND_CALL_TOKENS for text in expansions.elements()),
            )


def format_for(policy: Policy, form: Format = PROVIDERS) -> Format:
    return Observing(form, policy.is_observation) if policy.observations else form


def _as_sent(events: list[Event], sent: list[str | None]) -> list[Event]:
    """What has gone out stays as it is, even if the store can no longer be read."""
    earlier = (
        e._replace(text=text) if isinstance(e, Result) and text else e
        for e, text in zip(events, sent)
    )
    return [*earlier, *events[len(sent) :]]

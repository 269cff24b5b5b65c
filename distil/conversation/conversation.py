"""The public face of one session: results go in one at a time, or as a growing list of messages."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

from distil.accounts.savings import EXPAND_CALL_TOKENS, Savings
from distil.conversation.calls.names import is_expand
from distil.conversation.messages.parsed import ParsedMessages, listed
from distil.conversation.messages.parts import Call, Said
from distil.conversation.messages.providers import PROVIDERS, Format
from distil.conversation.messages.providers.observations import Observing
from distil.conversation.policy import Policy
from distil.conversation.session.session import Session, Shared
from distil.threads import in_thread
from distil.values import Digest, check_text, check_window


class Conversation:
    """Get one from `Distiller.conversation()`."""

    def __init__(self, shared: Shared, policy: Policy) -> None:
        self.policy = policy
        self._shared = shared
        self._lock = threading.RLock()
        self._opening: tuple[Said, ...] = ()  # what it was told before any message
        self._session = Session(shared, policy)
        self._expansions: Counter[str] = Counter()
        self._counts: dict[str, int] = {}  # tokens, by text

    def digest(
        self, text: str, *, tool: str = "", arguments: object = None, failed: bool = False
    ) -> Digest:
        """The view of the next tool result. `failed` is the harness's error flag."""
        check_text(text)
        with self._lock:
            digest = self._session.answer(Call(None, tool, arguments), text, failed=failed)
            self._session.events.report()
        return digest

    def said(self, text: str, *, by_user: bool = True) -> None:
        """Tell it of the task, or of the model's words. Functions that they name stay open."""
        with self._lock:
            if self._session.is_empty:
                self._opening += (Said(text, by_user),)
                self._session = Session(self._shared, self.policy, opening=self._opening)
            else:
                self._session.viewer.said(Said(text, by_user))

    def forget(self) -> None:
        """Tell it that history was dropped or summarised, so that no view refers back to it."""
        with self._lock:
            self._session.viewer.forget()

    def call_tool(self, name: str, arguments: object) -> str:
        """`Distiller.call_tool`, counted in `savings`. A search covers this conversation."""
        with self._lock:
            compacted = self._session.compacted()
        text = self._shared.tools.call(name, arguments, compacted).text
        with self._lock:
            self._expansions[text] += is_expand(name)
        return text

    def digest_messages(self, messages: Sequence[Any], *, window: int | None = None) -> list[Any]:
        """The whole history, with its tool results digested. Only new messages cost any work.

        With a `window`, in tokens, old steps are compacted whenever the history would pass it.
        """
        check_window(window)
        parsed = ParsedMessages(listed(messages), format_for(self.policy))
        with self._lock:
            if not self._session.continues_in(parsed):
                self._session = Session(self._shared, self.policy, opening=self._opening)
                self._expansions, self._counts = Counter(), {}
            return self._session.send(parsed, window)

    adigest = in_thread(digest)
    adigest_messages = in_thread(digest_messages)
    acall_tool = in_thread(call_tool)

    @property
    def memory(self) -> int:
        """About how many bytes it takes."""
        return self._session.memory

    @property
    def savings(self) -> Savings:
        with self._lock:
            events, count = self._session.events, self._count
            # An expansion costs once, whether we ran it, saw it come back, or both.
            expansions = self._expansions | events.expansions
            return Savings(
                sum(count(original) for original, _ in events.texts),
                sum(count(sent) for _, sent in events.texts),
                count(self._shared.tools.spelled_expand),
                sum(count(text) + EXPAND_CALL_TOKENS for text in expansions.elements()),
            )

    def _count(self, text: str) -> int:
        if text not in self._counts:
            self._counts[text] = self._shared.pipeline.count_tokens(text)
        return self._counts[text]


def format_for(policy: Policy, form: Format = PROVIDERS) -> Format:
    return Observing(form, policy.is_observation) if policy.observations else form

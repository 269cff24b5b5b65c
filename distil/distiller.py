"""The `Distiller`: a store, a policy and a token counter, behind every public function."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from distil.code.languages import language_named
from distil.conversation.conversation import Conversation, with_views
from distil.conversation.events import Event
from distil.conversation.ledger import Ledger
from distil.conversation.messages import Place, read_messages
from distil.conversation.policy import Policy
from distil.conversation.tools import Provider, Toolbox
from distil.core import expansion
from distil.core.archive import Archive
from distil.core.classify import Options
from distil.core.compressor import Compressor
from distil.repository.reader import Reader
from distil.store.protocol import Store
from distil.store.settings import open_store
from distil.tokens import estimate_tokens
from distil.values import Digest, Level, TokenCounter

_MOST_REMEMBERED = 32  # conversations; a forgotten one is rebuilt from the store


class Distiller(Reader):
    """Safe to share between threads. With a `root`, the agent's tools can read files under it."""

    def __init__(
        self,
        *,
        store: Store | None = None,
        policy: Policy | None = None,
        count_tokens: TokenCounter | None = None,
        root: str | os.PathLike[str] | None = None,
    ) -> None:
        self.store = open_store() if store is None else store
        self.policy = policy or Policy()
        self.count_tokens = count_tokens or estimate_tokens
        self._archive = Archive(self.store)
        super().__init__(Compressor(self._archive, self.count_tokens), root)
        self._ledger = Ledger(self.store)
        self._tools = Toolbox(self._archive, self)
        self._remembered: list[Conversation] = []
        self._lock = threading.Lock()

    def digest(
        self,
        text: str,
        *,
        path: str | os.PathLike[str] | None = None,
        language: str | None = None,
        level: Level = "signatures",
        focus: str | None = None,
        budget: int | None = None,
    ) -> Digest:
        """A short, true view of a text, whose original is kept under the view's handle."""
        if focus is not None and not isinstance(focus, str):
            raise TypeError(f"focus must be a str, not {type(focus).__name__}")
        row = None if language is None else language_named(language)
        options = Options(None if path is None else os.fspath(path), row, level, focus)
        return self._compressor.digest(text, options, budget)

    def expand(
        self,
        handle: str,
        *,
        lines: expansion.Lines | None = None,
        symbol: str | None = None,
        grep: str | None = None,
    ) -> str:
        """The original, one fold, some lines, one definition, or the lines that match."""
        return expansion.expand(self._archive, handle, lines, symbol, grep).text

    def conversation(self, task: str | None = None) -> Conversation:
        """A conversation to pass tool results to, one at a time."""
        conversation = Conversation(self._compressor, self.policy, self._ledger, self._tools)
        if task:
            conversation.said(task)
        return conversation

    def digest_messages(self, messages: Iterable[Any]) -> list[Any]:
        """A new list of the same shape, with tool results digested. Call it before each request."""
        if isinstance(messages, (str, bytes, dict)):
            raise TypeError(f"messages must be a list, not {type(messages).__name__}")
        listed = list(messages)
        return self.digest_events(listed, read_messages(listed))

    def digest_events(
        self, messages: Sequence[Any], found: Iterable[tuple[Event, Place]]
    ) -> list[Any]:
        """`digest_messages` for another format, given its events and where each one's text is."""
        found = list(found)
        events = [event for event, _ in found]
        # Taking a conversation out of the list keeps two callers from ever sharing its state.
        with self._lock:
            known = next((c for c in self._remembered if c.continues_in(events)), None)
            if known:
                self._remembered.remove(known)
        conversation = known or self.conversation()
        views = conversation.views(events)
        with self._lock:
            self._remembered = [conversation, *self._remembered[: _MOST_REMEMBERED - 1]]
        return with_views(messages, found, views)

    def tools(self, provider: Provider) -> list[dict[str, Any]]:
        """The agent's tools in a provider's format. Declare them from the first request on."""
        return self._tools.definitions(provider)

    def call_tool(self, name: str, arguments: object) -> str:
        """Run one of `tools()` with a model's arguments, a mapping or JSON text."""
        return self._tools.call(name, arguments)

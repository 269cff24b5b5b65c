"""The `Distiller`: a store, a policy and a token counter, behind every public function."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from distil.accounts.accounts import Listener
from distil.accounts.savings import Savings
from distil.code.languages import language_named
from distil.conversation.conversation import Conversation, format_for
from distil.conversation.detached import Detached
from distil.conversation.messages.parsed import ParsedMessages, listed
from distil.conversation.messages.providers import PROVIDERS, Format
from distil.conversation.messages.server_history import ServerHistories
from distil.conversation.messages.warnings import Warnings
from distil.conversation.policy import Policy
from distil.conversation.session.backlog import Backlog
from distil.conversation.session.pool import Pool
from distil.conversation.session.restoring import restore
from distil.conversation.session.session import Session, Shared
from distil.conversation.tools.definitions import Provider
from distil.conversation.tools.guard import check_call
from distil.conversation.tools.toolbox import Toolbox
from distil.core import expansion
from distil.core.archive import Archive
from distil.kinds.kind import Hints, Kind
from distil.pipeline import Pipeline
from distil.repository.reader import FileReader
from distil.repository.root import Root
from distil.repository.tree import Progress
from distil.store.protocol import Store
from distil.store.settings import open_store
from distil.threads import in_thread
from distil.tokens import estimate_tokens
from distil.unwrap.document import Original
from distil.values import Digest, Level, TokenCounter, check_window


class Distiller:
    """Safe to share between threads. With a `root`, the agent's tools can read files under it."""

    def __init__(
        self,
        *,
        store: Store | None = None,
        policy: Policy | None = None,
        count_tokens: TokenCounter | None = None,
        root: str | os.PathLike[str] | None = None,
        allow_paths: Sequence[str] = (),
        kinds: Iterable[Kind] = (),
        on_event: Listener | None = None,
        cache_mb: float = 1024,
    ) -> None:
        self.store = open_store() if store is None else store
        self.policy = policy or Policy()
        self.count_tokens = count_tokens or estimate_tokens
        backlog = Backlog(self.store)
        self._archive = Archive(backlog)
        self._pipeline = Pipeline(self._archive, self.count_tokens, kinds, on_event)
        confined = None if root is None else Root(root, allow_paths)
        self._files = FileReader(self._pipeline, confined)
        self.root = confined.folder if confined else None
        self.toolbox = Toolbox(self._pipeline, self._files, self.policy)
        self._shared = Shared(self._pipeline, backlog, self.toolbox, Warnings())
        self._pool = Pool(cache_mb * 2**20)
        self._server_histories = ServerHistories()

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
        hints = Hints(None if path is None else os.fspath(path), focus, row, level)
        return self._pipeline.digest(Original(text), hints, budget)

    def expand(
        self,
        handle: str,
        *,
        lines: expansion.Lines | None = None,
        symbol: str | None = None,
        grep: str | None = None,
        sql: str | None = None,
    ) -> str:
        """The original, one fold, some lines, one definition, what matches, or a query's rows."""
        return self._pipeline.expand(handle, lines, symbol, grep, sql).text

    @property
    def savings(self) -> Savings:
        """Of all that it has handled."""
        return self._pipeline.accounts.savings(self.count_tokens(self.toolbox.spelled_expand))

    def conversation(self, task: str | None = None) -> Conversation:
        """A conversation to pass tool results to, one at a time."""
        conversation = Conversation(self._shared, self.policy)
        if task:
            conversation.said(task)
        return conversation

    def digest_messages(self, messages: Iterable[Any], *, window: int | None = None) -> list[Any]:
        """A new list of the same shape, with tool results digested. Call it before each request.

        With a `window`, in tokens, old steps are compacted whenever the history would pass it.
        """
        return self.digest_format(listed(messages), PROVIDERS, window=window)

    def digest_format(
        self,
        messages: Sequence[Any],
        form: Format,
        *,
        window: int | None = None,
        instructions: object = None,
        references: bool = True,
        is_sent: bool = True,
    ) -> list[Any]:
        """`digest_messages` for any format. `instructions`, sent apart, count in the window.

        Messages that are only to be measured, and not sent, make no events yet.
        """
        check_window(window)
        form = format_for(self.policy, form)
        given = ParsedMessages(messages, form, instructions)
        if earlier := self._server_histories.before(given):
            # What else the server holds, or has dropped, is unknown.
            given, window, references = ParsedMessages([*earlier, *messages], form), None, False
        policy = self.policy if references else replace(self.policy, references=False)
        known = self._pool.take(
            given, lambda each: each.policy == policy and each.continues_in(given)
        )
        session = known or Session(self._shared, policy)
        digested = session.send(given, window, is_sent=is_sent)
        self._pool.put(session, given, is_new=known is None)
        return digested[len(earlier) :]

    def remember(self, response: object) -> None:
        """Where the server holds the history, give it each response, so that it knows the calls."""
        self._server_histories.remember(response)

    def detached(self, name: str) -> Detached:
        """For hooks and proxies: a conversation, by its name, whose history cannot be seen."""
        return Detached(self._shared, self.policy, name)

    def restore(self, messages: Iterable[Any]) -> list[Any]:
        """The whole original history, from what `digest_messages` returned for it."""
        return restore(list(messages), format_for(self.policy), self._archive)

    def inspect_skeleton(
        self,
        path: str | os.PathLike[str],
        *,
        budget: int | None = None,
        focus: str | None = None,
        level: Level = "signatures",
        progress: Progress | None = None,
    ) -> str:
        """The skeleton of a file or of a whole directory, within `budget` tokens."""
        return self._files.inspect_skeleton(path, Hints(focus=focus, level=level), budget, progress)

    def view_file(
        self,
        path: str | os.PathLike[str],
        start: int | None = None,
        end: int | None = None,
        *,
        symbol: str | None = None,
    ) -> str:
        """Exact lines, each after its number and a tab."""
        return self._files.view_file(path, start, end, symbol)

    def build_prompt(
        self, path: str | os.PathLike[str], task: str, *, lines: expansion.Lines | None = None
    ) -> str:
        """A prompt that asks for a diff, around a skeleton with the task's functions open."""
        return self._files.build_prompt(path, task, lines)

    def tools(self, provider: Provider, *, prefix: str = "") -> list[dict[str, Any]]:
        """The agent's tools in a provider's format. Declare them from the first request on."""
        return self.toolbox.definitions(provider, prefix)

    def call_tool(self, name: str, arguments: object) -> str:
        """Run one of `tools()` with a model's arguments, a mapping or JSON text."""
        return self.toolbox.call(name, arguments).text

    def call_in_shell(self, command: str) -> str | None:
        """The answer to a command that is only `distil expand`; None for any other."""
        answer = self.toolbox.call_in_shell(command)
        return answer.text if answer else None

    def check_call(self, tool: str, arguments: object, *, folder: str = "") -> str | None:
        """The write guard for any tool call: a message for the model if it must not run."""
        return check_call(tool, arguments, self.policy, folder)

    adigest = in_thread(digest)
    aexpand = in_thread(expand)
    adigest_messages = in_thread(digest_messages)
    acall_tool = in_thread(call_tool)

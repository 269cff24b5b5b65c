"""Results that come one at a time, perhaps each to a new process, with no sight of the history.

What little must be known of the conversation is in the store, under its name.
"""

from __future__ import annotations

import json
from dataclasses import replace
from typing import NamedTuple

from distil.conversation.calls import interpret
from distil.conversation.conversation import Conversation, Shared
from distil.conversation.policy import Policy
from distil.core.archive import fingerprint, to_bytes
from distil.credentials import holds_credentials
from distil.values import Digest

_LONGEST_TASK = 4000  # characters
_MOST_STATES = 1 << 16


class State(NamedTuple):
    compactions: int = 0
    task: str = ""


class Detached:
    """It never refers back, since the harness may clear old results unseen."""

    def __init__(self, shared: Shared, policy: Policy, name: str) -> None:
        self._shared = shared
        self._policy = replace(policy, references=False)
        self._store = shared.pipeline.archive.store
        self._name = name
        self._count = self._count_states()
        stored = self._count and self._store.get(self._key(self._count - 1))
        self._state = State(*json.loads(stored)) if stored else State()

    def said(self, words: str) -> None:
        self._change(
            self._state._replace(task="" if holds_credentials(words) else words[:_LONGEST_TASK])
        )

    def forget(self) -> None:
        self._change(self._state._replace(compactions=self._state.compactions + 1))

    def note(self, fact: str) -> None:
        self._store.add({self._key(fact): b""}, sync=False)

    def knows(self, fact: str) -> bool:
        return self._store.get(self._key(fact)) is not None

    def digest(
        self,
        text: str,
        tool: str,
        arguments: object,
        call_id: str,
        *,
        may_hide: bool = True,
        budget: int | None = None,
    ) -> Digest:
        """A call that is repeated after a view hid part of its result gets all of it."""
        call = interpret(tool, arguments).identity
        withheld = self._key(self._state.compactions, call, text)
        may_hide = may_hide and self._store.get(withheld) in (None, to_bytes(call_id))
        policy = self._policy if may_hide else replace(self._policy, hide_nothing=True)
        if budget:  # one that the user has set comes first
            policy = replace(policy, tool_budgets={"*": policy.budget_of(tool) or budget})
        conversation = Conversation(self._shared, policy, f"{self._name} {call_id}")
        conversation.said(self._state.task)
        digest = conversation.digest(text, tool=tool, arguments=arguments)
        if digest.folds:
            self._store.add({withheld: to_bytes(call_id)}, sync=False)
        return digest

    def _key(self, *parts: object) -> str:
        return "detached:" + fingerprint(to_bytes(json.dumps([self._name, *parts])))

    def _change(self, state: State) -> None:
        """Entries are written once, so each state is a new one."""
        while self._store.add({self._key(self._count): json.dumps(state).encode()}, sync=False):
            self._count += 1
        self._count, self._state = self._count + 1, state

    def _count_states(self) -> int:
        low, high = 0, _MOST_STATES
        while low < high:
            middle = (low + high) // 2
            low, high = (
                (low, middle) if self._store.get(self._key(middle)) is None else (middle + 1, high)
            )
        return low

"""Results that come one at a time, perhaps each to a new process, with no sight of the history.

What little must be known of the conversation is in the store, under its name.
"""

from __future__ import annotations

import json
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from distil.conversation.calls import interpret
from distil.conversation.messages.parts import Call, Said
from distil.conversation.policy import Policy
from distil.conversation.session.session import Session, Shared
from distil.core.archive import fingerprint, to_bytes
from distil.values import Digest


class Truncation(NamedTuple):
    """Of a result that the harness would have cut short."""

    preview: str  # that the model would have had
    budget: int


class Detached:
    """It never refers back, since the harness may clear old results unseen."""

    def __init__(self, shared: Shared, policy: Policy, name: str) -> None:
        self._shared = shared
        self._policy = replace(policy, references=False)
        self._store = shared.pipeline.archive.store
        self._name = name
        self.task = ""

    def note(self, *fact: object) -> None:
        self._store.add({self._key(*fact): b""}, sync=False)

    def knows(self, *fact: object) -> bool:
        return self._store.get(self._key(*fact)) is not None

    def forget(self) -> None:
        self.note("compaction", self._compactions())

    def digest(
        self,
        text: str,
        call: Call,
        *,
        may_hide: bool = True,
        cut: Truncation | None = None,
        is_shown: bool = True,
    ) -> Digest | None:
        """A call that is repeated after a view hid part of its result gets all of it.

        None where that is more than the harness would take. A view that may not be what
        the model is shown counts as saving nothing.
        """
        identity, call_id = interpret(call.tool, call.arguments).identity, to_bytes(str(call.id))
        withheld, policy = self._key(self._compactions(), identity, text), self._policy
        if not may_hide or self._store.get(withheld) not in (None, call_id):
            if cut:
                return None
            policy = replace(policy, hide_nothing=True)
        elif cut:
            policy = replace(policy, tool_budgets={"*": policy.budget_of(call.tool) or cut.budget})
        session = Session(self._shared, policy, f"{self._name} {call.id}", (Said(self.task, True),))
        digest = session.answer(call, text, failed=False)
        session.events.report(cut.preview if cut else None if is_shown else digest.text)
        if digest.folds:
            self._store.add({withheld: call_id}, sync=False)
        return digest

    def _compactions(self) -> int:
        return next(number for number in count() if not self.knows("compaction", number))

    def _key(self, *parts: object) -> str:
        return "detached:" + fingerprint(to_bytes(json.dumps([self._name, *parts])))

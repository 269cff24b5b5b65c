"""Follows a history request by request, and compacts it wherever one would not fit.

All that it does depends only on what has been sent, so a caller that keeps the originals and one
that keeps what was sent are given the same.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from distil.conversation.calls import as_mapping
from distil.conversation.compaction.compact import Changes, Compaction, bound_reasoning
from distil.conversation.compaction.steps import is_models, older_tokens, steps_of
from distil.conversation.compaction.stretches import index_key
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import BlockRole, Call, Part, Result, is_of
from distil.conversation.messages.sizes import tokens_of
from distil.conversation.policy import Policy
from distil.conversation.session import ledger
from distil.conversation.session.batch import Batch
from distil.conversation.session.history import History
from distil.conversation.session.outbox import Outbox
from distil.conversation.session.records import Records
from distil.conversation.session.shelf import Shelf
from distil.conversation.tools.search import Compacted, entries_in, reachable
from distil.conversation.tools.toolbox import NEEDS_CONVERSATION, Toolbox
from distil.core.archive import fingerprint, to_bytes
from distil.errors import StoreError
from distil.pipeline import Pipeline
from distil.tokens import estimate_tokens

_KEPT_SHARE = 0.6  # of the room that can be freed, what a compaction leaves in use
_BY_ESTIMATE = 0.92  # of the window is used; over many texts, the estimate's errors mostly cancel
_NEAR = 0.75  # of the window; from here on, requests are recorded
_MOST_ROUNDS = 8  # since results that referred to folded ones grow again
_log = logging.getLogger("distil")


class Window:
    def __init__(
        self,
        size: int,
        new_history: Callable[[], History],
        pipeline: Pipeline,
        policy: Policy,
        records: Records,
        tools: Toolbox,
    ) -> None:
        self.size = size
        self._limit = size * (_BY_ESTIMATE if pipeline.count_tokens is estimate_tokens else 1)
        self._archive = pipeline.archive
        self._accounts = pipeline.accounts
        self._count = pipeline.count_tokens
        self._count_again = lru_cache(maxsize=64)(self._count)  # instructions, on every turn
        self._policy = policy
        self._records = records
        self._tools = tools
        self._shelf = Shelf(pipeline.archive)
        self._outbox = Outbox(new_history, self._count)
        self._has_compacted = False
        self._was_sent = False  # the request that the latest step answers
        self._has_stray_reasoning = False  # signed for some other request

    @property
    def history(self) -> History:
        return self._outbox.history

    def continues_in(self, given: ParsedMessages) -> bool:
        outbox = self._outbox
        is_known = outbox.is_as_taken(given) or outbox.is_as_sent(given)
        return is_known and not self.history.is_in_doubt

    def renew(self) -> bool:
        """False if it must start again, to make anew what has been pruned."""
        return self._shelf.renew()

    def entries(self) -> list[Compacted]:
        """Of what is compacted, the oldest first."""
        return [entry for item in self._outbox.items for entry in entries_in(item)]

    def prepare(self, given: ParsedMessages) -> list[Any]:
        """The messages to send. They must continue those that it has had."""
        outbox = self._outbox
        if not outbox.is_as_taken(given):
            outbox.take_back()
        is_new, go_back = not outbox.items, outbox.checkpoint(given)
        if not self._advance(given, Batch(self._archive)):
            go_back()  # each result then finds out for itself whether it can be stored
            self._advance(given, None)
        if is_new and not self._has_compacted:
            self._adopt_entries()
        if (tokens := self._tokens(given)) > self.size:
            _log.warning(
                "the request has about %d tokens and does not fit the window of %d. What is left"
                " cannot be folded: the system prompt, the user's words, the last step, exempt"
                " results, the provider's own blocks, and a line for each turn of the user",
                tokens,
                self.size,
            )
        return outbox.messages(given)

    def _advance(self, given: ParsedMessages, batch: Batch | None) -> bool:
        """False if the batch could not be written."""
        outbox = self._outbox
        outbox.batch = batch
        self.history.begin(batch)
        self.history.renew()
        for position in range(len(outbox.taken), len(given.parts)):
            part = given.parts[position]
            self._watch_reasoning(part)
            outbox.take(given, self._answer_to_search(part))
            if position + 1 < len(given.parts) and given.opens_message(position + 1):
                self._settle(given, is_last=False)
        self._settle(given, is_last=True)
        if self._is_recorded(given):
            self._record(ledger.REQUEST, b"")
        self.history.end()
        if batch:
            batch.flush(sync=True)
        return not (batch and batch.has_failed)

    def _watch_reasoning(self, part: Part) -> None:
        if self._has_compacted:
            if is_models(part) and not is_models(self._outbox.items[-1].part):
                self._was_sent = self._has_record(ledger.REQUEST)
            self._has_stray_reasoning |= (
                is_of(part, BlockRole.BOUND_REASONING) and not self._was_sent
            )

    def _answer_to_search(self, part: Part) -> Part | None:
        """Whoever runs the tool may not know whose call it is. Here, the history says."""
        if not (isinstance(part, Result) and NEEDS_CONVERSATION in part.text[:400]):
            return None
        calls = (item.part for item in reversed(self._outbox.items))
        call = next((c for c in calls if isinstance(c, Call) and c.id == part.call_id), None)
        if call is None or not (entries := self.entries()):
            return None
        in_shell = self._tools.call_in_shell(as_mapping(call.arguments).get("command"), entries)
        answer = in_shell or self._tools.call(call.tool, call.arguments, entries)
        return part._replace(text=answer.text)

    def _tokens(self, given: ParsedMessages) -> int:
        end = self._outbox.end(given)
        instructions = (part for part, place in given.instructions if int(place[0]) < end)
        return self._outbox.tokens + sum(tokens_of(i, self._count_again) for i in instructions)

    def _is_recorded(self, given: ParsedMessages) -> bool:
        return self._has_compacted or self._tokens(given) > _NEAR * self._limit

    def _record(self, topic: str, value: bytes) -> None:
        key = self._outbox.trail.key(topic)
        (self._outbox.batch or self._records).add({key: value})
        self._shelf.use([key])

    def _has_record(self, topic: str) -> bool:
        with suppress(StoreError):
            return self._archive.store.get(self._outbox.trail.key(topic)) is not None
        return False

    def _settle(self, given: ParsedMessages, *, is_last: bool) -> None:
        """Make a request fit, at a point where the caller could have sent one."""
        if not self._is_recorded(given):
            return
        before, is_new = self._tokens(given), False
        try:
            for rounds in range(_MOST_ROUNDS):
                if self._repeat_compaction(given):
                    is_new |= is_last
                    continue
                if not (changes := self._changes(given, rounds, is_last=is_last)):
                    break
                self._commit(given, changes)
                is_new = True
        except StoreError as error:
            if is_last:
                _log.warning("made no compaction: %s", error)
        self._shelf.discard()
        if is_new:
            self._accounts.compaction(before, self._tokens(given))

    @property
    def _plan_key(self) -> str:
        exempt = repr((self._policy.exempt_tools, self._policy.exempt_paths))
        return self._outbox.trail.key(f"compaction-{self.size}-{fingerprint(to_bytes(exempt))[:8]}")

    def _repeat_compaction(self, given: ParsedMessages) -> bool:
        """As it was done before, perhaps by another version, or beside another system prompt."""
        if not (record := self._archive.store.get(self._plan_key)):
            return False
        changes, keys = ledger.read_plan(record, self._outbox.items)
        if not self._shelf.has_all(keys):
            return False
        self._shelf.use([self._plan_key, *keys])
        self._apply(given, changes)
        return True

    def _changes(self, given: ParsedMessages, rounds: int, *, is_last: bool) -> Changes:
        items, tokens = self._outbox.items, self._tokens(given)
        is_due = tokens > self._limit and (is_last or not self._has_record(ledger.REQUEST))
        if is_due or rounds == 1:
            fixed = tokens - older_tokens(items)
            goal = fixed + _KEPT_SHARE * max(0, self._limit - fixed)
            if is_due or tokens > (goal + self._limit) / 2:
                steps = steps_of(items, self._policy)
                compaction = Compaction(items, steps, self._shelf, self._count, self._limit)
                if changes := compaction.changes(tokens - goal, tokens - self._limit):
                    return changes
        return (
            dict.fromkeys(bound_reasoning(items)) if is_last and self._has_stray_reasoning else {}
        )

    def _commit(self, given: ParsedMessages, changes: Changes) -> None:
        self._shelf.commit({self._plan_key: ledger.plan_record(changes, self._shelf.pending)})
        self._apply(given, changes)

    def _apply(self, given: ParsedMessages, changes: Changes) -> None:
        outbox = self._outbox
        before = outbox.messages(given)
        stay = [(n, i.part) for n, i in enumerate(outbox.items) if changes.get(n, i) is not None]
        self._has_compacted, self._has_stray_reasoning, self._was_sent = True, False, False
        outbox.change(given, changes)
        topic = ledger.undo_topic(outbox.last_message)
        if self._has_record(topic):
            self._shelf.use([outbox.trail.key(topic)])
        elif given.form.is_json(before):
            # A view that referred to what went has changed too.
            remade = {n: now.part for (n, was), now in zip(stay, outbox.items) if now.part != was}
            self._record(topic, ledger.undo_record(before, given.form, {**changes, **remade}))

    def _adopt_entries(self) -> None:
        """Those that another process compacted are in use too."""
        with suppress(StoreError):
            for (handle, _), _ in reachable(self._archive, self.entries()):
                self._shelf.use([handle, index_key(handle)])
            self._shelf.renew()

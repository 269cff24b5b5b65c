"""Follows a history request by request, and compacts it wherever one would not fit.

All that it does depends only on what has been sent, so a caller that keeps the originals and one
that keeps what was sent are given the same.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from distil.conversation.batch import Batch
from distil.conversation.calls.pairing import Asked
from distil.conversation.events import Call, Other, Part, Result, Said
from distil.conversation.history import History, snapshot
from distil.conversation.policy import Policy
from distil.conversation.records import Records
from distil.conversation.sending import Sent
from distil.conversation.tools import NEEDS_CONVERSATION, Toolbox
from distil.conversation.window import ledger
from distil.conversation.window.compaction import Changes, Compaction, bound_reasoning
from distil.conversation.window.ledger import Trail
from distil.conversation.window.request import Given
from distil.conversation.window.search import Place, places_in, reachable
from distil.conversation.window.shelf import Shelf
from distil.conversation.window.sizes import spelled, tokens_of
from distil.conversation.window.steps import BOUND, Item, is_models, is_users, steps_of
from distil.conversation.window.stretches import index_key
from distil.errors import StoreError
from distil.pipeline import Pipeline
from distil.tokens import estimate_tokens

_KEPT_SHARE = 0.6  # of the room that can be freed, what a compaction leaves in use
_BY_ESTIMATE = 0.92  # of the window is used; over many texts, the estimate's errors mostly cancel
_NEAR = 0.75  # of the window; from here on, requests are recorded
_MOST_ROUNDS = 8  # since results that referred to folded ones grow again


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
        self._new_history = new_history
        self._archive = pipeline.archive
        self._count = pipeline.count_tokens
        self._count_again = lru_cache(maxsize=64)(self._count)  # instructions, on every turn
        self._policy = policy
        self._records = records
        self._tools = tools
        self._shelf = Shelf(pipeline.archive)
        self.history = new_history()
        self._given: list[Part] = []  # by the caller, so far
        self._items: list[Item] = []
        self._dropped: list[int] = []  # positions of blocks that are gone from messages that stay
        self._tokens = 0
        self._trail = Trail()
        self._has_compacted = False
        self._has_stray_reasoning = False  # signed for a request that we did not send
        self._was_sent = False  # the request that the latest step answers
        self._batch: Batch | None = None

    def continues_in(self, given: Given) -> bool:
        return not self.history.is_in_doubt and (
            self._is_as_given(given) or self._is_as_sent(given)
        )

    def _is_as_given(self, given: Given) -> bool:
        return given.parts[: len(self._given)] == self._given

    def _is_as_sent(self, given: Given) -> bool:
        return given.parts[: len(self._items)] == [item.part for item in self._items]

    def prepare(self, given: Given) -> list[Any]:
        """The messages to send. They must continue those that it has had."""
        if not self._is_as_given(given):
            self._items = [
                item._replace(position=n, is_edited=False) for n, item in enumerate(self._items)
            ]
            self._given, self._dropped = [item.part for item in self._items], []
        self._shelf.renew()
        before = self._items[:], self._dropped[:], len(self._given)
        if not self._advance(given, Batch(self._archive)):
            # Each result then finds out for itself whether it can be stored.
            self._items, self._dropped, done = before
            del self._given[done:]
            self._batch = None
            self._start_history(given)
            self._advance(given, None)
        if not before[0]:
            self._adopt_entries()
        if (tokens := self._size(given)) > self.size:
            _warn(
                f"the request has about {tokens:,} tokens, over the window of {self.size:,}: the"
                " system prompt, the user's words, the last step and exempt results are not folded"
            )
        return given.sent(self._items, self._dropped, len(given.messages))

    def places(self) -> list[Place]:
        """Of what is compacted, the oldest first."""
        return [place for item in self._items for place in _places(item)]

    def _advance(self, given: Given, batch: Batch | None) -> bool:
        """False if the batch could not be written."""
        self._batch = batch
        self.history.begin(batch)
        self.history.renew()
        total = len(given.parts)
        for position in range(len(self._given), total):
            self._take(given, position)
            is_last = position + 1 == total
            ends_message = is_last or given.message_of(position + 1) != given.message_of(position)
            if ends_message and not is_last and not is_models(given.parts[position]):
                self._settle(given, is_last=False)
        self._settle(given, is_last=True)
        if self._is_recorded(given):
            (batch or self._records).add({self._trail.key("request"): b""})
        return self._end_batch()

    def _end_batch(self) -> bool:
        self.history.end()
        if self._batch:
            self._batch.flush(sync=True)
        return not (self._batch and self._batch.has_failed)

    def _take(self, given: Given, position: int) -> None:
        part, place = given.found[position]
        if isinstance(part, Call):
            part = part._replace(arguments=snapshot(part.arguments))
        self._given.append(part)
        opens_step = is_models(part) and not (self._items and is_models(self._items[-1].part))
        if opens_step and self._has_compacted:
            self._was_sent = self._has_record("request")
        self._has_stray_reasoning |= part == BOUND and self._has_compacted and not self._was_sent
        opens = position == 0 or given.message_of(position - 1) != place[0]
        item = Item(part, position, 0, opens, len(place) > 1)
        if isinstance(part, Result) and (answer := self._answer_to_search(part)):
            item = item._replace(part=part._replace(text=answer), is_edited=True)
        self._append(item, self.history.follow)

    def _append(self, item: Item, follow: Callable[[Any], Asked | Sent | None]) -> None:
        part = item.part
        known = None if isinstance(part, Other) else follow(part)
        if isinstance(known, Sent) and isinstance(part, Result) and known.text != part.text:
            item = item._replace(part=part._replace(text=known.text), tokens=0, is_edited=True)
        item = item._replace(
            tokens=item.tokens or tokens_of(item.part, self._count),
            asked=known if isinstance(known, Asked) else None,
            sent=known if isinstance(known, Sent) else None,
        )
        self._items.append(item)
        self._tokens += item.tokens
        self._trail.add(item.part)

    def _answer_to_search(self, result: Result) -> str | None:
        """A tool's caller may not know whose call it is. Here, the history says."""
        if NEEDS_CONVERSATION not in result.text[:400] or not (places := self.places()):
            return None
        calls = (item.part for item in reversed(self._items) if isinstance(item.part, Call))
        call = next((call for call in calls if call.id == result.call_id), None)
        if self._batch:
            self._batch.flush()
        return call and self._tools.call(call.tool, call.arguments, places)

    def _size(self, given: Given) -> int:
        end = self._end(given)
        instructions = (part for part, place in given.instructions if int(place[0]) < end)
        return self._tokens + sum(tokens_of(part, self._count_again) for part in instructions)

    def _end(self, given: Given) -> int:
        """How many of the messages it has had."""
        done = len(self._given)
        return given.message_of(done) if done < len(given.parts) else len(given.messages)

    def _is_recorded(self, given: Given) -> bool:
        return self._has_compacted or self._size(given) > _NEAR * self._limit

    def _has_record(self, topic: str) -> bool:
        with suppress(StoreError):
            return self._archive.store.get(self._trail.key(topic)) is not None
        return False

    def _settle(self, given: Given, *, is_last: bool) -> None:
        """Make a request fit, at a point where the caller could have sent one."""
        try:
            for done in range(_MOST_ROUNDS if self._is_recorded(given) else 0):
                if not (
                    self._repeat_compaction(given) or self._compact(given, done, is_last=is_last)
                ):
                    break
        except StoreError as error:
            self._shelf.discard()
            if is_last:
                _warn(f"made no compaction: {error}")

    def _repeat_compaction(self, given: Given) -> bool:
        """As it was done before, perhaps by another version, or beside another system prompt."""
        key = self._trail.key(f"compaction-{self.size}")
        if not (record := self._archive.store.get(key)):
            return False
        changes, keys = ledger.read_plan(record, self._items)
        if not self._shelf.has_all(keys):
            return False
        self._shelf.use([key, *keys])
        self._apply(given, changes)
        return True

    def _compact(self, given: Given, rounds: int, *, is_last: bool) -> bool:
        size = self._size(given)
        is_due = size > self._limit and (is_last or not self._has_record("request"))
        changes: Changes = {}
        if is_due or rounds == 1:
            steps = steps_of(self._items, self._policy)
            older = sum(self._items[index].tokens for step in steps[:-1] for index in step.own)
            fixed = size - older
            goal = fixed + _KEPT_SHARE * max(0, self._limit - fixed)
            if is_due or size > (goal + self._limit) / 2:
                compaction = Compaction(self._items, steps, self._shelf, self._count, self._limit)
                changes = compaction.changes(size - goal, size - self._limit)
        if is_last and self._has_stray_reasoning and not changes:
            changes = dict.fromkeys(bound_reasoning(self._items))
        if not changes:
            self._shelf.discard()
            return False
        self._commit(given, changes)
        return True

    def _commit(self, given: Given, changes: Changes) -> None:
        sent = given.sent(self._items, self._dropped, self._end(given))
        plan = ledger.plan_record(changes, self._shelf.pending)
        self._shelf.commit({self._trail.key(f"compaction-{self.size}"): plan})
        found = Given(sent, given.form.read(sent), given.form).found
        undo = ledger.undo_record(sent, found, changes) if given.form.is_json else b""
        self._apply(given, changes)
        if undo:
            self._shelf.use([self._trail.key(ledger.UNDO)])
            (self._batch or self._records).add({self._trail.key(ledger.UNDO): undo})

    def _apply(self, given: Given, changes: Changes) -> None:
        kept = []
        for index, item in enumerate(self._items):
            if index not in changes:
                kept.append(item)
            elif (new := changes[index]) is not None:
                kept.append(item._replace(part=new, tokens=0, is_edited=True))
            elif item.part == BOUND:
                self._dropped.append(item.position)
        messages = {given.message_of(item.position) for item in kept}
        self._dropped = [at for at in self._dropped if given.message_of(at) in messages]
        self._items = kept
        self._has_compacted, self._has_stray_reasoning = True, False
        self._start_history(given)

    def _start_history(self, given: Given) -> None:
        """From the messages as they are now sent, so that nothing refers to what has gone."""
        earlier, items = self.history, self._items
        earlier.end()
        if self._batch:
            self._batch.flush()
        sent = given.sent(items, self._dropped, self._end(given))
        found = Given(sent, given.form.read(sent), given.form).found
        self.history, self._items, self._tokens, self._trail = self._new_history(), [], 0, Trail()
        self.history.begin(self._batch)
        for index, (item, (part, place)) in enumerate(zip(items, found)):
            part = (
                part._replace(arguments=snapshot(part.arguments))
                if isinstance(part, Call)
                else part
            )
            opens = index == 0 or found[index - 1][1][0] != place[0]
            self._append(item._replace(part=part, opens_message=opens), self.history.repeat)
        self.history.digests, self.history.expansions = earlier.digests, earlier.expansions

    def _adopt_entries(self) -> None:
        """Those that another process compacted are in use too."""
        with suppress(StoreError):
            for (handle, _), _ in reachable(
                self._archive, [] if self._has_compacted else self.places()
            ):
                self._shelf.use([handle, index_key(handle)])
            self._shelf.renew()


def _places(item: Item) -> Iterator[Place]:
    part = item.part
    asked = item.asked or (item.sent and item.sent.arrival.call)
    label = (
        " ".join([asked.tool, *(text[:120] for _, text in asked.request.texts)])
        if asked
        else "said"
    )
    if isinstance(part, Call):
        yield from places_in(spelled(part.arguments), label)
    elif isinstance(part, (Said, Result)) and not is_users(part):
        yield from places_in(part.text, label)


def _warn(message: str) -> None:
    logging.getLogger("distil").warning("%s", message)

"""The parts of a history as they are sent, in step with those that the caller gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.compaction.steps import Item
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import BlockRole, Call, Other, Part, Result, is_of
from distil.conversation.messages.providers.fields import Place, replaced, value_at
from distil.conversation.messages.sizes import tokens_of
from distil.conversation.session.batch import Batch
from distil.conversation.session.history import History, snapshot
from distil.conversation.session.ledger import Trail
from distil.conversation.session.sending import SentResult
from distil.values import TokenCounter


class Outbox:
    def __init__(self, new_history: Callable[[], History], count: TokenCounter) -> None:
        self._new_history = new_history
        self._count = count
        self.history = new_history()
        self.batch: Batch | None = None
        self.taken: list[Part] = []  # from the caller, so far
        self.items: list[Item] = []
        self.tokens = 0
        self.trail = Trail()
        self.last_message = 0  # its index after the opening, as of the latest change
        self._dropped: list[int] = []  # positions of blocks that are gone from messages that stay

    def is_as_taken(self, given: ParsedMessages) -> bool:
        return given.parts[: len(self.taken)] == self.taken

    def is_as_sent(self, given: ParsedMessages) -> bool:
        return given.parts[: len(self.items)] == [item.part for item in self.items]

    def take_back(self) -> None:
        """The caller has kept what was sent, in place of what it gave."""
        self.items = [i._replace(position=n, is_edited=False) for n, i in enumerate(self.items)]
        self.taken, self._dropped = [item.part for item in self.items], []

    def checkpoint(self, given: ParsedMessages) -> Callable[[], None]:
        """A way back to how it is now."""
        items, dropped, done = self.items[:], self._dropped[:], len(self.taken)
        digests, unreported = len(self.history.digests), len(self.history.unreported)

        def go_back() -> None:
            del self.history.digests[digests:]
            self.history.unreported.go_back(unreported)
            self.items, self._dropped, self.batch = items, dropped, None
            del self.taken[done:]
            self._start_history(given)

        return go_back

    def end(self, given: ParsedMessages) -> int:
        """How many of the messages it has taken."""
        done = len(self.taken)
        return given.message_of(done) if done < len(given.parts) else len(given.messages)

    def take(self, given: ParsedMessages, instead: Part | None = None) -> None:
        """The next part."""
        position = len(self.taken)
        part = _unshared(given.parts[position])
        self.taken.append(part)
        has_place = len(given.found[position][1]) > 1
        item = Item(instead or part, position, 0, given.opens_message(position), has_place)
        self._append(item._replace(is_edited=instead is not None))

    def change(self, given: ParsedMessages, changes: Mapping[int, Part | None]) -> None:
        kept = []
        for index, item in enumerate(self.items):
            if index not in changes:
                kept.append(item)
            elif (new := changes[index]) is not None:
                kept.append(
                    item._replace(part=new, tokens=0, is_edited=True, asked=None, sent=None)
                )
            elif is_of(item.part, BlockRole.BOUND_REASONING):
                self._dropped.append(item.position)
        messages = {given.message_of(item.position) for item in kept}
        self._dropped = [at for at in self._dropped if given.message_of(at) in messages]
        self.items = kept
        self._start_history(given)

    def messages(self, given: ParsedMessages) -> list[Any]:
        """They are made from the caller's each time, since it may move its cache markers."""
        end, indexes = self.end(given), (int(place[0]) for _, place in given.instructions)
        messages = {index: given.messages[index] for index in indexes if 0 <= index < end}
        found = [given.found[item.position] for item in self.items]
        messages.update({int(place[0]): given.messages[int(place[0])] for _, place in found})
        for item, each in zip(self.items, found):
            if item.is_edited:
                index = int(each[1][0])
                messages[index] = given.form.put(messages[index], each, item.part)
        for position in sorted(self._dropped, reverse=True):
            index = given.message_of(position)
            messages[index] = _without(messages[index], given.found[position][1][1:])
        return [messages[index] for index in sorted(messages)]

    def _append(self, item: Item) -> None:
        part = item.part
        known = (
            None if isinstance(part, Other) else self.history.follow(part, item.asked or item.sent)
        )
        if isinstance(known, SentResult) and isinstance(part, Result) and known.text != part.text:
            item = item._replace(part=part._replace(text=known.text), tokens=0, is_edited=True)
        item = item._replace(
            tokens=item.tokens or tokens_of(item.part, self._count),
            asked=known if isinstance(known, NumberedCall) else None,
            sent=known if isinstance(known, SentResult) else None,
        )
        self.items.append(item)
        self.tokens += item.tokens
        self.trail.add(item.part)

    def _start_history(self, given: ParsedMessages) -> None:
        """From the messages as they are now sent, so that nothing refers to what has gone."""
        earlier, items = self.history, self.items
        earlier.end()
        if self.batch:
            self.batch.flush()
        sent = ParsedMessages(self.messages(given), given.form)
        self.history, self.items, self.tokens, self.trail = self._new_history(), [], 0, Trail()
        self.last_message = sent.message_of(-1) - sent.opening if items else 0
        self.history.begin(self.batch)
        for index, (item, part) in enumerate(zip(items, sent.parts)):
            if isinstance(part, Call) and part != item.part:  # it was in words that are folded
                item = item._replace(tokens=0, asked=None)
            item = item._replace(part=_unshared(part), opens_message=sent.opens_message(index))
            self._append(item)
        self.history.take_accounts_of(earlier)


def _unshared(part: Part) -> Part:
    return part._replace(arguments=snapshot(part.arguments)) if isinstance(part, Call) else part


def _without(message: Any, place: Place) -> Any:
    blocks = enumerate(value_at(message, place[:-1]))
    return replaced(message, place[:-1], [block for index, block in blocks if index != place[-1]])

"""The history as it is sent: one list of items, in step with the parts that the caller gives."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from typing import Any

from distil.conversation.compaction.entries import entry_in
from distil.conversation.compaction.items import Changes, Item
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import BlockRole, Call, Landmark, Part, Result, Said, is_of
from distil.conversation.messages.prefix_hashes import PrefixHashes
from distil.conversation.messages.providers.fields import Place, replaced, value_at
from distil.conversation.messages.sizes import tokens_of
from distil.conversation.session.journal import Journal
from distil.conversation.session.viewer import Viewer
from distil.values import TokenCounter


class Outgoing:
    def __init__(self, new_viewer: Callable[[], Viewer], journal: Journal) -> None:
        self._new_viewer = new_viewer
        self._journal = journal
        self.given: list[Part] = []  # by the caller, so far
        self._edited: dict[int, Part] = {}  # by position, what is sent in place of a given part
        self._dropped: list[int] = []  # positions of blocks that are gone from messages that stay
        self._matched: Callable[[], ParsedMessages | None] = lambda: None
        self._start_items()

    def _start_items(self) -> None:
        self.viewer = self._new_viewer()
        self.items: list[Item] = []
        self._parts: list[Part] = []  # of the items
        self.hashes = PrefixHashes(self._parts)
        self._counted = self._tokens = 0

    def is_as_given(self, parsed: ParsedMessages) -> bool:
        """A session is asked this before it is chosen, and asks again, so the answer is kept."""
        if self._matched() is not parsed:
            if parsed.parts[: len(self.given)] != self.given:
                return False
            self._matched = weakref.ref(parsed)
        return True

    def is_as_sent(self, parsed: ParsedMessages) -> bool:
        return parsed.parts[: len(self._parts)] == self._parts

    def is_a_mix(self, parsed: ParsedMessages) -> bool:
        """Whether the caller kept some of the views, and the originals of the others."""
        if not len(self.given) == len(self._parts) <= len(parsed.parts):
            return False
        return all(new in old for new, old in zip(parsed.parts, zip(self.given, self._parts)))

    def rebase_on_sent(self, parsed: ParsedMessages) -> None:
        """The caller has passed our output back, so renumber the positions to match it."""
        pairs = list(enumerate(zip(parsed.parts, self._parts)))
        self._edited = {position: sent for position, (given, sent) in pairs if given != sent}
        self.given = [given if n in self._edited else sent for n, (given, sent) in pairs]
        if self.items and self.items[-1].position != len(self.items) - 1:
            self.items = [item._replace(position=n) for n, item in enumerate(self.items)]
        self._dropped = []

    def take(self, parsed: ParsedMessages, instead: Part | None = None) -> Item:
        """Add the caller's next part, or another in its place."""
        position = len(self.given)
        part = _unshared(parsed.parts[position])
        self.given.append(part)
        has_place = len(parsed.found[position][1]) > 1
        item = self._append(
            Item(instead or part, position, parsed.opens_message(position), has_place)
        )
        if item.part is not part:
            self._edited[position] = item.part
        return item

    def tokens(self, count: TokenCounter) -> int:
        """Count the items that have not been counted. With no window, none ever is."""
        for index in range(self._counted, len(self.items)):
            item = self.items[index]
            if not item.tokens:
                self.items[index] = item = item._replace(tokens=tokens_of(item.part, count))
            self._tokens += item.tokens
        self._counted = len(self.items)
        return self._tokens

    def change(self, parsed: ParsedMessages, changes: Changes) -> ParsedMessages:
        """Apply a compaction, and return the messages that it leaves.

        They are followed anew, so nothing refers to what went.
        """
        kept = []
        for index, item in enumerate(self.items):
            if index not in changes:
                kept.append(item)
            elif (new := changes[index]) is not None:
                kept.append(Item(new, item.position, item.opens_message, item.has_place))
                self._edited[item.position] = new
            else:
                self._edited.pop(item.position, None)
                if is_of(item.part, BlockRole.BOUND_REASONING):
                    self._dropped.append(item.position)
        messages = {parsed.message_of(item.position) for item in kept}
        self._dropped = [at for at in self._dropped if parsed.message_of(at) in messages]
        self.items = kept
        sent = ParsedMessages(self.messages(parsed), parsed.form)
        self._start_items()
        for index, (item, part) in enumerate(zip(kept, sent.parts)):
            if isinstance(part, Call) and part != item.part:  # It was in words that are folded.
                item = item._replace(tokens=0, asked=None)
            part = _unshared(part)
            item = self._append(item._replace(part=part, opens_message=sent.opens_message(index)))
            if item.part is not part:
                self._edited[item.position] = item.part
        return sent

    def messages(self, parsed: ParsedMessages) -> list[Any]:
        """They are made from the caller's each time, since it may move its cache markers."""
        messages = parsed.with_parts(sorted(self._edited.items()))
        del messages[parsed.messages_before(len(self.given)) :]
        if len(self.items) == len(self.given):
            return messages
        for position in sorted(self._dropped, reverse=True):
            index = parsed.message_of(position)
            messages[index] = _without(messages[index], parsed.found[position][1][1:])
        staying = {parsed.message_of(item.position) for item in self.items}
        staying.update(int(place[0]) for _, place in parsed.instructions)
        return [message for index, message in enumerate(messages) if index in staying]

    def _append(self, item: Item) -> Item:
        part = item.part
        if isinstance(part, Result):
            sent = self.viewer.answered(part, item.sent)
            if sent.text == part.text:
                item = item._replace(sent=sent)
            else:
                item = item._replace(part=part._replace(text=sent.text), tokens=0, sent=sent)
        elif isinstance(part, Call):
            item = item._replace(asked=self.viewer.called(part, item.asked))
        elif isinstance(part, Said):
            self.viewer.said(part)
        elif isinstance(part, Landmark):
            self.viewer.passed(part)
        if entry := entry_in(item.part, self._journal):
            item = item._replace(entry=entry)
        self.items.append(item)
        self._parts.append(item.part)
        return item


def _unshared(part: Part) -> Part:
    return part._replace(arguments=_snapshot(part.arguments)) if isinstance(part, Call) else part


def _snapshot(value: object) -> object:
    """A copy that later edits to a message do not reach. Strings are shared."""
    if isinstance(value, (dict, Mapping)):
        return {key: _snapshot(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = map(_snapshot, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return value


def _without(message: Any, place: Place) -> Any:
    blocks = enumerate(value_at(message, place[:-1]))
    return replaced(message, place[:-1], [block for index, block in blocks if index != place[-1]])

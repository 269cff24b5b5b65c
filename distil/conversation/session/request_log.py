"""The records of which compactions each request had, so that any process makes the same ones.

A request's record is kept under the hash of its parts, and names its latest `Cut`, which is one
compaction as it is stored. Each cut names the one before it. So a replay counts no tokens, and
a new system prompt or window moves no old cut.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from distil.conversation.compaction.items import Changes, Item
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Call, Part, Result, Said
from distil.conversation.messages.prefix_hashes import PrefixHashes
from distil.conversation.messages.providers.fields import as_json
from distil.conversation.policy import Policy
from distil.conversation.session.journal import Journal, versions
from distil.core.archive import fingerprint, is_handle, to_bytes
from distil.errors import DistilError


class Request(NamedTuple):
    position: int  # how many parts the caller gave
    window: int | None
    last_cut: str | None  # its key


NO_REQUEST = Request(0, None, None)


class Cut(NamedTuple):
    """One compaction, as it is stored."""

    previous: str | None  # the key of the cut before it
    position: int  # how many parts the caller had given
    spelled_changes: list[list[Any]]  # each an item's index, and its new value unless it goes
    stored: list[str]  # the keys of what its entries lead to

    @classmethod
    def of(cls, previous: str | None, position: int, changes: Changes, stored: list[str]) -> Cut:
        spelled = [[index, *_value_of(new)] for index, new in changes.items()]
        return cls(previous, position, spelled, stored)

    @property
    def record(self) -> bytes:
        return json.dumps(self, default=as_json).encode()

    @property
    def key(self) -> str:
        return f"cut:{fingerprint(self.record)}"

    def changes(self, items: Sequence[Item]) -> Changes:
        changes: Changes = {}
        for index, *value in self.spelled_changes:
            old = items[index].part
            if value and isinstance(old, Call):
                changes[index] = old._replace(arguments=value[0])
            else:
                changes[index] = Result(None, value[0]) if value else None
        return changes


def _value_of(part: Part | None) -> list[object]:
    if isinstance(part, Call):
        return [part.arguments]
    return [part.text] if isinstance(part, (Said, Result)) else []


class RequestLog:
    def __init__(self, journal: Journal, settings: str) -> None:
        """`settings` is a hash of the policy: under another, a history has other records."""
        self._journal = journal
        self._settings = settings

    def has_had_a_window(self, hashes: PrefixHashes) -> bool:
        """Whether any history that opens as this one does has records. Most have none."""
        return self._journal.get(self._key("windowed", hashes, 1)) is not None

    def add(self, hashes: PrefixHashes, request: Request) -> None:
        self._journal.put(self._key("windowed", hashes, 1), b"yes")
        value = json.dumps([request.window, request.last_cut]).encode()
        self._journal.append(self._key("requests", hashes, request.position), value)

    def latest(self, parsed: ParsedMessages, hashes: PrefixHashes, window: int | None) -> Request:
        """This very request if it is on record, and else the last that the model answered."""
        if repeated := _with_window(self._at(hashes, len(parsed.parts)), window):
            return repeated
        answered = self._answered(parsed, hashes)
        last = next(answered, [NO_REQUEST])
        own = _with_window(last, window)
        # A request that was made again under a new window replaces the first. But if the step
        # before had both windows too, a caller is running the two side by side.
        if own and own != last[-1]:
            windows = {request.window for request in next(answered, [])}
            return own if windows >= {window, last[-1].window} else last[-1]
        return last[-1]

    def cuts_between(self, known: str | None, last: str | None) -> list[Cut] | None:
        """The oldest first. None if `last` does not follow from `known`, or a prune broke one."""
        cuts = []
        while last != known:
            record = self._journal.get(last) if last else None
            cut = Cut(*json.loads(record)) if record else None
            if cut is None or not self._has_all(cut.stored):
                return None
            cuts.append(cut)
            last = cut.previous
        return cuts[::-1]

    def first_format_cut(
        self, sent_hash: str, window: int, policy: Policy
    ) -> tuple[list[list[Any]], list[str]] | None:
        """Format 1 kept a cut's changes and stored keys under the hash of what had been sent."""
        exempt = fingerprint(to_bytes(repr((policy.exempt_tools, policy.exempt_paths))))[:8]
        record = self._journal.get(f"compaction-{window}-{exempt}:{sent_hash}")
        changes, stored = json.loads(record) if record else (None, [])
        return (changes, stored) if changes and self._has_all(stored) else None

    def has_first_format_request(self, sent_hash: str) -> bool:
        return self._journal.get(f"request:{sent_hash}") is not None

    def _answered(self, parsed: ParsedMessages, hashes: PrefixHashes) -> Iterator[list[Request]]:
        for position in range(len(parsed.parts) - 1, 0, -1):
            if parsed.opens_message(position) and (found := self._at(hashes, position)):
                yield found

    def _at(self, hashes: PrefixHashes, position: int) -> list[Request]:
        found = versions(self._journal, self._key("requests", hashes, position))
        return [Request(position, *json.loads(value)) for value in found.values()]

    def _key(self, topic: str, hashes: PrefixHashes, position: int) -> str:
        return f"{topic}-{self._settings[:12]}:{hashes.hash_of(position)}"

    def _has_all(self, keys: list[str]) -> bool:
        try:
            for handle in filter(is_handle, keys):
                self._journal.original(handle)
        except DistilError:
            return False
        return all(is_handle(key) or self._journal.get(key) is not None for key in keys)


def _with_window(requests: list[Request], window: int | None) -> Request | None:
    return next((request for request in reversed(requests) if request.window == window), None)

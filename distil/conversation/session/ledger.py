"""What each compaction did, so that any process can do it again, or undo it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import xxhash

from distil import markers
from distil.conversation.compaction.compact import Changes
from distil.conversation.compaction.steps import Item
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Call, Landmark, Other, Part, Result, Said
from distil.conversation.messages.providers import Format
from distil.conversation.messages.providers.fields import as_json, replaced, value_at
from distil.conversation.messages.sizes import spelled
from distil.conversation.session.records import Records
from distil.core.archive import Archive, to_bytes
from distil.credentials import holds_credentials
from distil.errors import UnknownHandleError


class Trail:
    """A hash of the parts sent so far, which is the same in any process."""

    def __init__(self) -> None:
        self._hash = xxhash.xxh3_128()

    def add(self, part: Part) -> None:
        if isinstance(part, Call):
            words = f"{part.id} {part.tool} {spelled(part.arguments)}"
        elif isinstance(part, (Said, Result)):
            words = part.text
        else:
            words = part.name if isinstance(part, Landmark) else part.role.name + part.content
        self._hash.update(b"\xff" + to_bytes(words))

    def key(self, topic: str) -> str:
        return f"{topic}:{self._hash.hexdigest()}"


REQUEST = "request"  # the topic of a request that went out as it was


def undo_topic(last_message: int) -> str:
    """Places count the system messages among the rest, which the trail leaves out."""
    return f"undo-{last_message}"


def plan_record(changes: Changes, keys: Sequence[str]) -> bytes:
    """`keys` are those of what it stored."""
    values = [[index, *_value_of(new)] for index, new in changes.items()]
    return json.dumps([values, keys], default=as_json).encode()


def _value_of(part: Part | None) -> list[object]:
    if isinstance(part, Call):
        return [part.arguments]
    return [part.text] if isinstance(part, (Said, Result)) else []


def read_plan(record: bytes, items: Sequence[Item]) -> tuple[Changes, list[str]]:
    values, keys = json.loads(record)
    changes: Changes = {}
    for index, *value in values:
        old = items[index].part
        if value and isinstance(old, Call):
            changes[index] = old._replace(arguments=value[0])
        else:
            changes[index] = Result(None, value[0]) if value else None
    return changes, keys


def undo_record(messages: Sequence[Any], form: Format, changes: Changes) -> bytes:
    """The values that the changes remove or replace, and no others, each with its place."""
    messages = messages[ParsedMessages(messages).opening :]
    found = ParsedMessages(messages, form).found
    removed: list[list[object]] = []
    for message, group in groupby(range(len(found)), lambda index: found[index][1][0]):
        indexes = list(group)
        gone = [found[index] for index in indexes if changes.get(index, True) is None]
        if len(gone) == len(indexes):
            removed.append([(message,), messages[int(message)]])
        else:
            removed += [
                [at, _storable(part, value_at(messages, at))]
                for part, at in gone
                if isinstance(part, Other)
            ]
    places = (found[index][1] for index, new in changes.items() if new is not None)
    edited = [[place, value_at(messages, place)] for place in places]
    return json.dumps([removed, edited], default=as_json).encode()


def _storable(reasoning: Other, block: object) -> object:
    """It has to go even if it quotes credentials."""
    return {} if holds_credentials(reasoning.content) else block


def restore(messages: Sequence[Any], form: Format, archive: Archive, records: Records) -> list[Any]:
    opening = ParsedMessages(messages).opening
    restored = list(messages[opening:])
    undone: set[bytes] = set()
    while record := next(
        (r for r in _undo_records(restored, form, archive) if r not in undone), None
    ):
        undone.add(record)
        removed, edited = json.loads(record)
        for (*holder, index), value in removed:
            was = value_at(restored, tuple(holder))
            restored = replaced(restored, tuple(holder), [*was[:index], value, *was[index:]])
        for place, value in edited:
            restored = replaced(restored, tuple(place), value)
    for part, place in form.read(restored[:]):
        if isinstance(part, Result) and markers.COMPACTED.match(part.text):
            raise UnknownHandleError(f"this store cannot undo {part.text[:60]!r}")
        if isinstance(part, Result) and (view := records.view(part.text)):
            original = part._replace(text=archive.original(view.handle).text)
            restored[int(place[0])] = form.put(restored[int(place[0])], (part, place), original)
    return [*messages[:opening], *restored]


def _undo_records(messages: Sequence[Any], form: Format, archive: Archive) -> Iterator[bytes]:
    """The latest first."""
    trail, keys = Trail(), []
    for part, place in ParsedMessages(messages, form).found:
        trail.add(part)
        keys.append(trail.key(undo_topic(int(place[0]))))
    return filter(None, map(archive.store.get, reversed(keys)))

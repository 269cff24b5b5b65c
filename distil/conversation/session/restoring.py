"""Records what each compaction took away, and gives a whole history back from those records."""

from __future__ import annotations

import json
from collections.abc import Container, Sequence
from itertools import groupby
from typing import Any, Union

from distil import markers
from distil.conversation.compaction.items import Changes
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import BlockRole, Other, Part, Result
from distil.conversation.messages.prefix_hashes import PrefixHashes
from distil.conversation.messages.providers import Format
from distil.conversation.messages.providers.fields import as_json, replaced, value_at
from distil.conversation.session.journal import versions
from distil.conversation.session.view_records import view_with_text
from distil.conversation.tools.search import mentions_entries
from distil.core.archive import Reader
from distil.credentials.withholding import Withheld
from distil.errors import UnknownHandleError

# To the record that is undone next: its key, or its possible keys if the store could not be read.
Link = Union[str, list[str], None]


def undo_key(sent: ParsedMessages, hashes: PrefixHashes, count: int) -> str:
    """For a compaction that left `count` parts. It has an index, which system messages shift."""
    return f"undo-{sent.message_of(count - 1) - sent.opening}:{hashes.hash_of(count)}"


def undo_record(
    before: ParsedMessages, changes: Changes, storable: dict[int, Part], previous: Link
) -> bytes:
    """The values that the changes remove or replace, each with its place.

    `storable` has the parts that held credentials, without them.
    """
    messages = _without_secrets(before, storable)[before.opening :]
    found = [(part, (int(at[0]) - before.opening, *at[1:])) for part, at in before.found]
    removed: list[list[object]] = []
    for message, group in groupby(range(len(found)), lambda index: found[index][1][0]):
        indexes = list(group)
        gone = [found[index] for index in indexes if changes.get(index, True) is None]
        if len(gone) == len(indexes):
            removed.append([(message,), messages[message]])
        else:
            removed += [[at, value_at(messages, at)] for part, at in gone if type(part) is Other]
    places = (found[index][1] for index, new in changes.items() if new is not None)
    edited = [[place, value_at(messages, place)] for place in places]
    return json.dumps([removed, edited, previous], default=as_json).encode()


def _without_secrets(parsed: ParsedMessages, storable: dict[int, Part]) -> list[Any]:
    """A block that is not text, such as signed thinking, is of no use once it is changed."""
    emptied = [
        index
        for index, part in storable.items()
        if isinstance(part, Other)
        and part.role is not BlockRole.TOOLS
        and not isinstance(value_at(parsed.messages, parsed.found[index][1]), str)
    ]
    messages = parsed.with_parts(each for each in storable.items() if each[0] not in emptied)
    for index in emptied:
        messages = replaced(messages, parsed.found[index][1], {})
    return messages


def later_system_messages(parsed: ParsedMessages) -> list[int]:
    """Where they stand among the rest. If one comes or goes, older records' places are wrong."""
    indexes = (int(place[0]) - parsed.opening for _, place in parsed.instructions)
    return sorted({index for index in indexes if index > 0})


def possible_undos(parsed: ParsedMessages) -> list[str]:
    """The keys that the last compaction of these messages may have, the latest first."""
    hashes = PrefixHashes(parsed.parts)
    counts = range(len(parsed.parts), 0, -1) if mentions_entries(parsed.parts) else ()
    return [undo_key(parsed, hashes, count) for count in counts]


def latest_undo(possible: list[str], source: Reader, done: Container[str] = ()) -> str | None:
    for key in possible:
        keys = list(versions(source, key))
        if keys and keys[-1] not in done:
            return keys[-1]
    return None


def restore(messages: Sequence[Any], form: Format, source: Reader) -> list[Any]:
    opening = ParsedMessages(messages).opening
    parsed = ParsedMessages(list(messages[opening:]), form)
    done: set[str] = set()
    key = latest_undo(possible_undos(parsed), source)
    while key and (record := source.get(key)):
        done.add(key)
        removed, edited, *links = json.loads(record)  # Format 1 has no link to the previous one.
        parsed = ParsedMessages(_undone(list(parsed.messages), removed, edited), form)
        previous = links[0] if links else None
        if isinstance(previous, str):
            key = previous
        else:
            key = latest_undo(previous or possible_undos(parsed), source, done)
    originals = []
    for position, part in enumerate(parsed.parts):
        if isinstance(part, Result) and markers.is_compacted(part.text):
            raise UnknownHandleError(f"this store cannot undo {part.text[:60]!r}")
        if isinstance(part, Result) and (known := view_with_text(source, part.text)):
            stored = Withheld(source.original(known.view.handle).text, known.secrets)
            originals.append((position, part._replace(text=stored.whole())))
    return [*messages[:opening], *parsed.with_parts(originals)]


def _undone(messages: list[Any], removed: list[Any], edited: list[Any]) -> list[Any]:
    for (*holder, index), value in removed:
        was = value_at(messages, tuple(holder))
        messages = replaced(messages, tuple(holder), [*was[:index], value, *was[index:]])
    for place, value in edited:
        messages = replaced(messages, tuple(place), value)
    return messages

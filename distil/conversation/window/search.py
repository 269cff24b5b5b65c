"""Search all that has been compacted out of some texts, however long ago."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from distil import markers
from distil.conversation.window.stretches import CALL, index_key
from distil.core.archive import Archive
from distil.core.expansion import matches_in
from distil.errors import UnknownHandleError
from distil.spans import count_note
from distil.unwrap.document import Original

_LONGEST_ANSWER = 8000  # characters
_LONGEST_PLACE = 2000
_LONGEST_LABEL = 120


class Place(NamedTuple):
    handle: str
    label: str  # the call that it belongs to


def places_in(text: str, label: str) -> Iterator[Place]:
    """In a transcript, the call above an entry is its label."""
    for found in markers.COMPACTED.finditer(text):
        call = text.rfind("\n" + CALL, 0, found.start()) + 1
        own = text[call + len(CALL) : call + 400] if text.startswith(CALL, call) else label
        yield Place(
            found[1], own.partition("\n")[0].partition(markers.HEADER_START)[0][:_LONGEST_LABEL]
        )


def reachable(archive: Archive, places: Iterable[Place]) -> Iterator[tuple[Place, Original]]:
    """The latest first. What has been pruned is passed over."""
    pending, seen = list(places), set()
    while pending:
        place = pending.pop()
        if place.handle in seen:
            continue
        seen.add(place.handle)
        with suppress(UnknownHandleError):
            original = archive.original(place.handle)
            if markers.HEADER_START in original.text and archive.store.get(index_key(place.handle)):
                pending += places_in(original.text, "")
            yield place, original


def search(archive: Archive, places: Iterable[Place], pattern: str) -> str:
    texts = dict(reachable(archive, places))
    found = [pair for pair in zip(texts, matches_in(list(texts.values()), pattern)) if pair[1]]
    if not found:
        return f"No line matches {pattern!r} in what has been compacted."
    blocks, room = [], _LONGEST_ANSWER
    for (handle, label), lines in found:
        shown = lines[: lines.rfind("\n", 0, _LONGEST_PLACE) + 1]
        clauses = [label.replace("]", ")") or "steps", *["more lines match"] * (shown != lines)]
        if (room := room - len(shown) - len(label)) < 0:
            break
        blocks.append(markers.header(handle, clauses) + shown)
    rest = f"; the latest {len(blocks)} are below" * (len(blocks) < len(found))
    return f"Matches in {count_note(len(found), 'compacted text')}{rest}:\n{''.join(blocks)}"

"""Search all that has been compacted out of some texts, however long ago."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from distil import markers
from distil.conversation.compaction.steps import Item, is_users
from distil.conversation.compaction.stretches import CALL, index_key
from distil.conversation.messages.parts import Call, Other, Result, Said
from distil.conversation.messages.sizes import spelled
from distil.core.archive import Archive
from distil.core.grep import matches_in
from distil.errors import UnknownHandleError
from distil.spans import count_note
from distil.unwrap.document import Original

_LONGEST_ANSWER = 8000  # characters
_LONGEST_PART = 2000
_LONGEST_LABEL = 120


class Compacted(NamedTuple):
    handle: str
    label: str  # the call that it belongs to


def entries_in(item: Item) -> Iterator[Compacted]:
    part, asked = item.part, item.sent.result.call if item.sent else item.asked
    words = (
        [asked.tool, *(text[:_LONGEST_LABEL] for _, text in asked.effect.texts)]
        if asked
        else ["said"]
    )
    if isinstance(part, Other):
        yield from _in_text(part.value, "reasoning") if isinstance(part.value, str) else ()
    elif isinstance(part, Call):
        yield from _in_text(spelled(part.arguments), " ".join(words))
    elif isinstance(part, (Said, Result)) and not is_users(part):
        yield from _in_text(part.text, " ".join(words))


def _in_text(text: str, label: str) -> Iterator[Compacted]:
    """In a transcript, the call above an entry is its label."""
    for found in markers.COMPACTED.finditer(text):
        call = text.rfind("\n" + CALL, 0, found.start()) + 1
        own = text[call + len(CALL) : call + 400] if text.startswith(CALL, call) else label
        yield Compacted(
            found[1], own.partition("\n")[0].partition(markers.HEADER_START)[0][:_LONGEST_LABEL]
        )


def reachable(
    archive: Archive, entries: Iterable[Compacted]
) -> Iterator[tuple[Compacted, Original]]:
    """The latest first. What has been pruned is passed over."""
    pending, seen = list(entries), set()
    while pending:
        entry = pending.pop()
        if entry.handle in seen:
            continue
        seen.add(entry.handle)
        with suppress(UnknownHandleError):
            original = archive.original(entry.handle)
            if archive.store.get(index_key(entry.handle)):
                entry = entry._replace(label="steps")
                pending += _in_text(original.text, "")
            yield entry, original


def search(archive: Archive, entries: Iterable[Compacted], pattern: str) -> str:
    texts = dict(reachable(archive, entries))
    searched = zip(texts, matches_in(list(texts.values()), pattern))
    found = [(entry, matches) for entry, matches in searched if matches.total]
    if not found:
        return f"No line matches {pattern!r} in what has been compacted."
    blocks, room = [], _LONGEST_ANSWER
    for (handle, label), (total, lines, _) in found:
        shown = lines[: lines.rfind("\n", 0, _LONGEST_PART) + 1]
        clauses = [label.replace("]", ")") or "steps"]
        clauses += [f"{total}, not all shown"] if shown != lines else []
        if (room := room - len(shown) - len(label)) < 0:
            break
        blocks.append(markers.header(handle, clauses) + shown)
    rest = f"; the latest {len(blocks)} are below" * (len(blocks) < len(found))
    return f"Matches in {count_note(len(found), 'compacted text')}{rest}:\n{''.join(blocks)}"

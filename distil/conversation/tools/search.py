"""Search all that has been compacted out of some texts, however long ago."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from distil import markers
from distil.conversation.compaction.entries import index_key
from distil.conversation.compaction.items import Item, is_users
from distil.conversation.compaction.stretches import label_of, labels_key
from distil.conversation.messages.parts import Call, Other, Part, Result, Said
from distil.conversation.messages.sizes import spelled
from distil.core.archive import Reader
from distil.core.grep import matches_in
from distil.errors import UnknownHandleError
from distil.spans import count_note
from distil.unwrap.document import Original

_LONGEST_ANSWER = 8000  # characters
_LONGEST_PART = 2000


class Compacted(NamedTuple):
    handle: str
    label: str  # the call that it belongs to


def _handles_in(part: Part) -> list[str]:
    if isinstance(part, Call):
        return markers.COMPACTED.findall(spelled(part.arguments))
    if isinstance(part, Other):
        return markers.COMPACTED.findall(part.value) if isinstance(part.value, str) else []
    if isinstance(part, (Said, Result)) and not is_users(part):
        return markers.COMPACTED.findall(part.text)
    return []


def mentions_entries(parts: Iterable[Part]) -> bool:
    return any(map(_handles_in, parts))


def entries_in(items: Iterable[Item]) -> list[Compacted]:
    """The oldest first."""
    return [
        Compacted(handle, label_of(item)) for item in items for handle in _handles_in(item.part)
    ]


class CompactedTexts(NamedTuple):
    """The texts behind some entries, and behind the entries that those hold."""

    source: Reader
    entries: Sequence[Compacted]

    @classmethod
    def of_parts(cls, source: Reader, parts: Iterable[Part]) -> CompactedTexts:
        return cls(
            source, [Compacted(handle, "") for part in parts for handle in _handles_in(part)]
        )

    def read_all(self) -> dict[Compacted, Original]:
        """The latest first. What has been pruned is passed over."""
        pending, found, seen = list(self.entries), {}, set()
        while pending:
            entry = pending.pop()
            if entry.handle in seen:
                continue
            seen.add(entry.handle)
            with suppress(UnknownHandleError):
                original = self.source.original(entry.handle)
                if self.source.get(index_key(entry.handle)):
                    entry = entry._replace(label="steps")
                    labels = json.loads(self.source.get(labels_key(entry.handle)) or b"{}")
                    inner = markers.COMPACTED.findall(original.text)
                    pending += (Compacted(handle, labels.get(handle, "")) for handle in inner)
                found[entry] = original
        return found


def search(compacted: CompactedTexts, pattern: str) -> str:
    texts = compacted.read_all()
    searched = zip(texts, matches_in(list(texts.values()), pattern))
    found = [(entry, matches) for entry, matches in searched if matches.total]
    if not found:
        return f"No line matches {pattern!r} in what has been compacted."
    blocks, room = [], _LONGEST_ANSWER
    for (handle, label), (total, lines, _) in found:
        shown = lines[: lines.rfind("\n", 0, _LONGEST_PART) + 1]
        clauses = [label.replace("]", ")") or "in a compacted step"]
        clauses += [f"{total}, not all shown"] if shown != lines else []
        if (room := room - len(shown) - len(label)) < 0:
            break
        blocks.append(markers.header(handle, clauses) + shown)
    rest = f"; the latest {len(blocks)} are below" * (len(blocks) < len(found))
    return f"Matches in {count_note(len(found), 'compacted text')}{rest}:\n{''.join(blocks)}"

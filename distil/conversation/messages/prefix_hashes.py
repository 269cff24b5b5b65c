"""A hash of every prefix of a history, which is the same in any process."""

from __future__ import annotations

from collections.abc import Sequence

import xxhash

from distil.conversation.messages.parts import Call, Landmark, Part, Result, Said
from distil.conversation.messages.sizes import spelled
from distil.core.archive import to_bytes


class PrefixHashes:
    """Hashes a growing list of parts, each once. Records are stored under these hashes."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._state = xxhash.xxh3_128()
        self._hashes = [self._state.hexdigest()]

    def hash_of(self, count: int) -> str:
        """The hash of the first `count` parts."""
        for part in self._parts[len(self._hashes) - 1 : count]:
            self._state.update(b"\xff" + to_bytes(_words_of(part)))
            self._hashes.append(self._state.hexdigest())
        return self._hashes[count]

    def continued_in(self, parts: Sequence[Part]) -> PrefixHashes:
        """The hashes of another list, which starts with this one's parts."""
        copy = PrefixHashes(parts)
        copy._state, copy._hashes = self._state.copy(), self._hashes[:]
        return copy


def _words_of(part: Part) -> str:
    if isinstance(part, Call):
        return f"{part.id} {part.tool} {spelled(part.arguments)}"
    if isinstance(part, (Said, Result)):
        return part.text
    return part.name if isinstance(part, Landmark) else part.role.name + part.content

"""Histories that a server holds, of which each request has only the latest results."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Call, Result
from distil.conversation.messages.providers.fields import field
from distil.threads import fork_safe_lock

_MOST_IDS = 20_000  # of calls and of responses
_LONGEST_CHAIN = 200  # turns, after which one starts anew


@dataclass
class _Turn:
    earlier: _Turn | None
    depth: int
    output: Sequence[Any]  # of the model
    answer: Sequence[Any] = ()  # that was sent for it


class ServerHistories:
    def __init__(self) -> None:
        self._turns: OrderedDict[object, _Turn] = OrderedDict()
        self._lock = fork_safe_lock()

    def remember(self, response: Any) -> None:
        """A response names the one before it, or its conversation."""
        lists = (response, *(field(response, key) for key in ("output", "steps", "outputs")))
        output = next((each for each in lists if isinstance(each, (list, tuple))), [response])
        shared = field(field(response, "conversation"), "id")
        before = field(response, "previous_response_id") or field(
            response, "previous_interaction_id"
        )
        calls = [part.id for part in ParsedMessages(output).parts if isinstance(part, Call)]
        with self._lock:
            earlier = self._turns.get(before or shared)
            earlier = earlier if earlier and earlier.depth < _LONGEST_CHAIN else None
            turn = _Turn(earlier, earlier.depth + 1 if earlier else 0, list(output))
            for key in filter(None, [field(response, "id"), shared, *calls]):
                self._turns[key] = turn
                self._turns.move_to_end(key)
            while len(self._turns) > _MOST_IDS:
                self._turns.popitem(last=False)

    def before(self, parsed: ParsedMessages) -> list[Any]:
        """What is known of the history above messages that open with results."""
        ids = []
        for part in parsed.parts if self._turns else ():
            if isinstance(part, Call):
                break
            ids += [part.call_id] if isinstance(part, Result) else []
        with self._lock:
            turns = [turn for key in ids if (turn := self._turns.get(key))]
            if not turns:
                return []
            last = max(turns, key=lambda turn: turn.depth)
            last.answer = list(parsed.messages)
            stretches, turn = [last.output], last.earlier
            while turn:
                stretches += [turn.answer, turn.output]
                turn = turn.earlier
        return [message for stretch in reversed(stretches) for message in stretch]

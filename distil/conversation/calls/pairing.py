"""Numbers the model's calls, and pairs each result with its call."""

from __future__ import annotations

from typing import NamedTuple

from distil.conversation.calls import Known, interpret
from distil.conversation.calls.effect import CallEffect
from distil.conversation.messages.parts import Call, Caller, Result


class NumberedCall(NamedTuple):
    number: int  # among all the calls that the model made, from 1
    tool: str = ""
    effect: CallEffect = CallEffect()
    caller: Caller = Caller.MODEL
    since: str = ""  # the folder of the last `cd` before it
    is_known: bool = True  # if not, only its result was given


class Pairing:
    def __init__(self, known: Known) -> None:
        self._known = known
        self.count = 0
        self._folder = ""
        self._waiting: dict[str, list[NumberedCall]] = {}  # by id, which parallel calls may share
        self._answered: dict[str, NumberedCall] = {}
        self._unsettled: list[NumberedCall] = []
        self._turn_ended = False

    def called(self, call: Call, earlier: NumberedCall | None = None) -> NumberedCall:
        """`earlier` is the same call in a history that has since been compacted."""
        self.count += call.caller is not Caller.PROGRAM
        if earlier and earlier.since == self._folder:
            effect = earlier.effect
        else:
            effect = interpret(call.tool, call.arguments, self._folder, self._known)
        asked = NumberedCall(self.count, str(call.tool), effect, call.caller, self._folder)
        self._folder = effect.folder or self._folder
        if self._turn_ended:  # an id that comes back in a later turn is a new call's
            self._answered.update((key, calls[-1]) for key, calls in self._waiting.items() if calls)
            self._waiting, self._turn_ended = {}, False
        self._waiting.setdefault(str(call.id), []).append(asked)
        self._unsettled.append(asked)
        return asked

    def skip(self) -> None:
        """Count a call whose result is not ours to read."""
        self.count += 1

    def answered(self, result: Result) -> tuple[NumberedCall, bool]:
        """The result's call, and whether this is the first text to answer it."""
        key, self._turn_ended = str(result.call_id), True
        is_first = not result.block and bool(self._waiting.get(key))
        if is_first:
            self._answered[key] = self._waiting[key].pop(0)
        call = self._answered.get(key) or NumberedCall(self.count, is_known=False)
        return call, is_first

    def passed_over(self, call: NumberedCall) -> list[NumberedCall]:
        """Calls before this one that no text has answered. Each is given once."""
        earlier = [a for a in self._unsettled if a.number <= call.number and a is not call]
        self._unsettled = [asked for asked in self._unsettled if asked.number > call.number]
        return earlier

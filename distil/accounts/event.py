"""What `on_event` is told."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from distil.view import Outcome, View

EventType = Literal["result", "expansion", "compaction"]
Rule = Literal["whole", "lossless", "reference", "skeleton", "budget", "expand", "window"]


@dataclass(frozen=True)
class DistilEvent:
    """One result, expansion or compaction. It holds none of their text.

    An expansion has the tool and kind of the result that it expands, where those are known.
    """

    type: EventType
    tool: str
    kind: str
    rule: Rule
    tokens_before: int
    tokens_after: int
    reason: str | None = None  # why a result went whole
    handle: str | None = None


class Handled(NamedTuple):
    """An event whose tokens are still to be counted."""

    type: EventType
    tool: str
    kind: str
    rule: Rule
    before: str
    after: str
    reason: str | None = None
    handle: str | None = None

    @classmethod
    def result(cls, tool: str, original: str, outcome: Outcome) -> Handled:
        if isinstance(outcome, View):
            sent, handle = outcome.text, outcome.handle
            return cls("result", tool, outcome.kind, _rule(outcome), original, sent, None, handle)
        # An error's own words may quote the text.
        reason = "a store or a parser failed" if outcome.fault else outcome.reason
        return cls("result", tool, outcome.kind, "whole", original, original, reason)

    def instead_of(self, text: str) -> Handled:
        return self._replace(before=text, after=text if self.rule == "whole" else self.after)

    def counted(self, before: int, after: int) -> DistilEvent:
        return DistilEvent(*self[:4], before, after, self.reason, self.handle)


def _rule(view: View) -> Rule:
    if len(view.hidden) > len(view.references):
        return "skeleton" if view.kind == "code" else "budget"
    return "reference" if view.hidden else "lossless"

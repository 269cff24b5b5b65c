"""Text of no known kind."""

from __future__ import annotations

from distil.kinds.kind import Kind, Passage, always
from distil.selection.output import Output


def _plan(passage: Passage) -> Output:
    return Output(passage.text, passage.find_hits, is_build=passage.hints.is_build)


# With no proof of a structure, a conversation hides only repetition below its ceiling.
TEXT = Kind("text", (), always, _plan, budget=25_000, budget_alone=4000)

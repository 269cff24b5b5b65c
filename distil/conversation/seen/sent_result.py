"""A tool result at its last stage: with the text that the model gets for it."""

from __future__ import annotations

from typing import NamedTuple

from distil.conversation.seen.tool_result import ToolResult
from distil.unwrap.document import Original
from distil.view import Outcome, View


class SentResult(NamedTuple):
    """Only `text` can have credentials. Everything else has placeholders, and may be stored."""

    result: ToolResult
    original: Original
    outcome: Outcome
    text: str

    @property
    def view(self) -> View | None:
        return self.outcome if isinstance(self.outcome, View) else None

    @property
    def storable_text(self) -> str:
        return self.outcome.text if isinstance(self.outcome, View) else self.original.text

    @property
    def shown(self) -> Outcome:
        """The outcome as the model has it, with any secrets in place."""
        view = self.view
        return view._replace(text=self.text) if view and view.text != self.text else self.outcome

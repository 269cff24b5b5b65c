"""For agents that speak plain text: a command in the model's words, its output in the user's."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from distil.conversation.messages.parts import BlockRole, Call, Other, Part, Result, Said
from distil.conversation.messages.providers import Format
from distil.conversation.messages.providers.fields import Found, value_at
from distil.markers import HEADER_START
from distil.patterns import regex

# One that is not closed runs to the end, so that no text is searched twice.
_COMMAND = regex(
    r"(?s)```(\w{0,40})[ \t]{0,9}\r?\n(.*?)(?:\r?\n```|\Z)"
    r"|<(\w{0,20}(?:bash|command)\w{0,20})>(.*?)(?:</\3>|\Z)"
)
_SHELL = regex(r"(?:.*(?:bash|shell|command).*|sh|zsh)?")
_LABEL = regex(r"[\w \[\]#*()-]{1,60}[:\]](?: ?\r?\n| )")
_IN_TEXT = "in the text"  # the id of every such call

IsObservation = Callable[[Any, str], bool]  # of a user's message, and its text


class Observing(Format):
    def __init__(self, form: Format, is_observation: IsObservation) -> None:
        self._form = form
        self._is_observation = is_observation

    def read(self, messages: Sequence[Any]) -> Iterator[Found]:
        words = ""  # of the message before, if it is the model's and calls no tool
        for index, group in groupby(self._form.read(messages), lambda found: int(found[1][0])):
            found = list(group)
            said = [part for part, _ in found if isinstance(part, Said)]
            text = "\n".join(part.text for part in said)
            by_user = any(part.by_user for part in said)
            if words and by_user and self._observes(messages[index], text):
                yield _call_in(words), (index,)  # without its result, it would not be read as one
                yield from _as_results(found, self._label(messages[index], text))
            else:
                yield from found
            calls = any(isinstance(part, Call) for part, _ in found)
            words = "" if by_user or calls else text

    def _observes(self, message: Any, text: str) -> bool:
        return text.startswith(HEADER_START) or self._is_observation(message, text)

    def put(self, message: Any, given: Found, new: Part) -> Any:
        old, place = given
        if isinstance(old, Result) and old.call_id == _IN_TEXT and isinstance(new, Result):
            was = value_at(message, place[1:])
            new = new._replace(text=self._label(message, was) + new.text)
        return self._form.put(message, given, new)

    def _label(self, message: Any, text: object) -> str:
        """Such as `Observation:`. As a line of the output, it would shift the others' numbers."""
        label = _LABEL.match(text) if isinstance(text, str) else None
        if label is None or self._is_observation(message, ""):
            return ""
        return label[0] if self._is_observation(message, label[0]) else ""

    def is_json(self, messages: Sequence[Any]) -> bool:
        return self._form.is_json(messages)


def _call_in(words: str) -> Call:
    commands = [
        fenced or tagged
        for language, fenced, _, tagged in _COMMAND.findall(words)
        if _SHELL.fullmatch(language)
    ]
    if commands:
        return Call(_IN_TEXT, "bash", {"command": "\n".join(commands).strip()})
    return Call(_IN_TEXT, "", {"input": words[-500:]})


def _as_results(found: list[Found], label: str) -> Iterator[Found]:
    texts = 0
    for part, place in found:
        if isinstance(part, Said):
            part, texts = Result(_IN_TEXT, part.text.removeprefix(label), block=texts), texts + 1
        elif isinstance(part, Other):
            part = Other(BlockRole.TOOLS, part.value)
        yield part, place

"""Reads a result's text into lines, with the help of what its call asked for."""

from __future__ import annotations

from contextlib import suppress

from distil import markers
from distil.code.languages import language_of_path
from distil.conversation.calls.effect import Action, CallEffect
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.messages.parts import Result
from distil.conversation.seen.tool_result import ToolResult
from distil.core.limits import refusal
from distil.errors import LimitError
from distil.structure.json_source import top_level
from distil.unwrap.document import Document, Original
from distil.unwrap.json_strings import split_json_envelope
from distil.unwrap.reading import read


def read_result(
    original: Original, call: NumberedCall, part: Result, *, is_first: bool
) -> tuple[Original, ToolResult]:
    """The original as it is to be stored, and its lines. A text past a limit has none."""
    document = Document(original.text, [], ())
    if not (markers.is_compacted(original.text) or refusal(original.text)):
        if _is_wrapped(original.text, call.effect):
            call, original = _without_file(call), Original(original.text, peeled=original.peeled)
        with suppress(LimitError):
            original, document = _read(original, call.effect)
    return original, ToolResult(call, document, part.failed, is_first)


def _read(original: Original, effect: CallEffect) -> tuple[Original, Document]:
    by_harness = effect.action is Action.READ and not effect.command
    prints_file = bool(effect.printed) and effect.action is not Action.OTHER
    first_number = effect.first_line if by_harness else None
    return read(original, effect.path, first_number, is_file=effect.shows_file or prints_file)


def _is_wrapped(text: str, effect: CallEffect) -> bool:
    """Whether a tool gave a file inside JSON of its own, which has other lines than the file."""
    if effect.action is not Action.READ or effect.command or not text.startswith(('{"', '[{"')):
        return False
    is_source = language_of_path(effect.path) is not None
    return is_source and split_json_envelope(text) is None and top_level(text) is not None


def _without_file(call: NumberedCall) -> NumberedCall:
    effect = call.effect
    files, paths = tuple(effect.files), tuple(file.path for file in effect.files)
    return call._replace(
        effect=CallEffect(Action.OTHER, effect.identity, effect.texts, printed=files, opened=paths)
    )

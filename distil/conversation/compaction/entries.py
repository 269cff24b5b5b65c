"""Writes and reads entries: the one-line stubs, each with a handle, that replace compacted text."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, Callable

from distil import markers
from distil.conversation.calls.commands import without_set_up
from distil.conversation.calls.effect import Action
from distil.conversation.compaction.items import Entry, Index
from distil.conversation.messages.parts import BlockRole, Other, Part, Result, Said
from distil.conversation.messages.providers.fields import as_json, field
from distil.conversation.messages.sizes import media_type, spelled
from distil.conversation.seen.sent_result import SentResult
from distil.conversation.seen.tool_result import ToolResult
from distil.core.archive import Reader, fingerprint, to_bytes
from distil.data.views.gist import gist
from distil.patterns import regex
from distil.spans import count_note
from distil.structure.verdicts import Verdict, verdict_of
from distil.unwrap.document import Original, Wrapping
from distil.unwrap.notices import exit_status

Keep = Callable[[Original], str]  # stores a text, and gives its handle

SHORTEST_FOLDED = 200  # characters
_LONGEST_LINE = 160
_ENDING_LINES = 8
_SHOWS_TEXT = regex(
    r"(?:git (?:log|show|diff|grep|blame)|grep|rg|cat|head|sed|ls|find)\b[^&;\n]*\Z"
)
_ENTRY = regex(rf"\[distil (?P<handle>{markers.HANDLE}): .*?(?:; ended: (?P<ended>.*))?\](?!.)")
_PATCH_LINE = regex(r"(?m)^\*\*\* (?:Begin Patch|End Patch|\w+ File: |Move to: ).*")


def is_entry(text: str) -> bool:
    return markers.COMPACTED.search(text) is not None


def entry_in(part: Part, source: Reader) -> Entry | None:
    """Recognise what a compaction left, once, as it enters the history: callers keep only text."""
    if not isinstance(part, (Result, Said)) or not markers.is_compacted(part.text):
        return None
    found = _ENTRY.match(part.text)
    if found is None:
        return None
    stored = source.get(index_key(found["handle"]))
    index = Index(*json.loads(stored)) if stored else None
    if index:
        index = index._replace(commands=[(command, ended) for command, ended in index.commands])
    return Entry(found["handle"], found[0], found["ended"] or "", index)


def index_key(handle: str) -> str:
    return f"index:{handle}"


def entry(handle: str, what: str, *clauses: str) -> str:
    return markers.header(handle, [f"compacted {what}", *clauses]).rstrip("\n")


def _lines(text: str) -> str:
    return count_note(text.count("\n") + (not text.endswith("\n")), "line")


def stored(text: str, keep: Keep) -> str:
    return entry(keep(Original(text, wrapping=Wrapping.NONE)), _lines(text))


def ending(result: ToolResult) -> str:
    """How a command ended, in its own words where it has a verdict."""
    if (result.effect.action is not Action.SHELL or result.shows_file) and not result.failed:
        return ""
    last = [line.strip() for line in result.rows[-_ENDING_LINES:] if line and line.strip()]
    last = [] if _SHOWS_TEXT.match(without_set_up(result.effect.command)) else last
    line = max(reversed(last), key=verdict_of, default="")
    if verdict_of(line) >= Verdict.ERROR and len(line := line.strip("= ")) <= _LONGEST_LINE:
        return line
    raw = result.document.raw
    status = exit_status(raw[:200]) or exit_status(raw[-200:])
    return f"exit {status}" if status else "failed" if result.failed else ""


def has_passed(result: ToolResult) -> bool:
    return not result.failed and verdict_of(ending(result)) is Verdict.GOOD_SUMMARY


def one_line(sent: SentResult, keep: Keep) -> str:
    handle = keep(sent.original)
    words, content = ending(sent.result), sent.result.document.content
    data = gist(max((section.text for section in content), key=len, default=""))
    clauses = [f"had {data}"] * bool(data) + [f"ended: {words}"] * bool(words)
    in_header = (" ".join(x.replace("]", ")").replace("[", "(").split("\n")) for x in clauses)
    return entry(handle, _lines(sent.result.document.raw), *in_header)


def for_words(text: str, keep: Keep) -> str:
    """The model's own, of which the opening line stays."""
    opening = text.lstrip().partition("\n")[0]
    return f"{opening}\n" * (len(opening) <= _LONGEST_LINE) + stored(text, keep)


def is_readable(other: Other) -> bool:
    """Whether it is more than a frame, or reasoning that only the provider can read."""
    is_sealed = field(other.value, "type") == "reasoning"
    return (
        other.role in (BlockRole.TOOLS, BlockRole.MODELS)
        and other.value is not None
        and not is_sealed
    )


def media_in(other: Other) -> str | None:
    return media_type(other.value) or media_type(field(other.value, "output"))


def for_block(other: Other, keep: Keep) -> str:
    if kind := media_in(other):
        note = f"This {kind} cannot be shown here. Call its tool again.\n"
        # Two histories that differ must not compact to the same bytes, or one would restore wrong.
        note += f"Its fingerprint is {fingerprint(to_bytes(other.content))}.\n"
        return entry(keep(Original(note)), kind)
    return stored(spelled(as_json(other.value)), keep)


def for_arguments(arguments: object, keep: Keep) -> object:
    """Each long string becomes a string, so that the arguments still fit the tool's schema."""
    return with_strings(arguments, lambda text, key: _folded(text, key, keep))


def with_strings(arguments: object, change: Callable[[str, str], str]) -> object:
    """A call's arguments, with each string changed, given its key. JSON text stays JSON text."""

    def changed(value: Any, key: str) -> Any:
        if isinstance(value, Mapping):
            return {name: changed(item, str(name)) for name, item in value.items()}
        if isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
            return [changed(item, key) for item in value]
        return change(value, key) if isinstance(value, str) else value

    try:
        decoded = json.loads(arguments) if isinstance(arguments, str) else None
    except (ValueError, RecursionError):
        decoded = None
    if not isinstance(decoded, dict):
        return changed(arguments, "")
    new = changed(decoded, "")
    return arguments if new == decoded else json.dumps(new, ensure_ascii=False)


def _folded(value: str, key: str, keep: Keep) -> str:
    if len(value) < SHORTEST_FOLDED or is_entry(value):
        return value
    if len(value) < 2 * SHORTEST_FOLDED and "\n" not in value:  # a path or a command reads whole
        return value
    if value.startswith("*** Begin Patch"):  # whose grammar a provider may hold it to
        return _patch(value, stored(value, keep))
    return for_words(value, keep) if key.startswith(("command", "cmd")) else stored(value, keep)


def _patch(patch: str, marker: str) -> str:
    lines = []
    frame = _PATCH_LINE.findall(patch)
    for line, below in zip(frame, [*frame[1:], ""]):
        has_text = line.startswith(("*** Add", "*** Update", "*** Move")) and "Move to" not in below
        lines += [line, f"+{marker}"] if has_text else [line]
    return "\n".join(lines if any(map(is_entry, lines)) else [*lines, marker]) + "\n"

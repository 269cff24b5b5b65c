"""What stands for a compacted text: one line with its handle, and perhaps an outline below it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable

from distil import markers
from distil.conversation.arrival import Arrival
from distil.conversation.calls.request import Action
from distil.conversation.events import Other
from distil.conversation.providers.fields import as_json
from distil.conversation.sending import Sent
from distil.conversation.window.sizes import media_type, spelled
from distil.markers import Address
from distil.patterns import regex
from distil.spans import count_note
from distil.structure import verdicts
from distil.unwrap.document import Original, Wrapping
from distil.view import View

Keep = Callable[[Original], str]  # stores a text, and gives its handle

SHORTEST_FOLDED = 200  # characters
_LONGEST_LINE = 160
_ENDING_LINES = 12
_DEFINITION = regex(
    r"\s*(?:(?:export|pub\S*|default|static|async|abstract|final|public|private|protected) )*"
    r"(?:(?:def|class|function|func|fn|fun|impl|struct|enum|trait|interface|type|module)\b[ <]"
    r"|(?:public|private|protected) [^=;]*\()|#{1,4} [A-Z]|[A-Z_]{3,60} ?[:=]"
    r"|[A-Za-z_][\w:<>*& ]{2,120}\([^;]*$"
)
_WORD = regex(r"\w{4,80}")
_PATCH_LINE = regex(r"(?m)^\*\*\* (?:Begin Patch|End Patch|\w+ File: |Move to: ).*")


def is_entry(text: str) -> bool:
    return markers.COMPACTED.search(text) is not None


def entry(handle: str, what: str, *clauses: str) -> str:
    return markers.header(handle, [f"compacted {what}", *clauses]).rstrip("\n")


def _lines(text: str) -> str:
    return count_note(text.count("\n") + (not text.endswith("\n")), "line")


def _kept(text: str, keep: Keep) -> str:
    return entry(keep(Original(text, wrapping=Wrapping.NONE)), _lines(text))


def ending(arrival: Arrival) -> str:
    """How a command ended, in its own words where it has a verdict."""
    if arrival.request.action is not Action.SHELL and not arrival.failed:
        return ""
    last = [line.strip() for line in arrival.rows[-_ENDING_LINES:] if line and line.strip()]
    verdict = max(reversed(last), key=lambda line: _weight(line), default="")
    if (
        _weight(verdict) >= verdicts.FAILURE
        and len(verdict := verdict.strip("= ")) <= _LONGEST_LINE
    ):
        return verdict
    return "failed" if arrival.failed else ""


def has_failed(arrival: Arrival) -> bool:
    words = ending(arrival)
    return arrival.failed or (bool(words) and _weight(words) != verdicts.GOOD_SUMMARY)


def _weight(line: str) -> float:
    return verdicts.weight_of(line[: verdicts.LONGEST_READ])


def one_line(sent: Sent, keep: Keep) -> str:
    if markers.COMPACTED.match(sent.text):
        return sent.text.partition("\n")[0]
    handle = sent.outcome.handle if isinstance(sent.outcome, View) else keep(sent.original)
    words = ending(sent.arrival).replace("]", ")").replace("[", "(")
    return entry(handle, _lines(sent.arrival.document.raw), *([f"ended: {words}"] if words else []))


def outlined(sent: Sent, keep: Keep, in_play: frozenset[str], allowance: int) -> str:
    """Numbered lines of it, in so many characters: definitions, or failures, and what is in play."""
    lines = list(_numbered(sent.arrival))
    is_file = sent.arrival.shows_file
    ranked = sorted(
        (-weight, index)
        for index, (_, line) in enumerate(lines)
        if (weight := _worth(line, in_play, is_file=is_file))
    )
    chosen: dict[int, str] = {}
    for _, index in ranked:
        address, line = lines[index]
        shown = f"{address}{markers.THIN_GUTTER}{line}"
        if len(shown) <= allowance:
            allowance -= len(shown)
            chosen[index] = shown
    return "\n".join([one_line(sent, keep), *(chosen[index] for index in sorted(chosen))])


def _numbered(arrival: Arrival) -> Iterator[tuple[Address, str]]:
    for section in arrival.document.content:
        rows = arrival.rows[section.row : section.row + section.line_count]
        for number, line in enumerate(rows, section.first_line):
            if line and len(line) <= _LONGEST_LINE:
                yield Address(number, number, section.part), line


def _worth(line: str, in_play: frozenset[str], *, is_file: bool) -> int:
    is_named = not in_play.isdisjoint(_WORD.findall(line))
    is_landmark = _DEFINITION.match(line) if is_file else verdicts.is_verdict(line)
    return 2 * bool(is_landmark) + is_named


def for_words(text: str, keep: Keep) -> str:
    """The model's own, of which the opening line stays."""
    opening = text.lstrip().partition("\n")[0]
    return f"{opening}\n" * (len(opening) <= _LONGEST_LINE) + _kept(text, keep)


def for_block(other: Other, keep: Keep) -> str:
    if kind := media_type(other.value):
        note = f"This {kind} cannot be shown here. Call its tool again.\n"
        return entry(keep(Original(note)), kind)
    return _kept(spelled(as_json(other.value)), keep)


def for_arguments(arguments: object, keep: Keep) -> object:
    """Each long string becomes a string, so that the arguments still fit the tool's schema."""
    try:
        decoded = json.loads(arguments) if isinstance(arguments, str) else None
    except (ValueError, RecursionError):
        decoded = None
    if not isinstance(decoded, dict):
        return _folded(arguments, "", keep)
    folded = _folded(decoded, "", keep)
    return arguments if folded == decoded else json.dumps(folded, ensure_ascii=False)


def _folded(value: Any, key: str, keep: Keep) -> Any:
    if isinstance(value, Mapping):
        return {name: _folded(item, str(name), keep) for name, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
        return [_folded(item, key, keep) for item in value]
    if not isinstance(value, str) or len(value) < SHORTEST_FOLDED or is_entry(value):
        return value
    if len(value) < 2 * SHORTEST_FOLDED and "\n" not in value:  # a path or a command reads whole
        return value
    if value.startswith("*** Begin Patch"):  # whose grammar a provider may hold it to
        return _patch(value, _kept(value, keep))
    return for_words(value, keep) if key.startswith(("command", "cmd")) else _kept(value, keep)


def _patch(patch: str, marker: str) -> str:
    lines = []
    for line in _PATCH_LINE.findall(patch):
        lines += [line, f"+{marker}"] if line.startswith(("*** Add", "*** Update")) else [line]
    return "\n".join(lines if len(lines) > 2 else [marker]) + "\n"

"""A stretch of steps as one index, whose handle leads to their transcript."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from distil import markers
from distil.conversation.calls.commands import without_set_up
from distil.conversation.calls.effect import Action, CallEffect, Copied, Scripted
from distil.conversation.compaction import entries
from distil.conversation.compaction.steps import Item
from distil.conversation.messages.parts import BlockRole, Call, Other, Result, Said
from distil.conversation.messages.sizes import spelled
from distil.conversation.session.sending import SentResult
from distil.conversation.session.shelf import Shelf
from distil.patterns import regex
from distil.spans import count_note
from distil.unwrap.document import Original, Wrapping

CALL = "call: "  # opens a call's line in a transcript
_MOST_REMEMBERED = 200  # of each list
_LONGEST_NAME = 100
_INDEX = regex(rf"\[distil ({markers.HANDLE}): compacted \d+ step")
_PATH = regex(r"[\w./@+-]*\.\w+")
_REFUSAL = regex(
    r"(?i)\W*(?:error\b|tool_use_error|file (?:does not exist|not found)|.*: no such file)"
)
_PERHAPS = " (perhaps)"
_CUT = "\u2026"
_Thing = TypeVar("_Thing")


class Index(NamedTuple):
    """In each list the latest is last."""

    steps: int
    read: list[str]
    changed: list[str]
    commands: list[tuple[str, str]]  # and how each ended

    def then(self, later: Index) -> Index:
        """A command that is shown whole has only its latest ending."""
        again = {command for command, _ in later.commands if not command.endswith(_CUT)}
        commands = [pair for pair in self.commands if pair[0] not in again] + later.commands
        read, changed = _latest(self.read + later.read), _latest(self.changed + later.changed)
        return Index(self.steps + later.steps, read, changed, _latest(commands))


def _latest(things: list[_Thing]) -> list[_Thing]:
    return list(dict.fromkeys(reversed(things)))[:_MOST_REMEMBERED][::-1]


def index_key(handle: str) -> str:
    return f"index:{handle}"


def index_in(item: Item, shelf: Shelf) -> Index | None:
    found = _INDEX.match(item.part.text) if isinstance(item.part, (Result, Said)) else None
    stored = shelf.get(index_key(found[1])) if found else None
    if stored is None:
        return None
    steps, read, changed, commands = json.loads(stored)
    return Index(steps, read, changed, [(command, ended) for command, ended in commands])


def bare(index: str) -> str:
    """With only its handle and its count."""
    found = _INDEX.match(index)
    return f"{found[0]}s]" if found else index


def collapsed(steps: Sequence[Sequence[Item]], shelf: Shelf, allowance: int) -> str:
    """The index of these steps, in about so many characters."""
    index = Index(0, [], [], [])
    for step in steps:
        is_counted = False
        for item in step:
            if earlier := index_in(item, shelf):
                index = index.then(earlier)
                is_counted |= item.sent is not None  # by an index that stands as its result
        index = index if is_counted else index.then(_index_of(step))
    transcript = "\n".join("".join(_transcript(step, shelf)) for step in steps)
    handle = shelf.keep(Original(transcript, wrapping=Wrapping.NONE))
    shelf.put(index_key(handle), json.dumps(index).encode())
    what = f"{count_note(index.steps, 'step')} around here"
    lines = [entries.entry(handle, what, "expand with only grep searches all that is compacted")]
    read = [path for path in index.read if path not in index.changed]
    doubted_in_vain = {path + _PERHAPS for path in index.changed}
    changed = [path for path in index.changed if path not in doubted_in_vain]
    commands = [f"`{command}`" + f" ({ended})" * bool(ended) for command, ended in index.commands]
    for label, names, share in (
        ("changed", changed, 3),
        ("read", read, 2),
        ("ran", commands, 1),
    ):
        if names:
            lines.append(_listed(label, names, allowance // share))
            allowance -= len(lines[-1])
    return "\n".join(lines)


def _listed(label: str, names: list[str], room: int) -> str:
    count = 0
    while count < len(names) and (room := room - len(names[-1 - count]) - 2) >= 0:
        count += 1
    earlier = [f"{len(names) - count}{'+' * (len(names) == _MOST_REMEMBERED)} earlier"] * (
        count < len(names)
    )
    return f"{label}: {', '.join(earlier + names[len(names) - count :])}"


def _index_of(step: Sequence[Item]) -> Index:
    index = Index(1, [], [], [])
    answers = {item.sent.result.call.number: item.sent for item in step if item.sent}
    for asked in filter(None, (item.asked for item in step)):
        effect, sent = asked.effect, answers.get(asked.number)
        command = _short(without_set_up(effect.command) or _called(asked.tool, effect.texts))
        if effect.action in (Action.READ, Action.EDIT) and sent and _was_refused(sent):
            index.commands.append((_short(" ".join([asked.tool, effect.path or ""])), "failed"))
        elif effect.action is Action.READ:
            index.read.extend(file.path for file in effect.files)
        elif effect.action is Action.EDIT:
            index.changed.extend(file.path for file, _ in effect.changes if file)
        elif effect.action is not Action.OURS:
            index.changed.extend(_changed_by_command(effect, sent))
            index.commands.append((command, _ended(sent)))
    return index


def _changed_by_command(effect: CallEffect, sent: SentResult | None) -> Iterator[str]:
    failed = sent is None or _was_refused(sent)
    for file, edit in effect.changes:
        # Of a command's words, any may be taken for a file.
        if file and _PATH.fullmatch(file.path) and not isinstance(edit, Copied):
            yield file.path + _PERHAPS * (failed or isinstance(edit, Scripted))


def _was_refused(sent: SentResult) -> bool:
    return sent.result.failed or _REFUSAL.match(sent.original.text[:300]) is not None


def _called(tool: str, texts: Sequence[tuple[str, str]]) -> str:
    return " ".join([tool, *(text for _, text in texts)])


def _ended(sent: SentResult | None) -> str:
    if sent and markers.COMPACTED.match(sent.text):
        return sent.text.partition("\n")[0].partition("; ended: ")[2].removesuffix("]")
    if sent is None:
        return ""
    lines = list(islice(filter(None, sent.result.rows), 2))
    is_brief = len(lines) == 1 and len(lines[0]) <= _LONGEST_NAME // 2
    return entries.ending(sent.result) or (lines[0] if is_brief else "")


def _short(command: str) -> str:
    line = command.strip().partition("\n")[0][:_LONGEST_NAME]
    return line + _CUT * (len(line) < len(command.strip()))


def _transcript(step: Sequence[Item], shelf: Shelf) -> Iterator[str]:
    """Each result follows its call. A long text is there by its handle."""
    calls = {}
    for item in step:
        part = item.part
        if isinstance(part, Said):
            yield f"said: {part.text}\n"
        elif isinstance(part, Call) and item.asked:
            arguments = spelled(entries.for_arguments(part.arguments, shelf.keep))
            calls[item.asked.number] = f"{CALL}{part.tool} {arguments}\n"
        elif sent := item.sent:
            is_short = len(sent.original.text) < entries.SHORTEST_FOLDED
            yield calls.pop(sent.result.call.number, "")
            yield f"{sent.text if is_short else entries.one_line(sent, shelf.keep)}\n"
        elif isinstance(part, Other) and entries.is_readable(part):
            if part.role is BlockRole.TOOLS:
                yield from (calls.pop(number) for number in list(calls)[:1])
            yield f"{entries.for_block(part, shelf.keep)}\n"
    yield from calls.values()

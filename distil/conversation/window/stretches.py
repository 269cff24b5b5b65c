"""A stretch of steps as one index, whose handle leads to their transcript."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from distil import markers
from distil.conversation.calls.request import Action
from distil.conversation.events import Call, Matter, Other, Result, Said
from distil.conversation.sending import Sent
from distil.conversation.window import entries
from distil.conversation.window.shelf import Shelf
from distil.conversation.window.sizes import spelled
from distil.conversation.window.steps import Item
from distil.patterns import regex
from distil.spans import count_note
from distil.unwrap.document import Original, Wrapping

CALL = "call: "  # opens a call's line in a transcript
_MOST_REMEMBERED = 200  # of each list
_LONGEST_NAME = 100
_INDEX = regex(rf"\[distil ({markers.HANDLE}): compacted \d+ step")
_PATH = regex(r"[\w./@+-]*(?:\.\w+|/[\w-]+)")


class Index(NamedTuple):
    """In each list the latest is last."""

    steps: int
    read: list[str]
    changed: list[str]
    commands: list[tuple[str, str]]  # and how each ended

    def then(self, later: Index) -> Index:
        ended = dict(self.commands + later.commands)
        order = _latest([command for command, _ in self.commands + later.commands])
        return Index(
            self.steps + later.steps,
            _latest(self.read + later.read),
            _latest(self.changed + later.changed),
            [(command, ended[command]) for command in order],
        )


def _latest(names: list[str]) -> list[str]:
    return list(dict.fromkeys(reversed(names)))[:_MOST_REMEMBERED][::-1]


def index_key(handle: str) -> str:
    return f"index:{handle}"


def index_in(item: Item, shelf: Shelf) -> Index | None:
    found = _INDEX.match(item.part.text) if isinstance(item.part, Result) else None
    stored = shelf.get(index_key(found[1])) if found else None
    if stored is None:
        return None
    steps, read, changed, commands = json.loads(stored)
    return Index(steps, read, changed, [(command, ended) for command, ended in commands])


def collapsed(steps: Sequence[Sequence[Item]], shelf: Shelf, allowance: int) -> str:
    """The index of these steps, in about so many characters."""
    index = Index(0, [], [], [])
    for step in steps:
        inner = (index_in(item, shelf) for item in step)
        index = index.then(next(filter(None, inner), None) or _index_of(step))
    transcript = "\n".join("".join(_transcript(step, shelf)) for step in steps)
    handle = shelf.keep(Original(transcript, wrapping=Wrapping.NONE))
    shelf.put(index_key(handle), json.dumps(index).encode())
    what = f"{count_note(index.steps, 'step')}, with this call"
    lines = [entries.entry(handle, what, "expand with only grep searches all that is compacted")]
    read = [path for path in index.read if path not in index.changed]
    commands = [f"`{command}`" + f" ({ended})" * bool(ended) for command, ended in index.commands]
    for label, names, share in (
        ("changed", index.changed, 3),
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
    answers = {item.sent.arrival.call.number: item.sent for item in step if item.sent}
    for asked in filter(None, (item.asked for item in step)):
        request, sent = asked.request, answers.get(asked.number)
        changed = [file.path for file, _ in request.changes if file]
        if request.command:  # of whose words, any may be a file
            changed = [path for path in changed if _PATH.fullmatch(path)]
        if not (sent and sent.arrival.flagged):
            index.changed.extend(changed)
        if request.action is Action.READ:
            index.read.extend(file.path for file in request.files)
        elif request.action in (Action.SHELL, Action.OTHER):
            index.commands.append(
                (_short(request.command or _called(asked.tool, request.texts)), _ended(sent))
            )
    return index


def _called(tool: str, texts: Sequence[tuple[str, str]]) -> str:
    return " ".join([tool, *(text for _, text in texts)])


def _ended(sent: Sent | None) -> str:
    if sent and markers.COMPACTED.match(sent.text):
        return sent.text.partition("\n")[0].partition("; ended: ")[2].removesuffix("]")
    if sent is None:
        return ""
    lines = [line for line in sent.arrival.rows[:2] if line]
    is_brief = len(lines) == 1 and len(lines[0]) <= _LONGEST_NAME // 2
    return entries.ending(sent.arrival) or (lines[0] if is_brief else "")


def _short(command: str) -> str:
    line = command.strip().partition("\n")[0][:_LONGEST_NAME]
    return line + "\u2026" * (len(line) < len(command.strip()))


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
            yield calls.pop(sent.arrival.call.number, "")
            yield f"{sent.text if is_short else entries.one_line(sent, shelf.keep)}\n"
        elif isinstance(part, Other) and part.matter is Matter.TOOLS and part.value is not None:
            yield from (calls.pop(number) for number in list(calls)[:1])
            yield f"{entries.for_block(part, shelf.keep)}\n"
    yield from calls.values()

"""Replaces a run of old steps with one index, whose handle leads to their transcript."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from distil import markers
from distil.conversation.calls.commands import without_set_up
from distil.conversation.calls.effect import Action, CallEffect, Copied, Scripted
from distil.conversation.compaction import entries
from distil.conversation.compaction.items import Entry, Index, Item
from distil.conversation.messages.parts import BlockRole, Call, Other, Said
from distil.conversation.messages.prefix_hashes import PrefixHashes
from distil.conversation.messages.sizes import spelled
from distil.conversation.seen.sent_result import SentResult
from distil.patterns import regex
from distil.spans import count_note
from distil.unwrap.document import Original, Wrapping

_MOST_REMEMBERED = 200  # of each list
_LONGEST_NAME = 100
_PATH = regex(r"[\w./@+-]*\.\w+")
_REFUSAL = regex(
    r"(?i)\W*(?:error\b|tool_use_error|file (?:does not exist|not found)|.*: no such file)"
)
_PERHAPS = " (perhaps)"
_CUT = "\u2026"
_Thing = TypeVar("_Thing")


class Collapsed(NamedTuple):
    text: str
    entry: Entry
    records: dict[str, bytes]  # to be stored beside its transcript


def _joined(earlier: Index, later: Index) -> Index:
    """A command that is shown whole has only its latest ending."""
    again = {command for command, _ in later.commands if not command.endswith(_CUT)}
    commands = [pair for pair in earlier.commands if pair[0] not in again] + later.commands
    read, changed = _latest(earlier.read + later.read), _latest(earlier.changed + later.changed)
    return Index(earlier.steps + later.steps, read, changed, _latest(commands))


def _latest(things: list[_Thing]) -> list[_Thing]:
    return list(dict.fromkeys(reversed(things)))[:_MOST_REMEMBERED][::-1]


def labels_key(handle: str) -> str:
    """Of the record that says what each handle in a transcript belongs to."""
    return f"labels:{handle}"


def label_of(item: Item) -> str:
    """What a search of compacted text calls an item: its call, or who said it."""
    asked = item.sent.result.call if item.sent else item.asked
    if asked is None:
        return "said" if isinstance(item.part, Said) else "a block"
    firsts = (text[:_LONGEST_NAME].partition("\n")[0] for _, text in asked.effect.texts)
    label = " ".join([asked.tool, *firsts]).partition(markers.HEADER_START)[0]
    return label[:_LONGEST_NAME].rstrip()


def bare(handle: str, index: Index) -> str:
    """An index with only its handle and its count."""
    return entries.entry(handle, f"{index.steps} steps")


def collapsed(steps: Sequence[Sequence[Item]], keep: entries.Keep, allowance: int) -> Collapsed:
    """The index of these steps, in about so many characters."""
    index = Index(0, [], [], [])
    for step in steps:
        is_counted = False
        for item in step:
            if item.entry and item.entry.summary:
                index = _joined(index, item.entry.summary)
                is_counted |= item.sent is not None  # by an index that stands as its result
        index = index if is_counted else _joined(index, _index_of(step))
    said = [list(_transcript(step, keep)) for step in steps]
    transcript = "\n".join("".join(line for _, line in step) for step in said)
    # It leaves out ids and thinking, by which two histories may differ.
    parts = [item.part for step in steps for item in step]
    transcript += f"\nfingerprint: {PrefixHashes(parts).hash_of(len(parts))}\n"
    handle = keep(Original(transcript, wrapping=Wrapping.NONE))
    labels = {
        inner: label_of(item)
        for item, line in chain.from_iterable(said)
        for inner in markers.COMPACTED.findall(line)
    }
    records = {entries.index_key(handle): index, labels_key(handle): labels}
    what = f"{count_note(index.steps, 'step')} around here"
    lines = [entries.entry(handle, what, "expand with only grep searches all that is compacted")]
    read = [path for path in index.read if path not in index.changed]
    redundant = {path + _PERHAPS for path in index.changed}
    changed = [path for path in index.changed if path not in redundant]
    commands = [f"`{command}`" + f" ({ended})" * bool(ended) for command, ended in index.commands]
    for label, names, share in (
        ("changed", changed, 3),
        ("read", read, 2),
        ("ran", commands, 1),
    ):
        if names:
            lines.append(_listed(label, names, allowance // share))
            allowance -= len(lines[-1])
    stored = {key: json.dumps(value).encode() for key, value in records.items()}
    return Collapsed("\n".join(lines), Entry(handle, lines[0], summary=index), stored)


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
    answers = {item.sent.result.call.number: item for item in step if item.sent}
    for asked in filter(None, (item.asked for item in step)):
        effect, answer = asked.effect, answers.get(asked.number)
        sent = answer.sent if answer else None
        command = _short(without_set_up(effect.command) or _called(asked.tool, effect.texts))
        if effect.action in (Action.READ, Action.EDIT) and sent and _was_refused(sent):
            index.commands.append((_short(" ".join([asked.tool, effect.path or ""])), "failed"))
        elif effect.action is Action.READ:
            index.read.extend(file.path for file in effect.files)
        elif effect.action is Action.EDIT:
            index.changed.extend(file.path for file, _ in effect.changes if file)
        elif effect.action is not Action.OURS:
            index.changed.extend(_changed_by_command(effect, sent))
            index.commands.append(
                (command, answer.entry.ended if answer and answer.entry else _ended(sent))
            )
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
    if sent is None:
        return ""
    lines = list(islice(filter(None, sent.result.rows), 2))
    is_brief = len(lines) == 1 and len(lines[0]) <= _LONGEST_NAME // 2
    return entries.ending(sent.result) or (lines[0] if is_brief else "")


def _short(command: str) -> str:
    line = command.strip().partition("\n")[0][:_LONGEST_NAME]
    return line + _CUT * (len(line) < len(command.strip()))


def _transcript(step: Sequence[Item], keep: entries.Keep) -> Iterator[tuple[Item, str]]:
    """Each line, after its item. A result follows its call. A long text is there by its handle."""
    calls = {}
    for item in step:
        part = item.part
        if isinstance(part, Said):
            yield item, f"said: {part.text}\n"
        elif isinstance(part, Call) and item.asked:
            arguments = spelled(entries.for_arguments(part.arguments, keep))
            calls[item.asked.number] = item, f"call: {part.tool} {arguments}\n"
        elif sent := item.sent:
            number = sent.result.call.number
            if number in calls:
                yield calls.pop(number)
            # The step's own item for the call has no secrets, so the label comes from that.
            owner = next((x for x in step if x.asked and x.asked.number == number), item)
            if len(sent.original.text) < entries.SHORTEST_FOLDED:
                yield owner, f"{sent.text}\n"
            else:
                yield owner, f"{item.entry.line if item.entry else entries.one_line(sent, keep)}\n"
        elif isinstance(part, Other) and entries.is_readable(part):
            if part.role is BlockRole.TOOLS and calls:
                yield calls.pop(next(iter(calls)))
            yield item, f"{entries.for_block(part, keep)}\n"
    yield from calls.values()

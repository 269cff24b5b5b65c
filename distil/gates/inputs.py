"""What the gates run on: single texts and whole histories, from files and folders."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Union

from distil.conversation.events import Result
from distil.conversation.messages import read_messages
from distil.errors import PathError, UsageError
from distil.repository.files import read_text

_HISTORY_KEYS = ("messages", "input", "contents")


class Sample(NamedTuple):
    name: str
    text: str
    expected: tuple[str, ...] = ()  # strings that must stay visible


class History(NamedTuple):
    name: str
    messages: list[Any]
    harness: str


Input = Union[Sample, History]


def corpus() -> list[Path]:
    """The wheel has the corpus inside the package; a checkout has it beside."""
    package = Path(__file__).parent.parent
    top = package / "corpus" if (package / "corpus").is_dir() else package.parent / "corpus"
    return [top / "programs", top / "outputs", top / "histories"]


def load(paths: Sequence[str | Path]) -> list[Input]:
    inputs = [
        found for top in paths or corpus() for file in _files(Path(top)) for found in _load(file)
    ]
    if not inputs:
        raise UsageError(f"no inputs in {', '.join(map(str, paths))}")
    return inputs


def _files(top: Path) -> list[Path]:
    if not top.is_dir():
        return [top]
    return [
        path
        for path in sorted(top.rglob("*"))
        if not path.is_dir()
        and path.suffix != ".expect"
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(top).parts)
    ]


def _load(path: Path) -> list[Input]:
    text = read_text(str(path.resolve()), str(path))
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        histories: list[Input] = list(_histories(str(path), text.removeprefix("\ufeff")))
        if histories:
            return histories
    expect = path.with_name(path.name + ".expect")
    listed = read_text(str(expect.resolve()), str(expect)) if expect.exists() else ""
    expected = tuple(filter(None, map(str.strip, listed.removeprefix("\ufeff").split("\n"))))
    return [Sample(str(path), text, expected)] if text else []


def _values(name: str, text: str) -> list[Any]:
    """The values of a JSON or JSON Lines file. One that is neither is a plain text."""
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except (ValueError, RecursionError) as error:
        if '"role"' in text[:20_000] or '"messages"' in text[:20_000]:
            raise PathError(f"{name} looks like a history but is not valid JSON: {error}") from None
        return []
    return values


def _histories(name: str, text: str) -> Iterator[History]:
    values = _values(name, text)
    threads: dict[tuple[str, object], list[Any]] = {}
    for number, value in enumerate(values, 1):
        record = value if isinstance(value, dict) else {"messages": value}
        messages = next((record[k] for k in _HISTORY_KEYS if isinstance(record.get(k), list)), None)
        if messages is not None:
            source = record.get("source")
            harness = source.get("harness") if isinstance(source, dict) else record.get("harness")
            if results_of(messages):
                label = name if len(values) == 1 else f"{name}:{number}"
                yield History(label, messages, str(harness or "unnamed"))
        elif isinstance(record.get("message"), dict):
            # A Claude Code transcript, in which each subagent has a conversation of its own.
            agent = record.get("isSidechain") and record.get("agentId", True)
            threads.setdefault(("claude-code", agent or None), []).append(record["message"])
        else:
            threads.setdefault(("unnamed", None), []).append(record)
    for (harness, agent), messages in threads.items():
        if results_of(messages):
            yield History(f"{name}#{agent}" if agent else name, messages, harness)


def results_of(messages: Sequence[Any]) -> list[str]:
    return [event.text for event, _ in read_messages(messages) if isinstance(event, Result)]

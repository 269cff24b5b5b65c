"""What the gates run on: single texts and whole histories, from files and folders."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Union

from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Result
from distil.credentials.withholding import withhold
from distil.errors import PathError, UsageError
from distil.gates.recordings import runs_in
from distil.repository.files import read_bytes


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
        raise UsageError(f"no tool results in {', '.join(map(str, paths))}")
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


def read_saved(path: Path) -> str:
    """In UTF-8, or in the UTF-16 that PowerShell writes."""
    data = read_bytes(str(path.resolve()), str(path))
    try:
        return data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError as error:
        raise PathError(f"cannot read {path}: {error}") from None


def _without_secrets(messages: list[Any]) -> list[Any]:
    """The promises are about a text with its credentials withheld, so the gates check that."""
    parsed = ParsedMessages(messages)
    results = [(n, part) for n, part in enumerate(parsed.parts) if isinstance(part, Result)]
    withheld = [(n, part, withhold(part.text)) for n, part in results]
    changed = [(n, part._replace(text=safe.text)) for n, part, safe in withheld if safe.secrets]
    return parsed.with_parts(changed)


def _load(path: Path) -> list[Input]:
    text = read_saved(path)
    runs = runs_in(str(path), text)
    if runs is not None:
        names = [f"{path}:{n}" for n in range(1, len(runs) + 1)] if runs[1:] else [str(path)]
        return [
            History(name, _without_secrets(ParsedMessages(messages).spelled_out()), harness)
            for name, (messages, harness) in zip(names, runs)
        ]
    expect = path.with_name(path.name + ".expect")
    listed = read_saved(expect) if expect.exists() else ""
    expected = tuple(filter(None, map(str.strip, listed.split("\n"))))
    return [Sample(str(path), withhold(text).text, expected)] if text.strip() else []

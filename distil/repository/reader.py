"""`inspect_skeleton`, `view_file` and `build_prompt`."""

from __future__ import annotations

import os

from distil.core.expansion import Lines, address_of, excerpt
from distil.core.limits import refusal
from distil.core.symbols import find_symbol
from distil.errors import PathError, UsageError
from distil.kinds.kind import Hints
from distil.markers import OPEN_END, Address
from distil.patterns import regex
from distil.pipeline import Pipeline
from distil.repository.files import legible, read_text
from distil.repository.root import Root
from distil.repository.tree import Progress, describe_tree
from distil.unwrap.document import Document, Original, Section, Wrapping
from distil.values import check_budget, check_level

TINY_FILE = 1500  # characters; such a file goes into a prompt whole
_BACKTICKS = regex(r"`+")


class FileReader:
    """With a root, paths are relative to it and cannot leave it."""

    def __init__(self, pipeline: Pipeline, root: Root | None) -> None:
        self._pipeline = pipeline
        self.root = root

    def _resolve(self, path: str) -> str:
        if "\0" in path:
            raise PathError(f"{path[:200]!r} is not a usable path")
        return self.root.resolve(path) if self.root else os.path.realpath(path)

    def _read(self, path: str | os.PathLike[str]) -> str:
        name = os.fspath(path)
        real = self._resolve(name)
        text = read_text(real, name)
        if self.root:
            self.root.check_shareable(name, real, text)
        if reason := refusal(text):
            raise PathError(f"cannot show {name}: it is {reason}")
        return text

    def inspect_skeleton(
        self,
        path: str | os.PathLike[str],
        hints: Hints,
        budget: int | None,
        progress: Progress | None = None,
    ) -> str:
        check_level(hints.level)
        check_budget(budget)
        real = self._resolve(os.fspath(path))
        if os.path.isdir(real):
            return legible(describe_tree(real, hints, budget, self._pipeline, progress))
        return legible(self._view(self._read(path), hints._replace(path=os.fspath(path)), budget))

    def _view(self, text: str, hints: Hints, budget: int | None = None) -> str:
        return self._pipeline.digest(Original(text, wrapping=Wrapping.NONE), hints, budget).text

    def view_file(
        self, path: str | os.PathLike[str], start: int | None, end: int | None, symbol: str | None
    ) -> str:
        if symbol is not None and (start, end) != (None, None):
            raise UsageError("give either a symbol or lines")
        text = self._read(path)
        if not text and symbol is None:
            return ""
        document = _as_it_is(text, path)
        if symbol is None:
            addresses = [
                address_of(
                    (1 if start is None else start, OPEN_END if end in (None, -1) else end or 0)
                )
            ]
        else:
            addresses = find_symbol(document, symbol)
        return legible("".join(_numbered(document, address) for address in addresses))

    def build_prompt(self, path: str | os.PathLike[str], task: str, lines: Lines | None) -> str:
        text, name = self._read(path), os.fspath(path)
        shown = text
        if len(text) > TINY_FILE:
            shown = self._view(text, Hints(name, task))
        parts = [f"File: {name}", _fenced(shown)]
        if shown != text:
            parts.append(
                "That is a view, not the whole file: ...A-B stands for lines that are not shown,"
                " and blank lines and comments between definitions are cut. Never copy a marker."
                " Change only code that is shown in full, and take context only from inside it."
                " If the code to change is folded, name the lines that you need instead."
            )
        for wanted in lines.split(",") if isinstance(lines, str) else [lines] if lines else []:
            address = address_of(wanted)
            parts += [f"Lines {address}:", _fenced(_numbered(_as_it_is(text, path), address))]
        parts += [f"Task: {task}", f"Reply with a unified diff of {name} and nothing else."]
        return legible("\n\n".join(parts) + "\n")


def _as_it_is(text: str, path: str | os.PathLike[str]) -> Document:
    """A file on disk has no envelope, whatever its lines look like."""
    return Document(text, [Section(text, 0, 1, 1, os.fspath(path))], ())


def _numbered(document: Document, address: Address) -> str:
    lines = excerpt(document, address).removesuffix("\n").split("\n")
    return "".join(f"{number}\t{line}\n" for number, line in enumerate(lines, address.start))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return "\n".join((fence, text.removesuffix("\n"), fence))

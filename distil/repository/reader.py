"""`inspect_skeleton`, `view_file` and `build_prompt`."""

from __future__ import annotations

import os

from distil.core.classify import Options
from distil.core.compressor import Compressor, check_arguments, refusal
from distil.core.expansion import Lines, address_of, excerpt
from distil.core.symbols import find_symbol
from distil.errors import PathError, UsageError
from distil.markers import OPEN_END, Address
from distil.patterns import regex
from distil.repository.files import read_text, resolve
from distil.repository.tree import Progress, describe_tree
from distil.unwrap.document import Document, Section
from distil.values import Level

TINY_FILE = 1500  # characters; such a file goes into a prompt whole
_BACKTICKS = regex(r"`+")


class Reader:
    """With a root, paths are relative to it and cannot leave it."""

    def __init__(self, compressor: Compressor, root: str | os.PathLike[str] | None) -> None:
        self._compressor = compressor
        self.root = None if root is None else os.path.realpath(root)
        if root is not None and not os.path.isdir(root):
            raise PathError(f"the root {os.fspath(root)} is not a directory")

    def _read(self, path: str | os.PathLike[str]) -> str:
        text = read_text(resolve(path, self.root), os.fspath(path))
        if reason := refusal(text):
            raise PathError(f"cannot show {os.fspath(path)}: it is {reason}")
        return text

    def inspect_skeleton(
        self,
        path: str | os.PathLike[str],
        *,
        budget: int | None = None,
        focus: str | None = None,
        level: Level = "signatures",
        progress: Progress | None = None,
    ) -> str:
        """The skeleton of a file or of a whole directory, within `budget` tokens."""
        check_arguments("", level, budget)
        real, options = resolve(path, self.root), Options(level=level, focus=focus)
        if os.path.isdir(real):
            return describe_tree(real, options, budget, self._compressor.count_tokens, progress)
        options = options._replace(path=os.fspath(path))
        return self._compressor.digest(self._read(path), options, budget, bare=True).text

    def view_file(
        self,
        path: str | os.PathLike[str],
        start: int | None = None,
        end: int | None = None,
        *,
        symbol: str | None = None,
    ) -> str:
        """Exact lines, each after its number and a tab."""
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
        return "".join(_numbered(document, address) for address in addresses)

    def build_prompt(
        self, path: str | os.PathLike[str], task: str, *, lines: Lines | None = None
    ) -> str:
        """A prompt that asks for a diff, around a skeleton with the task's functions open."""
        text, name = self._read(path), os.fspath(path)
        shown = text
        if len(text) > TINY_FILE:
            shown = self._compressor.digest(text, Options(path=name, focus=task), bare=True).text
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
        return "\n\n".join(parts) + "\n"


def _as_it_is(text: str, path: str | os.PathLike[str]) -> Document:
    """A file on disk has no envelope, whatever its lines look like."""
    return Document(text, [Section(text, 0, 1, 1, os.fspath(path))], ())


def _numbered(document: Document, address: Address) -> str:
    lines = excerpt(document, address).removesuffix("\n").split("\n")
    return "".join(f"{number}\t{line}\n" for number, line in enumerate(lines, address.start))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
    return "\n".join((fence, text.removesuffix("\n"), fence))

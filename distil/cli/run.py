"""`distil run`."""

from __future__ import annotations

import argparse
import shlex
import sys

from distil.cli.child import Child, Pause
from distil.cli.console import pipeline_for, write
from distil.cli.options import command_in
from distil.conversation.calls import interpret
from distil.core.archive import Archive
from distil.core.limits import LARGEST_TEXT, MOST_LINES
from distil.core.treatment import CEILING
from distil.credentials.files import Exposure
from distil.credentials.withholding import withhold
from distil.errors import StoreError, UsageError
from distil.kinds.kind import Hints
from distil.pipeline import Pipeline, with_secrets
from distil.repository.files import decode
from distil.tokens import estimate_tokens
from distil.unwrap.document import Original, Wrapping
from distil.values import SMALLEST_BUDGET, Digest, check_budget

MOST_OUTPUT = 1 << 30  # bytes, at which the command is stopped
_PART = 1 << 23  # bytes, of an output that is too large to be one text
_END = 1 << 19  # bytes from each end of such an output, which its view is of


class _Output:
    """What a command has printed. Past the limits of one text, it moves to the store in parts."""

    def __init__(self, archive: Archive, exposure: Exposure) -> None:
        self._archive = archive
        self.exposure = exposure
        self._held = bytearray()
        self._lines = 0
        self._head = self._tail = b""  # of what has moved
        self._parts: list[str] = []
        self.size = 0

    def add(self, data: bytes) -> None:
        self._held += data
        self.size += len(data)
        self._lines += data.count(b"\n")
        if self.size > LARGEST_TEXT or self._lines > MOST_LINES:
            while len(self._held) >= _PART:
                self._move(self._held.rfind(b"\n", 0, _PART) + 1 or _PART)

    def text(self) -> tuple[str, str]:
        """What to digest, and a line that says how to get the rest if that is not all."""
        if self.size <= LARGEST_TEXT and self._lines <= MOST_LINES:
            return decode(bytes(self._held)), ""
        if self._held:
            self._move(len(self._held))
        index = self._kept("".join(f"{handle}\n" for handle in self._parts))
        notice = f"[only the ends of {self.size:,} bytes; its parts are listed in {index}]\n"
        head = self._head[: self._head.rfind(b"\n") + 1] or self._head + b"\n"
        tail = self._tail.partition(b"\n")[2] or self._tail
        return decode(head) + notice + decode(tail), notice

    def _move(self, size: int) -> None:
        part = bytes(self._held[:size])
        del self._held[:size]
        self._head, self._tail = self._head or part[:_END], (self._tail + part[-_END:])[-_END:]
        self._parts.append(self._kept(withhold(decode(part), self.exposure).text))

    def _kept(self, text: str) -> str:
        try:
            return self._archive.keep(Original(text, wrapping=Wrapping.NONE), sync=False)
        except StoreError:
            return "nothing: the store could not be written"


def run(options: argparse.Namespace) -> int:
    words = command_in(options)
    if not words:
        raise UsageError("give a command: distil run -- COMMAND")
    check_budget(options.budget)  # before the command has any effect
    pipeline = pipeline_for(options)
    archive = pipeline.archive
    exposure = interpret("bash", {"command": shlex.join(words)}).exposure
    try:
        child = Child(words)
    except OSError as error:
        print(f"distil: cannot run {words[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126
    output = _Output(archive, exposure)
    for data in child.output():
        if isinstance(data, Pause):
            _show(output, pipeline, options)
            output = _Output(archive, exposure)
        else:
            output.add(data)
        if output.size > MOST_OUTPUT:
            print(f"distil: stopped {words[0]}: it printed over 1 GB", file=sys.stderr)
            child.stop()
            break
    _show(output, pipeline, options)
    return child.status()


def _show(output: _Output, pipeline: Pipeline, options: argparse.Namespace) -> None:
    text, notice = output.text()
    budget = options.budget and max(SMALLEST_BUDGET, options.budget - 2 * estimate_tokens(notice))
    hints, ceiling = Hints(focus=options.focus), budget or CEILING
    digest = pipeline.digest(Original(text), hints, budget, "distil run", output.exposure)
    # Even what has no view, such as binary output, must not flood the agent.
    if digest.handle is None and not pipeline.within(text, ceiling):
        withheld = withhold(text, output.exposure)
        if capped := pipeline.capped(withheld, ceiling, pipeline.archive):
            digest = Digest.of(text, with_secrets(capped, withheld, ceiling), estimate_tokens)
    write(digest.text)
    if notice not in digest.text:
        write("\n" * (not digest.text.endswith("\n")) + notice)

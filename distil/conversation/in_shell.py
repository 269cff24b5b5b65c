"""`distil expand`, for an agent whose only tool is a shell."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from distil.conversation.calls.shell import parse

_FLAGS = ("--lines", "--symbol", "--grep")


def shell_prompt() -> str:
    """One sentence for the prompt of an agent that has a shell, and no expand tool."""
    return (
        "In output that starts with [distil HANDLE], ...A-B marks folded lines: to see them, run"
        " `distil expand HANDLE --lines A-B` (or `--symbol NAME`, or `--grep PATTERN`) as a command"
        " of its own."
    )


def expansion_asked(command: object) -> dict[str, str] | None:
    """The expand tool's arguments, if the command does nothing but expand."""
    if not (isinstance(command, str) and "distil expand" in command):
        return None
    pipelines, folder = parse(command)
    if [len(stages) for stages in pipelines] != [1] or folder:
        return None
    [[only]] = pipelines
    if only.words[:2] != ["distil", "expand"] or set(only.redirects) - {"2>&"}:
        return None
    arguments, words = {}, iter(only.words[2:])
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in _FLAGS:
            arguments[flag[2:]] = value if equals else next(words, "")
        else:
            arguments.setdefault("handle", word)
    return arguments


def spelled_for_shell(arguments: Mapping[str, str]) -> str:
    flags = [(f"--{key}", value) for key, value in arguments.items() if key != "handle"]
    handle = [arguments["handle"]] if "handle" in arguments else []
    return shlex.join(["distil", "expand", *handle, *(word for flag in flags for word in flag)])

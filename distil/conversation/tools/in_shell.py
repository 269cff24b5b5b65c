"""`distil expand`, for an agent whose only tool is a shell."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from distil.conversation.calls.shell import Command, parse

_FLAGS = ("--lines", "--symbol", "--grep", "--sql")


def shell_prompt() -> str:
    """One sentence for the prompt of an agent that has a shell, and no expand tool."""
    return (
        "In output that starts with [distil HANDLE], ...A-B marks folded lines: to see them, run"
        " `distil expand HANDLE --lines A-B` (or `--symbol NAME`, `--grep PATTERN`, or for a table"
        " `--sql 'select ... from t'`) as a command of its own."
    )


def expansions_asked(command: object) -> list[dict[str, str]]:
    """The expand tool's arguments for each part, if the command does nothing but expand."""
    if not (isinstance(command, str) and "distil expand" in command):
        return []
    pipelines, folder = parse(command)
    if folder or not all(len(stages) == 1 and _only_expands(stages[0]) for stages in pipelines):
        return []
    return [asked for [only] in pipelines for asked in _parts(only.words[2:])]


def _only_expands(command: Command) -> bool:
    is_shown = set(command.redirects.items()) <= {("2>&", "1"), ("2>", "/dev/null")}
    return command.words[:2] == ["distil", "expand"] and is_shown


def _parts(given: list[str]) -> list[dict[str, str]]:
    handle: dict[str, str] = {}
    parts, words = [], iter(given)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in _FLAGS:
            parts.append({flag[2:]: value if equals else next(words, "")})
        elif handle:
            parts.append({"lines": word})
        else:
            handle = {"handle": word}
    return [{**handle, **part} for part in parts] or [handle]


def spelled_for_shell(arguments: Mapping[str, str]) -> str:
    flags = [(f"--{key}", value) for key, value in arguments.items() if key != "handle"]
    handle = [arguments["handle"]] if "handle" in arguments else []
    return shlex.join(["distil", "expand", *handle, *(word for flag in flags for word in flag)])

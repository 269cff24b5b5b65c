"""What a shell command reads and changes."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from functools import partial
from typing import Callable

from distil.conversation.calls import powershell
from distil.conversation.calls.effect import (
    Action,
    CallEffect,
    Change,
    Copied,
    Rewrite,
    Scripted,
    is_editable,
)
from distil.conversation.calls.patches import patch_changes
from distil.conversation.calls.paths import FileName, joined
from distil.conversation.calls.shell import Command, parse
from distil.credentials.variables import is_secret_name
from distil.patterns import regex
from distil.unwrap.document import Wrapping

_OURS = regex(r"(?:^|&& |; |/)distil (?:expand|view|skeleton)\b")
_LINE_EDIT = regex(r"(?:edit|insert) \d+")  # SWE-agent's, as `open` and `goto` are
_WHOLE = ("cat", "nl", "bat", "type")
_PRINTERS = (*_WHOLE, "sed", "head", "tail", "less", "more", "open", "goto")
_FILTERS = ("awk", "sort", "uniq", "cut", "tac", "jq", "diff", "distil")
_SHOWERS = frozenset((*_PRINTERS, *_FILTERS))
SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "Select-String", "yq")  # a pattern comes first
_RECODERS = ("base64", "xxd", "od", "hexdump", "strings", "tr", "rev", "paste", "column", "xargs")
WRAPPERS = ("sh", "bash", "zsh", "ssh", "docker", "podman", "kubectl")
_READERS = frozenset((*_PRINTERS, *_FILTERS, *SEARCHERS, *_RECODERS, "printenv"))
_LOOKERS = (*SEARCHERS, "ls", "find", "tree", "du", "wc", "git", "echo", "man")
_BUILDING = regex(
    r"(?:(?:re|xcode|ms)?build(?:_\w+)?|(?:re)?install)(?:\.sh)?|compile|package|assemble"
)
_ASKING = frozenset("-n --dry-run --list --help list status log logs view show describe".split())
_TARGET = regex(r"[A-Za-z][^=]*$")
_REMOTE_CAT = regex(r" cat (\S+)$")
_CHANGERS = ("tee", "mv", "rm", "truncate", "ed", "ex", "Set-Content", "Add-Content", "Out-File")
_COPIERS = ("cp", "install", "ln")
_IN_PLACE = regex(r"-[0-9A-Za-z]{0,6}i.{0,9}|--in-place.*")
_NOT_A_PATH = regex(r"\+?\d+|[\d,+$p; ]+p|a")
_QUOTED_FILE = regex(r"""['"]([\w./-]{1,300}\.\w{1,9})['"]""")
_NUMBERING = regex(r"cat -n|nl -b ?a")
_SED = regex(r"sed -n (\d{1,9})(?:,(\+?)(\d{1,9})|(,\$))?p")
_HEAD = regex(r"head(?: (?:-n ?|-)(\d{1,9}))?")
_TAIL_FROM = regex(r"tail (?:-n ?)?\+(\d{1,9})")
_PICKS_LINES = regex(
    r"sed -n [\d,+$p; ]+p|sed -n /[^/]*/,(?:/[^/]*/|[\d+$]+)p"
    r"|tail(?: (?:-n ?|-)\d+)?|open \d*|open|goto \d+"
)

_SET_UP = regex(r"\A(?:(?:cd|set|source|export) [^\n&;]{1,400}(?:&&|;|\n)\s*){1,8}")

_Namer = Callable[[str], FileName]


def command_effect(effect: CallEffect, workdir: str, since: str) -> CallEffect:
    line = effect.command.strip()
    if _LINE_EDIT.match(line):
        return effect._replace(
            action=Action.EDIT, changes=(Change(None),), writes=True, edits_by_line=True
        )
    pipelines, folder = parse(line, workdir)
    commands = [command for stages in pipelines for command in stages]
    for command in commands:
        powershell.translate(command)
    named = [partial(FileName.of, folder=command.folder, since=since) for command in commands]
    changes = tuple(change for pair in zip(commands, named) for change in _changes(*pair))
    every = list(_with_inner(commands))
    effect = effect._replace(
        action=Action.OURS if "distil " in line and _OURS.search(line) else Action.SHELL,
        folder=folder if folder != workdir else "",
        printed=tuple(name(path) for c, name in zip(commands, named) for path in _printed(c)),
        opened=tuple(path for command in every for path in _opened(command)),
        prints_secret=any(_prints_secret(c) for s in pipelines for c in _with_inner(s[-1:])),
        has_other_output=len(pipelines) > 1,
        changes=changes,
        writes=bool(changes) or any(map(_may_write, commands)),
    )
    if effect.action is Action.OURS or not commands:
        return effect
    if commands[0].name == "apply_patch":
        return effect._replace(action=Action.EDIT)
    if len(pipelines) == 1 and not effect.writes and all(c.name in _PRINTERS for c in commands):
        return _read(commands, effect)
    # One of several commands prints a file: what the agent picked out is somewhere in the text.
    ranged = any(_picks_from_file(stages[0]) for stages in pipelines)
    return effect._replace(
        ranged=ranged,
        first_line=None if ranged else 1,
        quotes_file=any(map(_quotes_file, pipelines)),
        builds=any(map(_builds, pipelines[-1:])),
    )


def _quotes_file(stages: list[Command]) -> bool:
    first = stages[0]
    if stages[-1].target or any(stage.name not in _PRINTERS for stage in stages[1:]):
        return False
    if first.name in WRAPPERS:
        return any(map(is_editable, _REMOTE_CAT.findall(" ".join(first.words)[-1000:])))
    return first.name in (*_PRINTERS, "git") and any(map(is_editable, _printed(first)))


def _builds(stages: list[Command]) -> bool:
    """A pipe hides the exit status, and what a filter picks out is there to be read."""
    first = stages[0]
    if stages[1:] or first.name in (*_SHOWERS, *_LOOKERS) or not _ASKING.isdisjoint(first.words):
        return False
    if first.name in ("make", "gmake", "ninja"):
        # A target such as `test` or `help` is run for what it prints.
        pairs = zip(first.words, first.words[1:])
        targets = (word for flag, word in pairs if flag not in ("-C", "-f") and _TARGET.match(word))
        return all(target == "all" or _BUILDING.fullmatch(target) for target in targets)
    words = [first.name, *(word.lstrip("-") for word in first.words[1:5])]
    return any(map(_BUILDING.fullmatch, words)) or first.words[:2] == ["npm", "ci"]


def without_set_up(command: str) -> str:
    return _SET_UP.sub("", command.strip())


def _with_inner(commands: list[Command]) -> Iterator[Command]:
    """With the commands that one hands on, as `sh -c`, `ssh` and `docker exec` do."""
    for command in commands:
        yield command
        if command.name in WRAPPERS and len(command.words) > 2:
            words = command.words
            first = next((n for n, word in enumerate(words) if word in _READERS), None)
            script = shlex.join(words[first:]) if first else words[-1]
            yield from _with_inner([inner for stages in parse(script)[0] for inner in stages])


def _opened(command: Command) -> list[str]:
    if command.name in (*SEARCHERS, *_RECODERS) and not command.target:
        paths = [*command.operands[command.name in SEARCHERS :], command.redirects.get("<", "")]
    else:
        paths = _printed(command)
    return [joined(command.folder, path) for path in paths if path]


def _prints_secret(command: Command) -> bool:
    """As `printenv API_KEY` does, whose output has no name to know it by."""
    if command.name == "echo" and not command.target:
        return any(
            is_secret_name(word.strip("${}")) for word in command.operands if word[:1] == "$"
        )
    return command.name == "printenv" and any(map(is_secret_name, command.operands))


def _edits_in_place(command: Command) -> bool:
    flags = (word for word in command.words if not word.startswith(("-M", "-I")))  # Perl's modules
    return command.name in ("sed", "perl") and any(map(_IN_PLACE.fullmatch, flags))


def _may_write(command: Command) -> bool:
    reverts = command.name == "git" and {"checkout", "stash", "restore"} & set(command.words)
    return bool(reverts) or command.heredoc is not None


def _changes(command: Command, named: _Namer) -> Iterator[Change]:
    name, script = command.name, command.heredoc or " ".join(command.words)
    if target := command.target:
        is_write = command.words == ["cat"] and ">" in command.redirects and command.heredoc
        yield Change(named(target), Rewrite(script) if is_write else None)
    if name in ("apply_patch", "patch") or (name == "git" and "apply" in command.words[:4]):
        patch = command.heredoc or "\n".join(command.operands)
        yield from list(patch_changes(patch, named)) or [Change(None)]
    elif _edits_in_place(command):
        yield from (Change(named(path), Scripted()) for path in command.operands)
    elif name in _CHANGERS:
        yield from (Change(named(path)) for path in command.operands)
    elif name in _COPIERS:
        names_folder_first = any(w.startswith(("-t", "--target")) for w in command.words)
        sources = len(command.operands) - (not names_folder_first)
        yield from (Change(named(path), Copied()) for path in command.operands[:sources])
        yield from (Change(named(path)) for path in command.operands[sources:])
    elif name != "cat" and "write" in script:  # a script of the model's own
        yield from (Change(named(path), Scripted()) for path in _QUOTED_FILE.findall(script))


def _picks_from_file(command: Command) -> bool:
    return bool(_printed(command)) and command.name in (*_PRINTERS, "awk", "git")


def _printed(command: Command) -> list[str]:
    if command.name == "git" and "show" in command.words:
        return [word.partition(":")[2] for word in command.operands if ":" in word]
    if command.name not in _SHOWERS or command.target or _edits_in_place(command):
        return []
    operands = command.operands[command.name in ("sed", "awk", "jq") :]
    paths = [word for word in operands if not _NOT_A_PATH.fullmatch(word)]
    return paths + [path for path in [command.redirects.get("<")] if path]


def _read(stages: list[Command], effect: CallEffect) -> CallEffect:
    """Printers alone, such as `nl -ba app.py | sed -n 10,40p`."""
    paths = _printed(stages[0])
    ranged = any(stage.name not in _WHOLE for stage in stages)
    effect = effect._replace(action=Action.READ, ranged=ranged)
    if len(effect.printed) != 1 or len(paths) != 1 or "*" in paths[0]:
        action = Action.SHELL if ranged else Action.READ
        return effect._replace(action=action, first_line=None if ranged else 1)
    effect = effect._replace(path=paths[0], wrapping=Wrapping.NO_GUTTER)
    for stage in stages:
        spelled = " ".join([stage.name, *(word for word in stage.words[1:] if word != paths[0])])
        picked = _picked(spelled, effect, first_stage=stage is stages[0])
        if picked is None:  # it changes the lines, or numbers them otherwise than the file does
            return effect._replace(first_line=None if ranged else 1, wrapping=Wrapping.ANY)
        effect = picked
    return effect._replace(file=effect.printed[0], printed=())


def _picked(stage: str, effect: CallEffect, *, first_stage: bool) -> CallEffect | None:
    """The request, with the lines that are left after one more stage."""
    if stage in ("cat", "less", "more", "type"):
        return effect
    if first_stage and _NUMBERING.fullmatch(stage):
        return effect._replace(wrapping=Wrapping.ANY)
    count: int | None = None
    if sed := _SED.fullmatch(stage):
        start, last = max(1, int(sed[1])), int(sed[3] or sed[1])
        count = None if sed[4] else last + 1 - (0 if sed[2] else start)
    elif head := _HEAD.fullmatch(stage):
        start, count = 1, int(head[1] or 10)
    elif tail := _TAIL_FROM.fullmatch(stage):
        start = max(1, int(tail[1]))
    elif _PICKS_LINES.fullmatch(stage):
        wrapping = Wrapping.ANY if stage.startswith(("open", "goto")) else effect.wrapping
        return effect._replace(first_line=None, line_count=None, wrapping=wrapping)
    else:
        return None
    if effect.line_count is not None:
        count = min(count or effect.line_count, effect.line_count + 1 - start)
    first = effect.first_line and effect.first_line + start - 1
    return effect._replace(first_line=first, line_count=count)

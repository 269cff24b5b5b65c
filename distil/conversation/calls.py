"""What a tool call asks for: a read, an edit or a command, and of which file and lines."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from distil.patterns import regex
from distil.words import file_name

READ, EDIT, SHELL, OURS, OTHER = "read", "edit", "shell", "ours", "other"

_OUR_TOOL = regex(r"(?:^|distil[_.:/-]{1,3})(?:expand|inspect_skeleton|view_file)$")
_OUR_COMMAND = regex(r"(?:^|&& |/)distil (?:expand|view|skeleton)\b")
_READ_TOOL = regex(r"read|view|open|cat$|get_file|show_file", re.IGNORECASE)
_EDIT_TOOL = regex(r"edit|write|replace|patch|create_file|insert|apply_diff", re.IGNORECASE)
_PATH_KEYS = ("file_path", "path", "filePath", "target_file", "absolute_path", "filename", "file")
_START_KEYS = ("start_line", "startLine", "line_start", "start", "from_line")
_RANGE_KEYS = (*_START_KEYS, "view_range", "offset", "limit", "end_line", "endLine", "head", "tail")
_REPLACED_KEYS = ("old_str", "old_string", "oldText", "oldString", "old_text")
_CHANGE_FOLDER = regex(r"^(?:cd [^\s;&]+ ?(?:&&|;) ?)+")
_PRINTERS = ("cat", "nl", "sed", "head", "tail", "bat", "less", "more", "open", "goto", "type")
_PRINTS = regex(
    r"(?:^|&&|;|\n|\|\|)\s{0,9}"
    r"(?:cat(?! *[<>])|nl|sed -n|head|tail|awk|git show \S{0,80}:) ?"
)
_WRITES = regex(
    r"\bsed -i|\bperl -\w*i|(?<![\d&-])> ?(?!/dev/|&)|<<|patch\b|\bgit (?:apply|checkout|stash"
    r"|restore)|^edit "
)
_SED_RANGE = regex(r"(\d{1,9})(?:,(?:\+?\d+|\$))?p")
_TAIL_FROM = regex(r"(?:-n)?\+(\d{1,9})")
_LINE_ARGUMENT = regex(r"\+?\d+|[\d,+$p; ]+p")
_LINE_EDIT = regex(r"(?:edit|insert) \d+")


class Request(NamedTuple):
    action: str = OTHER
    path: str | None = None
    first_line: int | None = 1  # of a read whose text will have no gutter; None if unknown
    ranged: bool = False  # the agent chose which lines it wants
    by_shell: bool = False  # so any line numbers were asked for
    writes: bool = False
    edits_by_line: bool = False
    written: tuple[str, ...] = ()  # text of several lines that the agent composed
    replaced: tuple[str, ...] = ()  # the text that an edit takes out
    words: str = ""  # all of the arguments, to look for names in
    identity: str = ""  # equal for a repeated call

    @property
    def subject(self) -> str:
        return self.path or self.identity

    @property
    def shows_file(self) -> bool:
        """A folder, which an editor's `view` lists too, seldom has a suffix. Logs are output."""
        if self.action == EDIT or self.ranged:
            return True
        stem, _, suffix = file_name(self.path).rpartition(".")
        is_source = suffix.isalnum() and not suffix.isdigit() and suffix != "log"
        return self.action == READ and (self.path is None or (bool(stem) and is_source))


def strings_in(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif depth < 4 and isinstance(value, Mapping):
        for name in sorted(value, key=str):
            yield from strings_in(value[name], name, depth + 1)
    elif depth < 4 and isinstance(value, (list, tuple)):
        for item in value:
            yield from strings_in(item, key, depth + 1)


def as_mapping(arguments: object) -> Mapping[str, Any]:
    if isinstance(arguments, str):
        try:
            decoded = json.loads(arguments or "{}")
        except (ValueError, RecursionError):
            decoded = None
        return decoded if isinstance(decoded, dict) else {"input": arguments}
    return arguments if isinstance(arguments, Mapping) else {}


def interpret(tool: str | None, raw_arguments: object) -> Request:
    tool = tool if isinstance(tool, str) else ""
    arguments = {k: v for k, v in as_mapping(raw_arguments).items() if v is not None}
    strings = list(strings_in(arguments))
    path = next((text for key, text in strings if key in _PATH_KEYS), None)
    asked = sorted((str(k), v) for k, v in arguments.items() if k != "description")
    common = Request(
        written=tuple(text for key, text in strings if "\n" in text and key not in _REPLACED_KEYS),
        replaced=tuple(text for key, text in strings if key in _REPLACED_KEYS),
        words="\n".join(text for _, text in strings),
        identity=tool
        + json.dumps(asked, default=lambda value: type(value).__name__, skipkeys=True),
    )
    verb = arguments.get("command") if path else None
    command = _command(arguments)
    if _OUR_TOOL.search(tool):
        return common._replace(action=OURS)
    if verb == "view" or (path and _READ_TOOL.search(tool) and not _EDIT_TOOL.search(tool)):
        ranged = any(arguments.get(key) not in (None, 0, [], [1, -1]) for key in _RANGE_KEYS)
        return common._replace(action=READ, path=path, first_line=_start(arguments), ranged=ranged)
    if _EDIT_TOOL.search(tool):
        by_line = verb == "insert" or any(key in arguments for key in (*_START_KEYS, "line_number"))
        return common._replace(action=EDIT, path=path, writes=True, edits_by_line=by_line)
    return _shell(command, common) if command else common._replace(path=None)


def _start(arguments: Mapping[str, Any]) -> int | None:
    """Tools disagree on whether `offset` counts from 0, so it numbers nothing."""
    unknown = arguments.get("offset") or arguments.get("tail")
    view_range = arguments.get("view_range")
    starts = [*view_range[:1]] if isinstance(view_range, list) else []
    starts += [arguments.get(key) for key in _START_KEYS]
    return next(
        (int(s) for s in starts if isinstance(s, (int, float)) and 0 < s < 1e8),
        None if unknown else 1,
    )


def _command(arguments: Mapping[str, Any]) -> str:
    value = arguments.get("command") or arguments.get("cmd") or arguments.get("commands")
    if isinstance(value, (list, tuple)):
        words = list(map(str, value))
        if len(words) == 3 and words[1] in ("-c", "-lc"):
            return words[2]
        return ("\n" if "commands" in arguments else " ").join(words)
    return value if isinstance(value, str) else ""


def _shell(command: str, common: Request) -> Request:
    command = _CHANGE_FOLDER.sub("", command.strip())
    request = common._replace(
        action=SHELL,
        by_shell=True,
        writes=_WRITES.search(command) is not None,
        edits_by_line=_LINE_EDIT.match(command) is not None,
    )
    if _OUR_COMMAND.search(command):
        return request._replace(action=OURS)
    if request.edits_by_line or command.startswith("apply_patch"):
        return request._replace(action=EDIT)
    if len(command) < 1000 and not request.writes and (read := _simple_read(command, request)):
        return read
    # One of several commands prints a file: what the agent picked out is somewhere in the text.
    ranged = _PRINTS.search(command.partition("<<")[0]) is not None
    return request._replace(ranged=ranged, first_line=None if ranged else 1)


def _simple_read(command: str, request: Request) -> Request | None:
    """One file through printers alone, such as `nl -ba app.py | sed -n 10,40p`."""
    if not command.startswith(_PRINTERS) or any(
        mark in command for mark in ("&", ";", "\n", "*", "$(")
    ):
        return None
    try:
        stages = [shlex.split(stage) for stage in command.split("|")]
    except ValueError:
        return None
    if not all(stage and stage[0] in _PRINTERS for stage in stages):
        return None
    words = [word for stage in stages for word in stage[1:] if not word.startswith("-")]
    paths = [word for word in words if not _LINE_ARGUMENT.fullmatch(word)]
    pickers = [stage for stage in stages if stage[0] not in ("cat", "nl", "bat", "type")]
    if len(paths) != 1:
        return None if pickers else request._replace(action=READ)
    return request._replace(
        action=READ, path=paths[0], first_line=_first_picked(pickers), ranged=bool(pickers)
    )


def _first_picked(pickers: list[list[str]]) -> int | None:
    """The file's line with which a pipeline's output starts, if the command tells."""
    first = 1
    for name, *words in pickers:
        ranges = [match for word in words if (match := _SED_RANGE.fullmatch(word))]
        skips = [match for word in words if (match := _TAIL_FROM.fullmatch(word))]
        starts = {"sed": ranges, "tail": skips}.get(name, [])
        if len(starts) == 1:
            first += max(1, int(starts[0][1])) - 1
        elif name != "head":
            return None
    return first

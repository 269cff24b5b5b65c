"""What the model knows that its own call does."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Union

from distil.gates.transcript import Call, leaves

_PATH_KEY = re.compile(
    r"(?:file|absolute|relative|notebook)?_?path|target_?file|file(?:name)?", re.IGNORECASE
)
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s;&|<>'"]+)"""
_CD = re.compile(rf"\s*cd +({_WORD}) *(?:&&|;|\n)")
_HEREDOC = re.compile(r"<<-? *(['\"]?)(\w+)\1([^\n]*)\n(.*?\n)??\2(?:\n|\Z)", re.DOTALL)
_WRITE = re.compile(rf"\s*cat +> *({_WORD})\s*")
_PRINT = re.compile(
    rf"(?:cat(?: -n)?|nl -b ?a|less|more|type|head(?: -n ?\d+| -\d+)?|tail(?: -n)? ?\+?-?\d*"
    rf"|sed -n {_WORD}|open) +({_WORD})(?: \d+)?"
)
_GET_CONTENT = re.compile(rf"(?i)(?:get-content|gc)(?: +-(?:raw|\w*path|\w+ +\w+))* +({_WORD})")
_FROM = re.compile(r"sed -n ['\"]?(\d+)[,p]|tail (?:-n ?)?\+(\d+)")
_IN_PLACE = re.compile(rf"\bsed -i.* ({_WORD})$")


class Wrote(NamedTuple):
    text: str


class Replaced(NamedTuple):
    old: str
    new: str
    everywhere: bool


class Inserted(NamedTuple):
    after: int
    text: str


class Unknown:
    """The file has changed, and the call does not say how."""


Change = Union[Wrote, Replaced, Inserted, Unknown]


class Action(NamedTuple):
    path: str | None = None  # of the one file that it reads or edits
    first_line: int | None = None  # of a result with no gutter
    whole: bool = False
    has_no_gutter: bool = False
    searches: bool = False
    changes: tuple[tuple[str | None, Change], ...] = ()


def action_of(call: Call, role: str | None = None) -> Action:
    """`role` is what the user says of the tool, which the model knows from its description."""
    given = call.arguments
    tool = role or re.sub(r"[\W_]|(?<=[a-z])(?=[A-Z])", " ", call.tool.rpartition("__")[2]).lower()
    folder = _first(given, "workdir", "cwd", "working_directory", "dir_path") or ""
    texts = [text for _, text in leaves(given)]
    paths = [text for place, text in leaves(given) if _PATH_KEY.fullmatch(str(place[-1]))]
    if role in ("read", "edit") and not paths:
        paths = [text for text in texts if re.fullmatch(r"\S*[./]\S+", text)]
    path = _joined(folder, paths[0]) if paths else None
    verb = str(given.get("command") or given.get("type")) if path else ""
    if role == "other":
        return Action()
    if verb == "view" or (
        path and re.search(r"\b(?:read|view|open|cat\b|(?:get|show) ?file)", tool)
    ):
        ends = re.findall(r"-?\d+", str(given.get("view_range") or ""))
        start = ends[0] if ends else _first(given, "start_line", "startLine", "start", "from_line")
        is_counted = not (given.get("offset") or given.get("tail"))
        ranged = any(isinstance(value, (int, list)) and value for value in given.values())
        return Action(path, int(start or 1) if is_counted else None, not (ranged or ends))
    if re.search(r"edit(?:or)?\b|write|replace|\bpatch|create|insert|(?:save|update) .*file", tool):
        return Action(path, changes=tuple(_edits(given, verb, path, folder)))
    command = _first(given, "command", "cmd", "commands")
    command = command or (max(texts, key=len, default=None) if role == "shell" else None)
    if isinstance(command, list):
        is_script = len(command) == 3 and str(command[1]).startswith("-")
        command = command[2] if is_script else ("\n" if "commands" in given else " ").join(command)
    return _shell(command, folder) if isinstance(command, str) else Action(searches="grep" in tool)


def _first(given: dict[str, Any], *keys: str) -> Any:
    return next((given[key] for key in keys if given.get(key) is not None), None)


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path.strip("'\"").replace("\\", "/")))


def _edits(
    given: dict[str, Any], verb: str, path: str | None, folder: str
) -> Iterator[tuple[str | None, Change]]:
    if "diff" in given and verb in ("create_file", "update_file"):
        title = "Add" if verb == "create_file" else "Update"
        yield from _patch(f"*** {title} File: {path}\n{given['diff']}", "")
    elif path is None:
        for _, text in leaves(given):
            yield from _patch(text, folder)
    else:
        for edit in given["edits"] if isinstance(given.get("edits"), list) else [given]:
            yield path, _edit(edit, verb)


def _edit(edit: dict[str, Any], verb: str) -> Change:
    old = _first(edit, "old_string", "old_str", "oldText", "oldString", "old_text")
    new = _first(edit, "new_string", "new_str", "newText", "newString", "new_text", "insert_text")
    content = _first(edit, "file_text", "content", "contents")
    if verb == "insert" and new:
        return Inserted(int(edit.get("insert_line") or 0), new)
    if old and verb != "create":
        everywhere = _first(edit, "replace_all", "replaceAll")
        return Replaced(old, new or "", everywhere or (edit.get("expected_replacements") or 1) > 1)
    return Wrote(content) if isinstance(content, str) else Unknown()


def _patch(patch: str, folder: str) -> Iterator[tuple[str, Change]]:
    for verb, name, body in re.findall(
        r"(?ms)^\*\*\* (\w+) File: ([^\n]+)\n?(.*?)(?=^\*\*\* \w+ File: |\Z)", patch
    ):
        hunks = [hunk.splitlines() for hunk in re.split(r"(?m)^(?:@@|\*\*\* ).*\n?", body) if hunk]
        for hunk in hunks or [[]]:
            old, new = ("".join(x[1:] + "\n" for x in hunk if x[:1] != mark) for mark in "+-")
            change = Replaced(old, new, False) if verb == "Update" else Wrote(new)
            yield _joined(folder, name.strip()), change


def _shell(command: str, folder: str) -> Action:
    changes: list[tuple[str | None, Change]] = []
    statements: list[str] = []
    while command.strip():
        if moved := _CD.match(command):
            folder, command = _joined(folder, moved[1]), command[moved.end() :]
            continue
        statement = re.match(r"""(?:'[^']*'|"[^"]*"|(?!&&|<<)[^;\n])*""", command)
        assert statement
        head, command = statement[0].strip(), command[statement.end() :]
        if document := _HEREDOC.match(command):
            after, _, rest = document[3].partition("&&")
            head, command = f"{head} {after}", f"{rest}\n{command[document.end() :]}"
            if written := _WRITE.fullmatch(head):
                changes.append((_joined(folder, written[1]), Wrote(document[4] or "")))
            changes += _patch(document[4] or "", folder) if "apply_patch" in head else []
        else:
            command = command[2 if command.startswith(("&&", "<<")) else 1 :]
            changes += (
                _patch(head.partition(" ")[2].strip("'\""), folder) if "apply_" in head else []
            )
        if in_place := _IN_PLACE.match(head):
            changes.append((_joined(folder, in_place[1]), Unknown()))
        statements += [head] if head and not head.startswith("#") else []
    if len(statements) == 1 and (read := _print(statements[0], folder)):
        return read
    searches = any(statement.startswith(("grep ", "rg ")) for statement in statements)
    return Action(searches=searches, changes=tuple(changes))


def _print(statement: str, folder: str) -> Action | None:
    if printed := _GET_CONTENT.match(statement):
        skipped = re.search(r"(?i)-skip (\d+)", statement)
        is_counted = not re.search(r"(?i)-(?:tail|last) ", statement)
        top = 1 + int(skipped[1] if skipped else 0) if is_counted else None
        is_whole = not re.search(r"(?i)-(?:skip|tail|last|first|head|totalcount) ", statement)
        return Action(_joined(folder, printed[1]), top, is_whole, has_no_gutter=True)
    stages = [stage.strip() for stage in re.sub(r" 2>\S+", "", statement).split("|")]
    source = _PRINT.fullmatch(stages[0])
    if source is None or not all(
        s.startswith(("sed -n", "head", "tail", "cat")) for s in stages[1:]
    ):
        return None
    first: int | None = 1
    for stage in stages:
        if start := _FROM.match(stage):
            first = first and first + max(1, int(start[1] or start[2])) - 1
        elif stage.startswith(("sed", "tail", "open")):
            first = None
    numbers = stages[0].startswith(("cat -n", "nl", "open"))
    whole = len(stages) == 1 and stages[0].startswith(("cat", "nl"))
    return Action(_joined(folder, source[1]), first, whole, has_no_gutter=not numbers)

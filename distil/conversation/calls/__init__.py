"""From a tool's name and arguments to a `CallEffect`."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any, Callable, NamedTuple

from distil import markers
from distil.conversation.calls import names
from distil.conversation.calls.commands import command_effect
from distil.conversation.calls.effect import (
    Action,
    CallEffect,
    Change,
    Edit,
    Insert,
    Replace,
    Rewrite,
)
from distil.conversation.calls.names import Role
from distil.conversation.calls.patches import patch_changes
from distil.conversation.calls.paths import FileName, joined
from distil.patterns import regex

OLD_KEYS = ("old_str", "old_string", "oldText", "oldString", "old_text")
_NEW_KEYS = ("new_str", "new_string", "newText", "newString", "new_text")
_PATH_KEYS = frozenset(
    "file_path path filePath target_file absolute_path filename file filepath file_name fileName"
    " notebook_path relative_path AbsolutePath TargetFile".split()
)
_LIKE_PATH = regex(r"[\w./\\:~@+-]{0,400}[./\\][\w.-]{1,100}")
_FOLDER_KEYS = ("workdir", "cwd", "working_directory", "dir_path")
_START_KEYS = ("start_line", "startLine", "line_start", "start", "from_line")
_RANGE_KEYS = (*_START_KEYS, "view_range", "offset", "limit", "end_line", "endLine", "head", "tail")
_ENCODER = json.JSONEncoder(default=lambda value: type(value).__name__, skipkeys=True)
_OPERATIONS = {"create_file": "Add File", "update_file": "Update File"}  # of OpenAI's apply_patch


def strings_in(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif depth < 4 and isinstance(value, (dict, Mapping)):
        for name in sorted(value, key=str):
            inner = value[name]
            yield from (
                [(name, inner)] if isinstance(inner, str) else strings_in(inner, name, depth + 1)
            )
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
    return arguments if isinstance(arguments, (dict, Mapping)) else {}


class Known(NamedTuple):
    """What is known of the tools, beside their names."""

    role_of: Callable[[str], Role | None] = lambda tool: None
    ours: Collection[str] = ()


_NOTHING_KNOWN = Known()


def interpret(
    tool: object, raw_arguments: object, since: str = "", known: Known = _NOTHING_KNOWN
) -> CallEffect:
    """`since` is the folder of the last `cd` before this call."""
    effect = _as_spelled(tool if isinstance(tool, str) else "", raw_arguments, since, known)
    if effect.changes and any(markers.COMPACTED.search(text) for _, text in effect.texts):
        return effect._replace(changes=tuple(Change(file) for file, _ in effect.changes))
    return effect


def _as_spelled(tool: str, raw_arguments: object, since: str, known: Known) -> CallEffect:
    arguments = {k: v for k, v in as_mapping(raw_arguments).items() if v is not None}
    texts = tuple(strings_in(arguments))
    # Records are kept under this spelling, so it is part of the store's format.
    asked = sorted((str(k), v) for k, v in arguments.items() if k != "description")
    spelled = _ENCODER.encode(asked)
    effect = CallEffect(identity=tool + spelled, texts=texts)
    folder = next((joined("", text) for key, text in texts if key in _FOLDER_KEYS and text), "")
    named = partial(FileName.of, folder=folder, since=since)
    role = known.role_of(tool)
    paths = [text for key, text in texts if str(key).removesuffix("s") in _PATH_KEYS]
    path = next((text for key, text in texts if key in _PATH_KEYS), None)
    if role in ("read", "edit") and not paths:
        path = next((text for _, text in texts if _LIKE_PATH.fullmatch(text)), None)
        paths = [path] if path else []
    file = named(path) if path and len(paths) == 1 else None
    verb = arguments.get("command") if path else None
    if role is None and names.is_ours(tool, arguments, known.ours):
        return effect._replace(action=Action.OURS, printed=tuple(map(named, paths)))
    role = role or _role_by_name(tool, effect, names_file=bool(paths))
    if role == "read" or (verb == "view" and role != "other"):
        effect = effect._replace(printed=() if file else tuple(map(named, paths)))
        return _read(arguments, effect._replace(path=path, file=file)) if path else effect
    if role == "edit":
        by_line = verb == "insert" or any(key in arguments for key in (*_START_KEYS, "line_number"))
        effect = effect._replace(action=Action.EDIT, path=path, file=file, edits_by_line=by_line)
        changes = tuple(_changes(tool, arguments, effect, named)) or map(Change, map(named, paths))
        return effect._replace(changes=tuple(changes), writes=True)
    command = "" if role == "other" else _command(arguments)
    if role == "shell" and not command:
        command = max((text for key, text in texts if key != "description"), key=len, default="")
    if command:
        return command_effect(effect._replace(command=command), folder, since)
    return effect._replace(opened=tuple(paths))


def _role_by_name(tool: str, effect: CallEffect, *, names_file: bool) -> Role | None:
    is_patch = any(text.startswith(("*** ", "diff ", "--- ")) for _, text in effect.texts)
    if names.edits(tool, names_file=names_file or is_patch):
        return "edit"
    return "read" if names_file and names.reads(tool) else None


def _read(arguments: Mapping[str, Any], effect: CallEffect) -> CallEffect:
    """Tools disagree on whether `offset` counts from 0, so it numbers nothing."""
    ranged = any(arguments.get(key) not in (None, 0, [], [1, -1]) for key in _RANGE_KEYS)
    view_range = arguments.get("view_range")
    if isinstance(view_range, str):
        view_range = [int(number) for number in re.findall(r"-?\d{1,9}", view_range)]
    ends = view_range if isinstance(view_range, list) else []
    start = _number(*ends[:1], *map(arguments.get, _START_KEYS))
    end = _number(*ends[1:2], arguments.get("end_line"), arguments.get("endLine"))
    unknown = arguments.get("offset") or arguments.get("tail")
    count = (
        end + 1 - (start or 1) if end else _number(arguments.get("limit"), arguments.get("head"))
    )
    first = start or (None if unknown else 1)
    return effect._replace(action=Action.READ, first_line=first, line_count=count, ranged=ranged)


def _number(*values: object) -> int | None:
    return next((int(v) for v in values if isinstance(v, (int, float)) and 0 < v < 1e8), None)


def _changes(
    tool: str, arguments: Mapping[str, Any], effect: CallEffect, named: Callable[[str], FileName]
) -> Iterator[Change]:
    if verb := _OPERATIONS.get(str(arguments.get("type"))):
        yield from patch_changes(f"*** {verb}: {effect.path}\n{arguments.get('diff')}", named)
    elif effect.file:
        steps = arguments.get("edits")
        for step in steps if isinstance(steps, list) else [arguments]:
            yield Change(effect.file, _edit(tool, as_mapping(step)))
    elif "patch" in tool.lower():
        for _, text in effect.texts:
            yield from patch_changes(text, named)


def _edit(tool: str, step: Mapping[str, Any]) -> Edit | None:
    def text(*keys: str) -> str | None:
        return next((step[key] for key in keys if isinstance(step.get(key), str)), None)

    verb, old, new = text("command"), text(*OLD_KEYS), text(*_NEW_KEYS, "insert_text")
    content = text("file_text", "content", "contents")
    if verb == "insert":
        after = step.get("insert_line")
        # Tools disagree on whether a closing line break adds an empty line.
        is_plain = isinstance(after, int) and new and not new.endswith("\n")
        return Insert(step["insert_line"], new or "") if is_plain else None
    if old and verb in (None, "str_replace"):
        several = _number(step.get("expected_replacements")) not in (None, 1)
        return Replace(
            old, new or "", bool(step.get("replace_all") or step.get("replaceAll") or several)
        )
    in_part = any(step.get(key) for key in ("append", "offset", "line_number", *_START_KEYS))
    in_part = in_part or step.get("mode") not in (None, "w", "overwrite", "rewrite")
    is_write = content is not None and names.writes_whole(verb or tool) and not in_part
    return Rewrite(content or "") if is_write else None


def _command(arguments: Mapping[str, Any]) -> str:
    value = arguments.get("command") or arguments.get("cmd") or arguments.get("commands")
    if isinstance(value, (list, tuple)):
        words = list(map(str, value))
        if len(words) == 3 and words[1] in ("-c", "-lc"):
            return words[2]
        return "\n".join(words) if "commands" in arguments or " " in words[0] else shlex.join(words)
    return value if isinstance(value, str) else ""

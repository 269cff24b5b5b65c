"""The hooks in Claude Code's settings files. Ours go in or out, and the rest is kept."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from distil.conversation.calls.shell import parse
from distil.errors import PathError

# Each event that is answered, and the tools for which. `Read` would number a view's lines afresh.
MATCHERS = {
    "PreToolUse": "Bash|Write|Edit|MultiEdit|NotebookEdit|mcp__.*",
    "PostToolUse": "Bash|Grep|Glob|mcp__.*",
    "PreCompact": None,
}
_IN_PLUGIN = ("hooks/hooks.json", ".claude-plugin/plugin.json")
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def users_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude", "settings.json").expanduser()


def other_matchers(folder: str, plugins: Sequence[str] = ()) -> Iterator[str | None]:
    """Of the hooks, not ours, that see a tool's result in this folder."""
    folders = [Path(os.environ.get("CLAUDE_PROJECT_DIR") or folder), *Path(folder).parents]
    names = ("settings.json", "settings.local.json")
    paths = [users_file(), *(Path(each, "managed-settings.json") for each in _MANAGED)]
    installed = users_file().parent.glob("plugins/cache/*/*/*")
    paths += [
        Path(plugin, name) for plugin in (*map(str, installed), *plugins) for name in _IN_PLUGIN
    ]
    for path in paths + [each / ".claude" / name for each in folders for name in names]:
        with suppress(PathError):
            groups = _without_ours(_read(path)).get("hooks", {}).get("PostToolUse", ())
            yield from (group.get("matcher") for group in groups if group.get("hooks"))


def install(path: Path, command: str) -> None:
    settings = _without_ours(_read(path))
    hooks = settings.setdefault("hooks", {})
    for event, matcher in MATCHERS.items():
        group = {"matcher": matcher} if matcher else {}
        hooks.setdefault(event, []).append(
            {**group, "hooks": [{"type": "command", "command": command}]}
        )
    _write(path, settings)


def uninstall(path: Path) -> bool:
    """Whether there was anything to take out."""
    settings = _without_ours(_read(path))
    if has_changed := settings != _read(path):
        _write(path, settings)
    return has_changed


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes().strip() or b"{}") if path.exists() else {}
    except (OSError, ValueError) as error:
        raise PathError(f"cannot read {path}, so it is left as it is: {error}") from None
    if not _is_understood(settings):
        raise PathError(f"{path} is left as it is: its hooks are not laid out as Claude Code's are")
    return dict(settings)


def _is_understood(settings: Any) -> bool:
    try:
        return all(
            isinstance(groups, list)
            and all(isinstance(hook, dict) for group in groups for hook in group.get("hooks", ()))
            for groups in settings.get("hooks", {}).values()
        )
    except (AttributeError, TypeError):
        return False


def _without_ours(settings: dict[str, Any]) -> dict[str, Any]:
    """Only what held nothing but ours goes with it."""
    hooks = settings.get("hooks", {})
    for event, groups in list(hooks.items()):
        for group in groups[:]:
            if any(map(_is_ours, group.get("hooks", ()))):
                group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]
    return settings


def _is_ours(hook: dict[str, Any]) -> bool:
    """Not if it runs anything else too."""
    pipelines, _ = parse(str(hook.get("command")))
    if [len(stages) for stages in pipelines] != [1]:
        return False
    [[only]] = pipelines
    words = [only.name, *only.words[1:]]
    return any(words[at : at + 3] == ["distil", "hook", "claude-code"] for at in (0, 2, 3))


def _write(path: Path, settings: dict[str, Any]) -> None:
    """Whole or not at all, through a link, and with the permissions that it had."""
    real = path.resolve()
    draft = real.with_name(f"{real.name}.{os.getpid()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        draft.write_text(
            json.dumps(settings, indent=2, ensure_ascii=False) + "\n", "utf-8", "backslashreplace"
        )
        if real.exists():
            draft.chmod(real.stat().st_mode)
        draft.replace(real)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise PathError(f"cannot write {path}: {error.strerror}") from None

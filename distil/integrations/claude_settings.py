"""Adds our hooks to a settings file of Claude Code, or takes them out, and keeps the rest."""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Any

from distil.errors import PathError
from distil.integrations.claude_code import MATCHERS
from distil.patterns import regex

_OURS = regex(r"""distil(?:\.exe)?['"]? hook claude-code\b""")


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
    return _OURS.search(str(hook.get("command"))) is not None


def _write(path: Path, settings: dict[str, Any]) -> None:
    """Whole or not at all, through a link, and with the permissions that it had."""
    real = path.resolve()
    draft = real.with_name(f"{real.name}.{os.getpid()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(settings, indent=2, ensure_ascii=False) + "\n", "utf-8")
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise PathError(f"cannot write {path}: {error.strerror}") from None

"""Which files of a tree are worth showing."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from distil.errors import PathError
from distil.formats.generated import is_generated
from distil.repository.files import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

VENDORED = frozenset(
    [
        "node_modules",
        "bower_components",
        "vendor",
        "vendored",
        "_vendor",
        "third_party",
        "third-party",
        "site-packages",
        ".venv",
        "venv",
        "Pods",
    ]
)
_CACHES = frozenset(
    [".git", ".hg", ".svn", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"]
)


class _Ignores(NamedTuple):
    folder: str  # with a closing separator
    spec: GitIgnoreSpec


def _ignores_of(folder: str) -> list[_Ignores]:
    from pathspec import GitIgnoreSpec  # slow to import

    found = []
    for name in (".git/info/exclude", ".gitignore"):
        with suppress(PathError):
            lines = read_text(os.path.join(folder, name), name).removeprefix("\ufeff").splitlines()
            usable: list[Any] = []
            for line in lines:
                with suppress(ValueError, re.error):  # git lets a malformed line match nothing
                    usable += GitIgnoreSpec.from_lines([line]).patterns
            found.append(_Ignores(os.path.join(folder, ""), GitIgnoreSpec(usable)))
    return found


def _inherited(folder: str) -> list[_Ignores]:
    """The rules of the folders above, up to the top of the repository, if there is one."""
    above: list[str] = []
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return []
        above.insert(0, folder)
    return [ignores for parent in above for ignores in _ignores_of(parent)]


def _is_ignored(path: str, rules: list[_Ignores]) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path[len(folder) :]).include
        if verdict is not None:
            return verdict
    return False


def walk(top: str, skipped: Counter[str]) -> Iterator[str]:
    """The relative path of each file, with `/`. Links are never followed."""
    inherited = _inherited(top)
    # A folder that was asked for by name shows, even if the rules above it ignore it.
    pending = [(top, "", [] if _is_ignored(os.path.join(top, ""), inherited) else inherited)]
    while pending:
        folder, prefix, rules = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            skipped["unreadable"] += 1
            continue
        if any(entry.name in (".gitignore", ".git") for entry in entries):
            rules = rules + _ignores_of(folder)
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if entry.name in _CACHES or _is_ignored(entry.path + os.sep * is_folder, rules):
                continue
            if is_folder and entry.name in VENDORED:
                skipped["vendored"] += sum(len(names) for _, _, names in os.walk(entry.path))
            elif is_folder:
                pending.append((entry.path, f"{prefix}{entry.name}/", rules))
            elif not entry.is_file(follow_symlinks=False):
                skipped["linked or special"] += 1
            elif is_generated(entry.name):
                skipped["generated"] += 1
            else:
                yield prefix + entry.name

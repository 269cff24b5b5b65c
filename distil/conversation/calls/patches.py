"""The changes that a patch makes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Callable

from distil.conversation.calls.effect import Change, Replace, Rewrite
from distil.conversation.calls.paths import FileName
from distil.patterns import regex

_FILE = regex(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)\n?", re.MULTILINE)
_HUNK_BREAK = regex(r"^(?:@@|\*\*\* ).*\n?", re.MULTILINE)
_UNIFIED_FILE = regex(r"^(?:\+\+\+|---) (?:[ab]/)?([^\t\n]+)", re.MULTILINE)


def patch_changes(patch: str, named: Callable[[str], FileName]) -> Iterator[Change]:
    """Only `apply_patch`'s format is followed, since `patch` also applies what nearly matches."""
    pieces = _FILE.split(patch)
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3]):
        file = named(path.strip())
        hunks = [hunk.removesuffix("\n").split("\n") for hunk in _HUNK_BREAK.split(body) if hunk]
        if verb == "Add File" and hunks:
            yield Change(file, Rewrite(_side(hunks[0], "-")))
        elif verb == "Update File" and hunks:
            yield from (Change(file, Replace(_side(hunk, "+"), _side(hunk, "-"))) for hunk in hunks)
        else:
            yield Change(file)
    if len(pieces) == 1:
        yield from (Change(named(path)) for path in _UNIFIED_FILE.findall(patch))


def _side(hunk: list[str], without: str) -> str:
    return "".join(line[1:] + "\n" for line in hunk if not line.startswith(without))

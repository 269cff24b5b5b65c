"""Whether the note on a marker is true of the lines that it hides."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from distil.gates.reading import GUTTER, unescaped

_FAILED = re.compile(r"(?m)\s(?:FAILED|ERROR)\s|\.\.\. (?:FAIL|ERROR)|^not ok|^--- FAIL")


def note_holds(note: str, hidden: str, earlier: Iterable[str]) -> bool:
    """`earlier` has the results before this one. References are the reader's to check."""
    lines = hidden.removesuffix("\n").split("\n")
    if "unchanged" in note:
        bare = _bare(hidden)
        return note.startswith(f"{len(lines)} ") and any(bare in _bare(text) for text in earlier)
    if changes := re.fullmatch(r"\+(\d+) -(\d+)", note):
        body = re.sub(r"(?m)^(?:--- .*\n)?\+\+\+ .*\n(?=@@|\Z)|^--- a/.*", "", hidden)
        counts = (len(re.findall(rf"(?m)^{mark}", body)) for mark in (r"\+", "-"))
        return all(int(said) == count for said, count in zip(changes.groups(), counts))
    if passes := re.fullmatch(r"(\d+) ok(?:, \d+ skipped)?", note):
        return int(passes[1]) <= len(lines) and not _FAILED.search(hidden)
    if alike := re.match(r"(\d+) more like this", note):
        return int(alike[1]) == len(lines)
    if place := re.search(r" at lines? (\d+)(?:-(\d+))?$", note):
        numbers = [int(number) for number in re.findall(r"(?m)^.*?:(\d+):", hidden)]
        if not {int(place[1]), int(place[2] or place[1])} <= set(numbers):
            return False
    counted = re.match(r"(\d+) (?:repeated )?(line|row|path|item|match|finding)", note)
    if counted is None:
        return True
    said, noun = int(counted[1]), counted[2]
    if noun == "item":
        return said == _json_items(hidden, said)
    filled = sum(bool(line.strip()) and not line.endswith(":") for line in lines)
    # Rows may hold line breaks, and matches have context between them.
    exact = noun in ("line", "path") or (noun == "row" and '"' not in hidden)
    if noun == "row" and not hidden.endswith("\n"):
        return True  # they are parts of a line
    rows = sum(bool(re.search(r"\w", line)) for line in lines)
    return said in (len(lines), filled, rows) if exact else said <= len(lines)


def _bare(text: str) -> str:
    """Without what an envelope, a gutter or a nested string adds."""
    return re.sub(r"[\s\"']", "", GUTTER.sub("", unescaped(text)))


def _json_items(hidden: str, said: int) -> int:
    """Lines that also hold shown text cannot be counted, and get the benefit of the doubt."""
    for joined in (hidden.rstrip(", \n"), ",".join(filter(str.strip, hidden.split("\n")))):
        try:
            count = len(json.loads(f"[{joined}]"))
        except (ValueError, RecursionError):
            continue
        return count if hidden.count("\n") != 1 else said
    return said

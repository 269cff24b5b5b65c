"""Finds each path, line number and line in search hits and diffs."""

from __future__ import annotations

from collections.abc import Iterable

from distil.patterns import regex

_HIT = regex(r"(?:([^\s:]{1,400}?)([:-]))?(\d{1,9})(?(2)\2|[:-])(.*)")
_HUNK = regex(r"@@ -\d[\d,]* \+(\d{1,9})")


def numbered_hits(lines: Iterable[str]) -> dict[str, dict[int, str]]:
    """By path and number. The path is empty for hits that name no file."""
    found: dict[str, dict[int, str]] = {}
    changed_file, number = "", 0
    for line in lines:
        if line.startswith("+++ "):
            changed_file, number = line[4:].partition("\t")[0].removeprefix("b/"), 0
        elif hunk := _HUNK.match(line):
            number = int(hunk[1])
        elif number and line[:1] in "+ ":
            found.setdefault(changed_file, {})[number] = line[1:]
            number += 1
        elif not line.startswith(("-", "\\")):
            number = 0
            if hit := _HIT.match(line):
                found.setdefault(hit[1] or "", {})[int(hit[3])] = hit[4]
    return found

"""PowerShell's ways to print a file, as the POSIX commands that do the same."""

from __future__ import annotations

from distil.conversation.calls.shell import Command

_NAMES = {"get-content": "cat", "gc": "cat", "select-object": "select", "select": "select"}
_COUNTS = {
    **dict.fromkeys(["-totalcount", "-head", "-first"], "head"),
    **dict.fromkeys(["-tail", "-last"], "tail"),
    "-skip": "skip",
}


def translate(command: Command) -> None:
    if (name := _NAMES.get(command.name.lower())) is None:
        return
    counts: dict[str, int] = {}
    paths, words = [], iter(command.words[1:])
    for word in words:
        if word.lower() in (*_COUNTS, "-encoding"):
            value = next(words, "")
            if value.isdecimal() and len(value) < 10 and word.lower() in _COUNTS:
                counts[_COUNTS[word.lower()]] = int(value)
        elif not word.startswith("-"):
            paths.append(word)
    if name == "cat" or (counts and not paths):
        command.words = [*_picking(counts), *paths]
        command.name = command.words[0]


def _picking(counts: dict[str, int]) -> list[str]:
    if "tail" in counts:
        return ["tail", "-n", str(counts["tail"])]
    skipped = counts.get("skip", 0)
    last = skipped + counts["head"] if "head" in counts else "$"
    return ["sed", "-n", f"{skipped + 1},{last}p"] if counts else ["cat"]

"""Whether the view of a failed command has its ending and one of each distinct error.

It finds both by patterns of its own, so that it cannot share a mistake with the selector.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from distil.gates.reading import readable
from distil.gates.trial import Pair

_STATUS = re.compile(
    r"(?im)^\W{0,6}(?:(?:the )?(?:command|process) \w+ with )?"
    r"(?:exit ?code|returncode|code)\W{1,4}[1-9]"
)
_ERROR = re.compile(
    r"(?:^|(?<=\s))(?:FAILED |--- FAIL: |not ok \d|E {3,}\w|\[ERROR\] \w|FATAL: |panic: "
    r"|error(?:\[\w+\])?: |fatal: |[\w.]+(?:Error|Exception): ).{0,120}"
)
_DETAIL = re.compile(r"\S*[/\\]\S*|\S+\.\w+[:(]\d\S*|\w*\d\w*")
_WORD = re.compile(r"[^\W_]+")
_MANY_ALIKE = 1000  # characters of errors that show, past which one more like them is only counted
_AT_THE_CEILING = 40_000  # characters of a view


class Checked(NamedTuple):
    errors: int  # distinct ones
    hidden: list[str]
    hidden_ending: str | None


def has_failed(pair: Pair) -> bool:
    """By the harness's flag, or by an exit status at either end."""
    ends = pair.original[:200] + "\n" + pair.original[-300:].partition("\n")[2]
    return pair.failed or _STATUS.search(ends) is not None


def check(pair: Pair) -> Checked:
    original, view = readable(pair.original, pair.header), readable(pair.view)
    letters = _letters(view)
    by_message: dict[str, list[str]] = {}
    for line in original.split("\n"):
        if error := _ERROR.search(line[:500]):
            # The last word may be cut, and a passing test may be named after an error.
            words = error[0].rpartition(" ")[0] if error.end() < len(line) else error[0]
            if "PASSED" not in line:
                by_message.setdefault(_letters(_DETAIL.sub("", words)), []).append(words)
    visible = {key: any(_letters(x) in letters for x in alike) for key, alike in by_message.items()}
    shown = [line for line in view.split("\n") if _ERROR.search(line[:500])]
    hidden = [by_message[key][0] for key in by_message if not visible[key]]
    hidden = [error for error in hidden if not _has_many_like(error, shown)]
    is_full = len(view) >= _AT_THE_CEILING
    return Checked(len(by_message), [] if is_full else hidden, _hidden_ending(original, pair))


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _has_many_like(error: str, shown: list[str]) -> bool:
    words = set(_WORD.findall(_DETAIL.sub("", error)))
    alike = (
        line for line in shown if len(words.intersection(_WORD.findall(line))) >= len(words) / 2
    )
    return sum(map(len, alike)) >= _MANY_ALIKE


def _hidden_ending(original: str, pair: Pair) -> str | None:
    """Its last word is looked for, since the start of a line may be spelled more briefly."""
    if "markup" in pair.header:
        return None
    lines = [line for line in original[-5000:].split("\n") if _WORD.search(line)]
    notices = re.compile(r"\s*[<\[(].*[>\])]\s*|Exit code \d+")
    last = next((line for line in reversed(lines) if not notices.fullmatch(line)), "")
    words = _WORD.findall(last.rpartition("/")[2])[-2:]
    tail = readable(pair.view)[-5000:].split("\n")
    return None if any(all(word in line for word in words) for line in tail) else last

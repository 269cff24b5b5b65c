"""Stops a call whose arguments hold one of our markers, copied as if it were the real text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from distil import markers
from distil.conversation.calls import OLD_KEYS, Known, interpret, strings_in
from distil.conversation.calls.commands import SEARCHERS, WRAPPERS
from distil.conversation.calls.effect import Action, CallEffect
from distil.conversation.calls.shell import parse
from distil.conversation.messages.providers.fields import as_json
from distil.conversation.policy import Policy
from distil.credentials.withholding import PLACEHOLDER
from distil.errors import DistilError
from distil.patterns import regex
from distil.ranges import line_at
from distil.repository.files import decode, read_bytes

_GUTTER = regex(r"^\+?[1-9]\d{0,6}\|(?![\d|]*\w+\)).*", re.MULTILINE)  # but no shell's `1|2)`
_FIRST_CELL = regex(r"\+?(?:[\w.-]+(?: [\w.-]+)*|\"[^\"|]*\")\|(?!\||\t|  )")
_FOLDER = regex(r"(?<![^\s\"'`(=:\[])\u2026(?:/[\w.@+-]+|\.[A-Za-z_]\w+)")
# What stands on either side of a marker tells it from a range operator or an ellipsis in prose.
_BEFORE_RANGE = regex(r"(?:^|[\s{\[(\"'`,])$")
_AFTER_RANGE = regex(r"[ \t]*(?:[\r\n\]})\"'`,;]|\Z)| end\b")
_BEFORE_LINE = regex(
    r"(?:^[-+]?\s*|\{|(?:[=)|\"']|[)\]\"']:|->.*:|class .*:|=>|->|\bdo|def [\w.?!]+) )$"
)
_AFTER_LINE = regex(r"[ \t]*(?:[\r\n}),;]|\Z)| end\b")
_RANGE_IN_SWIFT = regex(r"\b(?:let|case|where|if|guard)\b[^{]*[=:] $")
_PROSE = (".md", ".rst", ".txt")
_R_FILES = (".r", ".rmd", ".qmd")
_LIKE_PATH = regex(r"[^\n]{1,400}\.\w{1,9}")
_PLAIN_ROW = regex(r"\+?\d+(?:\|(?:[\w@.,:/+-][\w @.,:/+'-]*(?<! ))?){2,}\r?")
_NAMED_ARGUMENT = regex(r"\((?:[^()]*, ?)?[\w.]+ = $")
_CONTENT_KEYS = ("content", "contents", "text", "code", "data", "body", "file_text")
_DEEPEST_SCRIPT = 3
_OUR_NOTE = regex(r"[+\d]|as (?:\d|shown|you|last|in)")


def check_write(content: object, *, existing: str = "") -> str | None:
    """A message for the model if a text, or any string in a tool's arguments, holds a marker.

    Markers that the file's `existing` text has already are let through.
    """
    return _refusal([text for _, text in strings_in(content)], existing, writes=True)


def check_call(tool: str, arguments: object, policy: Policy, folder: str) -> str | None:
    """`check_write` for any tool but ours. What its files or its old text hold is let through."""
    effect = interpret(tool, as_json(arguments), known=Known(policy.role_of))
    if not effect.writes and (effect.action is Action.OURS or _only_searches(effect)):
        return None
    # A command's description is only shown to the user.
    unused = (*OLD_KEYS, "description") if effect.command else OLD_KEYS
    new = [text for key, text in effect.texts if key not in unused]
    scripted = list(_words_in(effect.command))
    new += scripted
    has_content = effect.opened and any(key in _CONTENT_KEYS for key, _ in effect.texts)
    writes = bool(effect.writes or has_content or scripted)
    if _refusal(new, "", writes=writes) is None:
        return None
    existing = [text for key, text in effect.texts if key in OLD_KEYS]
    for path in effect.paths:
        with suppress(DistilError, ValueError):
            existing.append(decode(read_bytes(os.path.realpath(os.path.join(folder, path)), path)))
    return _refusal(new, "\n".join(existing), writes=writes)


def _only_searches(effect: CallEffect) -> bool:
    """A model may well look for a marker that has got into a file."""
    if effect.command:
        return all(stages[0].name in SEARCHERS for stages in parse(effect.command)[0])
    return any(key in ("pattern", "regex") for key, _ in effect.texts)


def _words_in(command: str, depth: int = 0) -> Iterator[str]:
    """As `echo` and `printf` would print them, also from inside `bash -c` and its like."""
    for stages in parse(command)[0] if depth < _DEEPEST_SCRIPT else ():
        for stage in stages:
            for word in stage.words[1:]:
                if stage.name in ("echo", "printf"):
                    yield word.replace("\\n", "\n")
                elif stage.name in WRAPPERS and " " in word:
                    yield from _words_in(word, depth + 1)


def _refusal(texts: list[str], existing: str, *, writes: bool) -> str | None:
    """Where nothing is written, one line such as `500|timeout` is a pattern, and has no gutter."""
    outcome = "Not written" if writes else "Not run"
    paths = [text for text in texts if _LIKE_PATH.fullmatch(text)]
    is_swift = any(path.endswith(".swift") for path in paths)
    is_prose = any(path.endswith(_PROSE) for path in paths)
    is_r = any(path.lower().endswith(_R_FILES) for path in paths)
    has_rows = any(_FIRST_CELL.match(row[0]) for row in _GUTTER.finditer(existing))  # 2|Bob|30
    for text in texts:
        header = markers.HEADER.search(text) or markers.COMPACTED.search(text)
        found = chain(
            filter(None, [header]),
            PLACEHOLDER.finditer(text),
            _fold_markers(text, is_swift=is_swift, is_r=is_r),
            () if has_rows or ("\n" not in text and not writes) else _gutters(text),
            () if is_prose else _FOLDER.finditer(text),
        )
        for match in found:
            if match[0] not in existing:
                line = text.count("\n", 0, match.start()) + 1
                handle = f'handle="{header[1]}"' if header else "the result's handle"
                return (
                    f'{outcome}: "{match[0][:80]}" on line {line} is a distil marker.'
                    " It gives a line number or stands for folded text, and is not the real text."
                    f" Get the real lines with expand ({handle}) or by reading that range, then"
                    " try again."
                )
    return None


def _gutters(text: str) -> Iterator[re.Match[str]]:
    """A row of a table with bars has only plain cells, or a neighbour with as many."""
    for match in _GUTTER.finditer(text):
        edges = (at for at in (match.start() - 1, match.end() + 1) if 0 <= at < len(text))
        beside = (text[slice(*line_at(text, at))] for at in edges)
        cells = match[0].count("|")
        alike = (line for line in beside if line.count("|") == cells and _FIRST_CELL.match(line))
        if not (_PLAIN_ROW.fullmatch(match[0]) or (_FIRST_CELL.match(match[0]) and any(alike))):
            yield match


def _fold_markers(text: str, *, is_swift: bool, is_r: bool) -> Iterator[re.Match[str]]:
    for match, address, note in markers.read_markers(text):
        start, end = match.span()
        before = text[max(0, start - 100) : start].rpartition("\n")[2]
        if address.start != address.end or address.start_column or note:
            is_noted = _OUR_NOTE.match(note)
            stands_apart = _BEFORE_RANGE.search(before) or (is_noted and before.endswith("\\n"))
            if stands_apart and (is_noted or _AFTER_RANGE.match(text, end)):
                yield match
        elif _BEFORE_LINE.search(before) and _AFTER_LINE.match(text, end):
            is_list_item = not before.strip() and text[end : end + 1] == ","
            # Swift spells a range so, and R a column that has no name.
            is_value = (is_swift or is_r) and before.endswith(("= ", ": "))
            is_value |= _NAMED_ARGUMENT.search(before) is not None
            if not (is_list_item or is_value or _RANGE_IN_SWIFT.search(before)):
                yield match

"""Finds where a text has secrets: in private keys, tokens, variables and credential files."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil.credentials.files import Exposure, is_credential_path
from distil.credentials.variables import secret_values
from distil.patterns import regex
from distil.ranges import Range, join

_KEY_EDGE = regex(r"-----(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_BASE64 = r"(?:(?<=\\n)|(?<![\\A-Za-z0-9+/]))(?:[A-Za-z0-9+/]|\\/|\\u002[BbFf])"
_KEY_LINE = regex(rf"{_BASE64}{{60,}}=*")
_END_OF_A_KEY = regex(rf"{_BASE64}{{2,}}=*")
_LONGEST_KEY, _LONGEST_LAST_LINES = 30_000, 400  # characters
# Each pattern is tried only if the text has the words that it is listed under.
_TOKENS = {
    prefix: regex(rf"\b({prefix}(?=[\w-]{{0,200}}\d)[\w-]{{30,}})")
    for prefix in ("ghp_", "github_pat_", "xoxb-", "sk-ant-", "sk-proj-")
} | {
    " login ": regex(r" login \S{1,200} password ([^\s\\]+)"),
    "aws_secret": regex(r"aws_secret_access_key ?= ?([A-Za-z0-9+/]{20,})"),
}

# A line's start may be an escape, where the output is inside a JSON string.
_LINE = r"(?:[^\n\r\\]|\\[^nr\n])"
_NAMES_A_FILE = {
    ":": regex(r"\n([^\s:]{1,300})(?::\S|\n\d+[:-])"),
    "\\n": regex(r"\\n([^\s:\\]{1,300}):\S"),
    "==> ": regex(r"\n==> (\S{1,300})"),
    "+++ ": regex(r"\n(?:\+\+\+|---) (\S{1,300})"),
    ".env": regex(r"(\.env[\w.-]{0,40}):\S"),  # It is common enough to look for under a prefix.
}
_HIT = regex(r"(?:(?<![^\s\"])|(?<=\\n))([^\s:\"]{1,300}?)(?:(:\d+:|-\d+-)|:(?=\S))")
_REST_OF_A_LINE = regex(rf"{_LINE}+")
_HEADER = regex(r"(?m)^(?:(?:==>|\+\+\+|---) (\S{1,300})|([^\s:]{1,300})(?=\n\d+[:-]))")
_NEXT_FILE = regex(r"\n(?:==> |diff |\n(?=\S+\n\d+[:-]))")
_ANY_LINE = regex(r"[^\s][^\n\r]*")
_SETTING = regex(
    rf"(?:^|(?<=\\n)|(?<=\": \"))[-+ \t]{{0,40}}(?:\d+[\t:-])?(?:export )?"
    rf"([\"']?[A-Za-z_/][\w./:@-]*[\"']? ?(?:={_LINE}+|: ?[^\s\\]+(?=\r?$|\\n))"
    rf"|(?:machine|password) {_LINE}+|[^\s\\\[]{{16,}}(?=\r?$|\\n))",
    re.MULTILINE,
)


def secrets_in(text: str, exposure: Exposure) -> list[Range]:
    """In order. None has a line break, so a text keeps its line numbers without them."""
    if exposure is Exposure.ALL:
        return [line.span() for line in _ANY_LINE.finditer(text)]
    found = [*secret_values(text), *_private_keys(text), *_quoted_from_files(text)]
    for words, pattern in _TOKENS.items():
        if words in text:
            found += (token.span(1) for token in pattern.finditer(text))
    if exposure is Exposure.PART:
        found += _settings(text, 0, len(text))
    return list(join(found)) if found else []


def _private_keys(text: str) -> Iterator[Range]:
    """A harness may have cut either end off a key."""
    if "PRIVATE KEY" not in text:
        return
    edges = list(_KEY_EDGE.finditer(text))
    starts = [0, *(edge.end() for edge in edges)]
    ends = [*(edge.start() for edge in edges[1:]), len(text)]
    for edge, above, below in zip(edges, starts, ends):
        if edge[1] == "BEGIN":
            stretch = edge.end(), min(below, edge.end() + _LONGEST_KEY)
        else:
            stretch = max(above, edge.start() - _LONGEST_KEY), edge.start()
        lines = [line.span() for line in _KEY_LINE.finditer(text, *stretch)]
        yield from lines
        # The last line is short, and cannot be told from the words of a prefix.
        if lines and edge[1] == "END" and edge.start() - lines[-1][1] < _LONGEST_LAST_LINES:
            rest = _END_OF_A_KEY.finditer(text, lines[-1][1], edge.start())
            yield from (word.span() for word in rest)


def _quoted_from_files(text: str) -> Iterator[Range]:
    """Search hits in a credential file, and the settings under a header that names one."""
    patterns = [pattern for words, pattern in _NAMES_A_FILE.items() if words in text]
    paths = {path for pattern in patterns for path in pattern.findall("\n" + text)}
    if not any(map(is_credential_path, paths)):
        return
    done = 0
    for hit in _HIT.finditer(text):
        is_new = hit.start() >= done and is_credential_path(hit[1])
        if is_new and (rest := _REST_OF_A_LINE.match(text, hit.end())):
            # With no number or folder, it may be code, as `row.key:str` is.
            if hit[2] or "/" in hit[1] or hit[1][0] == "." or "=" in rest[0].partition(" ")[0]:
                yield rest.span()
            done = rest.end()
    done = 0
    for header in _HEADER.finditer(text):
        if header.start() >= done and is_credential_path(header[1] or header[2]):
            following = _NEXT_FILE.search(text, header.end())
            done = following.start() if following else len(text)
            yield from _settings(text, header.end(), done)


def _settings(text: str, start: int, end: int) -> Iterator[Range]:
    return (setting.span(1) for setting in _SETTING.finditer(text, start, end))

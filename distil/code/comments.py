"""Which comments are documentation, and how to cut one down to its first line."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from distil.code import outline
from distil.code.languages import LANGUAGES, Language
from distil.code.outline import Outline
from distil.patterns import regex
from distil.spans import Span

PLAIN, DOC, LICENCE = range(3)
LONGEST_DOC_LINE = 80
_LONGEST_CLUE = 12
_LICENCE = regex(r"[Cc]opyright|[Ll]icen[sc]e|COPYRIGHT|LICEN[SC]E|SPDX-")
_QUOTES = regex(r"[rRuUbB]{0,2}(\"\"\"|'''|\"|')")
_STOPS = (".", "!", "?", "\u3002")
_GOES_ON = regex(r"[ \t]*(?:\n[ \t]*(?:\*|//[/!]?|#|--)?[ \t]*)?[^\s*/#=~@:<-]")
_WORDS = regex(r"(?:[\s*/#=~_!-]|\\(?=\n)|<summary>(?=\s*\n))*")


@cache
def _runs(language: Language) -> re.Pattern[str]:
    return re.compile(language.comments.run(0))


@cache
def _directive(language: Language) -> re.Pattern[str]:
    """A line that a compiler, an interpreter or a bundler reads."""
    return re.compile(rf"\n[ \t]*(?:#! ?/|{language.comments.directives or '(?!)'})")


def comment_blocks(text: str, found: Outline) -> Iterator[tuple[int, int, int]]:
    """The start, end and kind of each docstring, and of each comment or run of line comments."""
    language = LANGUAGES[found.language]
    doc_starts = language.comments.docs
    definitions = [symbol.start for symbol in found.symbols if symbol.name]
    first_code = min([400, *definitions[:1]])
    find_directive = _directive(language).search
    for start, end, role in _joined(text, found, language):
        # A line of code below counts too, as `import "C"` makes code of the comment above it.
        below = end + _LONGEST_CLUE * text[end + 1 : end + 2].isalpha()
        if role != outline.DOCSTRING and find_directive("\n" + text[start:below]):
            continue
        if role == outline.DOCSTRING:
            kind = DOC
        elif start < first_code and _LICENCE.search(text, start, end):
            kind = LICENCE
        elif doc_starts:
            kind = DOC if text.startswith(doc_starts, start) else PLAIN
        else:
            kind = DOC if _heads_definition(text, start, end, definitions) else PLAIN
        yield start, end, kind


def _joined(text: str, found: Outline, language: Language) -> list[outline.Region]:
    """Line comments that follow one another, in one style, are one comment."""
    blocks: list[outline.Region] = []
    match_run = _runs(language).match
    done = 0
    for start, end, role in found.regions:
        if role > outline.DOCSTRING or start < done:
            continue
        run = match_run(text, start)
        done = end - (text[end - 1] == "\n")
        if run and starts_line(text, start):
            done = max(done, run.end())
        # To cut one that code follows on its line, or that ends a continued line, would join code.
        is_followed = run is not None and text[done : done + 1] not in "\r\n"
        if not (is_followed or text[max(0, start - 200) : start].rstrip(" \t").endswith("\\\n")):
            blocks.append((start, done, role))
    return blocks


def starts_line(text: str, position: int) -> bool:
    before = text[max(0, position - 200) : position].rstrip(" \t")
    return not before or before[-1] == "\n"


def _heads_definition(text: str, start: int, end: int, definitions: list[int]) -> bool:
    index = bisect_left(definitions, end)
    if index == len(definitions) or not starts_line(text, start):
        return False
    between = text[end : min(definitions[index], end + 200)]
    return definitions[index] < end + 200 and "\n\n" not in between and between.count("\n") <= 1


@cache
def _openers(language: Language) -> list[tuple[re.Pattern[str], str]]:
    pairs = (*language.comments.blocks, (language.comments.line, ""))
    return [(re.compile(opener), closer) for opener, closer in pairs]


def _delimiters(text: str, start: int, language: Language) -> tuple[int, str]:
    """Where a doc's opener ends, and what closes it."""
    for pattern, closer in _openers(language):
        if opener := pattern.match(text, start):
            return opener.end(), closer
    quotes = _QUOTES.match(text, start)
    return (quotes.end(), quotes[1]) if quotes else (start, "")


def first_line_only(text: str, start: int, end: int, language: Language) -> list[Span] | None:
    """Cuts that leave a doc's first line between its own delimiters. None if it says nothing."""
    inner_start, closer = _delimiters(text, start, language)
    inner_end = end - len(closer) if text.endswith(closer, inner_start, end) else end
    noise = _WORDS.match(text, inner_start, inner_end)
    begin = noise.end() if noise else inner_end
    # `=end` closes a comment only at the start of a line.
    if begin == inner_end or closer == "=end" or text[begin] in "@:":
        return None
    line_end = text.find("\n", begin, inner_end)
    stop = inner_end if line_end < 0 else line_end
    if stop - begin > LONGEST_DOC_LINE:
        space = text.rfind(" ", begin + LONGEST_DOC_LINE // 2, begin + LONGEST_DOC_LINE + 1)
        stop = space if space > 0 else begin + LONGEST_DOC_LINE
    if inner_start == start or (closer == "*/" and "/*" in text[begin:stop]):
        return []  # its delimiters are unknown, or would not pair where comments nest
    cuts = []
    if text.find("\n", inner_start, begin) >= 0:
        cuts.append(Span(inner_start, begin, "" if closer[:1] in ('"', "'") else " "))
    if stop < inner_end:
        # Half a sentence, closed as if it were whole, can say the opposite of the whole.
        is_whole = text[begin:stop].rstrip().endswith(_STOPS) or not _GOES_ON.match(
            text, stop, inner_end
        )
        cuts.append(
            Span(stop, inner_end, "\u2026" * (not is_whole) + " " * closer.startswith(("*", "]")))
        )
    return cuts

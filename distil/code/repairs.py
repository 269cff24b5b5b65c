"""Blank out what would mislead a parser. Every position stays where it was."""

from __future__ import annotations

import re
from itertools import takewhile

from distil.code.languages.row import Blocks, Language
from distil.code.python_ast import STRING_OR_COMMENT
from distil.patterns import regex
from distil.ranges import Range

_SPACES = "\x00\x85\xa0\u2028\u2029\ufeff"
_EXPORT_MACROS = [
    regex(
        rf"({word})([ \t]+[A-Za-z_]\w{{0,60}}(?:\([^\n]{{0,80}}\))?)(?=[ \t]+(?!final\b)\w{{1,80}}"
        r"(?:[ \t]+final)?\s{0,80}(?::[^:]|\{))"
    )
    for word in ("class", "struct")  # apart, since a search for a fixed word is much quicker
]
_CONDITIONAL = regex(r"#(?<![^\s]#)[ \t]{0,40}(if|el|endif)[^\n]*")
_HEAD = regex(r"\s*(?!\s|(?:if|else|for|while|switch)\b)[^{};]{1,600}\)[\w\s]{0,40}\{?\s*")
_TRIPLE_QUOTE = regex(r"\"\"\"|'''")
_OPENING_QUOTES = regex(r"(?::\n[ \t]{1,80}|\w = |\A(?=...\w))[rfRF]?(?:\"\"\"|''')")
_TABLE_ROW = regex(
    r"""(?:[ \t{}()\[\],+.-]|\d[\w.]*(?![\w.])|"[^"\n]*"|'[^'\n]*'){1,400},[ \t]*(?:\n|\Z)"""
)
_LEAST_ROWS = 6
_NOT_NEWLINE = regex(r"[^\n]")


def to_ascii(text: str) -> str:
    """One byte for each character, so that a grammar's offsets are the text's."""
    if not text.isascii() or "\x00" in text:
        for space in _SPACES:
            text = text.replace(space, " ")
        # `?` is what the encoder writes for other characters, so real ones stand aside.
        data = text.replace("?", "\x00").encode("ascii", "replace")
        text = data.replace(b"?", b"x").replace(b"\x00", b"?").decode("ascii")
    return text.replace("\r", " ")


def blank(text: str, start: int, end: int) -> str:
    return text[:start] + _NOT_NEWLINE.sub(" ", text[start:end]) + text[end:]


def without_preprocessor_tricks(text: str) -> tuple[str, list[Range]]:
    """Hide the macro in `class API Widget`, and all but the first arm of an uneven `#if`.

    Also returns the hidden arms that spell a definition's head another way.
    """
    for pattern in _EXPORT_MACROS:
        text = pattern.sub(lambda match: match[1] + " " * len(match[2]), text)
    heads: list[Range] = []
    hidden: list[tuple[int, int]] = []
    open_arms: list[list[re.Match[str]]] = []
    for line in _CONDITIONAL.finditer(text) if "#el" in text or "# el" in text else ():
        if line[1] == "if":
            open_arms.append([line])
        elif open_arms and line[1] == "el":
            open_arms[-1].append(line)
        elif open_arms:
            first, *others = open_arms.pop()
            arm = text[first.end() : others[0].start()] if others else ""
            if arm.count("{") != arm.count("}") or arm.rstrip().endswith(")"):
                hidden += [first.span(), (others[0].start(), line.end())]
                is_head = _HEAD.fullmatch(arm) is not None
                heads += [(others[0].start(), line.end())] if is_head else []
    pieces, done = [], 0
    for start, end in sorted(hidden):
        if start >= done:
            pieces += [text[done:start], _NOT_NEWLINE.sub(" ", text[start:end])]
            done = end
    return "".join(pieces) + text[done:], heads


def without_opening_comment(text: str) -> str:
    """A window of a brace language may start inside a block comment."""
    close = text.find("*/")
    if close < 0 or text.find("/*", 0, close + 1) >= 0 or text[close + 2 : close + 3].strip():
        return text
    return blank(text, 0, close + 2)


def window_pieces(text: str, language: Language) -> list[tuple[int, str]]:
    """Cut a window into stretches that start at a definition and stand alone.

    What comes before the first definition, or after a block that opened above the window, is
    in none of them, and so stays whole.
    """
    code = text
    if language.blocks is Blocks.INDENTED:
        if closer := _closing_quotes(text):
            code = text = blank(text, 0, closer)
        strings = list(STRING_OR_COMMENT.finditer(text))
        if (
            strings
            and strings[-1].end() == len(text)
            and len(_TRIPLE_QUOTE.findall(strings[-1][0])) == 1
        ):
            text = text[: strings[-1].start()] + "0"  # an open string, cut short
        code = STRING_OR_COMMENT.sub(lambda match: "0" * len(match[0]), text)
    pieces = []
    position = 0
    definitions = re.compile(rf"^([ \t]{{0,200}})(?:{language.definition})", re.MULTILINE)
    while definition := definitions.search(code, position):
        position = len(text)
        if depth := len(definition[1]):
            outdented = re.compile(rf"\n[ \t]{{0,{depth - 1}}}[^\s#)\]}}]")
            found = outdented.search(code, definition.end())
            position = found.start() + 1 if found else position
        pieces.append((definition.start(), text[definition.start() : position]))
    return pieces


def _closing_quotes(text: str) -> int:
    """The end of the first triple quote, if it closes a string that began above the window."""
    first = _TRIPLE_QUOTE.search(text)
    if first is None:
        return 0
    # Quotes that surely open a string tell, by how many come before them.
    if opener := _OPENING_QUOTES.search(text):
        return first.end() * (len(_TRIPLE_QUOTE.findall(text, 0, opener.end())) % 2 == 0)
    before = text[text.rfind("\n", 0, first.start()) + 1 : first.start()]
    after = text[first.end() : first.end() + 200].partition("\n")[0]
    return 0 if after.strip() or before.rstrip("rbfuRBFU ").endswith(("(", ",")) else first.end()


def between_cut_tables(text: str) -> Range:
    """What is left without the rows of a table that runs past the text's start or its end."""
    if not _TABLE_ROW.match(text) and not text.endswith((",", ",\n")):
        return 0, len(text)
    lines = text.removesuffix("\n").split("\n")
    head, tail = (list(takewhile(_TABLE_ROW.match, side)) for side in (lines, lines[::-1]))
    start = len("\n".join(head)) if len(head) >= _LEAST_ROWS else 0
    return start, text.rindex("\n".join(tail[::-1])) if len(tail) >= _LEAST_ROWS else len(text)


def end_of_opening_string(text: str) -> int:
    """Where a string in triple quotes ends, if a window of a brace language starts inside it."""
    first = text.find('"""')
    above = text[: max(0, first)]
    is_alone = first >= 0 and not above[above.rfind("\n") + 1 :].strip()
    return first + 3 if is_alone and not above.rstrip().endswith(tuple("=(,+:>{")) else 0

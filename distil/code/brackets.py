"""The strings, comments and paired brackets of a brace language."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from distil.code import outline
from distil.code.languages.row import Language
from distil.patterns import regex

_DOUBLE = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
_BRACKET = regex(r"[(){}\[\]]")


class Scan(NamedTuple):
    code: str  # the text with comments blanked, and strings and directives filled
    comments: list[tuple[int, int]]
    opaque: list[tuple[int, int]]
    pairs: dict[int, int]  # the closer of each bracket that has one, and the reverse
    braces: list[int]  # every `{`, and each `[` that opens a value
    unmatched: int


@cache
def _lexer(language: Language) -> re.Pattern[str]:
    comment = language.comments.pattern
    return re.compile("|".join((f"(?:{comment})(?P<comment>)", *language.lexicon.opaque, _DOUBLE)))


def scan(text: str, language: Language) -> Scan:
    comments: list[tuple[int, int]] = []
    opaque: list[tuple[int, int]] = []

    def fill(match: re.Match[str]) -> str:
        token = match[0]
        if match.lastgroup == "comment":
            comments.append(match.span())
            return " " * len(token)
        if len(token) > outline.SMALLEST_DATA:
            opaque.append(match.span())
        return (";" if token[0] == "#" else '"') * len(token)

    code = _lexer(language).sub(fill, text)
    pairs: dict[int, int] = {}
    braces: list[int] = []
    stack: list[int] = []
    unmatched = 0
    for match in _BRACKET.finditer(code):
        position, bracket = match.start(), match[0]
        if bracket in "({[":
            stack.append(position)
            if bracket == "{" or (bracket == "[" and "=" in code[position - 3 : position]):
                braces.append(position)
            continue
        while bracket == "}" and stack and code[stack[-1]] != "{":
            stack.pop()
        if stack and code[stack[-1]] + bracket in ("()", "{}", "[]"):
            pairs[position] = opened = stack.pop()
            pairs[opened] = position
        else:
            unmatched += bracket == "}"
    return Scan(code, comments, opaque, pairs, braces, unmatched + len(stack))

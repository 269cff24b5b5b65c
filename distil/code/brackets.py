"""The strings, comments and paired brackets of a brace language."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from distil.code import outline
from distil.patterns import regex

_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_DOUBLE = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)'
_DIRECTIVE = r"#[ \t]*[a-z][^\n\\]*(?:\\[\s\S][^\n\\]*)*"
_SCRIPT = (
    r"`(?:[^`\\$]|\\[\s\S]|\$\{(?:[^`{}]|`[^`]{0,400}`|\{[^{}]{0,400}\}){0,400}\}|\$)*`?",
    r"/(?:(?<=[(,=:\[!&|?;]/)|(?<=[(,=:\[!&|?;>n] /)|(?<=  /)|(?<=\t/))(?![ >])"
    r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,400}/",
    r"'(?<!\w')[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'",
)
_OPAQUE = {
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "go": (r"`[^`]*`?", _CHARACTER),
    "rust": (
        r'r(?<!\wr)(?P<hashes>#{0,9})"[\s\S]*?(?:"(?P=hashes)|\Z)',
        r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"?',
        _CHARACTER,
    ),
    "c": (_DIRECTIVE, _CHARACTER),
    "cpp": (r'R"(?P<tag>\w{0,16})\([\s\S]*?(?:\)(?P=tag)"|\Z)', _DIRECTIVE, _CHARACTER),
    "csharp": (_TRIPLE, r'@\$?"[^"]*(?:""[^"]*)*"?', _DIRECTIVE, _CHARACTER),
    "php": (
        r"(?:\?>|\A(?!<\?))[\s\S]*?<\?",  # the page around the code
        r"#(?!\[)[^\n]*",
        r"<<<['\"]?(?P<tag>\w{1,40})[\s\S]*?(?:\n[ \t]{0,80}(?P=tag)\b|\Z)",
        r"'[^'\\]*(?:\\[\s\S][^'\\]*)*'?",
        r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"?',
    ),
}
_BRACKET = regex(r"[(){}\[\]]")


class Scan(NamedTuple):
    code: str  # the text with comments blanked, and strings and directives filled
    comments: list[tuple[int, int]]
    opaque: list[tuple[int, int]]
    pairs: dict[int, int]  # the closer of each bracket that has one, and the reverse
    braces: list[int]  # every `{`, and each `[` that opens a value
    unmatched: int


@cache
def _lexer(language: str) -> re.Pattern[str]:
    return re.compile("|".join((_COMMENT, *_OPAQUE.get(language, (_TRIPLE, _CHARACTER)), _DOUBLE)))


def scan(text: str, language: str) -> Scan:
    comments: list[tuple[int, int]] = []
    opaque: list[tuple[int, int]] = []

    def fill(match: re.Match[str]) -> str:
        token = match[0]
        if token.startswith(("//", "/*")) or (token[0] == "#" and language == "php"):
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

"""A cautious outline of any brace language, from its strings, comments and brackets alone."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from distil.code import outline
from distil.code.naming import TEST_CALL
from distil.code.outline import DATA, FUNCTION, TYPE, RawOutline, RawSymbol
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
        r"#(?!\[)[^\n]*",
        r"<<<['\"]?(?P<tag>\w{1,40})[\s\S]*?(?:\n[ \t]{0,80}(?P=tag)\b|\Z)",
        r"'[^'\\]*(?:\\[\s\S][^'\\]*)*'?",
        r'"[^"\\]*(?:\\[\s\S][^"\\]*)*"?',
    ),
}
_BRACKET = regex(r"[(){}\[\]]")
_LONGEST_HEAD = 1500
_NOT_NAMES = (
    "if for foreach while switch catch using lock synchronized with return match when fixed try "
    "else do select guard unsafe loop function func fn async await new sizeof typeof case in elseif"
)
_CONTROL = regex(
    r"(?:\}\s*)?(?:else\b|try\b|do\b|finally\b|(?:if|for|foreach|while|switch|match|when|select"
    r"|guard|loop|case|catch)\b(?![:.]\s*(?:function|\()))"
)
_KEYWORD_FUNCTION = regex(
    r"\b(?:function\b[ *&]{0,4}|func (?:\([^()]{0,80}?(\w+)(?:\[[^\]]{0,40}\])?\) )?|fn |fun "
    r"(?:<[^>]{0,80}> )?)([\w$.]+|`[^`]{1,200}`)\s*[(<\[]"
)
_TYPE = regex(
    r"\b(?:type (\w+)\S{0,80} (?:struct|interface)|(?:(?:enum )?class|struct|interface|enum|union"
    r"|trait|object|record|protocol|extension|actor|(namespace|mod|module))\b\s*([\w.$]*)"
    r"|impl\b(?:<[^{]{0,200}?>)?\s+(?:[^{]{0,200} for )?&?([\w:]+))"
)
_CLOSURE = regex(r"(?:=>|->|\bfunction\b[^{}]{0,400}|\bfunc ?\([^{}]{0,400})\s*$")
_BOUND = regex(
    r"([\w$.]{1,80})['\"]?\s*(?::[^=:(){}]{1,120})?[=:]\s*(?:async\s*)?(?:function\b|[(<]|\w+\s*=>)"
)
_CALLED = regex(r"((?:[\w$~#]{1,80}::){0,4}(?:operator\W{1,3}?|[\w$~#]{1,80}))\s*(?:<[^()]*>)?\(")
_AFTER_PARAMETERS = regex(r"\)(?:[\w\s,.<>\[\]?&*|:@!'\"-]|\(\))*$")
_ASSIGNED = regex(r"([\w$]{1,80})[^=\n]{0,80}=\s*[\w.&\[\]*<> ]{0,80}$")
_IMPORT = regex(r"^(?:import|using|use) [^\n({]*;?$|^#include[^\n]*", re.MULTILINE)
_CONTINUES = (",", "(", "=", ":", "&", "|", "<", "=>", "->", "where", "*", "extends")
_CONTINUATION = ("{", ":", ",", ")", "->", "where", "throws", "extends", "implements", "const")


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


def parse(text: str, language: str, found: Scan) -> RawOutline:
    """Fold only a body whose braces pair up, and close at the indentation where it opened."""
    symbols: list[RawSymbol] = []
    regions = [(start, end, outline.COMMENT) for start, end in found.comments]
    regions += [(*match.span(), outline.IMPORT) for match in _IMPORT.finditer(text)]
    inside: list[tuple[int, bool]] = []  # where each open symbol ends, and whether it folds
    for opened in found.braces:
        while inside and inside[-1][0] < opened:
            inside.pop()
        closed = found.pairs.get(opened)
        start = _head_start(found, opened)
        in_body = bool(inside) and inside[-1][1]
        kind, name = _classify(text, found.code, start, opened, language, in_body)
        if text[opened] == "[":
            kind, name = DATA, ""
        if kind is None or (in_body and (not name or kind == DATA)):
            continue
        if closed is None:  # the text was cut short
            if kind == TYPE:
                symbols.append((start, len(text), len(text), len(text), TYPE, name))
            continue
        if not _lines_up(text, start, opened, closed):
            continue
        if kind != DATA or outline.is_large(text, opened, closed):
            symbols.append((start, closed + 1, opened + 1, closed, kind, name))
            inside.append((closed, kind != TYPE))
    if found.unmatched and symbols:
        # The ends of a window lie inside bodies, which stay as they are.
        closed_ends = [s[1] for s in symbols if s[2] < s[3]] or [0]
        if "}" in found.code[: symbols[0][0]]:
            symbols.append(outline.unparsed(0, text.rfind("}", 0, symbols[0][0])))
        if (opened := found.code.find("{", max(closed_ends))) >= 0:
            symbols.append(outline.unparsed(opened, len(text)))
    for start, end in found.opaque:
        if outline.is_large(text, start, end):
            line_end = text.find("\n", start, end)
            body = (line_end, end) if text[start] == "#" else (start + 1, end - 1)
            if body[0] > 0 and text.startswith(("#def", '"', "'", "`"), start):
                symbols.append((start, end, *body, DATA, ""))
    return symbols, regions


def _head_start(found: Scan, opened: int) -> int:
    """Where the statement that owns a brace begins."""
    code, floor = found.code, max(0, opened - _LONGEST_HEAD)
    position = opened
    while position > floor:
        line = max(floor, code.rfind("\n", floor, position) + 1)
        stop = max(code.rfind(char, line, position) for char in ";{})")
        if stop >= 0 and code[stop] == ")" and stop in found.pairs:
            position = found.pairs[stop]
        elif stop >= 0 and code[stop - 9 : stop + 1].endswith(
            ("interface{}", "struct{}")
        ):  # Go types
            position = stop - 1
        elif stop >= 0:
            position = stop + 1
            break
        else:
            above = code[max(floor, code.rfind("\n", floor, max(0, line - 1)) + 1) : line].strip()
            this = code[line : opened + 1].lstrip()
            position = line
            joined = above.endswith(_CONTINUES) and not above.endswith((",", "(", ":"))
            if not above or not (joined or this.startswith(_CONTINUATION) or _in_list(above, this)):
                break
            position = line - 1
    position = max(position, floor)
    return opened - len(code[position:opened].lstrip(" \t\r\n,"))


def _in_list(above: str, this: str) -> bool:
    """Whether a line goes on with a list of bounds or initialisers."""
    return above.endswith(",") and not _BOUND.match(this) and not above.startswith(("}", '"'))


def _classify(
    text: str, code: str, start: int, opened: int, language: str, in_body: bool
) -> tuple[int | None, str]:
    head = code[start:opened].rstrip()
    if not head or _CONTROL.match(head):
        return None, ""
    if match := _KEYWORD_FUNCTION.search(head):
        return FUNCTION, f"{match[1]}.{match[2]}" if match[1] else match[2]
    if _CLOSURE.search(head[-500:]) or (language == "rust" and head.endswith("|")):
        if TEST_CALL.match(head) and (quote := head.find('"')) >= 0:
            title = len(head[quote:]) - len(head[quote:].lstrip('"'))
            return FUNCTION, text[start + quote + 1 : start + quote + title - 1]
        bound = _BOUND.search(head) if language in ("javascript", "typescript", "php") else None
        return FUNCTION, bound[1].removeprefix("this.") if bound else ""
    called = next(
        (m for m in _CALLED.finditer(head) if head[m.start() - 1 : m.start()] != "@"), None
    )
    declared = _TYPE.search(head, 0, called.end() if called else len(head))
    if declared and not head.endswith("=") and not (called and declared.end() < called.start()):
        return TYPE, declared[1] or declared[3] or declared[4] or ""
    if called and head.count("(") == head.count(")") and _AFTER_PARAMETERS.search(head[-300:]):
        before = head[: called.start()]
        if "new " in before or "=" in before or before.endswith("."):
            return None, ""
        # Inside a body, `name(...) {` is a call with a trailing closure in these languages.
        if called[1] not in _NOT_NAMES.split() and not (in_body and language in _TRAILING):
            return FUNCTION, called[1].replace("::", ".")
        return None, ""
    if head in ("init", "get", "set", "static", "deinit"):
        return FUNCTION, ""
    assigned = _ASSIGNED.search(head[-300:])
    if assigned and not head.startswith(("type ", "export type ", "module.exports")):
        return DATA, assigned[1]
    return None, ""


_TRAILING = ("kotlin", "swift", "rust", "go", "c")


def _lines_up(text: str, start: int, opened: int, closed: int) -> bool:
    """A closing brace left of its statement means the scan went wrong somewhere between them."""
    if text.find("\n", opened, closed) < 0:
        return True
    return _indent(text, closed) >= min(_indent(text, start), _indent(text, opened))


def _indent(text: str, position: int) -> int:
    line = text[text.rfind("\n", max(0, position - 400), position) + 1 or position : position + 1]
    return len(line) - len(line.lstrip())

"""A cautious outline of any brace language, from its strings, comments and brackets alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil.code import heads, outline
from distil.code.brackets import Scan
from distil.code.languages.row import Language, Trait
from distil.code.outline import DATA, FUNCTION, TYPE, RawOutline, RawSymbol
from distil.patterns import regex

_IMPORT = regex(r"^(?:import|using|use) [^\n({]*;?$|^#include[^\n]*", re.MULTILINE)
_LINE_WITH_SIGN = regex(r"^[ \t]*(\S[^\n(=]{0,300}[(=][^\n]*)", re.MULTILINE)
_ARROW = regex(r"\)(?::[^=\n]{1,80})? =>|[=:] (?:async )?\w+ =>")


def parse(text: str, language: Language, found: Scan) -> RawOutline:
    regions = [(start, end, outline.COMMENT) for start, end in found.comments]
    regions += [(*match.span(), outline.IMPORT) for match in _IMPORT.finditer(text)]
    symbols = list(_bodies(text, language, found))
    ends = list(_open_ends(text, found, symbols))
    return [
        *symbols,
        *_bodiless(found.code, language, symbols),
        *ends,
        *_literals(text, found),
    ], regions


def _bodies(text: str, language: Language, found: Scan) -> Iterator[RawSymbol]:
    """Only a body whose braces pair up, and close at the indentation where it opened."""
    inside: list[tuple[int, bool]] = []  # where each open symbol ends, and whether it folds
    for opened in found.braces:
        while inside and inside[-1][0] < opened:
            inside.pop()
        closed = found.pairs.get(opened)
        start = heads.head_start(found, opened)
        in_body = bool(inside) and inside[-1][1]
        kind, name = heads.classify(text, found.code, start, opened, language, in_body)
        if text[opened] == "[":
            kind, name = DATA, ""
        if kind is None or (in_body and (not name or kind == DATA)):
            continue
        if closed is None:  # the text was cut short
            if kind == TYPE:
                yield start, len(text), len(text), len(text), TYPE, name
        elif not _lines_up(text, start, opened, closed):
            if name and kind != DATA:
                yield start, opened, opened, opened, kind, name
        elif kind != DATA or outline.is_large(text, opened, closed):
            yield start, closed + 1, opened + 1, closed, kind, name
            inside.append((closed, kind != TYPE))


def _bodiless(code: str, language: Language, symbols: list[RawSymbol]) -> Iterator[RawSymbol]:
    """Functions with no braces, or with a head that was not understood. Their lines stay."""
    pending = sorted(symbols, reverse=True)
    around: list[RawSymbol] = []
    for line in _LINE_WITH_SIGN.finditer(code):
        start, end = line.span(1)
        while pending and pending[-1][0] < end:
            around.append(pending.pop())
        if around and start < around[-1][2] < around[-1][1]:
            continue  # the head of a known body
        while around and around[-1][1] <= start:
            around.pop()
        if name := _declared_name(line[1][:400], language, bool(around) and around[-1][4] == TYPE):
            yield start, end, end, end, FUNCTION, name


def _declared_name(line: str, language: Language, in_type: bool) -> str | None:
    if keyword := heads.keyword_function(language).search(line):
        return keyword["name"]
    if Trait.BOUND_CLOSURES in language.traits and _ARROW.search(line):
        bound = heads.BOUND.search(line)
        if bound and "(" not in line[: bound.start()]:
            return bound[1].removeprefix("this.")
    called = heads.CALLED.search(line) if in_type and line[0] not in "@[#" else None
    before = line[: called.start()] if called else "="
    is_call = (
        "=" in before
        or before.endswith(".")
        or heads.is_keyword(called[1] if called else "", language)
    )
    return called[1] if called and not is_call else None


def _open_ends(text: str, found: Scan, symbols: list[RawSymbol]) -> Iterator[RawSymbol]:
    """The ends of a window lie inside bodies, which stay as they are."""
    if not found.unmatched or not symbols:
        return
    if (closer := found.code.rfind("}", 0, symbols[0][0])) >= 0:
        yield outline.unparsed(0, closer)
    done = max((symbol[1] for symbol in symbols if symbol[2] < symbol[3]), default=0)
    if (opener := found.code.find("{", done)) >= 0:
        yield outline.unparsed(opener, len(text))


def _literals(text: str, found: Scan) -> Iterator[RawSymbol]:
    """Long strings and macros."""
    for start, end in found.opaque:
        if outline.is_large(text, start, end) and text.startswith(("#def", '"', "'", "`"), start):
            body = (
                (text.find("\n", start, end), end) if text[start] == "#" else (start + 1, end - 1)
            )
            if body[0] > 0:
                yield start, end, *body, DATA, ""


def _lines_up(text: str, start: int, opened: int, closed: int) -> bool:
    """A closing brace left of its statement means the scan went wrong somewhere between them."""
    if text.find("\n", opened, closed) < 0:
        return True
    return _indent(text, closed) >= min(_indent(text, start), _indent(text, opened))


def _indent(text: str, position: int) -> int:
    line = text[text.rfind("\n", max(0, position - 400), position) + 1 or position : position + 1]
    return len(line) - len(line.lstrip())

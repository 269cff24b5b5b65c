"""Folds the function bodies in a notebook's code cells, which are lines inside JSON strings."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from distil.code.focus import Focus
from distil.code.languages import Language
from distil.code.parsing import Parsing
from distil.code.planning import plan_code
from distil.patterns import regex
from distil.ranges import Range
from distil.spans import Span

_STRING = regex(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_LINE = regex(r'(?:[^"\\]|\\[^n])*(?:\\n|(?="))')
_MAGIC = regex(r"^([ \t]*)[%!].*")


def cell_folds(
    text: str, sources: Sequence[Range], language: Language, focus: Focus, parsing: Parsing
) -> Iterator[Span]:
    """`sources` are JSON values in the text. All the cells are parsed as one program."""
    places = [(cell, line) for cell in sources for line in _lines(text, *cell)]
    try:
        lines = [json.loads(f'"{text[start:end]}"', strict=False) for _, (start, end) in places]
    except ValueError:
        return
    code = "".join(_MAGIC.sub(r"\1pass", line.replace("\n", "")) + "\n" for line in lines)
    plan = plan_code(code, language, "signatures", focus, parsing) if code else None
    above = done = 0
    for span in plan.within(len(code)).spans if plan else ():
        hidden = code[span.start : span.end].strip()
        if span.why is None or "\n" not in hidden:
            continue
        start = code.index(hidden, span.start)
        above, done = above + code.count("\n", done, start), start
        # A line that has other code too stays.
        first = above + (not lines[above].strip().startswith(hidden.partition("\n")[0].strip()))
        last = above + hidden.count("\n")
        last -= not lines[last].rstrip().endswith(hidden.rpartition("\n")[2])
        if first < last and places[first][0] == places[last][0]:
            yield _with_quotes(
                text, span._replace(start=places[first][1][0], end=places[last][1][1])
            )


def _lines(text: str, start: int, end: int) -> Iterator[Range]:
    for string in _STRING.finditer(text, start, end):
        lines = _LINE.finditer(text, string.start() + 1, string.end())
        yield from (line.span() for line in lines if line[0])


def _with_quotes(text: str, fold: Span) -> Span:
    """Where each line is a string of its own, whole strings fold."""
    is_whole = text[fold.start - 1] == text[fold.end] == '"'
    return fold._replace(start=fold.start - is_whole, end=fold.end + is_whole, lead="")

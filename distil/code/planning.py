"""The plan for source code: a skeleton whose detail falls until it fits."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain, islice

from distil.code import folding, outline
from distil.code.languages import Language
from distil.code.outline import Outline
from distil.code.parsing import Parsing
from distil.patterns import regex
from distil.spans import (
    MARKER_CHARS,
    Draft,
    Plan,
    Range,
    Span,
    clip,
    fold_rest,
    join,
    line_at,
    lines_of,
    take,
)

_LADDER = ("docs", "signatures", "names", folding.BARE)
_NOTES = {
    "docs": "other comments, blank lines cut",
    "signatures": "comments, spacing cut",
    "names": "imports, types, fields, comments cut",
    folding.BARE: "imports, types, fields, comments cut",
}
_NAME = regex(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")
_MOST_RANKED = 20_000
_LARGEST_PARSED_TWICE = 300_000
_LARGEST_OPEN_TYPE = 6000  # naming a longer class does not open all of it


def name_parts(name: str) -> list[str]:
    return name.replace("::", ".").replace("#", ".").split(".")


def named_in(focus: str | None, found: Outline) -> set[int]:
    """The indexes of the symbols that a name, or a sentence, mentions."""
    if not focus:
        return set()
    names = outline.qualified_names(found.symbols)
    by_last_part: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        if name:
            by_last_part.setdefault(name.rpartition(".")[2], []).append(index)
    chosen = {i for i, s in enumerate(found.symbols) if " " in s.name and s.name in focus}
    for mention in set(_NAME.findall(focus)):
        parts = name_parts(mention)
        candidates = by_last_part.get(parts[-1], [])
        ending = "." + ".".join(parts[-2:])
        chosen.update([i for i in candidates if f".{names[i]}".endswith(ending)] or candidates)
    if len(focus.split()) == 1:
        return chosen
    # In a sentence, a type's name most often says where a function is.
    ranges = [found.symbols[index][:2] for index in chosen]
    return {
        index
        for index, (start, end) in zip(chosen, ranges)
        if found.symbols[index].kind != outline.TYPE
        or (end - start <= _LARGEST_OPEN_TYPE and not any(start < a < end for a, _ in ranges))
    }


def plan_code(
    text: str, language: Language, level: str, focus: str | None, parsing: Parsing
) -> Plan | None:
    """None if the text does not parse as the language."""
    first = parsing.outline(text, language, detail=level == "names")
    if first is None:
        return None

    @cache
    def with_detail() -> Outline:
        again = level != "names" and len(text) <= _LARGEST_PARSED_TWICE
        return (again and parsing.outline(text, language, detail=True)) or first

    @cache
    def rung(level: str, focused: bool) -> tuple[Draft, int]:
        found = first if level in _LADDER[:2] else with_detail()
        spans = folding.skeleton(text, found, level, named_in(focus, found) if focused else ())
        return Draft(spans, (_NOTES[level],), skeleton=True), _shown_size(text, spans)

    ladder = _LADDER[_LADDER.index(level) :]
    opened = named_in(focus, first)
    least = sum(len(symbol.name) + 8 for symbol in first.symbols if symbol.name)
    open_size = sum(end - start for start, end in join(first.symbols[i][:2] for i in opened))

    ranked = cache(lambda: list(islice(_ranked(text, first, opened), _MOST_RANKED)))

    def draft(allowance: int) -> Draft:
        # Bodies that cannot fit in any case close, so that the names at least can show.
        focused = 0 < open_size <= allowance
        for step in ladder if least <= allowance else ():
            candidate, size = rung(step, focused)
            if size <= allowance:
                return candidate
        lines = (piece for line in lines_of(text) for piece in clip(line))
        return Draft(fold_rest(text, take(chain(ranked(), lines), allowance)), skeleton=True)

    return Plan("code", draft, language.name, first.parser)


def _shown_size(text: str, spans: list[Span]) -> int:
    return len(text) - sum(span[1] - span[0] - span[3] * MARKER_CHARS // 2 for span in spans)


def _ranked(text: str, found: Outline, opened: Collection[int]) -> Iterator[Range]:
    """The last resort: focused bodies, the line of each name from the outside in."""
    for index in sorted(opened):
        start, end = found.symbols[index][:2]
        for line in lines_of(text, line_at(text, start)[0], line_at(text, end - 1)[1]):
            yield from clip(line)
    names = outline.qualified_names(found.symbols)
    for name, symbol in sorted(zip(names, found.symbols), key=lambda pair: pair[0].count(".")):
        if name:
            at = text.find(symbol.name.rpartition(".")[2], symbol.start, symbol.body_start)
            yield from clip(line_at(text, max(at, symbol.start)), 160)

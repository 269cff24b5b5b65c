"""The plan for source code: a skeleton whose detail falls until it fits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from distil.code import folding, outline
from distil.code.focus import Focus, Wanted, wanted_by
from distil.code.languages import LANGUAGES, Language
from distil.code.languages.row import Parser
from distil.code.outline import Outline, Symbol
from distil.code.parsing import Parsing
from distil.lazy import cached_property
from distil.ranges import Range, line_at, lines_of
from distil.spans import MARKER_CHARS, Draft, Plan, Span, clip, fold_rest, take
from distil.view import Loss
from distil.words import positions

_LADDER = ("docs", "signatures", "names", folding.BARE)
NAMES_ONLY = Loss("imports, types, fields, comments cut")
_LOSSES = {
    "docs": Loss("other comments, blank lines cut"),
    "signatures": Loss("comments, spacing cut"),
    "names": NAMES_ONLY,
    folding.BARE: NAMES_ONLY,
}
_MOST_RANKED = 20_000
_LARGEST_PARSED_TWICE = 300_000


def plan_code(
    text: str,
    language: Language,
    level: str,
    focus: Focus,
    parsing: Parsing,
    *,
    strict: bool = False,
) -> Plan | None:
    """None if the text does not parse as the language, or with `strict`, if any of it does not."""
    found = parsing.outline(text, language, detail=level == "names")
    if found is None or (strict and any(s.kind == outline.UNPARSED for s in found.symbols)):
        return None
    # With no grammar any text seems to parse, so it needs a definition or a block as well.
    if found.parser == Parser.HEURISTIC.value and not (found.symbols or "{" in text):
        return None
    ladder = _Ladder(text, found, level, wanted_by(focus, text, found), parsing)
    return Plan(Draft, ladder.within, language.name, found.parser)


class _Ladder:
    def __init__(
        self, text: str, found: Outline, level: str, wanted: Wanted, parsing: Parsing
    ) -> None:
        self._text = text
        self._found = found
        self._levels = _LADDER[_LADDER.index(level) :]
        self._wanted = wanted
        self._parsing = parsing
        self._rungs: dict[tuple[str, tuple[Range, ...]], Draft] = {}

    def within(self, allowance: int) -> Draft:
        text, bodies = self._text, self._wanted.bodies
        if len(text) <= allowance:
            return self._rung(self._levels[0], tuple(bodies))
        least = sum(len(symbol.name) + 8 for symbol in self._found.symbols if symbol.name)
        # The best body that can fit at all is worth more than the detail of the rest.
        best = _that_fit(bodies, allowance - least)[:1]
        for level in self._levels if least <= allowance else ():
            room = allowance - _shown_size(text, self._rung(level, ()).spans)
            opened = _that_fit(bodies, room)
            if room >= 0 and (opened[:1] == best or level == self._levels[-1]):
                return self._rung(level, opened)
        lines = (piece for line in lines_of(text) for piece in clip(line))
        return Draft(fold_rest(text, take(chain(self._ranked, lines), allowance)))

    def _rung(self, level: str, bodies: tuple[Range, ...]) -> Draft:
        if (level, bodies) not in self._rungs:
            found = self._found if level in _LADDER[:2] else self._with_detail
            spans = folding.skeleton(self._text, found, level, [*self._wanted.lines, *bodies])
            self._rungs[level, bodies] = Draft(spans, (_LOSSES[level],))
        return self._rungs[level, bodies]

    @cached_property
    def _with_detail(self) -> Outline:
        again = self._levels[0] != "names" and len(self._text) <= _LARGEST_PARSED_TWICE
        language = LANGUAGES[self._found.language]
        return (again and self._parsing.outline(self._text, language, detail=True)) or self._found

    @cached_property
    def _ranked(self) -> list[Range]:
        return list(islice(_ranked(self._text, self._found, self._wanted), _MOST_RANKED))


def _that_fit(ranked: Sequence[Range], room: int) -> tuple[Range, ...]:
    chosen = []
    for start, end in ranked:
        if end - start <= room:
            chosen.append((start, end))
            room -= end - start
    return tuple(chosen)


def _shown_size(text: str, spans: Sequence[Span]) -> int:
    return len(text) - sum(
        span[1] - span[0] - (MARKER_CHARS // 2 if span.why else 0) for span in spans
    )


def _ranked(text: str, found: Outline, wanted: Wanted) -> Iterator[Range]:
    """The last resort: what the focus is about, then the line of each name from the outside in."""
    names = outline.qualified_names(found.symbols)
    named = sorted(zip(names, found.symbols), key=lambda pair: pair[0].count("."))
    symbols = [symbol for name, symbol in named if name]

    def name_lines(symbols: Iterable[Symbol]) -> Iterator[Range]:
        for symbol in symbols:
            at = text.find(symbol.name.rpartition(".")[2], symbol.start, symbol.body_start)
            yield from clip(line_at(text, max(at, symbol.start)), 160)

    yield from name_lines(s for s in symbols if any(positions(s.name, w, 1) for w in wanted.stems))
    yield from wanted.lines
    for start, end in wanted.bodies:
        for line in lines_of(text, line_at(text, start)[0], line_at(text, end - 1)[1]):
            yield from clip(line)
    yield from name_lines(symbols)

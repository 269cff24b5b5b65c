"""Which parts of a source text a focus is about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from distil.code import outline
from distil.code.outline import Outline, Symbol
from distil.definitions import is_definition
from distil.patterns import regex
from distil.ranges import Range, join, line_starts, lines_of
from distil.structure.asked import Asked, asked_hits
from distil.words import around, focus_terms, is_filler, looks_like_code, positions, stem

_NAME = regex(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")
_LARGEST_OPEN_TYPE = 6000  # characters; naming a longer class in a sentence does not open it
_LARGEST_GUESS = 5000
_LARGEST_OPEN_FUNCTION = 8000  # of a longer one, only the part around a line stays open
_AROUND = 15  # lines
_LARGEST_HELPER = 600
_CALL = regex(r"(?<![\w$])([\w$]{3,80})\(")
_MOST_GUESSES = 2
_MOST_DESCRIBED = 4
_MOST_LINES = 12
_COMMENT_OPENING = regex(r"[ \t]*(?://[/!]?|#|--|\*) ")
_MOST_USES = 60
_SHORT_DATA = 300  # characters
_NAME_WORD = regex(r"[A-Za-z][a-z]{3,}")
_ALIKE = 5  # letters that two forms of a word share
_MOST_ALIKE = 16  # functions; a word that more have in their names points nowhere


class Focus(NamedTuple):
    text: str = ""
    exact: bool = False  # only the symbols that it names, and no guess from its other words
    question: str = ""  # the lines that have its rare words show
    lines: Sequence[int] = ()  # counted from 0, the best first; their functions stay open


class Wanted(NamedTuple):
    bodies: list[Range]  # to leave as they are, the most relevant first
    lines: list[Range]  # to show even inside a fold
    stems: list[str]  # names that hold one of these rank first


def name_parts(name: str) -> list[str]:
    return name.replace("::", ".").replace("#", ".").replace(":", ".").split(".")


def wanted_by(focus: Focus, text: str, found: Outline) -> Wanted:
    named = _named(focus.text, found) if focus.text else set()
    bodies = sorted((found.symbols[index][:2] for index in named), key=lambda r: r[1] - r[0])
    if focus.exact or not focus.text:
        held = list(_holders(text, found, focus.lines))
        # What is both named and pointed at comes first.
        bodies = list(dict.fromkeys([*(body for body in held if body in bodies), *held, *bodies]))
        # A place that was pointed at says more than the ordinary words of a question do.
        question = Asked(model=focus.question) if held else Asked(focus.question)
        asked = asked_hits(text, question)[:_MOST_LINES]
        lines = join(
            [*(_with_its_comment(text, at) for at in asked), *_calls_quoted(focus.question, text)]
        )
        ranked = [*bodies, *_helpers(text, found, bodies)]
        ranked += [] if held else _described(focus.question, found)
        ranked += _short_data(found) if focus.text else []
        return Wanted(list(dict.fromkeys(ranked)), lines, [])
    known = {name_parts(symbol.name)[-1] for symbol in found.symbols}
    words = [word for word in _NAME.findall(focus.text) if name_parts(word)[-1] not in known]
    sought = [w for w in words if looks_like_code(w) or w == focus.text.strip()][:8]
    stems = [stem(term) for term in focus_terms(focus.text)]
    hits = [at for word in sought for at in positions(text, word, _MOST_LINES)][:_MOST_LINES]
    guessed = _best_functions(text, found, sought if named else stems)
    return Wanted(
        list(dict.fromkeys(bodies + guessed)), join(around(text, at) for at in hits), stems
    )


def _with_its_comment(text: str, position: int) -> Range:
    """One line out of a comment would read as something else, as would a comment with no code."""
    start, end = around(text, position)
    if opening := _COMMENT_OPENING.match(text, start):
        for _ in range(_AROUND):
            above = around(text, max(0, start - 1))[0]
            start = above if text.startswith(opening[0], above) else start
            end = around(text, end)[1] if text.startswith(opening[0], end) else end
        # Above a definition, the skeleton has the line that it describes.
        if opening[0][0].isspace():
            end = _end_of_statements(text, end, opening[0])
    return start, end


def _end_of_statements(text: str, start: int, comment: str) -> int:
    """Of those that a comment describes: up to a blank line, another comment or a definition."""
    indent = comment[: len(comment) - len(comment.lstrip())]
    for begin, end in islice(lines_of(text, start), _AROUND):
        line = text[begin:end]
        goes_on = line.startswith(indent) and line.strip() and not line.startswith(comment)
        if not goes_on or is_definition(line):
            break
        start = end
    return start


def _calls_quoted(question: str, text: str) -> Iterator[Range]:
    """Each use of a call that the question spells, with a line on either side."""
    for call in dict.fromkeys(_CALL.findall(question)):
        places = positions(text, f"{call}(", _MOST_USES + 1)
        for at in places if len(places) <= _MOST_USES else ():
            start, end = around(text, at)
            yield around(text, max(0, start - 1))[0], around(text, min(end, len(text) - 1))[1]


def _described(question: str, found: Outline) -> list[Range]:
    """What has the question's words in its name: the very name first, then the rarest words."""
    words = {word[:_ALIKE] for word in _NAME_WORD.findall(question.lower()) if not is_filler(word)}
    names = set(_NAME.findall(question))
    scores: Counter[Range] = Counter()
    by_word: dict[str, list[Range]] = {}
    for symbol in found.symbols if words else ():
        largest = _LARGEST_GUESS if symbol.kind == outline.FUNCTION else _LARGEST_GUESS // 3
        if symbol.name and symbol.end - symbol.start <= largest:
            name = name_parts(symbol.name)[-1]
            own = {word.lower()[:_ALIKE] for word in _NAME_WORD.findall(name)} & words
            scores[symbol[:2]] += 2 * _MOST_ALIKE * bool(own and name in names)
            for word in sorted(own):
                by_word.setdefault(word, []).append(symbol[:2])
    for holders in (holders for holders in by_word.values() if len(holders) <= _MOST_ALIKE):
        scores.update(dict.fromkeys(holders, _MOST_ALIKE + 1 - len(holders)))
    return [body for body, score in scores.most_common(_MOST_DESCRIBED) if score]


def _short_data(found: Outline) -> list[Range]:
    """Unlike a function's, its name does not tell what is in it."""
    data = (symbol for symbol in found.symbols if symbol.kind == outline.DATA)
    return [symbol[:2] for symbol in data if symbol.end - symbol.start <= _SHORT_DATA]


def _holders(text: str, found: Outline, lines: Sequence[int]) -> Iterator[Range]:
    """For each line, the function around it, or the nearest stretch of a long one."""
    starts = list(line_starts(text.split("\n"))) if lines else []
    folds = [s for s in found.symbols if s.kind in (outline.FUNCTION, outline.DATA) and lines]
    for line in (line for line in lines if 0 <= line < len(starts) - 1):
        start, end = starts[line], starts[line + 1] - 1
        holders = [s for s in folds if s.start < end and start < s.end]
        named = [s for s in holders if s.name and s.kind == outline.FUNCTION]
        for symbol in (named or holders)[-1:]:
            if symbol.end - symbol.start <= _LARGEST_OPEN_FUNCTION:
                yield symbol[:2]
            else:
                below = starts[min(line + _AROUND + 1, len(starts) - 1)]
                yield max(symbol.start, starts[max(0, line - _AROUND)]), min(symbol.end, below)


def _helpers(text: str, found: Outline, bodies: list[Range]) -> list[Range]:
    """The short functions that those call, where a name leaves no doubt which."""
    by_name: dict[str, list[Symbol]] = {}
    for symbol in found.symbols if bodies else ():
        if symbol.kind == outline.FUNCTION and symbol.body_start < symbol.body_end:
            by_name.setdefault(symbol.name.rpartition(".")[2], []).append(symbol)
    called = dict.fromkeys(name for body in bodies for name in _CALL.findall(text, *body))
    helpers = (by_name[name][0] for name in called if len(by_name.get(name, ())) == 1)
    return [
        helper[:2]
        for helper in helpers
        if helper.body_end - helper.body_start <= _LARGEST_HELPER and helper[:2] not in bodies
    ]


def _named(focus: str, found: Outline) -> set[int]:
    names = outline.qualified_names(found.symbols)
    by_last_part: dict[str, list[int]] = {}
    for index, name in enumerate(names):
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
    starts = [found.symbols[index].start for index in chosen]
    return {
        index
        for index in chosen
        for start, end, _, _, kind, _ in [found.symbols[index]]
        if kind == outline.FUNCTION
        or (end - start <= _LARGEST_OPEN_TYPE and not any(start < other < end for other in starts))
    }


def _best_functions(text: str, found: Outline, words: list[str]) -> list[Range]:
    """The functions that hold the most of the rarest words, in their names best of all."""
    functions = [
        symbol
        for symbol in found.symbols
        if symbol.kind == outline.FUNCTION and 0 < symbol.end - symbol.body_start < _LARGEST_GUESS
    ]
    scores: Counter[Range] = Counter()
    for word in words:
        holders = [f for f in functions if positions(text[f.start : f.end], word, 1)]
        for function in holders:
            in_name = bool(positions(function.name, word, 1))
            scores[function[:2]] += (3000 if in_name else 1000) // (2 + len(holders))
    best = scores.most_common(_MOST_GUESSES)
    return [span for span, score in best if score >= 0.75 * best[0][1]]

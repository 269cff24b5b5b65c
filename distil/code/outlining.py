"""Choose a parser for a text, and mend what it makes of a fragment. It runs in the worker."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import cache
from typing import Optional

from distil.code import braces, brackets, outline, python_ast, repairs
from distil.code.languages import LANGUAGES, shared
from distil.code.languages.row import Blocks, Language, Parser, Trait
from distil.code.outline import RawOutline
from distil.patterns import regex
from distil.ranges import gaps

# A syntax tree takes about forty times its text, so a longer text is parsed a stretch at a time.
_STRETCH = 400_000
_TOP_LEVEL = regex(r"\n\n(?=[A-Za-z@/#])")
_INDENTED_START = regex(r"\n*[ \t]")


Parsed = tuple[list[outline.RawSymbol], list[outline.Region], Optional[str]]


def timed_outline(
    text: str, name: str, detail: bool, grammars: bool
) -> tuple[Parsed | None, float]:
    """Runs in the worker."""
    started = time.process_time()
    return _whole_outline(text, LANGUAGES[name], detail, grammars), time.process_time() - started


def _whole_outline(text: str, language: Language, detail: bool, grammars: bool) -> Parsed | None:
    source = repairs.to_ascii(text)
    parser = Parser.GRAMMAR if grammars and _has_grammar(language) else language.fallback
    if parser is None:  # it is code all the same, and only a budget may cut it
        return [outline.unparsed(0, len(text))], [], None
    symbols: list[outline.RawSymbol] = []
    regions: list[outline.Region] = []
    if Trait.C_SYNTAX in language.traits:
        source, other_heads = repairs.without_preprocessor_tricks(source)
        symbols += [outline.unparsed(*head) for head in other_heads]
    if shared.TRIPLE_QUOTED in language.lexicon.opaque and _INDENTED_START.match(source):
        quoted = repairs.end_of_opening_string(source)
        source = repairs.blank(source, 0, quoted)
        symbols += [outline.unparsed(0, quoted)] if quoted else []
    unparsed, used = 0, parser
    first, last = repairs.between_cut_tables(source)
    if first >= last:
        return None
    for start, end in gaps([(first, last)], 0, len(text)):
        symbols.append((start, end, text.index("\n", start), end, outline.DATA, ""))
    for start, stretch in _stretches(source[:last], first):
        found, lost, used = _outline(stretch, language, parser, detail)
        found = outline.shifted(found, start) if start else found
        symbols += found[0]
        regions += found[1]
        unparsed += lost
        if unparsed > len(text) / 2:
            return None
    if not text.isascii():
        symbols = [_spelled(symbol, source, text) for symbol in symbols]
    symbols.sort(key=lambda symbol: (symbol[0], -symbol[1]))
    return symbols, sorted(regions), used.value


@cache
def _has_grammar(language: Language) -> bool:
    try:
        for module in ("tree_sitter", *(source.split(":")[0] for source in language.grammars[:1])):
            __import__(module)
    except ImportError:
        return False
    return bool(language.grammars)


def _stretches(source: str, start: int) -> Iterator[tuple[int, str]]:
    while boundary := _TOP_LEVEL.search(source, start + _STRETCH):
        yield start, source[start : boundary.end()]
        start = boundary.end()
    yield start, source[start:]


def _outline(
    text: str, language: Language, parser: Parser, detail: bool
) -> tuple[RawOutline, int, Parser]:
    """An outline, how much it leaves unparsed, and the parser that made it."""
    is_window = _INDENTED_START.match(text) is not None
    if language.fallback is not Parser.HEURISTIC:
        if not is_window:
            whole = _by_syntax(text, language, parser, detail)
            if not whole[1]:
                return (*whole, parser)
        window = _window(text, language, parser, detail)
        return (*(window if is_window or window[1] < whole[1] else whole), parser)
    if parser is Parser.GRAMMAR:
        found, unparsed = _by_syntax(text, language, parser, detail)
        balanced = not is_window and unparsed < len(text) / 2 and text.count("{") == text.count("}")
        if not unparsed or (balanced and text.find("{") < text.find("}")):
            return found, unparsed, parser
    text = repairs.without_opening_comment(text)
    scan = brackets.scan(text, language)
    # A grammar needs the context that a window lacks; pairs of braces do not.
    if parser is Parser.GRAMMAR and not (scan.unmatched or is_window or unparsed > len(text) / 2):
        return found, unparsed, parser
    found = braces.parse(text, language, scan)
    recognised = any(symbol[4] in (outline.FUNCTION, outline.TYPE) for symbol in found[0])
    return found, 0 if recognised or parser is Parser.HEURISTIC else len(text), Parser.HEURISTIC


def _by_syntax(
    text: str, language: Language, parser: Parser, detail: bool
) -> tuple[RawOutline, int]:
    if parser is Parser.AST:
        return python_ast.parse(text, detail)
    from distil.code import treesitter  # needs the [code] extra

    found = treesitter.parse(text, language, detail)
    if found[1] and language.fallback is Parser.AST:
        # After an open bracket a grammar may lose all the rest; `ast` says which line is wrong.
        return max(found, python_ast.parse(text, detail), key=_functions)
    return found


def _functions(parsed: tuple[RawOutline, int]) -> int:
    return sum(symbol[4] == outline.FUNCTION for symbol in parsed[0][0])


def _window(text: str, language: Language, parser: Parser, detail: bool) -> tuple[RawOutline, int]:
    pieces = repairs.window_pieces(text, language)
    symbols: list[outline.RawSymbol] = []
    regions: list[outline.Region] = []
    unparsed = 0 if pieces else len(text)
    for start, piece in pieces:
        prefix = "if 1:\n" if piece[0] in " \t" and language.blocks is Blocks.INDENTED else ""
        found, lost = _by_syntax(prefix + piece, language, parser, detail)
        found = outline.shifted(found, start - len(prefix))
        symbols += [symbol for symbol in found[0] if symbol[0] >= start]
        regions += found[1]
        unparsed += lost
    covered = [(start, start + len(piece)) for start, piece in pieces]
    symbols += [outline.unparsed(*gap) for gap in gaps(covered, 0, len(text))]
    return (symbols, regions), unparsed


def _spelled(symbol: outline.RawSymbol, source: str, text: str) -> outline.RawSymbol:
    """Give back to a name the characters that the parser saw as `x`."""
    if "x" not in symbol[5]:
        return symbol
    words = []
    for word in symbol[5].split("."):
        at = source.find(word, symbol[0], symbol[2])
        words.append(text[at : at + len(word)] if at >= 0 else word)
    return (*symbol[:5], ".".join(words))

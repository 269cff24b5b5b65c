"""Find a definition by name in a stored original."""

from __future__ import annotations

from collections.abc import Iterator

from distil.code import outline
from distil.code.detection import by_likelihood, guess
from distil.code.focus import name_parts
from distil.code.languages import language_of_path
from distil.code.parsing import Parsing
from distil.errors import AmbiguousSymbolError, UnknownSymbolError
from distil.markers import Address
from distil.unwrap.document import NOTICE, Document, Section

_Definition = tuple[str, Address]
_MOST_RETRIED = 1_000_000  # characters, over all the languages that are tried


def find_symbol(document: Document, symbol: str) -> list[Address]:
    """The lines of a definition; of each one, where a name is overloaded in one scope."""
    wanted = _plain(symbol.strip("` \t\n").removesuffix("()"))
    parsing = Parsing(len(document.raw))
    known: list[_Definition] = []
    matches: list[_Definition] = []
    for section in document.sections:
        for attempt, definitions in enumerate(_readings(section, wanted, parsing)):
            found = [pair for pair in definitions if f".{_plain(pair[0])}".endswith(f".{wanted}")]
            # An extension is spelled after the type that it extends.
            if not found and f" {symbol}" in section.text:
                found = [pair for pair in definitions if pair[0] == wanted.rpartition(".")[2]]
            known += definitions if found or not attempt else []
            if found:
                matches += found
                break
    matches = [pair for pair in matches if _plain(pair[0]) == wanted] or matches
    if len({(name, address.part) for name, address in matches}) > 1:
        names = tuple(dict.fromkeys(name for name, _ in matches))
        listed = ", ".join(f"{name} (lines {address})" for name, address in matches[:12])
        raise AmbiguousSymbolError(f"{symbol!r} could be any of: {listed}", names)
    if not matches:
        near = _nearest(wanted, [name for name, _ in known])
        hint = f"nearest: {', '.join(near)}" if near else "this text has no definitions; use grep"
        raise UnknownSymbolError(f"no symbol {symbol!r}; {hint}", near)
    return [address for _, address in matches]


def _plain(name: str) -> str:
    return ".".join(name_parts(name))


def _readings(section: Section, wanted: str, parsing: Parsing) -> Iterator[list[_Definition]]:
    """The definitions by each language that the text could be. The store does not record it."""
    text = section.text
    if section.part == NOTICE:
        return
    likely = language_of_path(section.path) or guess(text)
    tries = max(3, _MOST_RETRIED // len(text)) if wanted.rpartition(".")[2] in text else 0
    others = by_likelihood(text)[:tries]
    for language in dict.fromkeys([likely, *others] if likely else others):
        found = parsing.outline(text, language, detail=True)
        if found is None:
            continue
        definitions = []
        covered: dict[str, int] = {}
        line, counted = section.first_line, 0
        for name, (start, end, *_) in zip(outline.qualified_names(found.symbols), found.symbols):
            line += text.count("\n", counted, start)
            counted = start
            if name and end > covered.get(name, 0):  # a bound value is part of its binding
                covered[name] = end
                last = line + text.count("\n", start, end - 1)
                definitions.append((name, Address(line, last, section.part)))
        yield definitions


def _nearest(wanted: str, names: list[str]) -> tuple[str, ...]:
    from difflib import get_close_matches  # slow to import

    by_last_part: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        by_last_part.setdefault(name.rpartition(".")[2].lower(), []).append(name)
    close = get_close_matches(wanted.rpartition(".")[2].lower()[:100], by_last_part, 5, 0.3)
    return tuple([name for part in close for name in by_last_part[part]][:5] or names[:5])

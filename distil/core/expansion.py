"""From a handle back to the original, or to a part of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Union

from distil import markers, worker
from distil.core.archive import Archive
from distil.core.symbols import find_symbol
from distil.errors import BadRangeError, UnknownHandleError, UsageError, WorkerError
from distil.markers import Address, parse_address
from distil.patterns import regex
from distil.ranges import join, line_starts
from distil.structure import json_source
from distil.unwrap.document import NOTICE, Document, Original, Section, unwrap

Lines = Union[str, int, Sequence[int]]
GREP_CONTEXT = 2
_REFERENCE = regex(rf"({markers.HANDLE})(?::(.*))?")
_SPECIAL = regex(r"[\\^$.*+?()\[\]{}|]")
_LONGEST_MATCH_LINE = 400
_MOST_PATHS = 30


class Expansion(NamedTuple):
    text: str
    label: str  # what the text is, for a model
    has_gutter: bool = False


def expand(
    archive: Archive,
    handle: str,
    lines: Lines | None = None,
    symbol: str | None = None,
    grep: str | None = None,
) -> Expansion:
    if not isinstance(handle, str):
        raise TypeError("handle must be a str; a Digest whose text passed through has none")
    reference = _REFERENCE.fullmatch(handle.strip())
    if reference is None:
        raise UnknownHandleError(f"{handle[:60]!r} is not a handle: one looks like 3f9a2c1b77d0")
    if sum(option is not None for option in (lines, symbol, grep)) > 1:
        raise UsageError("give only one of lines, symbol and grep")
    original = archive.original(reference[1])
    archive.renew(reference[1])
    lines = reference[2] if lines is None else lines
    if symbol is not None:
        document = unwrap(original)
        addresses = find_symbol(document, symbol)
        text = "".join(excerpt(document, address) for address in addresses)
        return Expansion(text, f"lines {', '.join(map(str, addresses))}", _has_gutter(document))
    if grep is not None:
        return Expansion(
            matches_in([original], grep)[0] or f"no line matches {grep!r}\n", "matches"
        )
    if lines is None:
        return Expansion(original.text, "the whole original")
    address = address_of(lines)
    document = unwrap(original)
    text = excerpt(document, address)
    last = address.start + text.count("\n", 0, -1)
    return Expansion(
        text, f"lines {address._replace(end=min(address.end, last))}", _has_gutter(document)
    )


def _has_gutter(document: Document) -> bool:
    return all(section.gutter for section in document.content)


def address_of(lines: Lines) -> Address:
    spelled = "-".join(map(str, lines)) if isinstance(lines, (list, tuple)) else str(lines)
    return parse_address(spelled)


def sections_of(document: Document, part: int, *, by_column: bool) -> list[Section]:
    """Part 0 is the whole result, numbered by its own lines."""
    sections = [section for section in document.sections if section.part == part != NOTICE]
    # Where a part's numbers are those of the rows, the notices among them have numbers too.
    in_step = bool(sections) and all(s.row + 1 == s.first_line and not s.gutter for s in sections)
    in_step = in_step and all(s.part in (part, NOTICE) for s in document.sections)
    only_notices = all(section.part == NOTICE for section in document.sections)
    if part == NOTICE or only_notices or (in_step and not by_column):
        return [Section(document.raw.replace(document.newline, "\n"), 0, 1, NOTICE)]
    return sections


def excerpt(document: Document, address: Address) -> str:
    """The original's own lines. A range may run past the end, but must start inside."""
    sections = sections_of(document, address.part, by_column=bool(address.start_column))
    found = []
    for section in sections:
        first = max(address.start, section.first_line) - section.first_line
        last = min(address.end + 1 - section.first_line, section.line_count)
        if first >= last or address.start < 1:
            continue
        if address.start_column:
            text = _rows(section.text, first, last)
            last_line = text.rfind("\n", 0, -1) + 1
            found.append(text[address.start_column - 1 : last_line + address.end_column])
        else:
            found.append(
                _rows(document.raw, section.row + first, section.row + last, document.newline)
            )
    if not any(found):
        held = join((s.first_line, s.first_line + s.line_count) for s in sections)
        ranges = ", ".join(str(Address(a, b - 1, address.part)) for a, b in held[:8])
        raise BadRangeError(
            f"lines {address} are not in this text: it has {ranges or 'no such part'}"
        )
    return "".join(found)


def _rows(text: str, first: int, last: int, newline: str = "\n") -> str:
    rest = text.split(newline, first)[-1]
    after = rest.split(newline, last - first)
    return rest[: len(rest) - len(after[-1])] if len(after) > last - first else rest


def matches_in(originals: Sequence[Original], pattern: str) -> list[str]:
    """For each, its matching lines with those around them."""
    if not pattern:
        raise UsageError("the grep pattern is empty")
    contents = [unwrap(original).content for original in originals]
    texts = [section.text for sections in contents for section in sections]
    try:
        # A pattern can backtrack for ever, and only the worker can be stopped.
        if _SPECIAL.search(pattern):
            hits = iter(worker.run(1 + sum(map(len, texts)) / 4e6, find_matches, texts, pattern))
        else:
            hits = iter(find_matches(texts, pattern))
    except WorkerError as error:
        raise UsageError(f"the search was stopped ({error}): use a simpler pattern") from error
    return [
        "--\n".join(block for section in sections for block in _match_blocks(section, next(hits)))
        for sections in contents
    ]


def find_matches(texts: list[str], pattern: str) -> list[dict[int, int]]:
    """For each text, the column of the match in each matching line.

    The pattern matches as plain text, and also as a regular expression where it is one. It
    ignores case unless it has a capital.
    """
    flags = re.IGNORECASE if pattern == pattern.lower() else 0
    literal = re.compile(re.escape(pattern), flags).search
    try:
        search = re.compile(pattern, flags).search if _SPECIAL.search(pattern) else literal
    except (re.error, OverflowError, RecursionError):
        search = literal
    return [
        {
            index: match.start()
            for index, line in enumerate(text.removesuffix("\n").split("\n"))
            if (match := search(line) or (search is not literal and literal(line)))
        }
        for text in texts
    ]


def _match_blocks(section: Section, hits: dict[int, int]) -> Iterator[str]:
    lines = section.text.removesuffix("\n").split("\n") if hits else []
    near = ((max(0, i - GREP_CONTEXT), min(len(lines), i + GREP_CONTEXT + 1)) for i in hits)
    top = (
        json_source.top_level(section.text) if hits and section.text.lstrip()[:1] in "[{" else None
    )
    starts = list(line_starts(lines)) if top else []
    known: dict[int, json_source.Children] = {}
    for nth, (first, last) in enumerate(join(near)):
        # In JSON, a line alone does not tell which record it is of.
        places = (
            (starts[i] + hits[i] for i in range(first, last) if i in hits)
            if nth < _MOST_PATHS
            else ()
        )
        paths = (
            dict.fromkeys(
                json_source.path_at(section.text, top, at, known) for at in islice(places, 3)
            )
            if top
            else {}
        )
        block = [f"at {', '.join(paths)}\n"] if any(paths) else []
        for index in range(first, last):
            number, line = section.first_line + index, lines[index]
            address = Address(number, number, section.part)
            if len(line) > _LONGEST_MATCH_LINE:
                low = max(0, hits.get(index, 0) - _LONGEST_MATCH_LINE // 2)
                line = line[low : low + _LONGEST_MATCH_LINE]
                address = address._replace(start_column=low + 1, end_column=low + len(line))
            block.append(f"{address}{':' if index in hits else '-'}{line}\n")
        yield "".join(block)

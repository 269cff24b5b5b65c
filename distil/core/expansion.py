"""From a handle back to the original, or to a part of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Union

from distil import markers
from distil.core.archive import Archive
from distil.core.grep import matches_in
from distil.core.querying import query
from distil.core.symbols import find_symbol
from distil.errors import BadRangeError, LimitError, UnknownHandleError, UsageError
from distil.markers import Address, parse_address
from distil.patterns import regex
from distil.ranges import join
from distil.unwrap.document import NOTICE, Document, Original, Section, unwrap

Lines = Union[str, int, Sequence[int]]
_REFERENCE = regex(rf"({markers.HANDLE})(?::(.*))?")
NO_MATCHES = "no matches"
_WHOLE = "expanded the whole original"


class Expansion(NamedTuple):
    text: str
    label: str  # what the text is, for a model
    has_gutter: bool = False
    notes: tuple[str, ...] = ()  # on how to read it
    heading: str = ""  # its first line, if each page needs it


def expand(
    archive: Archive,
    handle: str,
    lines: Lines | None = None,
    symbol: str | None = None,
    grep: str | None = None,
    sql: str | None = None,
    *,
    decoded: bool = False,
) -> Expansion:
    """With `decoded`, the whole original comes as its view read it: out of any JSON string."""
    if not isinstance(handle, str):
        raise TypeError("handle must be a str; a Digest whose text passed through has none")
    reference = _REFERENCE.fullmatch(handle.strip())
    if reference is None:
        raise UnknownHandleError(f"{handle[:60]!r} is not a handle: one looks like 3f9a2c1b77d0")
    if sum(option is not None for option in (lines, symbol, grep, sql)) > 1:
        raise UsageError("give only one of lines, symbol, grep and sql")
    if sql is not None:
        return _computed(archive, reference[1], sql)
    original = archive.original(reference[1])
    archive.renew(reference[1])
    lines = reference[2] if lines is None else lines
    if symbol is not None:
        document = unwrap(original)
        addresses = find_symbol(document, symbol)
        text = "".join(excerpt(document, address) for address in addresses)
        label = f"expanded lines {', '.join(map(str, addresses))}"
        return Expansion(text, label, _has_gutter(document))
    if grep is not None:
        [(total, text, heading)] = matches_in([original], grep)
        text = text or f"no line matches {grep!r}\n"
        return Expansion(text, total or NO_MATCHES, heading=heading)
    if lines is None:
        return _whole(original) if decoded else Expansion(original.text, _WHOLE)
    address = address_of(lines)
    document = unwrap(original)
    text = excerpt(document, address)
    last = min(address.end, address.start + text.count("\n", 0, -1))
    return Expansion(text, f"expanded lines {address._replace(end=last)}", _has_gutter(document))


def _computed(archive: Archive, handle: str, sql: str) -> Expansion:
    if not isinstance(sql, str):
        raise TypeError(f"sql must be a str, not {type(sql).__name__}")
    text, (count, *notes) = query(archive, handle, sql)
    label = f"computed by your query: {count}"
    return Expansion(text, label, notes=tuple(notes), heading=text.partition("\n")[0])


def _whole(original: Original) -> Expansion:
    try:
        document = unwrap(original)
    except LimitError:
        return Expansion(original.text, _WHOLE)
    if document.is_decoded:
        return Expansion(document.raw, _WHOLE, notes=("escapes decoded",))
    return Expansion(original.text, _WHOLE, any(section.gutter for section in document.sections))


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

"""Decides how much to unwrap, from what the caller knows of a text."""

from __future__ import annotations

from distil.patterns import regex
from distil.unwrap.document import NOTICE, Document, Original, Wrapping, unwrap
from distil.unwrap.json_strings import split_json_envelope
from distil.unwrap.notices import LONGEST_NOTICE, file_headers
from distil.unwrap.peeling import peeled
from distil.words import file_name

_MOST_OUTPUTS = 4
_TABLE_SUFFIXES = (".tsv", ".tab", ".psv", ".csv")
_SURE_GUTTER = regex(r"(?:^|\n)(?: +\d+\t| *\d+\u2192)")


def read(
    original: Original,
    path: str | None = None,
    first_number: int | None = None,
    *,
    is_file: bool = False,
) -> tuple[Original, Document]:
    """The original as it is to be stored, and its sections.

    `first_number` is where a gutter would start, if there were one. A wrapping is stored only
    where it changes the reading, since it also changes the handle.
    """
    if is_file and path and _heads_another_file(original.text, path):
        original = original._replace(wrapping=Wrapping.NONE)
    plain = original._replace(wrapping=Wrapping.ANY)
    document = unwrap(plain)
    if not is_file and original.wrapping is Wrapping.ANY and original.peeled is None:
        # Many outputs in one envelope are the fields of records.
        is_records = (
            document.is_decoded and len(split_json_envelope(plain.text) or ()) > 2 * _MOST_OUTPUTS
        )
        decoded = peeled(plain.text) if is_records or not document.is_decoded else None
        if decoded or is_records:
            plain = Original(plain.text, peeled=decoded or plain.text)
            return plain, unwrap(plain)
    numbered = any(section.gutter for section in document.sections)
    if original.wrapping is Wrapping.NONE:
        wrapped = numbered or any(section.part != 1 for section in document.sections)
        return (original, unwrap(original)) if wrapped else (plain, document)
    if numbered and (
        original.wrapping is Wrapping.NO_GUTTER or _numbers_are_data(document, path, first_number)
    ):
        original = original._replace(wrapping=Wrapping.NO_GUTTER)
        return original, unwrap(original)
    return plain, document


def _heads_another_file(text: str, path: str) -> bool:
    """A harness's header would name the file that was read, so this one is the file's own line."""
    headers = file_headers(text, 0, min(len(text), LONGEST_NOTICE))
    named = headers[0][2] if headers and headers[0][0] == 0 else None
    return named is not None and file_name(named) != file_name(path)


def has_sure_gutter(document: Document) -> bool:
    """Padding, an arrow or a harness's notice: no column of ids has those."""
    return document.sections[0].part == NOTICE or bool(_SURE_GUTTER.search(document.raw, 0, 2000))


def _numbers_are_data(document: Document, path: str | None, first_number: int | None) -> bool:
    if has_sure_gutter(document):
        return False
    first = document.sections[0]
    misplaced = first_number is not None and (not first.gutter or first.first_line != first_number)
    return misplaced or (path or "").lower().endswith(_TABLE_SUFFIXES)

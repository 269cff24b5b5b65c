"""One row of data for each language."""

from __future__ import annotations

from distil.code.languages import c, jvm, others, scripting, web
from distil.code.languages.row import Language as Language
from distil.errors import UsageError
from distil.words import file_name

# Of two that look equally likely, the earlier is taken.
_ROWS = [
    row
    for module in (web, scripting, c, jvm, others)
    for row in vars(module).values()
    if isinstance(row, Language)
]
LANGUAGES = {row.name: row for row in _ROWS}
_BY_SUFFIX = {suffix: row for row in _ROWS for suffix in row.suffixes.split()}
_BY_NAME = {name: row for row in _ROWS for name in (row.name, *row.aliases.split())}


def suffix_of(path: str | None) -> str:
    name = file_name(path)
    return name[name.rindex(".") :].lower() if "." in name else ""


def language_of_path(path: str | None) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


def find_language(name: str) -> Language | None:
    """A language by its name or by one of its file suffixes, in any letter case."""
    key = name.lower()
    return _BY_NAME.get(key) or _BY_SUFFIX.get("." + key.lstrip("."))


def language_named(name: str) -> Language:
    row = find_language(name)
    if row is None:
        raise UsageError(f"unknown language {name!r}: choose from {', '.join(LANGUAGES)}")
    return row

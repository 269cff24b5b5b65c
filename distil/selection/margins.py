"""Finds what the lines of a text repeat at their start, such as a time or a container's name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from distil.patterns import regex
from distil.structure.log_signs import TIMESTAMP
from distil.structure.verdicts import LEVEL, Verdict, verdict_of

_TIME_FIELD = rf" {{0,16}}\ufeff?{TIMESTAMP}"
# A level is a part of the message, however many lines have it.
_NO_LEVEL = rf"(?![ \[]{{0,16}}{LEVEL}[\]: \t|])"
# A name that varies from line to line is known by what ends it.
_NAME_FIELDS = {
    "|": rf"{_NO_LEVEL} {{0,16}}[^\s|]{{1,80}} {{1,40}}\|(?: |(?=\n))",
    "\t": rf"{_NO_LEVEL}[^\t\n]{{1,200}}\t",
    "]": rf"{_NO_LEVEL} {{0,16}}\[[^\]\n]{{1,120}}\](?: |(?=\n))",
}
# Any other field must be the same on nearly every line, but for its numbers.
_SAME_FIELD = regex(
    r" {0,16}(?:[^\w\s]{0,2}[A-Z]?\d[^\sA-Za-z,]{0,30}|[>|\u2502]"
    r"|\S{1,80}(?: \S{1,80}\[\d+\])?[:>|]) "
)
_NUMBER = regex(r"\d+")
_SAMPLED_LINES = 32
_FEWEST_LINES = 4
_MANY = 0.3  # of the lines; a text may be the output of several programs
_NEARLY_ALL = 0.8
_MOST_FIELDS = 5


class Margin(NamedTuple):
    """A line may lack any of the fields."""

    fields: tuple[str, ...] = ()  # a pattern for each

    @property
    def has_time(self) -> bool:
        return _TIME_FIELD in self.fields

    @property
    def has_names(self) -> bool:
        return any(field in self.fields for field in _NAME_FIELDS.values())

    def messages_of(self, text: str) -> list[str]:
        """Its lines, each without the margin."""
        if not self.fields:
            return text.split("\n")
        pattern = "\n" + "".join(f"(?:{field}|)" for field in self.fields)
        return re.split(pattern, "\n" + text, flags=re.ASCII)[1:]


@lru_cache(maxsize=2)  # Several kinds ask in turn.
def _margin_of(sample: tuple[str, ...]) -> Margin:
    lines = list(sample)
    fields: list[str] = []
    while len(fields) < _MOST_FIELDS and (field := next(_first_fields(lines), None)):
        fields.append(field)
        matches = map(re.compile(field).match, lines)
        lines = [line[found.end() :] if found else line for line, found in zip(lines, matches)]
    return Margin(tuple(fields))


def margin_of(text: str) -> Margin:
    sample = _sample_of(text)
    return _margin_of(sample) if len(sample) >= _FEWEST_LINES else Margin()


def _sample_of(text: str) -> tuple[str, ...]:
    """The starts of lines from all over the text."""
    lines: list[str] = []
    start, step = 0, len(text) // _SAMPLED_LINES
    while start < len(text) and len(lines) < 2 * _SAMPLED_LINES:
        line = text[start : start + 240].partition("\n")[0]
        lines += [line + "\n"] if line.strip() else []
        start = text.find("\n", start + step * bool(line)) + 1 or len(text)
    return tuple(lines)


def without_margin(text: str) -> str:
    """And without an indent that all of its lines have."""
    margin = margin_of(text)
    text = "\n".join(margin.messages_of(text)) if margin.fields else text
    lines = filter(str.strip, _sample_of(text)) if text.startswith((" ", "\n ")) else ()
    indent = min((len(line) - len(line.lstrip(" ")) for line in lines), default=0)
    return ("\n" + text).replace("\n" + " " * indent, "\n")[1:] if indent else text


def _first_fields(lines: list[str]) -> Iterator[str]:
    """Patterns for a field that enough of these lines start with."""
    many = max(_FEWEST_LINES, _MANY * len(lines))
    joined = "".join(lines)
    has_colons = joined.count(":") >= 2 * many
    if has_colons and sum(map(bool, map(re.compile(_TIME_FIELD).match, lines))) >= many:
        yield _TIME_FIELD
    for field in (field for end, field in _NAME_FIELDS.items() if joined.count(end) >= many):
        found = filter(None, map(re.compile(field).match, lines))
        names = Counter(_NUMBER.sub("", name[0]) for name in found)
        if sum(count for count in names.values() if count > 2) >= many:
            yield field
    if sum(map(bool, map(_SAME_FIELD.match, lines[-6:]))) < 2:
        return
    same = Counter(_NUMBER.sub("0", found[0]) for found in map(_SAME_FIELD.match, lines) if found)
    for field, count in same.most_common(1):
        if count >= max(many, _NEARLY_ALL * len(lines)) and verdict_of(field) is Verdict.NONE:
            # A prefix on an empty line has often lost its space.
            yield re.escape(field[:-1]).replace("0", r"\d+") + r"(?: |(?=\n))"

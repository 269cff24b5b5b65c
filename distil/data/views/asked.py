"""The rows that the conversation asks about."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

from distil.data.table import Column, Table, label_of, quoted, text_of
from distil.data.views.groups import FEW, Group, is_value
from distil.data.views.summary import value_of
from distil.patterns import regex
from distil.words import is_filler, lowered, pairs_of, stem

_WORD = regex(r"[^\s,;()\[\]\"`?!]*[^\s,;()\[\]\"'`?!.:]")
_ESCAPE = regex(r"\\[\\nrtbf]")
_NEGATION = r"(?:\bnot|n't|\bexcept|\bother than|\boutside|\bnon)(?: (?:yet|been|in|from|of))*[ -]"
# A number to compare with, which says nothing of the rows that happen to have it.
_LIMIT = regex(
    r"(?:(?:\b(?:over|under|above|below|than|least|most|exceed\w*|top|first|last)|[<>]=?) \W?"
    r"|(?=[\d.,]+ or (?:more|less|fewer)))(\d[\d.,]*\b)"
)
_CLOCK = regex(r"\b([01]?\d|2[0-3]):([0-5]\d)\b")
_LONGEST_NAME = 4  # words of a value that a question names
_MOST_VALUES = 5000  # of a column; with more, its values are found as words
_MOST_GROUPS = 8
_ALL_OF_A_WORD = 12  # rows; a word that more have may be there by chance
_HIGHEST = 5
_SECONDS_SINCE_1970 = range(10**9, 3 * 10**9)


class Question(NamedTuple):
    words: str = ""  # in which a value or a column may be named
    terms: Sequence[str] = ()  # that are worth looking for in any cell, in lower case


class _Condition(NamedTuple):
    spelled: str
    rows: frozenset[int]
    column: Column | None = None  # where it is a whole value of one
    word: str = ""


def asked_columns(table: Table, question: Question) -> list[Column]:
    stems = {stem(term).rstrip("s") for term in question.terms}

    def is_named(column: Column) -> bool:
        names = (column.name, *column.path)
        own = [stem(lowered(name)).rstrip("s") for name in names]
        # A name may be short for the word, as `unemp` is.
        return any(x == word or (len(x) > 3 and word.startswith(x)) for x in own for word in stems)

    return list(filter(is_named, table.columns)) if stems else []


def asked_groups(table: Table, question: Question) -> list[Group]:
    """Rows that meet several conditions come before those that meet one."""
    named = list(_named_values(table, question.words))
    spelled = lowered(" ".join(condition.spelled for condition in named))
    limits = _LIMIT.findall(question.words.lower())
    forms = ((term, _forms_of(term)) for term in question.terms if term not in limits)
    terms = [term for term, own in forms if not any(form in spelled for form in own)]
    found = [*named, *_times(table, question.words), *_words(table, terms)]
    conditions = [each for each in found if 0 < len(each.rows) <= max(1, table.count / 2)]
    groups: list[Group] = []
    left = conditions
    while left and len(groups) < _MOST_GROUPS:
        scores: Counter[int] = Counter()
        for condition in left:
            scores.update(dict.fromkeys(condition.rows, _weight(condition, table)))
        best = max(sorted(scores), key=scores.__getitem__)
        met = [each for each in conditions if best in each.rows]
        # A word may be in a row by chance, and must not hide the other rows of a named value.
        named = [each for each in met if each.column]
        groups += [
            _group(table, each) for each in ([named, met] if 0 < len(named) < len(met) else [met])
        ]
        left = [each for each in left if best not in each.rows]
    return groups


def extremes(column: Column) -> Iterator[Group]:
    """For a column of amounts that was asked about."""
    rows = column.rows_by_number
    if len(column.numbers) > 2 * _HIGHEST and rows != sorted(rows):  # Or they are the table's ends.
        name = label_of(column.name)
        yield Group(f"from the highest {name}", rows[::-1], [column], _HIGHEST)
        yield Group(f"from the lowest {name}", rows, [column], FEW)


def _weight(condition: _Condition, table: Table) -> int:
    return round(100 * log(table.count / len(condition.rows)))


def _group(table: Table, conditions: list[_Condition]) -> Group:
    rows = sorted(frozenset.intersection(*(condition.rows for condition in conditions)))
    words = [condition.word for condition in conditions if condition.word]
    columns = [condition.column for condition in conditions if condition.column]
    is_needed_whole = bool(columns) or len(rows) <= _ALL_OF_A_WORD
    for column in table.columns if words else ():
        cells = lowered(" ".join(column.cells[row] for row in rows[:_ALL_OF_A_WORD]))
        columns += [column] if any(word in cells for word in words) else []
    which = "where " + " and ".join(condition.spelled for condition in conditions)
    return Group(which, rows, columns, len(rows) if is_needed_whole else FEW, words)


def _named_values(table: Table, question: str) -> Iterator[_Condition]:
    words = _WORD.findall(_LIMIT.sub(" ", question))
    sizes = range(1, _LONGEST_NAME + 1)
    phrases = {" ".join(words[at : at + size]) for size in sizes for at in range(len(words))}
    phrases = {phrase for phrase in phrases if len(phrase) > 1 and not is_filler(phrase)}
    phrases = {form for phrase in phrases for form in _forms_of(phrase)}
    # `US` names a country, and `us` does not.
    names = {lowered(phrase) if len(phrase) > 3 else phrase for phrase in phrases}
    names -= {phrase for phrase in phrases if len(phrase) < 3 and not phrase.isupper()}
    for column in table.columns if names else ():
        for cell in column.counts if len(column.counts) <= _MOST_VALUES else ():
            text = text_of(cell) if len(cell) < 100 else ""
            if (lowered(text) if len(text) > 3 else text) in names:
                yield _of_value(column, cell, question)


def _forms_of(word: str) -> list[str]:
    """`Japanese` names Japan, and `refunds` a refund."""
    return [word, *(word[:-cut] for cut in (1, 2, 3) if word.isalpha() and len(word) - cut > 4)]


def _of_value(column: Column, cell: str, question: str) -> _Condition:
    rows = frozenset(column.rows_with([cell]))
    if re.search(_NEGATION + re.escape(text_of(cell)), question, re.IGNORECASE):
        others = frozenset(range(len(column.cells))) - rows
        return _Condition(f"{label_of(column.name)} differs from {value_of(cell)}", others, column)
    return _Condition(is_value(column, cell), rows, column)


def _times(table: Table, question: str) -> Iterator[_Condition]:
    """A time of day, in a column that counts seconds or milliseconds."""
    for hour, minute in _CLOCK.findall(question)[:2]:
        wanted = 60 * int(hour) + int(minute)
        for column in table.columns:
            numbers = column.numbers
            first = int(next(iter(numbers.values()), 0))
            unit = 1000 if first // 1000 in _SECONDS_SINCE_1970 else 1
            if first // unit in _SECONDS_SINCE_1970:
                cells = (x for x, at in numbers.items() if at // (60 * unit) % 1440 == wanted)
                spelled = f"{label_of(column.name)} is at {hour:0>2}:{minute} UTC"
                yield _Condition(spelled, frozenset(column.rows_with(cells)), column)


def _words(table: Table, terms: Sequence[str]) -> Iterator[_Condition]:
    """As a whole word if it is one anywhere, so that `cust_55` does not find `cust_555`."""
    cells = zip(*(column.cells for column in table.columns))
    text = lowered("\n".join(map("\t".join, cells))) if terms else ""
    present = [term for term in dict.fromkeys(terms) if stem(term) in text]
    rows = text.split("\n") if present else []
    rows = [_ESCAPE.sub(" ", row) for row in rows] if "\\" in text else rows
    for term in present:
        word = stem(term)
        having = [index for index, row in enumerate(rows) if word in row]
        start = rf"{re.escape(word)}(?<![a-z0-9_].{{{len(word)}}})"
        alone = _matching(rows, having, start + "(?![a-z0-9_])") if word == term else None
        if pairs_of(term):
            yield _Condition(f"a cell has {quoted(word)}", frozenset(having), word=word)
        elif alone:
            yield _Condition(f"a cell has the word {quoted(word)}", alone, word=word)
        elif len(term) > 4 or not term.isalpha():
            spelled = f"a word starts with {quoted(word)}"
            yield _Condition(spelled, _matching(rows, having, start), word=word)


def _matching(rows: list[str], among: list[int], pattern: str) -> frozenset[int]:
    search = re.compile(pattern).search
    return frozenset(index for index in among if search(rows[index]))

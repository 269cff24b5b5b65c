"""Reads a column of numbers, however a spreadsheet or a tool has spelled them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import islice
from typing import Union

from distil.patterns import regex

Number = Union[int, float]

PLAIN_NUMBER = regex(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:[eE][-+]?\d{1,2})?", re.ASCII)
_DRESSED = regex(
    r"(?P<bracket>\()?(?P<sign>[-+\u2212])?(?P<currency>[A-Z]{0,2}[$\u20ac\u00a3\u00a5\u20b9]\s?)?"
    r"(?P<inner_sign>-)?(?P<digits>[.,]?[0-9](?:[0-9.,'\u2019\s]{0,40}[0-9])?)"
    r"(?P<exponent>[eE][-+]?[0-9]{1,2})?(?P<minus>-)?"
    r"\s?(?P<unit>[%$\u20ac\u00a3]|[A-Za-z\u00b0\u00b5/]{1,5})?(?(bracket)\))"
    r"(?: \([^()]*\))?"  # A remark may follow, as in `3 (2m ago)`.
)
# What people and spreadsheets write where a number is missing.
NO_NUMBER = regex(
    r"(?i)[-\u2013\u2014?.*]*|n\.?/?a\.?|nan|null|none|nil|<\w+>|\\N|#[A-Z/0]+[!?]?|tbd|unknown"
)
# Units that can be compared, each with its size. A bare K may be 1,000 or 1,024, so it is in none.
_SCALES = (
    {"B": 1, "kB": 10**3, "KB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12},
    {"B": 1} | {f"{u}i{b}": 1024**n for n, u in enumerate("KMGT", 1) for b in ("", "B")},
    {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "ms": 10**6, "s": 10**9}
    | {"m": 60 * 10**9, "min": 60 * 10**9, "h": 3600 * 10**9, "d": 86_400 * 10**9},
)
_SPACE_IN_NUMBER = r"['\u2019\s]"
_LEAST_SHARE = 0.8  # of the cells that say something
_SAMPLED = 60


class Decimals(Enum):
    """What a table's other cells suggest for `1,234`, which can be read in two ways."""

    POINT = auto()
    COMMA = auto()
    UNKNOWN = auto()


def _digits(thousands: str, point: str) -> re.Pattern[str]:
    groups = rf"[1-9]\d{{0,2}}(?:(?:{thousands}|{_SPACE_IN_NUMBER})\d{{2,3}})*"
    whole = rf"0|[1-9]\d{{0,17}}|{groups}(?:{thousands}|{_SPACE_IN_NUMBER})\d{{3}}"
    return regex(rf"({whole})?(?:{point}(\d+))?")


_DIGITS = {Decimals.POINT: _digits(",", r"\."), Decimals.COMMA: _digits(r"\.", ",")}
_NO_DIGIT = regex(r"\D")
_IDENTIFIER = regex(r"0\d+|\+\d{8,}|\d{19,}")  # A postcode or a telephone number is no amount.
_HASH = regex(r"\d\de\d")  # A number would have a point, or a sign after its `e`.
_IPV4 = regex(r"\d+(?:\.\d+){3}")


def is_number(text: str) -> bool:
    return _DRESSED.fullmatch(text) is not None


def decimals_in(texts: Iterable[str]) -> Decimals:
    """By the cells that only one way of writing numbers explains."""
    votes = dict.fromkeys(_DIGITS, 0)
    for found in filter(None, map(_DRESSED.fullmatch, texts)):
        ways = [way for way, digits in _DIGITS.items() if digits.fullmatch(found["digits"])]
        if len(ways) == 1 and not _IPV4.fullmatch(found[0]):
            votes[ways[0]] += 1
    point, comma = votes.values()
    return Decimals.POINT if point > comma else Decimals.COMMA if comma else Decimals.UNKNOWN


def numbers_in(counts: Mapping[str, int], decimals: Decimals) -> dict[str, Number]:
    """The value of each cell that is a number, or nothing if this is no column of numbers."""
    sample = [cell.strip('"') for cell in islice(counts, _SAMPLED)]
    if not any(map(is_number, sample)):
        return {}
    texts = {cell: cell.strip('"') for cell in counts}
    others = [text for text in texts.values() if not PLAIN_NUMBER.fullmatch(text)]
    dressed = list(filter(is_number, others))
    if any(_IDENTIFIER.fullmatch(text) or _IPV4.fullmatch(text) for text in dressed):
        return {}
    if _HASH.search(" ".join(texts.values())) and not any("." in text for text in texts.values()):
        return {}
    if dressed or decimals is Decimals.COMMA:
        numbers = _dressed_numbers(texts, decimals)
    else:
        words = set(others)
        numbers = {cell: _value(text) for cell, text in texts.items() if text not in words}
    rest = (cell for cell in counts if cell not in numbers) if len(numbers) < len(counts) else ()
    unread = sum(counts[cell] for cell in rest if not NO_NUMBER.fullmatch(texts[cell]))
    read = sum(map(counts.__getitem__, numbers))
    return numbers if read >= _LEAST_SHARE * (read + unread) else {}


def _units(found: Iterable[re.Match[str]]) -> set[str]:
    """Zero needs none."""
    amounts = (match for match in found if match["digits"].strip("0.,"))
    return {(match["currency"] or "").strip() + (match["unit"] or "") for match in amounts}


def _scale_of(units: set[str]) -> dict[str, int]:
    scales = (scale for scale in _SCALES if len(units) > 1 and units <= scale.keys())
    return next(({unit: scale[unit] for unit in sorted(units)} for scale in scales), {})


def common_unit(cells: Iterable[str]) -> str:
    """The smallest, in which numbers of several units are given."""
    scale = _scale_of(_units(filter(None, (_DRESSED.fullmatch(x.strip('"')) for x in cells))))
    return min(scale, key=scale.__getitem__, default="")


def has_mixed_units(texts: Sequence[str]) -> bool:
    found = list(filter(None, map(_DRESSED.fullmatch, texts)))
    return len(found) >= _LEAST_SHARE * len(texts) and len(_units(found)) > 1


def _value(plain: str) -> Number:
    return int(plain) if plain.lstrip("-").isdigit() else float(plain)


def _dressed_numbers(texts: dict[str, str], decimals: Decimals) -> dict[str, Number]:
    found = {cell: match for cell, text in texts.items() if (match := _DRESSED.fullmatch(text))}
    units = _units(found.values())
    scale = _scale_of(units)
    if len(units) > 1 and not scale:  # Dollars and euros cannot be compared as they are.
        return {}
    by_point, by_comma = (_read(found, digits) for digits in _DIGITS.values())
    if len(by_point) != len(by_comma) or by_point == by_comma:
        numbers = max(by_point, by_comma, key=len)
    else:
        numbers = {Decimals.POINT: by_point, Decimals.COMMA: by_comma}.get(decimals, {})
    if scale:
        least = min(scale.values())
        sizes = {cell: scale.get(found[cell]["unit"], 0) // least for cell in numbers}
        numbers = {cell: round(value * sizes[cell], 6) for cell, value in numbers.items()}
    # A number that is written in the other way must not pass for a gap.
    return numbers if len(numbers) == len(found) else {}


def _read(found: dict[str, re.Match[str]], digits: re.Pattern[str]) -> dict[str, Number]:
    numbers = {}
    for cell, match in found.items():
        if parts := digits.fullmatch(match["digits"]):
            is_negative = match["bracket"] or match["inner_sign"] or match["minus"]
            sign = "-" if is_negative or match["sign"] in ("-", "\u2212") else ""
            whole = _NO_DIGIT.sub("", parts[1] or "0")
            fraction = f".{parts[2]}" if parts[2] else ""
            numbers[cell] = _value(f"{sign}{whole}{fraction}{match['exponent'] or ''}")
    return numbers

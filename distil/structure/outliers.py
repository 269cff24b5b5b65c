"""Which rows of a table, items of an array, or lines of a text are unlike their neighbours."""

from __future__ import annotations

import heapq
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, zip_longest
from typing import NamedTuple, TypeVar

from distil.patterns import regex

_Value = TypeVar("_Value")
_BATCH = 2000  # rows compared with one another; it bounds memory
_MOST_COLUMNS = 200
_MOST_OUTLIERS = 100
_MOST_SHAPES = 10_000
_LEAST_ODDNESS = 25
FEWEST_ALIKE = 8
_SEPARATOR = "\x1f"
# Letters and digits go, so that ids, dates and addresses of one format have one shape.
_ALPHANUMERIC = bytes(byte for byte in range(128) if chr(byte).isalnum())
_KEY = regex(rb"[^A-Za-z]{0,200}[A-Za-z][\w-]{0,60}")
_UNITS = "()[]%,;:=_ " + string.ascii_letters
_DIGITS = b"0123456789"
LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))


class Odd(NamedTuple):
    row: int
    values: list[str]


def odd_rows(rows: Iterable[Sequence[str]]) -> list[Odd]:
    """The oddest first."""
    scores: Counter[int] = Counter()
    values: dict[int, list[str]] = {}
    met: Counter[tuple[int, str]] = Counter()
    remaining = iter(rows)
    offset = 0
    while batch := list(islice(remaining, _BATCH)):
        for place, column in enumerate(islice(zip_longest(*batch, fillvalue=""), _MOST_COLUMNS)):
            for index, oddness in _odd_values(column):
                met[place, column[index]] += 1
                scores[offset + index] += int(oddness / met[place, column[index]] ** 0.7)
                values.setdefault(offset + index, []).append(column[index])
        offset += len(batch)
    best = heapq.nlargest(_MOST_OUTLIERS, scores, key=scores.__getitem__)
    return [Odd(row, values[row]) for row in best if scores[row] >= _LEAST_ODDNESS]


def _odd_values(column: Sequence[str]) -> Iterator[tuple[int, int]]:
    distinct = len(set(column))
    if len(column) < FEWEST_ALIKE or distinct == 1:
        return
    if distinct <= max(3, len(column) // 10):
        yield from _rare(column, 1200)
    else:
        for weight, forms in zip((900, 600), forms_of(column)):
            yield from _rare(forms, weight)
            yield from ((turn, 900) for turn in turn_in(forms))
    try:
        sizes = [float(value.strip(_UNITS).replace(",", ".") or value or 0) for value in column]
    except ValueError:
        sizes = list(map(len, column))
    yield from _extreme(sizes)


def forms_of(values: Sequence[str]) -> Iterator[list[bytes]]:
    """Each value without its digits, and then each without its letters too."""
    joined = _SEPARATOR.join(values).encode("utf-8", "surrogatepass")
    separator = _SEPARATOR.encode()
    if joined.count(separator) == len(values) - 1:
        yield joined.translate(None, _DIGITS).split(separator)
        yield joined.translate(None, _ALPHANUMERIC).split(separator)


def rare_among(counts: Mapping[_Value, int]) -> list[_Value]:
    """Rare values count only where few values are rare."""
    total = sum(counts.values())
    rare = [value for value, count in counts.items() if count <= max(1, total // 25)]
    return rare if sum(counts[value] for value in rare) <= max(1, total // 8) else []


def _rare(values: Sequence[object], weight: int) -> Iterator[tuple[int, int]]:
    rare = set(rare_among(Counter(values)))
    for index, value in enumerate(values if rare else ()):
        if value in rare:
            yield index, int(weight / len(rare) ** 1.3)


def turn_in(forms: Sequence[bytes]) -> Iterator[int]:
    """Where a column changes its form for good, as when numbers become `nan`."""
    if len(set(forms)) == 2 and len(runs := [len(list(run)) for _, run in groupby(forms)]) == 2:
        yield runs[0]


def fences(ordered: Sequence[float]) -> tuple[float, float]:
    """A number below the first, or above the second, is far from the others."""
    low, high = ordered[len(ordered) // 10], ordered[-1 - len(ordered) // 10]
    reach = 3 * (high - low) or abs(high) / 2 or 1
    are_positive = ordered[min(len(ordered) - 1, len(ordered) // 50 + 1)] >= 0
    return max(low - reach, 0) if are_positive else low - reach, high + reach


def _extreme(sizes: list[float]) -> Iterator[tuple[int, int]]:
    ordered = sorted(sizes)
    low, high = fences(ordered)
    if ordered[-1] > high:
        yield sizes.index(ordered[-1]), 800
    if ordered[0] < low:
        yield sizes.index(ordered[0]), 800


def odd_lines(lines: Sequence[str]) -> list[int]:
    """Lines that differ from many others in a way that few do. The oddest first."""
    data = "\n".join(lines).encode("utf-8", "surrogatepass")
    shapes = data.translate(None, _DIGITS).split(b"\n")
    counts = Counter(shapes)
    oddness = _opening_oddly(counts) | _lacking_a_word(counts) | _differing_in_a_word(counts)
    odd = (index for index, shape in enumerate(shapes) if oddness.get(shape, 0) >= 4)
    return heapq.nlargest(_MOST_OUTLIERS, odd if oddness else (), key=lambda i: oddness[shapes[i]])


def _differing_in_a_word(counts: Counter[bytes]) -> dict[bytes, float]:
    usual: dict[tuple[int, bool, bytes], list[tuple[bytes, list[bytes]]]] = {}
    for shape, count in counts.most_common(200):
        if count >= FEWEST_ALIKE and (words := _words(shape)):
            for key in _halves(words):
                usual.setdefault(key, []).append((shape, words))
    variants: dict[bytes, list[bytes]] = {}
    for shape in (shape for shape, count in counts.items() if count <= 2) if usual else ():
        words = _words(shape)
        near = (pair for key in _halves(words) for pair in usual.get(key, ()))
        for model in {m for m, theirs in near if sum(map(bytes.__ne__, words, theirs)) == 1}:
            variants.setdefault(model, []).append(shape)
    return {
        shape: counts[model] / len(found)
        for model, found in sorted(variants.items(), key=lambda v: counts[v[0]] / len(v[1]))
        for shape in found
    }


def _opening_oddly(counts: Counter[bytes]) -> dict[bytes, float]:
    """Lines with a rare key where nearly all keys are common, or likewise a key's rare value."""
    by_indent: dict[int, dict[bytes, list[bytes]]] = {}
    for shape in islice(counts, _MOST_SHAPES):
        if opening := _KEY.match(shape):
            indent = len(shape) - len(shape.lstrip())
            by_indent.setdefault(indent, {}).setdefault(opening[0], []).append(shape)
    oddness: dict[bytes, float] = {}
    for by_key in by_indent.values():
        sizes = {key: sum(map(counts.__getitem__, shapes)) for key, shapes in by_key.items()}
        rare, total = [key for key, size in sizes.items() if size <= 2], sum(sizes.values())
        if rare and len(rare) <= min(10, total / 25):
            oddness.update({shape: total / len(rare) for key in rare for shape in by_key[key]})
        for key, shapes in by_key.items():
            unusual = [shape for shape in shapes if counts[shape] <= 2]
            if unusual and len(unusual) <= min(3, sizes[key] / 25):
                oddness.update(dict.fromkeys(unusual, sizes[key] / len(unusual)))
    return oddness


def _lacking_a_word(counts: Counter[bytes]) -> dict[bytes, float]:
    """Of lines that open alike but each name something else, those without a word of the rest."""
    groups: dict[bytes, list[bytes]] = {}
    for shape in islice(counts, _MOST_SHAPES):
        opening_end = shape.find(b" ", len(shape) - len(shape.lstrip()))
        if opening_end > 0:
            groups.setdefault(shape[:opening_end], []).append(shape)
    oddness: dict[bytes, float] = {}
    for shapes in (group for group in groups.values() if len(group) > FEWEST_ALIKE):
        words = [set(_words(shape)) for shape in shapes]
        having = Counter(chain.from_iterable(words))
        usual = {word for word, count in having.items() if count >= 0.9 * len(shapes)}
        # An odd line still has much in common with the rest.
        lacking = [
            s for s, own in zip(shapes, words) if len(usual) / 2 <= len(usual & own) < len(usual)
        ]
        if len(usual) > 3 and sum(map(counts.__getitem__, lacking)) <= 3:
            oddness.update(dict.fromkeys(lacking, len(shapes) / 2))
    return oddness


def _words(shape: bytes) -> list[bytes]:
    """With the indentation as one of them, since a word's place gives it its meaning."""
    words = shape[:400].translate(LETTERS).split()
    return [shape[: len(shape) - len(shape.lstrip())], *words] if words else []


def _halves(words: list[bytes]) -> Iterator[tuple[int, bool, bytes]]:
    """One changed word leaves one of them as it was."""
    middle = len(words) // 2
    yield len(words), True, b" ".join(words[:middle])
    yield len(words), False, b" ".join(words[middle:])


def sample_order(count: int, focused: Iterable[int], odd: Iterable[int]) -> Iterator[int]:
    """The order in which to show rows: the focus, both ends, outliers, then from the start."""
    met: set[int] = set()
    for group in (focused, (0, count - 1), odd, range(count)):
        for index in group:
            if 0 <= index < count and index not in met:
                met.add(index)
                yield index

"""Matching words and names, such as those of a focus, in a text."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from distil.patterns import regex
from distil.ranges import LONGEST_LINE, Range, line_at

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts that put no space between words
_WORD = regex(rf"[{UNSPACED}]+|[^\W{UNSPACED}](?:(?:[^\W{UNSPACED}]|[.-])*[^\W{UNSPACED}])?")
_UNSPACED = regex(f"[{UNSPACED}]")
_CAMEL = regex(r"[a-z][A-Z]")
_ENDING = regex(r"(?:ing|ed|s)$")
_FILLER = (
    " the and for with that this from are was what why how does where when which not fix find show"
    " all into about them make add should include did you your can could would will has have"
    " had any many much most"
    " say says tell here there please look who our its were been anything something some than then"
    " they their these those also just like want need get use "
)


def is_filler(word: str) -> bool:
    return f" {word.lower()} " in _FILLER


def lowered(text: str) -> str:
    """U+0130 is the one character whose lower case is longer, which would shift positions."""
    return text.replace("\u0130", "i").lower()


def focus_terms(focus: str | None) -> list[str]:
    """The words of a focus worth looking for, in lower case."""
    words = list(dict.fromkeys(_WORD.findall((focus or "").lower())))[:16]
    terms = [word for word in words if len(word) > 2 and not (is_filler(word) or pairs_of(word))]
    return terms + [pair for word in words for pair in pairs_of(word)][:32] or words


def pairs_of(word: str) -> list[str]:
    """In a script with no spaces, any two characters in a row may be a word."""
    return [word[at : at + 2] for at in range(len(word) - 1)] if _UNSPACED.match(word) else []


def file_name(path: str | None) -> str:
    return (path or "").replace("\\", "/").rpartition("/")[2]


def shared_start(texts: list[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((i for i, (a, b) in enumerate(zip(first, last)) if a != b), len(first))]


def looks_like_code(word: str) -> bool:
    return "_" in word or _CAMEL.search(word) is not None


def stem(word: str) -> str:
    """Enough of an English word to find its other forms."""
    return _ENDING.sub("", word) if len(word) > 5 and word.isalpha() else word


def positions(text: str, word: str, most: int) -> list[int]:
    """Where a word starts, also as a part of a name: `limit` is in `bodyLimit`, not `delimiter`."""
    found: list[int] = []
    for spelling in dict.fromkeys((word, word[:1].upper() + word[1:], word.upper())):
        at = text.find(spelling)
        while at >= 0 and len(found) < most:
            if not (spelling[0].islower() and text[at - 1 : at].isalpha()):
                found.append(at)
            at = text.find(spelling, at + len(word))
    return sorted(found)


def focus_hits(text: str, focus: str | None, most: int = 200) -> list[int]:
    """Where the focus occurs: the whole phrase first, then its words, the rarest first."""
    terms = focus_terms(focus)
    if not focus or not terms:
        return []
    lower = lowered(text)
    hits: list[int] = []
    for term in dict.fromkeys([focus.lower().strip(), *sorted(terms, key=lower.count)]):
        position = lower.find(term)
        while position >= 0 and len(hits) < most:
            hits.append(position)
            position = lower.find(term, position + len(term))
    return hits


def around(text: str, position: int) -> Range:
    """The line that holds a position; of a long line, the part near it."""
    start, end = line_at(text, position)
    if end - start <= LONGEST_LINE:
        return start, end
    return max(start, position - LONGEST_LINE // 2), min(end, position + LONGEST_LINE // 2)


def matches_any(names: Sequence[str], patterns: Sequence[str]) -> bool:
    """A glob may match from any folder down, so `docs/*` matches `/repo/docs/a.md`."""
    return any(
        fnmatchcase("/" + name.replace("\\", "/"), "*/" + pattern.lstrip("/"))
        for pattern in patterns
        for name in names
    )


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())

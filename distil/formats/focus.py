"""Where a text mentions what the caller asked about."""

from __future__ import annotations

from distil.patterns import regex
from distil.spans import LONGEST_LINE, Range, line_at

_WORD = regex(r"\w[\w.-]*\w|\w")
_FILLER = (
    " the and for with that this from are was what why how does where when which not fix find show"
    " all into about "
)


def focus_terms(focus: str | None) -> list[str]:
    """The words of a focus worth looking for, in lower case."""
    words = list(dict.fromkeys(_WORD.findall((focus or "").lower())))[:16]
    return [word for word in words if len(word) > 2 and f" {word} " not in _FILLER] or words


def focus_hits(text: str, focus: str | None, most: int = 200) -> list[int]:
    """Where the focus occurs: the whole phrase first, then its words, the rarest first."""
    terms = focus_terms(focus)
    if not focus or not terms:
        return []
    # U+0130 is the one character whose lower case is longer, which would shift positions.
    lowered = text.replace("\u0130", "i").lower()
    hits: list[int] = []
    for term in dict.fromkeys([focus.lower().strip(), *sorted(terms, key=lowered.count)]):
        position = lowered.find(term)
        while position >= 0 and len(hits) < most:
            hits.append(position)
            position = lowered.find(term, position + len(term))
    return hits


def around(text: str, position: int) -> Range:
    """The line that holds a position; of a long line, the part near it."""
    start, end = line_at(text, position)
    if end - start <= LONGEST_LINE:
        return start, end
    return max(start, position - LONGEST_LINE // 2), min(end, position + LONGEST_LINE // 2)

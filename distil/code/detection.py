"""Guess a language from a sample of lines, without parsing."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import islice

from distil.code.languages import LANGUAGES, Language
from distil.code.languages.row import Trait
from distil.patterns import regex

_SAMPLE = 40_000  # characters
_CODE_LINE = regex(
    r"\n[ \t]*([A-Za-z_@$<].{0,160}|['\"]use .*|#[a-z\[!].{0,160}|# (?:fro|inc|def).{0,40}"
    r"|//[!/] .{0,12})"
)
_AT_MARGIN = regex(r"\n([A-Za-z<].{0,160}|#[a-z!\[].{0,160})")
_OPENING = 4000  # characters
_FENCE = regex(r"^(?:```|~~~|\.\. \w+(?:-\w+)?::|#{1,3} [A-Z].*\n\n[A-Z]\w* \w+ )", re.MULTILINE)
_FENCE_START = regex(r"\n(?:```|~~~|\.\. )")
_SHEBANG = regex(r"#! ?/\S*?(?:/env (?:-\S+ )*|/)([a-z-]+)[\d.]*(?!\S)(?<!/env)")
_REMARK = regex(r"[ \t]*[/*]|.*//")
_ENOUGH = 12  # a lead of this many points ends the sampling
_BATCH = 8
_LEAST_TELLS = 2

_Sign = tuple[int, list[str]]  # how much it tells, and for which languages


@cache
def _signs() -> tuple[re.Pattern[str], list[_Sign]]:
    """A line counts for the first sign that it has, so those that tell most come first."""
    by_pattern: dict[str, _Sign] = {}
    for row in LANGUAGES.values():
        for pattern, weight in row.signs.items():
            by_pattern.setdefault(pattern, (weight, []))[1].append(row.name)
    ranked = sorted(by_pattern, key=lambda pattern: -by_pattern[pattern][0])
    # A group that opens a branch would keep the matcher from rejecting it by its first letter.
    combined = re.compile("|".join(f"(?:{pattern})()" for pattern in ranked))
    return combined, [by_pattern[pattern] for pattern in ranked]


def refine(language: Language, text: str) -> Language:
    """The language that extends this one, if the text has what only that has."""
    for row in LANGUAGES.values():
        if row.extends == language.name:
            tells = (
                found
                for pattern in row.tells
                for found in islice(re.finditer(pattern, text[:_SAMPLE]), 100)
                if not _REMARK.match(text, text.rfind("\n", 0, found.start()) + 1, found.start())
            )
            if len(list(islice(tells, _LEAST_TELLS))) == _LEAST_TELLS:
                return row
    return language


def guess(text: str) -> Language | None:
    """The likeliest language, or None where too few lines look like code."""
    return _guess(text[:_SAMPLE])


def opens_as_code(text: str) -> bool:
    """A quick look. A diff, a search or a numbered read has no code at the margin."""
    lines = islice(_AT_MARGIN.finditer("\n" + text[:_OPENING]), _BATCH)
    return "\r" not in text[:_OPENING] and any(_signs()[0].match(line[1]) for line in lines)


def by_likelihood(text: str) -> list[Language]:
    """Every language."""
    scores = _scores("\n" + text[:_SAMPLE])[0]
    return sorted(LANGUAGES.values(), key=lambda row: -scores[row.name])


@lru_cache(maxsize=2)  # several kinds ask in turn
def _guess(text: str) -> Language | None:
    if shebang := _SHEBANG.match(text):
        for row in LANGUAGES.values():
            if shebang[1] in row.interpreters.split():
                return row
    sample = "\n" + text
    scores, signed_share = _scores(sample)
    if not scores or max(scores.values()) < 4 or signed_share < 0.02 or _is_document(sample):
        return None
    best = LANGUAGES[max(LANGUAGES, key=lambda name: scores[name])]
    if Trait.LENIENT in best.traits and not re.search(rf"\n(?:{best.definition})", sample):
        return None
    return refine(best, text)


def _scores(sample: str) -> tuple[Counter[str], float]:
    """Each language's points, and the share of lines that gave any."""
    scores: Counter[str] = Counter()
    pattern, signs = _signs()
    seen = signed = 0
    for line in _CODE_LINE.finditer(sample):
        seen += 1
        if sign := pattern.match(line[1]):
            signed += 1
            weight, names = signs[(sign.lastindex or 1) - 1]
            for name in names:
                scores[name] += weight
        if seen % _BATCH == 0 and (seen > 400 or _lead(scores) >= _ENOUGH):
            break
    return scores, signed / max(seen, 1)


def _lead(scores: Counter[str]) -> int:
    """How far the best language is ahead of the best that does not share its look."""
    ranked = [(LANGUAGES[name].extends or name, score) for name, score in scores.most_common()]
    rivals = (score for family, score in ranked if family != ranked[0][0])
    return ranked[0][1] - next(rivals, 0) if ranked else 0


def _is_document(sample: str) -> bool:
    """Markdown and reStructuredText quote code. Python quotes them in turn, but inside strings."""
    if not _FENCE_START.search(sample, 0, 8000):
        return False
    fence = _FENCE.search(sample)
    above = sample[: fence.start()] if fence else ""
    quoted = above.count('"""') % 2 == 1 or above.rfind("/*") > above.rfind("*/")
    return fence is not None and not quoted

"""Where a result has what the conversation is about."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from distil.patterns import regex
from distil.words import UNSPACED, is_filler, lowered, pairs_of

_WORD = regex(rf"[{UNSPACED}]+|[^\W{UNSPACED}](?:(?:[^\W{UNSPACED}]|[.@:/-])*[^\W{UNSPACED}])?")
_SPECIFIC = regex(r"[_\d.]|.[A-Z]")  # as no word of an ordinary sentence is
_LONGEST_QUESTION = 600  # characters; of a longer message, only the specific words count
_MOST_TERMS = 24  # from each speaker
_MOST_PLACES = 8  # of one term; one that is everywhere points nowhere
_MOST_COUNTED = 160
_MOST_BURSTS = 3
_CROWDED = 0.01  # of the text, between two places
_MOST_HITS = 24


class Asked(NamedTuple):
    user: str = ""  # the latest words of each
    model: str = ""
    call: str = ""

    @property
    def question(self) -> str:
        return self.user if len(self.user) <= _LONGEST_QUESTION else ""


@lru_cache(maxsize=8)  # the user's words serve many results
def _first_terms(words: str, *, specific: bool) -> list[str]:
    return list(islice(_terms(words, specific=specific), _MOST_TERMS))


def _terms(words: str, *, specific: bool) -> Iterator[str]:
    found = dict.fromkeys(_WORD.findall(words[:4000]))
    for word in found:
        if pairs := pairs_of(word):
            yield from pairs
        elif len(word) > 2 and (_SPECIFIC.search(word) if specific else not is_filler(word)):
            yield lowered(word)


def terms_by_speaker(asked: Asked) -> list[list[str]]:
    """The user's words, the call's and the model's that are worth looking for."""
    speakers = (asked.user, not asked.question), (asked.call, False), (asked.model, True)
    return [_first_terms(words, specific=specific) for words, specific in speakers]


def asked_hits(text: str, asked: Asked) -> list[int]:
    """The user's words before the call's and the model's, and of each the rarest first."""
    if not any(asked):
        return []
    lower, hits = lowered(text), []
    for terms in terms_by_speaker(asked):
        places = sorted((_places(lower, term) for term in terms), key=len)
        hits += [place for found in places for place in found]
    return list(dict.fromkeys(hits))[:_MOST_HITS]


def _places(text: str, term: str) -> list[int]:
    """As a whole word if it is one anywhere, so that `cust_55` does not find `cust_555`."""
    found: list[int] = []
    position = text.find(term)
    while position >= 0 and len(found) < _MOST_COUNTED:
        found.append(position)
        position = text.find(term, position + len(term))
    whole = [at for at in found if not _is_inside_word(text, at, at + len(term))]
    # A short, plain word is in many others, and says little unless it is rare.
    is_plain = len(term) <= 4 and term.isascii() and term.isalpha()
    found = whole if is_plain else whole or found
    if is_plain:
        return found if len(found) <= 2 else []
    return found if len(found) <= _MOST_PLACES else _bursts(found, len(text))


def _bursts(places: list[int], size: int) -> list[int]:
    """A frequent term still points somewhere if its places crowd together: the first of each."""
    gaps = [after - before for before, after in zip(places, places[1:])]
    starts = [places[0], *(at for at, gap in zip(places[1:], gaps) if gap > size * _CROWDED)]
    crowded = sum(gap for gap in gaps if gap <= size * _CROWDED)
    is_all = len(places) < _MOST_COUNTED
    return starts if is_all and len(starts) <= _MOST_BURSTS and crowded < size / 20 else []


def _is_inside_word(text: str, start: int, end: int) -> bool:
    beside = text[start - 1 : start] + text[end : end + 1]
    return any(char.isascii() and (char.isalnum() or char == "_") for char in beside)

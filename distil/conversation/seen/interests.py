"""The names that the task and the latest steps mention."""

from __future__ import annotations

from collections import deque
from functools import lru_cache

from distil.conversation.calls.effect import Action, CallEffect
from distil.conversation.messages.parts import Said
from distil.patterns import regex
from distil.structure.asked import Asked
from distil.words import looks_like_code

_RECENT = 4  # calls and remarks
_WORD = regex(r"(`?)(\w[\w.]*\w)(\(?)")
_QUOTED = regex(r"\"([^\"\n]{3,80})\"|'([^'\n]{3,80})'")
_NAME = regex(r"\w{4,80}")


class Interests:
    def __init__(self) -> None:
        self._unread: list[Said] = []  # of the user's words
        self._latest = {True: "", False: ""}  # the user's words, and the model's
        self._task: list[str] = []
        self._recent: deque[Said | CallEffect] = deque(maxlen=_RECENT)

    def said(self, said: Said) -> None:
        self._latest[said.by_user] = said.text
        (self._unread if said.by_user else self._recent).append(said)

    def called(self, effect: CallEffect) -> None:
        if not effect.writes and effect.action is not Action.READ:
            self._recent.append(effect)

    @property
    def question(self) -> str:
        return Asked(self._latest[True]).question

    def asked(self, effect: CallEffect) -> Asked:
        """A command's own words say how to look, and its quoted ones what for."""
        words = [text for _, text in effect.texts] if effect.action is Action.OTHER else []
        words += (double or single for double, single in _QUOTED.findall(effect.command, 0, 500))
        return Asked(self._latest[True], self._latest[False], " ".join(words)[:500])

    def names(self) -> str:
        """As a sentence, in which a type's name alone opens nothing."""
        while self._unread:
            self._task += _names_in_words(self._unread.pop(0).text)
        names = self._task[:]
        for step in self._recent:
            names += _names_in_words(step.text) if isinstance(step, Said) else _names_in_call(step)
        return " ".join(["see:", *dict.fromkeys(names)])


def _names_in_call(effect: CallEffect) -> list[str]:
    return _NAME.findall("\n".join(text for _, text in effect.texts)[:1000])


@lru_cache(maxsize=16)  # the latest remarks are asked about at each read
def _names_in_words(text: str) -> list[str]:
    # Only words that are written as code, so that `get` in a sentence opens nothing.
    words = dict.fromkeys(_WORD.findall(text[:50_000]))
    return [word for quote, word, bracket in words if quote or bracket or looks_like_code(word)]

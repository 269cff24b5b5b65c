"""Swaps a text's secrets for placeholders before it is stored, and back before it is sent."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from distil.credentials.files import Exposure
from distil.credentials.secrets import secrets_in
from distil.patterns import regex
from distil.tokens import estimate_tokens

PLACEHOLDER = regex(r"\[credential (\d{1,9}) withheld\]")
_ABOVE_THE_LINES = "[folded lines that have credentials, which are not stored for expand:]\n"
_LEFT_OUT = "[{} more are neither shown nor stored: run a narrower command for them]\n"
_AROUND = 100  # characters of its line that show on each side of a secret

Secrets = Mapping[str, str]  # by placeholder
NO_SECRETS: Secrets = MappingProxyType({})


class SecretPlace(NamedTuple):
    """Where a secret stands in a text that was sent. It can be stored, as the secret cannot."""

    start: int
    end: int
    placeholder: str


class Withheld(NamedTuple):
    """A text as it may be stored, and what was taken out of it."""

    text: str
    secrets: Secrets = NO_SECRETS

    def whole(self) -> str:
        """The text with all its secrets."""
        return self._filled(self.text) if self.secrets else self.text

    def tokens_to_show(self) -> int:
        """What the lines that have secrets would add to a view."""
        return sum(self._cost(line) for line in self._lines_beside(""))

    def with_missing_lines(self, view: str, allowance: int) -> str:
        """The view, and below it the lines whose secrets it folds, as far as the allowance goes."""
        allowance -= sum(estimate_tokens(self._secret(x[0])) for x in PLACEHOLDER.finditer(view))
        missing, shown = list(self._lines_beside(view)), []
        for line in missing:
            allowance -= self._cost(line)
            if allowance < 0:
                break
            shown.append(line + "\n")
        if not missing:
            return view
        rest = _LEFT_OUT.format(len(missing) - len(shown)) if len(shown) < len(missing) else ""
        return view.removesuffix("\n") + "\n" + _ABOVE_THE_LINES + "".join(shown) + rest

    def put_back(self, view: str, allowance: float) -> tuple[str, list[SecretPlace]]:
        """The view with its secrets, up to so many tokens of them, and where they are in it."""
        pieces, places, done, size = [], [], 0, 0
        for found in PLACEHOLDER.finditer(view) if self.secrets else ():
            secret = self._secret(found[0])
            allowance -= estimate_tokens(secret)
            if secret and allowance >= 0:
                start = size + found.start() - done
                pieces += [view[done : found.start()], secret]
                done, size = found.end(), start + len(secret)
                places.append(SecretPlace(start, size, found[0]))
        return "".join(pieces) + view[done:], places

    def _secret(self, placeholder: str) -> str:
        return self.secrets.get(placeholder, "")

    def _cost(self, line: str) -> int:
        return estimate_tokens(self._filled(line)) + 1

    def _filled(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: self.secrets.get(found[0], found[0]), text)

    def _lines_beside(self, view: str) -> Iterator[str]:
        """One line for each secret that the view does not have."""
        text, shown = self.text, {found[0] for found in PLACEHOLDER.finditer(view)}
        for found in PLACEHOLDER.finditer(text):
            if found[0] in self.secrets and found[0] not in shown:
                before = text[max(0, found.start() - _AROUND) : found.start()].rpartition("\n")[2]
                after = text[found.end() : found.end() + _AROUND].partition("\n")[0]
                line = before + found[0] + after
                shown.update(each[0] for each in PLACEHOLDER.finditer(line))
                yield line


def withhold(text: str, exposure: Exposure = Exposure.NONE) -> Withheld:
    places = secrets_in(text, exposure)
    if not places:
        return Withheld(text)
    # The text may quote an expansion, and so have placeholders of its own.
    first = max(map(int, PLACEHOLDER.findall(text)), default=0) + 1
    placeholders: dict[str, str] = {}
    pieces, done = [], 0
    for start, end in places:
        if not PLACEHOLDER.fullmatch(secret := text[start:end]):
            new = f"[credential {first + len(placeholders)} withheld]"
            pieces += [text[done:start], placeholders.setdefault(secret, new)]
            done = end
    secrets = {placeholder: secret for secret, placeholder in placeholders.items()}
    return Withheld("".join(pieces) + text[done:], secrets)


def taken_out(sent: str, places: list[SecretPlace]) -> Withheld:
    """The reverse of `Withheld.put_back`."""
    pieces, done = [], 0
    for start, end, placeholder in places:
        pieces += [sent[done:start], placeholder]
        done = end
    secrets = {placeholder: sent[start:end] for start, end, placeholder in places}
    return Withheld("".join(pieces) + sent[done:], secrets)

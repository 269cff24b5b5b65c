"""What is worth keeping of an old result: its landmarks, what the talk is about, and its names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from distil import markers
from distil.conversation.compaction.items import Item
from distil.conversation.compaction.steps import Step
from distil.conversation.messages.parts import Said
from distil.conversation.seen.sent_result import SentResult
from distil.definitions import is_definition
from distil.markers import Address
from distil.patterns import regex
from distil.structure.verdicts import is_verdict

# Shares of the result's size, at most.
_FOR_BLOCKS, _FOR_LANDMARKS, _FOR_NAMES = 0.25, 0.05, 0.15
_LONGEST_BLOCK = 30  # lines
_LONGEST_LANDMARK = 160  # characters
_FADING = 0.93  # of a name's heat, at each step
_HOTTEST, _USERS_HEAT = 2.0, 0.5
_SMALL_CALL = 200  # tokens
_HEADING_OR_CONSTANT = regex(r"#{1,4} [A-Z]|[A-Z_]{3,60} ?[:=]")
_WORD = regex(r"\w{5,80}")
_CAMEL = regex(r"[a-z][A-Z]")


class _Line(NamedTuple):
    part: int
    number: int
    text: str


def _is_landmark(line: str) -> bool:
    return is_definition(line) or _HEADING_OR_CONSTANT.match(line) is not None


def _names(text: str) -> list[str]:
    """The words that are written as code, the most used first."""
    counted = Counter(_WORD.findall(text)).most_common()
    return [
        word for word, _ in counted if "_" in word or (not word.islower() and _CAMEL.search(word))
    ]


class Outliner:
    def __init__(self, items: Sequence[Item], steps: Sequence[Step]) -> None:
        self._heat: dict[str, float] = {}  # how much each name is in play
        self._in_view: set[str] = set()  # names that the model has elsewhere
        for step in steps:
            for item in (items[index] for index in step.own if not items[index].sent):
                names = _names(_words_of(item)[:4000])
                self._in_view.update(names if item.tokens < _SMALL_CALL or not item.asked else ())
                for name in names:
                    self._heat[name] = min(_HOTTEST, self._heat.get(name, 0) + _FADING**step.age)
        said = (i.part.text for i in items if isinstance(i.part, Said) and i.part.by_user)
        for name in _names("\n".join(text[:50_000] for text in said)):
            self._in_view.add(name)
            self._heat[name] = self._heat.get(name, 0) + _USERS_HEAT

    def outline(self, sent: SentResult) -> list[str]:
        lines, size = list(_lines_of(sent)), len(sent.text)
        is_output = not sent.result.shows_file
        landmarks = [
            index
            for index, (_, _, text) in enumerate(lines)
            if len(text) <= _LONGEST_LANDMARK
            and (_is_landmark(text) or (is_output and is_verdict(text)))
        ]
        chosen = {
            *_that_fit(self._warm_blocks(lines, landmarks), lines, _FOR_BLOCKS * size),
            *_that_fit([range(at, at + 1) for at in landmarks], lines, _FOR_LANDMARKS * size),
        }
        shown = list(_with_markers(lines, chosen)) if chosen else []
        self._in_view.update(_names("\n".join(shown)))
        return shown + self._other_names(sent.text, _FOR_NAMES * size)

    def _warm_blocks(self, lines: list[_Line], landmarks: list[int]) -> list[range]:
        """The warmest first. A name counts for less the more blocks have it, and most in a head."""
        blocks = [
            range(first, min(end, first + _LONGEST_BLOCK))
            for start, end in zip([0, *landmarks], [*landmarks, len(lines)])
            for first in range(start, end, _LONGEST_BLOCK)
        ]
        texts = ("\n".join([lines[index].text for index in block]) for block in blocks)
        names = [sorted(self._heat.keys() & _WORD.findall(text)) for text in texts]
        spread = Counter(name for found in names for name in found)
        heat = {
            block: sum(self._heat[name] / spread[name] for name in found)
            + 2 * sum(self._heat.get(name, 0) for name in _names(lines[block[0]].text)[:1])
            for block, found in zip(blocks, names)
            if found
        }
        return sorted((block for block in heat if heat[block] >= 1), key=lambda b: -heat[b])

    def _other_names(self, text: str, room: float) -> list[str]:
        """They tell the model what is in there, and how to spell it."""
        names = []
        for name in _names(text):
            if name not in self._in_view and (room := room - len(name) - 1) >= 0:
                names.append(name)
        self._in_view.update(names)
        return [f"[also names: {' '.join(names)}]"] if names else []


def _words_of(item: Item) -> str:
    if item.asked:
        return "\n".join(text for _, text in item.asked.effect.texts)
    return item.part.text if isinstance(item.part, Said) else ""


def _lines_of(sent: SentResult) -> Iterator[_Line]:
    for section in sent.result.document.content:
        rows = sent.result.rows[section.row : section.row + section.line_count]
        for number, text in enumerate(rows, section.first_line):
            yield _Line(section.part, number, text or "")


def _that_fit(blocks: list[range], lines: list[_Line], room: float) -> Iterator[int]:
    for block in blocks:
        if (size := sum(len(lines[index].text) + 1 for index in block)) <= room:
            room -= size
            yield from block


def _with_markers(lines: list[_Line], chosen: set[int]) -> Iterator[str]:
    gap: list[_Line] = []
    for index, line in enumerate([*lines, _Line(-1, 0, "")]):
        if gap and (index in chosen or line.part != gap[0].part):
            if any(hidden.text for hidden in gap):
                yield markers.marker(Address(gap[0].number, gap[-1].number, gap[0].part), "")
            gap = []
        if index in chosen:
            yield line.text
        else:
            gap.append(line)

"""Net saving and extra steps, by replaying a recorded history against its views.

A step needs the lines, identifiers and values that it quotes from earlier tool results. For each
that is not visible, it pays for a call and for the hidden lines around it. Text that was read only
for understanding leaves no trace, so the extra steps are a lower bound.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from distil.accounts.savings import EXPAND_CALL_TOKENS
from distil.gates.transcript import Call, Result, Step, Words, leaves, steps_of
from distil.values import TokenCounter

TOOL_DEFINITION_TOKENS = 150
CACHE_WRITE, CACHE_READ = 1.25, 0.1  # prices, with an uncached input token as 1
_SHORTEST_QUOTE = 16
_NUMBER = re.compile(r"\s*\d+(?:\t|\u2192|: ?| ?\| ?)")
_WORD = re.compile(r"\b[A-Za-z_]\w{5,}")
_CODE_LIKE = re.compile(r"_|[a-z][A-Z]|[A-Z]\d")
_AMOUNT = r"\d[\d,.]{3,}\d"
_HASH = r"(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}"
_VALUE = re.compile(rf"\b(?:{_AMOUNT}|{_HASH}|\d+_\d+)\b|\[\d\d+\]")  # or an element's id
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ESCAPE = re.compile(r"(?<!\\)\\+(u[\da-f]{4}|[\"'nt])")  # of a string in a string too


def as_read(text: str) -> str:
    text = _ESCAPE.sub(lambda escape: f"\\{escape[1]}".encode().decode("unicode_escape"), text)
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _COLOUR.sub("", paired)


def _content(line: str) -> str:
    number = _NUMBER.match(line)
    return line[number.end() if number else 0 :].strip()


def quotes_in(text: str) -> list[str]:
    found = {word for word in _WORD.findall(text) if _CODE_LIKE.search(word)}
    for line in map(_content, text.split("\n")):
        quote = line if " " in line else line.rsplit("/", 1)[-1]
        if len(quote) >= _SHORTEST_QUOTE:
            found.add(quote)
    return sorted(found.union(_VALUE.findall(text)))


def turns_of(messages: Sequence[Any]) -> Iterator[tuple[bool, list[int]]]:
    """For each turn: whether it is the model's, and the indexes of its messages."""
    calling = {step.path[0] for step in steps_of(messages) if isinstance(step, Call)}

    def turn_of(index: int) -> object:
        """Responses and Claude Code spread one step of the model over several items."""
        message = messages[index]
        speaks = message.get("role") in ("assistant", "model")
        if message.get("type") == "reasoning" or (
            (index in calling or speaks) and message.get("type")
        ):
            return "model"
        return ("model", index) if speaks else index

    for turn, indexes in groupby(range(len(messages)), turn_of):
        yield not isinstance(turn, int), list(indexes)


def _turns(messages: Sequence[Any]) -> Iterator[tuple[bool, str, list[str]]]:
    """For each turn: whether it is the model's, its words, and its tool results."""
    steps: dict[object, list[Step]] = {}
    for step in steps_of(messages):
        steps.setdefault(step.path[0], []).append(step)
    for is_step, indexes in turns_of(messages):
        words: list[str] = []
        results: list[str] = []
        for step in (step for index in indexes for step in steps.get(index, ())):
            if isinstance(step, Call):
                words += [text for _, text in leaves(step.arguments)]
            elif isinstance(step, (Words, Result)):
                (results if isinstance(step, Result) else words).append(step.text)
        yield is_step, as_read("\n".join(words)), results


def _hidden_around(quote: str, original: str, view: str) -> str:
    lines = original.split("\n")
    at = next(index for index, line in enumerate(lines) if quote in line)

    def stop(indexes: range) -> int:
        for index in indexes:
            line = _content(lines[index])
            if len(line) >= _SHORTEST_QUOTE and line in view:
                return index
        return indexes.stop

    return "\n".join(lines[stop(range(at - 1, -1, -1)) + 1 : stop(range(at + 1, len(lines)))])


class Expanded(NamedTuple):
    result: int  # its index
    tokens: int


class _Bill:
    """Input cost when each request reads the one before it from the cache."""

    def __init__(self, fresh: int) -> None:
        self.fresh, self._cached, self.cost = fresh, 0, 0.0

    def request(self) -> None:
        self.cost += CACHE_READ * self._cached + CACHE_WRITE * self.fresh
        self._cached, self.fresh = self._cached + self.fresh, 0


def replay(
    messages: Sequence[Any],
    views: Sequence[str],
    count: TokenCounter,
    expanded: list[Expanded] | None = None,
    *,
    ranged: bool = True,
) -> Counter[str]:
    """`views` has the text sent for each result. Without `ranged`, only wholes can be expanded.

    Each expansion is added to `expanded`.
    """
    totals = Counter(overhead=TOOL_DEFINITION_TOKENS)
    before, after = _Bill(0), _Bill(TOOL_DEFINITION_TOKENS)
    remaining, expanded = iter(views), [] if expanded is None else expanded
    results: list[tuple[str, str]] = []
    known = delivered = ""  # what the model has seen or said, and what the tools returned
    for is_step, words, originals in _turns(messages):
        if is_step:
            recovered = 0
            for quote in quotes_in(words):
                if quote not in known and quote in delivered:
                    index = next(n for n in reversed(range(len(results))) if quote in results[n][0])
                    original, view = results[index]
                    lines = _hidden_around(quote, original, view) if ranged else original
                    expanded.append(Expanded(index, count(lines)))
                    recovered += expanded[-1].tokens + EXPAND_CALL_TOKENS
                    known += "\n" + lines
            if recovered:
                after.request()
                after.fresh += recovered
            before.request()
            after.request()
            totals.update(steps=1, extra=bool(recovered), overhead=recovered)
        known += "\n" + words
        spoken = count(words)
        sizes = Counter[str]()
        for original, view in zip(originals, remaining):
            sizes.update(original=count(original), sent=count(view))
            results.append((as_read(original), as_read(view)))
            delivered += "\n" + results[-1][0]
            known += "\n" + results[-1][1]
        totals.update(sizes)
        before.fresh += spoken + sizes["original"]
        after.fresh += spoken + sizes["sent"]
    totals.update(cost_before=round(before.cost), cost_after=round(after.cost))
    return totals


def saving(before: int, after: int) -> float:
    return round(100 - 100 * after / before, 2) if before else 0.0


def figures(totals: Counter[str]) -> dict[str, float]:
    return {
        "tokens_before": totals["original"],
        "tokens_after": totals["sent"],
        "net_saving_percent": saving(totals["original"], totals["sent"] + totals["overhead"]),
        "extra_steps_percent": round(100 * totals["extra"] / max(1, totals["steps"]), 2),
        "cached_input_saving_percent": saving(totals["cost_before"], totals["cost_after"]),
    }

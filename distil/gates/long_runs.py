"""Extra steps, overflows and input cost of a run that is kept inside a window, by replay.

Before each step of the model, the history so far is prepared as a request. What the step quotes
from earlier in the run, its own calls included, must be in that request. If not, it costs one more
request, and the lines around each quote join the history.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from distil.gates.replay import CACHE_READ, CACHE_WRITE, as_read, quotes_in, saving, turns_of
from distil.gates.transcript import Call, Result, Words, leaves, steps_of
from distil.values import TokenCounter

Prepare = Callable[[list[Any]], list[Any]]
_MESSAGE_TOKENS = 4
_AROUND = 10  # lines
_LONGEST_BESIDE = 400  # characters of each


class Run(NamedTuple):
    totals: Counter[str]
    sizes: list[int]  # of the request before each step


class Meter:
    """Sizes and texts of messages, most of which come again in every request."""

    def __init__(self, count: TokenCounter) -> None:
        self._count = lru_cache(maxsize=8192)(count)
        self._as_read = lru_cache(maxsize=8192)(as_read)

    def size(self, message: Any) -> int:
        texts = (
            json.dumps(step.arguments, ensure_ascii=False) if isinstance(step, Call) else step.text
            for step in steps_of([message])
            if isinstance(step, (Call, Result, Words))
        )
        return _MESSAGE_TOKENS + sum(map(self._count, texts))

    def text(self, message: Any) -> str:
        texts: list[str] = []
        for step in steps_of([message]):
            if isinstance(step, Call):
                texts += [text for _, text in leaves(step.arguments)]
            elif isinstance(step, (Result, Words)):
                texts.append(step.text)
        return "\n".join(map(self._as_read, texts))


def replay_in_window(messages: Sequence[Any], prepare: Prepare, meter: Meter, window: int) -> Run:
    run = Run(Counter(), [])
    history: list[Any] = []
    earlier: list[str] = []
    last_sent: list[Any] = []

    def request() -> int:
        sent = prepare(history[:])
        sizes = list(map(meter.size, sent))
        same = (old == new for old, new in zip(last_sent, sent))
        cached = next((n for n, is_same in enumerate(same) if not is_same), len(last_sent))
        cost = CACHE_READ * sum(sizes[:cached]) + CACHE_WRITE * sum(sizes[cached:])
        rewrites = cached < len(last_sent)
        run.totals.update(requests=1, over=sum(sizes) > window, rewrites=rewrites, cost=round(cost))
        last_sent[:] = sent
        return sum(sizes)

    for is_step, indexes in turns_of(messages):
        texts = [meter.text(messages[index]) for index in indexes]
        if is_step:
            run.sizes.append(request())
            shown = "\n".join(map(meter.text, last_sent))
            unseen = (quote for quote in quotes_in("\n".join(texts)) if quote not in shown)
            lacking = [quote for quote in unseen if any(quote in text for text in earlier)]
            run.totals.update(steps=1, extra=bool(lacking))
            if lacking:
                history += _asking_for(lacking, earlier, f"again_{len(history)}")
                request()
        history += [messages[index] for index in indexes]
        earlier += texts
    return run


def _asking_for(quotes: list[str], earlier: list[str], call_id: str) -> list[dict[str, Any]]:
    answer = ""
    for quote in quotes:
        if quote in answer:
            continue
        lines = next(text for text in reversed(earlier) if quote in text).split("\n")
        row = next(row for row, line in enumerate(lines) if quote in line)
        for line in lines[max(0, row - _AROUND) : row + _AROUND + 1]:
            answer += line[: None if quote in line else _LONGEST_BESIDE] + "\n"
    function = {"name": "expand", "arguments": json.dumps({"handle": "0" * 12})}
    call = {"id": call_id, "type": "function", "function": function}
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": answer},
    ]


def figures(totals: Counter[str], uncut: Counter[str]) -> dict[str, float]:
    return {
        "steps": totals["steps"],
        "rewrites": totals["rewrites"],
        "extra_steps_percent": round(100 * totals["extra"] / max(1, totals["steps"]), 2),
        "over_window_percent": round(100 * totals["over"] / max(1, totals["requests"]), 2),
        "cached_input_saving_percent": saving(uncut["cost"], totals["cost"]),
    }

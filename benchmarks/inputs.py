"""Inputs of any size for each kind, made from a seed and from packages not used for tuning."""

from __future__ import annotations

import json
import random
from collections.abc import Callable

import sources

WORDS = "order stock route cache lease shard invoice ledger retry batch queue token window".split()


def _words(chance: random.Random, count: int, between: str = " ") -> str:
    return between.join(chance.choices(WORDS, k=count))


def record(chance: random.Random, number: int) -> dict:
    return {
        "id": number,
        "name": _words(chance, 2),
        "price": round(chance.uniform(1, 500), 2),
        "active": chance.random() < 0.9,
        "owner": {"team": chance.choice(WORDS), "level": chance.randrange(5)},
    }


def _path(number: int) -> str:
    return (
        f"src/{WORDS[number // 400 % 13]}{number // 5200}/{WORDS[number // 20 % 13]}/f{number}.py"
    )


def _log(chance: random.Random, n: int) -> str:
    level = "ERROR" if chance.random() < 0.002 else "INFO"
    return f"2026-03-02T09:{n // 60 % 60:02}:{n % 60:02}Z {level} {_words(chance, 4)} id={n}\n"


def _diff(chance: random.Random, n: int) -> str:
    lines = "".join(f"{mark}{_words(chance, 6)}\n" for mark in "   -++   ")
    old, new = f"a/{_path(n)}", f"b/{_path(n)}"
    return f"diff --git {old} {new}\n--- {old}\n+++ {new}\n@@ -1,7 +1,8 @@\n{lines}"


def _entry(chance: random.Random, n: int) -> str:
    labels = "".join(f"    {word}: {_words(chance, 2, '-')}\n" for word in WORDS[:4])
    return f"- name: {_words(chance, 2, '-')}-{n}\n  labels:\n{labels}  replicas: {n % 5}\n"


def _card(chance: random.Random, n: int) -> str:
    link = f'    - link "{_words(chance, 3)}" [ref=e{n}1] [cursor=pointer]:\n      - /url: /p/{n}\n'
    return f"  - generic [ref=e{n}0]:\n{link}    - paragraph [ref=e{n}2]: {_words(chance, 9)}\n"


def _cell(chance: random.Random, n: int) -> str:
    body = [f"    {_words(chance, 2, '_')} = load({_words(chance, 3, ', ')})\n" for _ in range(8)]
    outputs = [{"output_type": "stream", "text": [_log(chance, n) for _ in range(5)]}]
    cell = {"cell_type": "code", "source": [f"def step_{n}():\n", *body], "outputs": outputs}
    return json.dumps(cell, indent=1) + ",\n"


def _paragraph(chance: random.Random) -> str:
    return " ".join(f"The {_words(chance, 9)}." for _ in range(4))


# The opening, each unit and the closing of a text.
_MAKERS: dict[str, tuple[str, Callable[[random.Random, int], str], str]] = {
    "log": ("", _log, ""),
    "json": ('{"items": [', lambda chance, n: json.dumps(record(chance, n)) + ", ", "{}]}"),
    "records": ("items:\n", _entry, ""),
    "snapshot": ("- main [ref=e0]:\n", _card, ""),
    "notebook": ('{"nbformat": 4, "cells": [\n', _cell, '{"cell_type": "raw", "source": []}]}\n'),
    "diff": ("", _diff, ""),
    "search": (
        "",
        lambda chance, n: f"{_path(n // 8)}:{n % 8 * 9 + 1}:    {_words(chance, 5)}\n",
        "",
    ),
    "listing": ("", lambda chance, n: _path(n) + "\n", ""),
    "table": (
        "id,name,state,units\n",
        lambda chance, n: f"{n},{_words(chance, 3)},ok,{n % 97}\n",
        "",
    ),
    "prose": (
        "",
        lambda chance, n: f"## Part {n}\n\n{_paragraph(chance)}\n\n{_paragraph(chance)}\n\n",
        "",
    ),
    "html": (
        "<html><body>",
        lambda chance, n: f'<h2 id="p{n}">Part {n}</h2>\n<p class="a">{_paragraph(chance)}</p>\n',
        "</html>",
    ),
    "text": ("", lambda chance, n: f"{chance.getrandbits(160):x} {_words(chance, 4, '_')}\n", ""),
}
KINDS = ["code", *_MAKERS]


def text_of(kind: str, size: int, seed: int = 0) -> str:
    chance = random.Random(seed)
    if kind == "code":
        files = [source.text for source in sources.sample({"python": sources.HELD_OUT["python"]})]
        if size < 10_000:
            return (
                min(files, key=lambda text: text.count("def ") < 3 or len(text) / 1e6)
                + f"# {seed}\n"
            )
        opening, unit, closing = "", lambda chance, n: chance.choice(files), ""
    else:
        opening, unit, closing = _MAKERS[kind]
    pieces, length = [opening], 0
    while length < size:
        pieces.append(unit(chance, len(pieces) + seed))
        length += len(pieces[-1])
    return "".join(pieces) + closing

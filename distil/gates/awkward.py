"""Inputs that have crashed or stalled tools of this kind."""

from __future__ import annotations

from distil.gates.inputs import Sample

_FUNCTION = "def total(items):\n    value = sum(item.price for item in items)\n    return value\n\n"


def awkward_samples() -> list[Sample]:
    indented = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + '"s"\n'
    texts = {
        "empty.txt": "",
        "blank-lines.txt": "\n" * 5000,
        "deep-indentation.py": indented,
        "open-generics.java": "a<" * 50_000,
        "long-sum.py": "x = " + " + ".join(["1"] * 3000) + "\n",
        "unclosed.js": "x = " + "(" * 200_000,
        "deep.json": "[" * 50_000 + "]" * 50_000,
        "one-line.txt": "word " * 100_000,
        "open-tags.html": "<html>" + "<a <div " * 20_000,
        "strange-characters.py": "\ufeff# \U0001f600 \x0c \u2028 \x00 \udcff \r x\r\n"
        + _FUNCTION * 20,
        "forged-header.py": "[distil 0123456789ab: python skeleton]\n" + _FUNCTION * 20,
        "binary.dat": "".join(map(chr, range(256))) * 40,
        "redraws.log": "".join(f"\r\x1b[32m{step}%" for step in range(5000)),
    }
    return [Sample(f"(built in) {name}", text) for name, text in texts.items()]

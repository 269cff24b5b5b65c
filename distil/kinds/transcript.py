"""A terminal's transcript of several commands, or fenced blocks: each output is its own result."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil.code.detection import guess
from distil.kinds.kind import Kind, Passage, never
from distil.patterns import regex
from distil.ranges import Range, gaps

_PROMPT = regex(
    r"^(?:(?:\([\w.-]{1,40}\) )?(?:\[?[\w.-]{1,40}@[\w.-]{1,60}[: ][^\n$#]{0,200}[$#]"
    r"|bash-[\d.]+[$#])"
    r"|PS [A-Z]:\\[^\n>]{0,200}>) \S.*\n",
    re.MULTILINE,
)
_FENCED = regex(r"^```[\w-]{0,20}\n(.*?\n)```$", re.MULTILINE | re.DOTALL)
_MOST_PARTS = 30


def _outputs(passage: Passage) -> Iterator[Range]:
    text = passage.text
    if passage.hints.is_file:
        return
    head = text[:2000]
    if ("@" in head and ("$ " in head or "# " in head)) or "PS " in head or "bash-" in head:
        prompts = [found.span() for found in _PROMPT.finditer(text)] if _PROMPT.search(head) else []
        if 1 < len(prompts) <= _MOST_PARTS:
            yield from gaps(prompts, 0, len(text))
            return
    # A document quotes short blocks. A result that is mostly blocks only wraps them.
    if 1 < text.count("```") <= 2 * _MOST_PARTS and not passage.suffix:
        blocks = [found.span(1) for found in _FENCED.finditer(text) if not guess(found[1])]
        if sum(end - start for start, end in blocks) > 0.8 * len(text):
            yield from blocks


TRANSCRIPT = Kind("text", (), never, lambda passage: None, stretches=_outputs)

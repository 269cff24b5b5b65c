"""How the gates tell comments from code: by each language's syntax, with no parser."""

from __future__ import annotations

import re

from distil.code.languages import find_language
from distil.code.languages.row import Blocks

_CUT = r"^[^\n]{0,80}(?:/output_head|output_tail)|\Z"
# Known by the colon above it, since a window may open inside another string.
_DOCSTRING = (
    r"(?::|\A|^<\w+>|[\])>]$)(?:\s|#[^\n]*\n){0,400}[rRuU]?"
    rf"(?:\"\"\".*?(?:\"\"\"|{_CUT})|'''.*?(?:'''|{_CUT})|[\"'][^\n]*[\"']$)"
)


def without_comments(text: str, header: str) -> str:
    """Generous: it may also take what only looks like a comment. The header names the languages."""
    names = re.findall(r"\w+", header.partition(": ")[2].partition(" skeleton")[0])
    for language in filter(None, map(find_language, names)):
        pattern = language.comments.pattern
        pattern = f"{_DOCSTRING}|{pattern}" if language.blocks is Blocks.INDENTED else pattern
        text = re.sub(pattern, " ", text, flags=re.MULTILINE | re.DOTALL)
    return text

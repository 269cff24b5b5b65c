"""What the words of a header allow a view to leave out, or to add, with no marker."""

from __future__ import annotations

import re
from collections.abc import Sequence

from distil.gates.comments import without_comments
from distil.gates.reading import GUTTER

THINNED = "N| = line number"
MARKUP = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|svg|template)\b.*?(?:</\1\s*>|\Z)"
    r"|[/!?]?[a-z](?:[^<>\"']|\"[^\"]*\"|'[^'<]*')*>)",
    re.IGNORECASE | re.DOTALL,
)
# What a page's view takes from inside its tags.
FROM_TAGS = re.compile(
    r"\]\(([^()\s]*(?:\([^()\s]*\)[^()\s]*)*)\)"
    r"|\[(?:a|form|input|button|select|option|textarea|img|td|th|hidden)"
    r"((?: [\w-]+(?:=(?:\"[^\"]*\"|'[^']*'|[^\s\]]+))?)*)\]"
)
OUR_LABELS = re.compile(r"[\[{]table of \d+ rows?[:,] .*|^\[in (?=.*\]$)", re.MULTILINE)
# Under these, a repeated word may be said only once, and punctuation may differ.
_RESPELLED = (
    "said once", "JSON spacing", "where they change", "markup", "escapes decoded",
    "empty wrappers", "rows respelled",
)  # fmt: skip
_LEADING_TIME = re.compile(
    r"(?:^[^\t\n]+\t[^\t\n]+\t)?\[?(?:[\d/-]{10}[T ]|\w{3} [ \d]\d )?\d\d:\d\d:\d\d\S* ?",
    re.MULTILINE,
)
_CUTS = {
    "markup": MARKUP,
    "\u2026/ = ": re.compile(r"/?(?:[\w.@+-]+/)+"),
    "\u2026. = ": re.compile(r"(?:\w+\.){3,}"),
    "redraws": re.compile(r"^.*\r(?=.*\S)", re.MULTILINE),
    "timestamps": _LEADING_TIME,
    "file headers": re.compile(r"^diff --git .*\nindex .*\n--- .*\n(?=\+\+\+ )", re.MULTILINE),
}
_CONTROL = re.compile(
    r"^.{0,200}?\b(?:link|button|\w+box|radio|tab|menuitem|option) ['\"].*", re.MULTILINE
)
_LAYOUT = re.compile(r"(?m)^-\[ RECORD \d+ |^\*+ \d+\. row |\b(?:None|True|False|Decimal)\b")
_SENTENCE = re.compile(r"(?:^|(?<=\. ))[\[(]?[A-Z].*?(?:\.(?= [A-Z]|<)|$)")
_NAME_OR_ID = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|(?<=\[ref=)\w+|(?<=uid=)\S+|(?<=\[)\d+(?=\])")


def is_respelled(header: str) -> bool:
    return any(words in header for words in _RESPELLED)


def still_owed(header: str, original: str, earlier: Sequence[str]) -> str:
    """What must be shown or folded. `earlier` has what was sent before."""
    drops_numbers = any(words in header for words in (THINNED, "skeleton", "JSON spacing"))
    owed = GUTTER.sub("", original) if drops_numbers else original
    owed = without_comments(owed, header) if "skeleton" in header else owed
    if "usual notice" in header:
        lines = owed.split("\n")
        edges = [*lines[:14], *lines[-14:], *(line for line in lines if "<NOTE>" in line)]
        for sentence in {part for line in edges for part in _SENTENCE.findall(line)}:
            if len(sentence) > 19 and any(sentence[:20] in sent for sent in earlier):
                owed = owed.replace(sentence, "")
    for words, pattern in _CUTS.items():
        owed = pattern.sub(" ", owed) if words in header else owed
    if "rows respelled" in header:
        owed = _LAYOUT.sub(" ", owed)
    if "empty wrappers" in header or ("rows respelled" in header and _CONTROL.search(owed)):
        owed = re.sub(r"\\u[ef][0-9a-f]{3}", "", owed)  # An icon font's glyphs are no words.
        names = re.findall(r"\"[^\"\n]*[^\W\d][^\"\n]*\"|'[^'\n]*'", owed)
        return "\n".join(names + _NAME_OR_ID.findall("\n".join(_CONTROL.findall(owed))))
    return owed

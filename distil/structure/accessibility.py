"""The syntax of accessibility trees, as browser tools print them."""

from __future__ import annotations

import re

from distil.patterns import regex

NODE = regex(
    r"([ \t]*)(- )?(\[\w{1,12}\] |uid=\S+ )?'?([A-Za-z/]{3,24})"
    r"""(?::? ("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))?(.*)\n""",
)
CONTROLS = frozenset(
    "button link textbox searchbox combobox checkbox radio switch slider spinbutton listbox option"
    " menuitem menuitemcheckbox menuitemradio tab treeitem".split()
)
WRAPPERS = frozenset(
    "generic none group paragraph Section LayoutTable LayoutTableRow LayoutTableCell".split()
)
TEXTS = frozenset(["StaticText", "text", "InlineTextBox", "image", "img"])
_ROLES = (
    CONTROLS | WRAPPERS | TEXTS | {"heading", "list", "listitem", "cell", "row", "gridcell", "/url"}
)
ONLY_AN_ID = regex(r"(?: \[ref=\w+\]|, visible|:)*")
USUAL = {
    "link": regex(r" \[cursor=pointer\]|, clickable"),
    "button": regex(r" \[cursor=pointer\]|, clickable"),
    "listitem": regex(r' \[level=1\]| level="1"'),
}
_ID_BY_NUMBER = regex(r"\[ref=|uid=|^[ \t]*\[\w+\] ", re.MULTILINE)


def is_snapshot(sample: str) -> bool:
    if not ("link" in sample or "button" in sample or "generic" in sample):
        return False
    if sample.count(";\n") + sample.count("{\n") > sample.count("\n") / 8:  # code, and soon told
        return False
    roles = [
        node[4] for node in map(NODE.match, sample.splitlines(True)) if node and node[4] in _ROLES
    ]
    is_proven = len(set(roles)) >= (2 if _ID_BY_NUMBER.search(sample) else 5)
    return is_proven and len(roles) >= max(5, sample.count("\n") / 3)

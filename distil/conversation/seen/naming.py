"""Names an earlier text by something that the model can see, since it cannot count calls."""

from __future__ import annotations

from distil.conversation.calls.commands import without_set_up
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.seen.context import Context, SeenText
from distil.markers import Address
from distil.patterns import regex
from distil.view import Named

_PLAIN_NAME = regex(r"[\w./-]{1,60}")  # which cannot end a marker
_FOLDER = regex(r"[^\s'\"=]{8,400}/(?=[^\s/])")
_QUOTABLE = regex(r"[^()`\n\r]{0,40}")
_LAST_WORDS = regex(r" [^()`\n\r]+\Z")
_NOT_OF_A_NAME = regex(r"[^\w.-]")


def call_name(call: NumberedCall) -> str:
    """The start of its command, or else its tool."""
    command = _FOLDER.sub("\u2026/", without_set_up(call.effect.command)[:2000])
    start = _QUOTABLE.findall(command)[0]
    if not start.strip():
        return f"the {_NOT_OF_A_NAME.sub('', call.tool)[:60]} result"
    if start != command:
        # What tells two long commands apart is often at their end.
        end = _LAST_WORDS.search(command, max(len(start), len(command) - 20))
        start = (start.rpartition(" ")[0] or start) + "\u2026" + (end[0] if end else "")
    return f"`{start}`"


def source_name(source: SeenText, rows: range, context: Context) -> Named:
    """By a file's own numbers, unless the model has since had other lines under them."""
    first = source.number_of(rows.start)
    if first is not None and source.number_of(rows[-1]) == first + len(rows) - 1:
        file = source.files[0]
        lines = {first + row - rows.start: source.rows[row] or "" for row in rows}
        parts = 2 if context.copies.namesakes(file) else 1
        name = "/".join(file.path.split("/")[-parts:])
        if _PLAIN_NAME.fullmatch(name) and context.still_numbers(file, lines):
            return Named(name, Address(first, first + len(rows) - 1))
    name = call_name(source.call)
    return Named(name.replace(" result", " call") if source.is_written else name)

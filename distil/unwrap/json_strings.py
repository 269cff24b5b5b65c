"""Output that a harness delivered inside a JSON string."""

from __future__ import annotations

import json

from distil.patterns import regex

_OUTPUT_KEY = regex(
    r'"(?:(?:aggregated_|formatted_)?output(?:_head|_tail)?|stdout|stderr|content|result|text'
    r'|error|logs?)":\s{0,4}(?=")'
)
_STATUS_KEY = regex(r'"(?:\w{0,9}(?:[Cc]ode|output\w{0,5})|stdout|stderr|success|is_?[Ee]rror)":')
_MOST_STRINGS = 32
_MOST_WRAPPING = 1500  # characters of JSON between two outputs


def split_json_envelope(text: str) -> list[str] | None:
    """JSON wrapping and decoded outputs in turn, the wrapping first and last; else None."""
    if not text.startswith(("{", "[")) or "\\n" not in text:
        return None
    pieces: list[str] = []
    decoder = json.JSONDecoder()
    done = position = 0
    try:
        while key := _OUTPUT_KEY.search(text, position, done + _MOST_WRAPPING):
            output, position = decoder.raw_decode(text, key.end())
            if output.count("\n") >= 2:
                pieces += [text[done : key.end()], output]
                done = position
            if len(pieces) > 2 * _MOST_STRINGS:
                return None
        pieces.append(text[done:])
        wrapping = sum(map(len, pieces[::2]))
        if len(pieces[-1]) > _MOST_WRAPPING or wrapping > len(text) / 2:
            return None
        outer = "0".join(pieces[::2])
        # A JSON file has lines of its own, which are the ones to number.
        if "\n" in outer.strip() and not _STATUS_KEY.search(outer):
            return None
        decoder.decode(outer)
    except (ValueError, RecursionError):
        return None
    return pieces

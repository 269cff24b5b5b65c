"""What a model means by the arguments that it gives our tools."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from distil import markers
from distil.conversation.calls import as_mapping
from distil.errors import UsageError
from distil.markers import OPEN_END
from distil.patterns import regex

HANDLE_AND_PLACE = regex(rf"\b({markers.HANDLE})\b(?::(\d[\d:@-]*))?(?:/(\d{{1,6}}))?")
_RANGE = regex(r"L?\d[\d\s:@,L\u2013.-]*(?:to \d+)?")
_RANGES = regex(r"\d[\d:@]*(?: ?- ?\d[\d:@]*)?")
_SYMBOLS = regex(r"[^\s,()<>]+(?:, ?[^\s,()<>]+)+")
_NOTHING = ("", "null", "none", "undefined")


def given_in(raw_arguments: object) -> dict[str, Any]:
    """Without the blanks that strict schemas make a model fill."""
    sent = as_mapping(raw_arguments)
    arguments = {key: value for key, value in sent.items() if _is_given(value)}
    # `null` is a fair thing to search for, where it is not just what fills every blank.
    if sent.get("grep") and not any(sent.get(key) for key in ("lines", "symbol")):
        arguments["grep"] = sent["grep"]
    return arguments


def one_by_one(wanted: dict[str, str]) -> list[dict[str, str]]:
    lines, symbol = wanted.get("lines", ""), wanted.get("symbol", "")
    if len(ranges := _RANGES.findall(lines)) > 1 and "-" in lines:
        return [{"lines": each} for each in ranges]
    if _SYMBOLS.fullmatch(symbol):
        return [{"symbol": each.strip()} for each in symbol.split(",")]
    return [wanted]


def _is_given(value: object) -> bool:
    return value is not None and value != [] and str(value).strip().lower() not in _NOTHING


def text_in(arguments: Mapping[str, Any], name: str) -> str | None:
    return str(arguments[name]).strip("\"'` \n") if name in arguments else None


def number_in(arguments: Mapping[str, Any], name: str) -> int | None:
    try:
        return int(float(text_in(arguments, name) or 0)) or None
    except (ValueError, OverflowError):
        raise UsageError(f"{name} must be a whole number") from None


def lines_in(arguments: Mapping[str, Any], after_handle: str) -> str | None:
    """The range, from `lines`, from a start and an end, or from a marker pasted with the handle."""
    start = number_in(arguments, "start") or number_in(arguments, "start_line")
    end = number_in(arguments, "end") or number_in(arguments, "end_line")
    value = arguments.get("lines") or ((start or end) and [start or 1, end or OPEN_END])
    if not value:
        pasted = markers.MARKER.search(after_handle)
        return pasted[1] if pasted else None
    values = value if isinstance(value, (list, tuple)) else [value]
    texts = [str(item).removesuffix(".0") for item in values]
    spelled = ("," if any("-" in text for text in texts) else "-").join(texts)
    found = _RANGE.search(HANDLE_AND_PLACE.sub(lambda match: match[2] or "", spelled))
    return found[0].strip(" .") if found else spelled

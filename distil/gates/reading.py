"""How the gates read an original. It shares no code with the parsers that it checks."""

from __future__ import annotations

import json
import re

_COLOUR = re.compile(r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")
_SPELLED_COLOUR = re.compile(r"\^\[\[[0-9;]*m")
_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')
_ESCAPE = re.compile(r"(?<!\\)\\+(u[\da-fA-F]{4}|U000[\da-f]{5}|x[\da-fA-F]{2}|[nrtbf])")
GUTTER = re.compile(r"^ *\d+(?:\t|\u2192| ?\| ?|: ?|  ?|$)", re.MULTILINE)
_SIGNATURE = re.compile(
    r"^[ \t]*(?:(?:export|pub|async|default|static)\S* )*"
    r"((?:def|fn|function\*?|func(?: \([^()\n]*\))?) [\w.$]+)(?=[(<\[\n])"
    r"|^ {0,4}(?!.*\b(?:if|for|while|switch|catch|return|else|new|match|do)\b)"
    r"(?:[\w:<>\[\],*&]+ )+[*&]*([\w:~]+\()[^;=\n]*\)[\w ]* \{$",
    re.MULTILINE,
)
_NOT_DEFINITIONS = re.compile(
    r'""".*?"""|'
    r"^( *)macro_rules!.*?\n\1\}|^# *define(?:[^\n]*\\\n)*|`[^`]*`"
    r"|<<[~-]?'?([A-Z_]+).*?\n *\2\n|r#+\".*?\"#",
    re.MULTILINE | re.DOTALL,
)


def readable(text: str, header: str = "") -> str:
    """Without colours and carriage returns, and with output in JSON strings decoded."""
    if "escapes decoded" in header:
        text = unescaped(text)
    elif "JSON string decoded" in header:
        text = _JSON_STRING.sub(_decoded, text)
    text = _COLOUR.sub("", text) if "\x1b" in text else text
    text = _SPELLED_COLOUR.sub("", text) if "^[[" in text else text
    text = text if "\n" in text else text.replace("\r", "\n")
    return text.replace("\r\n", "\n").replace("\ufeff", "")


def unescaped(text: str) -> str:
    """However deep the strings were nested."""
    text = _ESCAPE.sub(lambda escape: f"\\{escape[1]}".encode().decode("unicode_escape"), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\\", "")


def _decoded(string: re.Match[str]) -> str:
    try:
        value = json.loads(string[0], strict=False)
    except ValueError:
        return string[0]
    return f"\n{value}\n" if value.count("\n") >= 2 else string[0]


def signatures(code: str) -> list[str]:
    """How each function's head starts, in code that has no comments."""
    return [a or b for a, b in _SIGNATURE.findall(_NOT_DEFINITIONS.sub("", code))]

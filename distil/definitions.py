"""Tells a line that defines a function or a type, in any language and without a parse."""

from __future__ import annotations

from distil.patterns import regex

_MODIFIERS = (
    r"(?:(?:export|pub(?:\(\w+\))?|default|static|async|abstract|final|public|private|protected"
    r"|typedef|unsafe|override|open|data|sealed) )*"
)
_DEFINITION = regex(
    rf"\s*{_MODIFIERS}(?:(?:def|function\*?|func|fn|fun|impl)[ <][^=\s]"
    # In C, `struct point p;` declares a variable.
    r"|(?:class|struct|enum|union|trait|interface|module|type)"
    r" (?!\w+ \**\w+[ \w\[\]]*[;=,)])[A-Za-z_{])"
    r"|\s*(?:public|private|protected) [^=;]*\("
    # A function in C starts at the margin, perhaps below its return type.
    r"|(?!(?:if|for|while|switch|return|else|do)\b)(?:[A-Za-z_][\w:<>*& ]{0,120}[ *&]"
    r"[\w:~]+\([^;=]*$|[A-Za-z_][\w:~]*\((?:void\)|(?:\w+ )+\**\w+[,)\[])[^;=]*$)"
)


def is_definition(line: str) -> bool:
    return _DEFINITION.match(line, 0, 400) is not None

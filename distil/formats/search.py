"""Search results, as grep and ripgrep print them."""

from __future__ import annotations

from array import array

from distil.formats.grouping import Group, PathLines
from distil.patterns import regex
from distil.spans import Plan, lines_of
from distil.words import file_name

_PATH = r"(?:[A-Za-z]:(?=[\\/]))?[\w.@+~/\\\[\]()$-]{1,400}?(?: [\w.@+~/\\()-]{1,100}?){0,3}?"
_MATCH = regex(rf"({_PATH}):\d+:|((?:[A-Za-z]:(?=[\\/]))?[\w.@+~/\\-]{{1,400}}):(?!:)")
_CONTEXT = regex(r"-\d+-")
_DIAGNOSTIC = regex(r":\d+(?::\d+)?: (?:fatal )?(?:error|warning|note|in [\w<]+$|\w+Error$)")


def match_path(text: str, start: int, end: int) -> str | None:
    """The file that a line of the form `path:line:text` or `path:text` is about."""
    colon = text.find(":", start + 2, min(end, start + 500))
    found = _MATCH.match(text, start, min(end, colon + 12)) if colon > 0 else None
    if found is None:
        return None
    path = found[1] or found[2]
    name = file_name(path)
    has_suffix = name.rpartition(".")[2][:1].isalpha() and "." in name
    if found[1]:
        is_path = has_suffix or (" " not in path and ("/" in path or path.endswith("file")))
    else:
        is_path = has_suffix and ("/" in path or name.rpartition(".")[2].islower())
    return path if is_path else None


def is_context(text: str, start: int, path: str) -> bool:
    return text.startswith(path, start) and _CONTEXT.match(text, start + len(path)) is not None


def is_diagnostic(line: str) -> bool:
    return _DIAGNOSTIC.search(line) is not None


def plan_search(text: str, focus: str | None = None) -> Plan:
    starts, counted = array("q", [0]), array("q", [0])
    groups: list[Group] = []
    path, first = "", 0
    for index, (start, end) in enumerate(lines_of(text)):
        starts.append(end)
        is_match = bool(path) and text.startswith(path + ":", start)
        belongs = is_match or (
            path and (is_context(text, start, path) or text[start:end] == "--\n")
        )
        if not belongs:
            found = match_path(text, start, end) or ""
            is_match = bool(found)
            if found != path:
                # Context comes before a file's first match, where its path cannot be told yet.
                begin = index
                while found and begin and is_context(text, starts[begin - 1], found):
                    begin -= 1
                groups.append(Group(path, first, max(first, begin)))
                while groups and groups[-1].first >= begin:
                    groups.pop()
                if groups:
                    groups[-1] = groups[-1]._replace(last=begin)
                path, first = found, begin
        counted.append(counted[-1] + is_match)
    groups.append(Group(path, first, len(starts) - 1))
    return Plan("search", PathLines(text, starts, groups, counted, "match", focus).draft)

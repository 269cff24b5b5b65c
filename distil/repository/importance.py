"""Orders files by how well they match a focus, and then by how many others import them."""

from __future__ import annotations

import math
import re
from collections import Counter

from distil.definitions import is_definition
from distil.patterns import regex
from distil.ranges import line_at
from distil.words import focus_terms, looks_like_code, positions, shared_start, stem

_IMPORT = regex(
    r"\n[ \t]{0,12}(?:(?:from|import|use|pub use|using|mod|pub mod|require\w{0,9}|# ?include) "
    r"|(?:const|export|\}) [^\n]{0,120}?(?:require\(|from )|(?=\"[\w./-]{1,200}\"\n))([^\n]{1,200})"
)
_MODULE = regex(r"\w[\w./:-]*")
_SEPARATORS = regex(r"[./:]+")
_PACKAGE_FILES = ("__init__", "index", "mod", "lib")
_LONGEST_NAME = 5  # parts of a module's name that are compared
_TEST = regex(
    r"(?:^|/)(?:tests?|specs?|__tests__|examples?)/|[._](?:test|spec)\.|(?:^|/)test_", re.I
)

_Name = tuple[str, ...]


class Importance:
    def __init__(self, focus: str | None) -> None:
        words = (word.rpartition(".")[2] for word in _MODULE.findall(focus or ""))
        names = [word for word in words if looks_like_code(word)]
        plain = (stem(term) for term in focus_terms(focus) if term not in map(str.lower, names))
        self._terms = [*names[:8], *plain]
        self._matches: dict[str, list[float]] = {}
        self._weights: dict[str, float] = {}
        self._modules: dict[_Name, list[str]] = {}
        self._imports: Counter[tuple[str, _Name]] = Counter()  # by the importer's folder

    def add(self, path: str, code: str) -> None:
        """`code` is empty for a file that is not source."""
        share = 0.25 if _TEST.search(path) else 1
        self._matches[path] = [share * _match(term, path, code) for term in self._terms]
        # A file that only passes names on is imported often, but has little to show.
        weight = 0 if not code else 1 if _has_definitions(code) else 0.02
        self._weights[path] = weight * share
        if code:
            name = _module_name(path)
            for length in range(1, _LONGEST_NAME + 1):
                self._modules.setdefault(name[-length:], []).append(path)
            folder = path.rpartition("/")[0]
            self._imports.update((folder, name) for name in _imported(code))

    def ordered(self) -> list[str]:
        references: Counter[str] = Counter()
        for (folder, name), count in self._imports.items():
            references[self._resolve(folder, name)] += count
        # A term that few files have tells more.
        columns = zip(*self._matches.values())
        rarity = [math.log(1 + len(c) / (1 + sum(map(bool, c)))) for c in columns]

        def rank(path: str) -> tuple[float, float, int]:
            relevance = sum(a * b for a, b in zip(self._matches[path], rarity))
            return -relevance, -(references[path] + 1) * self._weights[path], path.count("/")

        return sorted(self._matches, key=rank)

    def _resolve(self, folder: str, name: _Name) -> str:
        """The file whose name ends the most like an import. Its last part may be a member."""
        for module in (name, name[:-1]):
            for length in range(min(len(module), _LONGEST_NAME), 0, -1):
                paths = self._modules.get(module[-length:], [])[:50]
                if paths and length < len(module):
                    return min(paths, key=lambda path: path.count("/"))
                if paths:
                    near = max(paths, key=lambda p: (len(shared_start([p, folder])), -len(p)))
                    # One bare word names a neighbour or a top module; else it is a library.
                    local = length > 1 or near.startswith(folder) or near.count("/") <= 1
                    return near if local else ""
        return ""


def _has_definitions(code: str) -> bool:
    return ") {" in code or any(map(is_definition, code.split("\n")))


def _match(term: str, path: str, code: str) -> float:
    """A term counts most in the path and where it is defined, then where it is used."""
    uses = positions(code, term, 100)
    # The name that a line defines comes before any bracket.
    lines = ((code[slice(*line_at(code, at))], at - line_at(code, at)[0]) for at in uses)
    defined = any(is_definition(line) and "(" not in line[:column] for line, column in lines)
    return 1.5 * bool(positions(path, term, 1)) + 1.5 * defined + 2 * len(uses) / (len(uses) + 10)


def _module_name(path: str) -> _Name:
    parts = path.rpartition(".")[0].split("/")
    is_package = parts[-1] in _PACKAGE_FILES or path.endswith(".go")
    return tuple(parts[:-1] if is_package and len(parts) > 1 else parts)


def _imported(code: str) -> set[_Name]:
    names = set()
    for line in _IMPORT.findall("\n" + code[:20_000]):
        if module := _MODULE.search(line.rpartition(" from ")[2]):
            parts = list(filter(None, _SEPARATORS.split(module[0])))
            names.add(tuple(parts[:-1] if parts[-1] in ("h", "hpp", "js", "ts") else parts))
    return names

"""A first pass over a tree: what each file is, and how much it matters."""

from __future__ import annotations

import os
import re
from collections import Counter
from typing import NamedTuple

from distil.code.languages import language_of_path
from distil.core.compressor import refusal
from distil.errors import PathError
from distil.formats.focus import focus_terms
from distil.formats.generated import is_generated
from distil.patterns import regex
from distil.repository.files import decode, read_text
from distil.repository.walk import walk

_IMPORT = regex(
    r"\n[ \t]{0,12}(?:(?:from|import|use|pub use|using|mod|pub mod|require\w{0,9}|# ?include) "
    r"|(?:const|export|\}) [^\n]{0,120}?(?:require\(|from )|(?=\"[\w./-]{1,200}\"\n))([^\n]{1,200})"
)
_MODULE_PATH = regex(r"\w[\w./:-]*")
_SEPARATORS = regex(r"[./:]+")
_PACKAGE_FILES = ("__init__", "index", "mod", "lib")
_TEST = regex(
    r"(?:^|/)(?:tests?|specs?|__tests__|examples?)/|[._](?:test|spec)\.|(?:^|/)test_", re.I
)


class Survey(NamedTuple):
    paths: list[str]  # the most important first
    code: set[str]
    skipped: Counter[str]


def survey(top: str, focus: str | None, ranked: bool) -> Survey:
    skipped: Counter[str] = Counter()
    mentions: Counter[str] = Counter()
    relevance: dict[str, float] = {}
    code: set[str] = set()
    terms = focus_terms(focus)
    for path in sorted(walk(top, skipped)):
        is_code = language_of_path(path) is not None
        try:
            text = _read(os.path.join(top, path), whole=is_code and ranked)
        except (OSError, PathError):
            skipped["unreadable"] += 1
            continue
        if refusal(text) or "\0\0" in text[:2000]:
            skipped["binary"] += 1
        elif is_generated(path, text):
            skipped["generated"] += 1
        else:
            relevance[path] = _relevance(path, text if is_code else "", terms)
            if is_code:
                code.add(path)
                mentions.update(_imported(path, text) if ranked else ())
    keys = {path: _module_keys(path) for path in relevance}
    owners = Counter(key for path in code for key in keys[path])

    def importance(path: str) -> tuple[float, bool, float, int]:
        references = sum(mentions[key] / owners[key] for key in keys[path]) if path in code else 0
        weight = (references + 1) / (4 if _TEST.search(path) else 1)
        return -relevance[path], path not in code, -weight, path.count("/")

    return Survey(sorted(relevance, key=importance) if ranked else list(relevance), code, skipped)


def _read(real: str, whole: bool) -> str:
    if whole:
        return read_text(real, real)
    with open(real, "rb") as file:
        return decode(file.read(2000))


def _relevance(path: str, text: str, terms: list[str]) -> float:
    """A term counts most in the path, then where it is defined, then where it is used."""
    lowered = text.lower() if terms else ""
    score = 0.0
    for term in terms:
        name = term.rpartition(".")[2]
        uses = lowered.count(name)
        keywords = (
            "def",
            "class",
            "function",
            "func",
            "fn",
            "struct",
            "interface",
            "type",
            "const",
        )
        defined = uses and any(
            f"{word} {name}{end}" in lowered for word in keywords for end in "( :<"
        )
        score += 3 * (term in path.lower()) + 3 * bool(defined) + uses / (uses + 5)
    return score


def _module_keys(path: str) -> set[str]:
    """The last one and two parts of the name by which other files import this one."""
    parts = path.rpartition(".")[0].split("/")
    if parts[-1] in _PACKAGE_FILES or path.endswith(".go"):
        parts = parts[:-1] or parts
    return {parts[-1], "/".join(parts[-2:])}


def _imported(path: str, text: str) -> set[str]:
    folder = path.rpartition("/")[0].rpartition("/")[2]
    keys = set()
    for line in _IMPORT.findall("\n" + text[:20_000]):
        module = _MODULE_PATH.search(line.rpartition(" from ")[2])
        parts = [part for part in _SEPARATORS.split(module[0] if module else "") if part]
        parts = parts[:-1] if parts[-1:] in (["h"], ["hpp"], ["js"], ["ts"]) else parts
        if len(parts) == 1:
            keys.add(f"{folder}/{parts[0]}" if folder else parts[0])
        keys.update("/".join(pair) for pair in zip(parts[-3:], parts[-3:][1:]))
        keys.update(parts[-1:] if len(parts) > 1 else ())
    return keys

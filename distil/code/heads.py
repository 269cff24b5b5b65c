"""What a brace opens, judged by the statement before it."""

from __future__ import annotations

import re
from functools import cache

from distil.code.brackets import Scan
from distil.code.languages.row import Language, Trait
from distil.code.naming import TEST_CALL
from distil.code.outline import DATA, FUNCTION, TYPE
from distil.patterns import regex

_LONGEST_HEAD = 1500
_CONTROL = "if else for while switch catch try do finally return with function async await new case"
_FIRST_WORD = regex(r"(?:\}\s*)?(\w+)\b(?![:.])")
_ODD_KEY = regex(r'("{2,200}|\[[^\]]{1,200}\])\s*[:(]')
_INNERMOST_GROUP = regex(r"\([^()]*\)")
_CLOSURE = regex(
    r"(?:=>|->|\bfunction\b[^{}]{0,400}|\bfunc ?\([^{}]{0,400}"
    r"|(?:[(=,]|move) ?\|[^|]{0,200}\|)\s*$"
)
BOUND = regex(
    r"(?<![\w$.])([\w$.]{1,80})['\"]?\s*(?::[^=:(){}\n]{1,120})?[=:]\s*(?:async\s*)?"
    r"(?:function\b|[(<]|\w+\s*=>)"
)
CALLED = regex(
    r"(?<![\w$~#@])((?:[\w$~#]{1,80}::){0,4}(?:operator\W{1,3}?|[\w$~#]{1,80}))\s*"
    r"(?:<[^()]{0,200}>)?\("
)
_AFTER_PARAMETERS = regex(r"\)(?:[\w\s,.<>\[\]?&*|:@!'\"-]|\(\s*\))*$")
_ASSIGNED = regex(r"(?<![\w$])([\w$]{1,80})[^=\n]{0,80}=\s*[\w.&\[\]*<> ]{0,80}$")
_CONTINUES = ("=", "&", "|", "<", "=>", "->", "where", "*", "extends")
_CONTINUATION = ("{", ":", ",", ")", "->", "where", "throws", "extends", "implements", "const")


def head_start(found: Scan, opened: int) -> int:
    """Where the statement that owns a brace begins."""
    code, floor = found.code, max(0, opened - _LONGEST_HEAD)
    position = opened
    while position > floor:
        line = max(floor, code.rfind("\n", floor, position) + 1)
        stop = max(code.rfind(char, line, position) for char in ";{})")
        if stop >= 0 and code[stop] == ")" and stop in found.pairs:
            position = found.pairs[stop]
        elif stop >= 0 and code[stop - 9 : stop + 1].endswith(
            ("interface{}", "struct{}")
        ):  # Go types
            position = stop - 1
        elif stop >= 0:
            position = stop + 1
            break
        else:
            above = code[max(floor, code.rfind("\n", floor, max(0, line - 1)) + 1) : line].strip()
            this = code[line : opened + 1].lstrip()
            position = line
            joined = above.endswith(_CONTINUES)
            if not above or not (joined or this.startswith(_CONTINUATION) or _in_list(above, this)):
                break
            position = line - 1
    position = max(position, floor)
    return opened - len(code[position:opened].lstrip(" \t\r\n,"))


def _in_list(above: str, this: str) -> bool:
    """Whether a line goes on with a list of bounds or initialisers, or with a test's title."""
    if above.strip('"') == "," or (this.startswith('"') and TEST_CALL.match(above)):
        return True
    return above.endswith(",") and not BOUND.match(this) and not above.startswith(("}", '"'))


@cache
def keyword_function(language: Language) -> re.Pattern[str]:
    word = language.lexicon.function_word
    return re.compile(rf"\b(?:{word})(?P<name>[\w$.]+|`[^`]{{1,200}}`)\s*[(<\[:=]")


@cache
def _type_head(language: Language) -> re.Pattern[str]:
    words = "|".join(f"class struct interface enum namespace {language.lexicon.type_words}".split())
    return re.compile(
        r"\btype (\w+)\S{0,80} (?:struct|interface)|\bimpl\b(?:<[^{]{0,200}?>)?\s+"
        rf"(?:[^{{]{{0,200}} for )?&?([\w:]+)|(?<![.\w])(?:enum )?({words})(?:\s+([\w.$]+)|$)"
    )


def is_keyword(word: str, language: Language) -> bool:
    return word in _CONTROL.split() or word in language.lexicon.control_words.split()


def classify(
    text: str, code: str, start: int, opened: int, language: Language, in_body: bool
) -> tuple[int | None, str]:
    """The kind and name of what a brace opens. None for a block, or when unsure."""
    head = code[start:opened].rstrip()
    if not TEST_CALL.match(head) and (match := keyword_function(language).search(head)):
        return FUNCTION, ".".join(filter(None, match.groups()))
    binds = Trait.BOUND_CLOSURES in language.traits
    if _CLOSURE.search(head[-500:]):
        if TEST_CALL.match(head) and (quote := head.find('"')) >= 0:
            title = len(head[quote:]) - len(head[quote:].lstrip('"'))
            return FUNCTION, text[start + quote + 1 : start + quote + title - 1]
        if key := _ODD_KEY.match(head):
            return FUNCTION, text[start : start + key.end(1)].strip("'\"")
        bound = BOUND.search(head) if binds else None
        return FUNCTION, bound[1].removeprefix("this.") if bound else ""
    if binds and head.endswith(")") and (key := _ODD_KEY.match(head)):
        return FUNCTION, text[start : start + key.end(1)].strip("'\"")
    first = _FIRST_WORD.match(head)
    if not head or (
        first
        and first[1] not in ("async", "unsafe", "synchronized")
        and is_keyword(first[1], language)
    ):
        return None, ""
    outer = _without_arguments(head)
    if (name := _type_name(outer, language)) is not None:
        return TYPE, name
    if called := _declared_function(outer):
        trailing = in_body and Trait.TRAILING_BLOCKS in language.traits
        is_function = not trailing and not is_keyword(called[1], language)
        return (FUNCTION, called[1].replace("::", ".")) if is_function else (None, "")
    if head in ("init", "get", "set", "static", "deinit"):
        return FUNCTION, ""
    assigned = _ASSIGNED.search(outer[-300:])
    if assigned and not head.startswith(("type ", "export type ", "module.exports")):
        return DATA, assigned[1]
    return None, ""


def _without_arguments(head: str) -> str:
    for _ in range(4):
        head = _INNERMOST_GROUP.sub("\x00", head)
    return head.replace("\x00", "()")


def _type_name(outer: str, language: Language) -> str | None:
    if match := _type_head(language).search(outer.partition(" where ")[0]):
        rest = outer[match.end() :]
        returns_it = (
            match[3] != "namespace"
            and Trait.C_SYNTAX in language.traits
            and "()" in rest.partition(" :")[0]
        )
        return None if returns_it or outer.endswith("=") else match[1] or match[2] or match[4] or ""
    return None


def _declared_function(outer: str) -> re.Match[str] | None:
    outer = outer.rpartition("]\n")[2].rpartition("] ")[2] if outer.startswith("[") else outer
    called = CALLED.search(outer)
    if called is None or outer.count("(") != outer.count(")"):
        return None
    before = outer[: called.start()]
    is_call = "new " in before or "=" in before or before.endswith(".")
    return called if not is_call and _AFTER_PARAMETERS.search(outer[-300:]) else None

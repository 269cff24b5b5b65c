"""Finds the secret values of environment variables, however they are printed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil.patterns import regex
from distil.ranges import Range

_QUOTE = r"""(?:\\{0,3}["'])"""
# As a shell, JSON, Python, Node, YAML, PowerShell and Kubernetes put a value after its name.
_BETWEEN = (
    rf"(?:(?P<equals>=)|{_QUOTE}?,?(?:\s|\\n){{0,80}}{_QUOTE}?value{_QUOTE}?: ?"
    rf"|{_QUOTE}? ?(?::|=>) {{0,60}}| {{2,60}})"
)
_VALUE = (
    r"""(?:\\{0,3}"(?P<double>(?:[^"\\\n]|\\[^"\n])*?)\\{0,3}"|'(?P<single>[^'\n]*)'"""
    r"""|(?P<bare>(?:(?! [A-Z_][A-Z0-9_]{1,80}=)[^\n\r\0"\\\x1b]|\\[^nr"\n])*))"""
)
_VARIABLE = regex(rf"(?:\b|(?<=\\n))(?P<name>[A-Z_][A-Z0-9_]{{1,80}}){_BETWEEN}{_VALUE}")
# Most texts have none of these words, and are ruled out at once.
_HINTS = {
    word: regex(rf"{word}[A-Z0-9_]{{0,40}}{_BETWEEN}\S")
    for word in ("KEY", "SECRET", "TOKEN", "PASS", "CREDENTIAL", "DSN", "_UR", "PATH")
}
_SECRET_NAME = regex(
    r"(?:KEY|SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|_PASS|CREDENTIAL|DSN)S?(?:_|$)"
)
_OPEN_NAME = regex(
    r"PUBLI|^KEY_|(?:^|_)(?:GPG|CACHE|PRIMARY|PARTITION|SORT|PROJECT)_KEY"
    r"|_(?:ID|FILE|PATH|DIR|NAME|TYPE|HEADER|PREFIX|UR[LI])$"
)
_PLAIN_NAME = regex(r"\w*(?:PATH|PWD|HOME|DIR|VERSION)|HOSTNAME|LANG|LC_\w+|SHELL|TERM|USER|_")
_UNMASKED = regex(r"(?![/$<*%{\[]|true|false)[^\s*]{6}")
_RANDOM = regex(r"(?=[^\s\d]*\d)(?=[^\sA-Za-z]*[A-Za-z])[^\s(){}\[\]<>$*]{10,}(?!\S)")
_EXAMPLE = regex(r"(?i)your|example|xxxx|changeme|placeholder|\.\.\.")
_URL_PASSWORD = regex(r"\w+(?:\+\w+)?://[^/\s:@]*:(?!password@|pass@)[^/\s@*$<{\[]+@")
_FEWEST_IN_A_DUMP = 4
_LONGEST_GAP = 400  # characters between two variables of one dump


def secret_values(text: str) -> Iterator[Range]:
    if not [word for word in _HINTS if word in text and _HINTS[word].search(text)]:
        return
    for run in _runs(text):
        secrets = [variable for variable in run if _may_be_secret(variable)]
        is_whole_text = run[-1].end() - run[0].start() > len(text) / 2
        has_path = any(
            variable["name"] in ("PATH", "HOME") and _is_path(variable) for variable in run
        )
        # Source code has tables of constants too, but spells none as a shell does.
        is_settings = is_whole_text and any(variable["equals"] for variable in secrets)
        is_environment = has_path and (bool(secrets) or is_whole_text)
        if len(run) >= _FEWEST_IN_A_DUMP and (is_settings or is_environment):
            # In a dump, a name says too little about which of the values are secret.
            unknown = (each for each in run if not _PLAIN_NAME.fullmatch(each["name"]))
            yield from (_place(each) for each in unknown if _UNMASKED.match(_value(each)))
        else:
            yield from _sure_secrets(secrets)


def _sure_secrets(variables: list[re.Match[str]]) -> Iterator[Range]:
    """Outside a dump, the value must look like a secret too. It ends at the first space."""
    for variable in variables:
        value, start = _value(variable).partition(" ")[0].rstrip(",;'`"), _place(variable)[0]
        is_made_up = _EXAMPLE.search(value) or is_secret_name(value)  # as `settings.S3_KEY` is
        if (_RANDOM.match(value) or _URL_PASSWORD.match(value)) and not is_made_up:
            yield start, start + len(value)


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Variables that follow one another closely, are spelled alike, and have different names."""
    found = list(_variables(text))
    for has_equals in (True, False):
        run: dict[str, re.Match[str]] = {}
        end = 0
        for variable in (each for each in found if bool(each["equals"]) is has_equals):
            if run and (variable["name"] in run or variable.start() - end > _LONGEST_GAP):
                yield list(run.values())
                run = {}
            run[variable["name"]], end = variable, variable.end()
        if run:
            yield list(run.values())


def _variables(text: str) -> Iterator[re.Match[str]]:
    """A word such as `INFO:` may be a prefix, with the real variable in the rest of its line."""
    position = 0
    while variable := _VARIABLE.search(text, position):
        start, end = _place(variable)
        is_sure = variable["equals"] or _may_be_secret(variable)
        inner = None if is_sure else _VARIABLE.search(text, start, min(end, start + 200) + 200)
        if inner and inner.start() < end:
            position = start
        else:
            position = variable.end()
            yield variable


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _OPEN_NAME.search(name)


def _may_be_secret(variable: re.Match[str]) -> bool:
    value = _value(variable)
    is_named_so = is_secret_name(variable["name"]) and _UNMASKED.match(value)
    return bool(is_named_so or _URL_PASSWORD.match(value))


def _is_path(variable: re.Match[str]) -> bool:
    value = _value(variable)
    return "$" not in value and (value.startswith("/") or value[1:3] == ":\\")


def _place(variable: re.Match[str]) -> Range:
    return variable.span(variable.lastgroup or 0)


def _value(variable: re.Match[str]) -> str:
    return variable[variable.lastgroup or 0]

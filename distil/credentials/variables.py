"""Finds the secret values of environment variables, however they are printed."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from distil.patterns import regex
from distil.ranges import Range

_QUOTE = r"""(?:\\{0,3}["'])"""
_COLOUR = r"(?:\x1b\[[0-9;]{0,20}m){0,3}"
_BETWEEN = (
    rf"{_COLOUR}(?:(?P<shell>={_COLOUR}(?:\$(?='))?)"
    rf"|(?P<mapping>{_QUOTE}?,?(?:\s|\\n){{0,80}}{_QUOTE}?value{_QUOTE}?: ?|{_QUOTE}?: {{0,60}})"
    rf"|(?P<loose>(?:{_QUOTE}|\])?(?: {{0,60}}(?:=>|->|[=:|,]) {{0,60}}| {{1,60}}|\t))){_COLOUR}"
)
_NAME = regex(rf"(?:\b|(?<=\\[nt]|[\d\[]m))(?P<name>[A-Z_][A-Z0-9_]{{1,80}}){_BETWEEN}")
_VALUE = regex(
    r"""\\{0,3}"((?:[^"\\\n]|\\[^"\n])*?)\\{0,3}"|'([^'\n]*)'"""
    rf"""|{_QUOTE}?((?:(?! [A-Z_][A-Z0-9_]{{1,80}}=)[^\n\r\0"\\\x1b]|\\[^nr"\n])*)"""
)
# Most texts have none of these words, and are ruled out at once.
_HINTS = {
    word: regex(rf"{word}[A-Z0-9_]{{0,40}}{_BETWEEN}\S")
    for word in ("KEY", "SECRET", "TOKEN", "PASS", "_PWD", "CREDENTIAL", "DSN", "_UR", "PATH")
}
_SECRET_NAME = regex(
    r"(?:KEY|SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|CREDENTIAL|DSN)S?(?:_|$)"
)
_OPEN_NAME = regex(
    r"PUBLI|^KEY_|(?:^|_)(?:GPG|CACHE|PRIMARY|PARTITION|SORT|PROJECT)_KEY"
    r"|_(?:ID|FILE|PATH|DIR|NAME|TYPE|HEADER|PREFIX|UR[LI])$"
)
_PLAIN_NAME = regex(
    r"\w*(?:PATH|HOME|DIR|VERSION)|(?:OLD)?PWD|HOSTNAME|LANG|LC_\w+|SHELL|TERM|USER"
)
_UNMASKED = regex(r"(?![$<*%{\[]|/[a-z._-]+(?:/|$)|true|false)[^\s*]{6}")
_RANDOM = regex(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])[^(){}\[\]<>]{10,}")
_WORDS = regex(r"[A-Za-z]{12,}")
_NOT_REAL = regex(
    r"(?i)your|example|xxxx|changeme|placeholder|\.\.\.|^[a-z_]\w{0,20}(?:\.[a-z_]\w{0,30})+$"
)
_URL_PASSWORD = regex(r"\w+(?:\+\w+)?://[^/\s:@]*:(?!password@|pass@)[^/\s@*$<{\[]+@")
_FEWEST_IN_A_DUMP = 4
_LONGEST_GAP = 400  # characters between two variables of one dump


class _Spelling(Enum):
    SHELL = "shell"  # NAME=value
    MAPPING = "mapping"  # as in JSON, YAML, a dict or Kubernetes' lists
    LOOSE = "loose"  # with spaces, bars or an arrow, as code and prose have too


class _Variable(NamedTuple):
    name: str
    spelling: _Spelling
    value: str
    start: int  # of the value

    @property
    def place(self) -> Range:
        return self.start, self.start + len(self.value)

    @property
    def may_be_secret(self) -> bool:
        is_named_so = is_secret_name(self.name) and _UNMASKED.match(self.value)
        return bool(is_named_so or _URL_PASSWORD.match(self.value))

    @property
    def is_search_path_or_home(self) -> bool:
        is_path = self.value.startswith("/") or self.value[1:3] == ":\\"
        return self.name in ("PATH", "HOME") and is_path and "$" not in self.value


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _OPEN_NAME.search(name)


def secret_values(text: str) -> Iterator[Range]:
    if not [word for word in _HINTS if word in text and _HINTS[word].search(text)]:
        return
    for run in _runs(list(_variables(text))):
        secrets = [variable for variable in run if variable.may_be_secret]
        is_whole_text = run[-1].place[1] - run[0].start > len(text) / 2
        has_path = any(variable.is_search_path_or_home for variable in run)
        # Source code has tables of constants too, but spells none as a shell does.
        is_settings = is_whole_text and secrets and run[0].spelling is _Spelling.SHELL
        is_environment = has_path and (secrets or is_whole_text)
        if len(run) >= _FEWEST_IN_A_DUMP and (is_settings or is_environment):
            # In a dump, a name says too little about which of the values are secret.
            unknown = (each for each in run if not _PLAIN_NAME.fullmatch(each.name))
            yield from (each.place for each in unknown if _UNMASKED.match(each.value))
        elif run[0].spelling is not _Spelling.LOOSE:
            yield from _sure_secrets(secrets)


def _sure_secrets(variables: list[_Variable]) -> Iterator[Range]:
    """Outside a dump, the value must look like a secret too. It ends at the first space."""
    for name, spelling, whole, start in variables:
        value = whole.partition(" ")[0].rstrip(",;'`)]")
        is_phrase = "PASS" in name and spelling is _Spelling.SHELL and _WORDS.fullmatch(value)
        looks_so = is_phrase or _RANDOM.fullmatch(value) or _URL_PASSWORD.match(value)
        if looks_so and not (_NOT_REAL.search(value) or is_secret_name(value)):
            yield start, start + len(value)


def _runs(variables: list[_Variable]) -> Iterator[list[_Variable]]:
    """Variables that follow one another closely, are spelled alike, and have different names."""
    for spelling in _Spelling:
        run: dict[str, _Variable] = {}
        end = 0
        for variable in (each for each in variables if each.spelling is spelling):
            if run and (variable.name in run or variable.start - end > _LONGEST_GAP):
                yield list(run.values())
                run = {}
            run[variable.name], end = variable, variable.place[1]
        if run:
            yield list(run.values())


def _variables(text: str) -> Iterator[_Variable]:
    """An ordinary value ends at the next name, since `INFO:` or `OPTS=` may stand before one."""
    names = list(_NAME.finditer(text))
    ends = [*(name.start() for name in names[1:]), len(text)]
    done = 0
    for name, next_name in zip(names, ends):
        spelling = _Spelling(name.lastgroup)
        is_whole = is_secret_name(name["name"]) and spelling is not _Spelling.LOOSE
        if name.start() < done:
            continue
        value = _VALUE.match(text, name.end(), len(text) if is_whole else next_name)
        if value and (group := value.lastindex) and len(value[group].strip()) > 1:
            done = value.end()
            yield _Variable(name["name"], spelling, value[group].rstrip(), value.start(group))

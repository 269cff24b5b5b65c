"""Reads a model's SQL just enough to know what it names, and to spare it silent mistakes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from distil.data.numbers import PLAIN_NUMBER
from distil.lazy import cached_property
from distil.markers import HANDLE
from distil.patterns import regex

AS_WRITTEN = ":text"  # after a column's name, it gives the cells as the original has them
_TOKEN = regex(
    r"(?s)(?P<skipped>\s+|--[^\n]*|/\*.*?(?:\*/|\Z))|(?P<string>'(?:[^']|'')*')"
    r'|(?P<quoted>"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^\]]*\])'
    r"|(?P<word>\w+(?:\.\w+)*)|(?P<sign>[=!<>]+|.)"
)
_HANDLE = regex(HANDLE)
_AGGREGATES = ("sum", "total", "avg", "min", "max")
_BY_SIZE = ("<", "<=", ">", ">=", "between")
_COMPARISONS = frozenset("= == != <> is not in like glob regexp (".split())


class ColumnName(NamedTuple):
    name: str
    is_converted: bool  # its values are not its cells as they are written


class _Token(NamedTuple):
    sort: str
    text: str

    @property
    def name(self) -> str:
        if self.sort != "quoted":
            return self.text.lower() if self.sort == "word" else ""
        return self.text[1:-1].replace(self.text[-1] * 2, self.text[-1]).lower()


def identifier(name: str) -> str:
    """In double quotes, SQLite would take a name that it does not know for a string."""
    return "`{}`".format(name.replace("`", "``"))


class Query:
    def __init__(self, sql: str) -> None:
        self._tokens = [_Token(found.lastgroup or "", found[0]) for found in _TOKEN.finditer(sql)]
        self._said = [token for token in self._tokens if token.sort != "skipped"]
        self.names = list(dict.fromkeys(part for token in self._said for part in _parts(token)))

    @property
    def is_select(self) -> bool:
        return any(token.name in ("select", "with", "values") for token in self._said[:1])

    @property
    def handles(self) -> list[str]:
        """A number of twelve digits is a handle only in quotes."""
        names = (t.name for t in self._said if t.sort == "quoted" or not t.text.isdigit())
        return [name for name in dict.fromkeys(names) if _HANDLE.fullmatch(name)]

    @property
    def needs_every_column(self) -> bool:
        pairs = zip(self._said, self._said[1:])
        before_a_star = (before.text.lower() for before, token in pairs if token.text == "*")
        has_star = any(text in ("select", "distinct", "all", ",", ".") for text in before_a_star)
        return has_star or "natural" in self.names

    @cached_property
    def ordered(self) -> set[str]:
        """The names that it sums, sorts or compares by size, with nothing done to them first."""
        texts = ["", "", *(token.text.lower() for token in self._said), ""]
        names: set[str] = set()
        is_sorting = False
        for at, token in enumerate(self._said, 2):
            before, opening, after = texts[at - 1], texts[at - 2], texts[at + 1]
            is_sorting = (is_sorting or (opening, before) == ("order", "by")) and before not in "()"
            is_summed = before == "(" and opening in _AGGREGATES
            is_compared = before in _BY_SIZE or after in _BY_SIZE
            if is_summed or is_compared or (is_sorting and before in ("by", ",")):
                names.update(_parts(token))
        return names

    def spelled_for_sqlite(self, columns: Sequence[ColumnName], tables: Sequence[str]) -> str:
        known = {name.lower(): name for name, _ in columns}  # SQLite ignores only ASCII's case.
        converted = {name.lower() for name, is_converted in columns if is_converted}
        pieces = []
        for index, token in enumerate(self._tokens):
            owner, name = _owner_and_name(token, known)
            if name in converted and self._is_compared_with_text(index):
                name = known[name] + AS_WRITTEN
            elif token.sort == "quoted" or "." in name:
                name = known.get(name) or _with_its_case(token)
            elif not (name in tables and _HANDLE.fullmatch(name)):
                pieces.append(token.text)
                continue
            pieces.append(f"{identifier(owner)}." * bool(owner) + identifier(name))
        return "".join(pieces)

    def _is_compared_with_text(self, index: int) -> bool:
        """As in `price = 'n/a'`, which no number equals."""
        following = (token for token in self._tokens[index + 1 : index + 12] if token.text.strip())
        for place, token in enumerate(following):
            if token.sort == "string":
                return place > 0 and not PLAIN_NUMBER.fullmatch(token.text[1:-1])
            if token.text.lower() not in _COMPARISONS or (token.text == "(" and not place):
                break
        return False


def _with_its_case(token: _Token) -> str:
    quote = token.text[-1]
    return token.text[1:-1].replace(quote * 2, quote) if token.sort == "quoted" else token.text


def _parts(token: _Token) -> Iterator[str]:
    """`a.owner.name` may name the table `a`, and the column `owner.name`."""
    if token.name:
        yield token.name
    if token.sort == "word" and "." in token.name:
        yield from token.name.split(".", 1)


def _owner_and_name(token: _Token, known: Container[str]) -> tuple[str, str]:
    """A column's name may have dots of its own, which the model need not quote."""
    if token.sort == "quoted" or token.name in known or "." not in token.name:
        return "", token.name
    owner, _, name = token.name.partition(".")
    return (owner, name) if name in known else ("", "")

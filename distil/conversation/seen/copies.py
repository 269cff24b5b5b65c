"""The model's latest copy of each file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from distil.conversation.calls.effect import Edit, Insert, Replace, Rewrite
from distil.conversation.calls.paths import FileName

MOST_REMEMBERED_LINES = 20_000  # remembered of one text
_SHORTEST_ANCHOR = 12  # characters; a shorter line is too common to tell a place by
_GAP = "\0"  # stands for lines that the model does not have


def is_anchor(line: str | None) -> bool:
    return line is not None and len(line.strip()) >= _SHORTEST_ANCHOR


def lines_in(text: str) -> list[str]:
    return (
        text.removesuffix("\n").split("\n", MOST_REMEMBERED_LINES)[:MOST_REMEMBERED_LINES]
        if text
        else []
    )


class FileCopy:
    def __init__(self) -> None:
        self.lines: dict[int, str] = {}  # by number; what a reference may stand for
        self.written: set[int] = set()  # those that the model wrote, and was not shown since
        self.unsure: dict[int, str] = {}  # shown too, but no longer, or never, at a sure place
        self.changed_at = 0  # a call since which any line may be another

    def differs_from(self, lines: Mapping[int, str]) -> bool:
        return _disagree(self.lines, lines) or _disagree(self.unsure, lines)

    def disputed(self, lines: Mapping[int, str]) -> set[int]:
        """The numbers of lines that stand where it has others, or between other neighbours."""
        known = {**self.unsure, **self.lines}
        if not _disagree(known, lines):
            return set()
        texts = set(known.values())
        pairs = {(line, known.get(number + 1)) for number, line in known.items()}
        found = {number for number in known.keys() & lines.keys() if lines[number] not in texts}
        for number in (n for n in lines if n + 1 in lines and n in known):
            if (lines[number], lines[number + 1]) not in pairs:
                found.update((number, number + 1))
        return found

    @property
    def known(self) -> list[str]:
        return [*self.lines.values(), *self.unsure.values()]

    def resembles(self, lines: Iterable[str]) -> bool:
        """Whether it has most of these lines, or they have most of its own."""
        mine = set(filter(is_anchor, self.known))
        theirs = set(filter(is_anchor, lines))
        return len(mine & theirs) > min(len(mine), len(theirs)) / 2

    def goes_past(self, lines: Mapping[int, str]) -> bool:
        after = max(lines, default=0) + 1
        return after in self.lines or after in self.unsure

    def void(self) -> None:
        self.unsure.update(self.lines)
        self.lines, self.written = {}, set()

    def clear(self) -> None:
        self.lines, self.written, self.unsure = {}, set(), {}

    def apply(self, edit: Edit | None, call: int) -> None:
        self.changed_at = call
        if isinstance(edit, Replace) and self._replace(edit):
            return
        if isinstance(edit, Rewrite):
            self.clear()
            self._splice(1, 0, edit.text)
        elif isinstance(edit, Insert):
            self._splice(edit.after + 1, 0, edit.text)
        else:
            self.void()

    def _replace(self, edit: Replace) -> bool:
        """False if the edit has no sure place in the copy."""
        old, new, everywhere = edit
        if everywhere and "\n" not in old + new:
            found = {n: line.replace(old, new) for n, line in self.lines.items() if old in line}
            self.lines.update(found)
            self.written.update(found)
            return True
        numbers = sorted({*self.lines, *(number + 1 for number in self.lines)})
        text = "".join([self.lines.get(number, _GAP) + "\n" for number in numbers])
        start = text.find(old)
        if everywhere or start < 0 or text.find(old, start + 1) >= 0:
            return False
        top, end = text.rfind("\n", 0, start) + 1, start + len(old)
        result = text[top:start] + new
        if not (old.endswith("\n") and result[-1:] in ("\n", "")):
            bottom = text.find("\n", end) + 1
            result, end = result + text[end:bottom], bottom
        if _GAP in text[top:end]:
            return False
        self._splice(numbers[text.count("\n", 0, top)], text.count("\n", top, end), result)
        return True

    def _splice(self, first: int, count: int, text: str) -> None:
        new = dict(enumerate(lines_in(text.replace("\r\n", "\n")), first))
        below, shift = first + count, len(new) - count

        def moved(lines: dict[int, str]) -> dict[int, str]:
            return {n + shift * (n >= below): x for n, x in lines.items() if not first <= n < below}

        self.written = {*moved(dict.fromkeys(self.written, "")), *new}
        self.lines, self.unsure = {**moved(self.lines), **new}, moved(self.unsure)


def _disagree(known: Mapping[int, str], lines: Mapping[int, str]) -> bool:
    return any(known[number] != lines[number] for number in known.keys() & lines.keys())


class Copies:
    def __init__(self) -> None:
        self._by_base: dict[str, dict[FileName, FileCopy]] = {}

    def get(self, file: FileName) -> FileCopy | None:
        return self._by_base.get(file.base.lower(), {}).get(file)

    def like(self, files: Iterable[FileName]) -> list[FileCopy]:
        """The copies of all that may be one of these files."""
        return [
            copy
            for file in dict.fromkeys(files)
            for name, copy in self._by_base.get(file.base.lower(), {}).items()
            if name == file or name.may_be(file)
        ]

    def are_one(self, file: FileName, other: FileName) -> bool:
        """They may be one file, and no third name gives cause to doubt it."""
        names = self._by_base.get(file.base.lower(), {})
        has_rival = any(name.may_be(file) != name.may_be(other) for name in names)
        return file == other or (file.may_be(other) and not has_rival)

    def namesakes(self, file: FileName) -> list[FileCopy]:
        """Of other files with its name, any of which a link may make the same file."""
        copies = self._by_base.get(file.base.lower(), {}).items()
        return [copy for name, copy in copies if name != file and not name.may_be(file)]

    def all(self) -> list[FileCopy]:
        return [copy for copies in self._by_base.values() for copy in copies.values()]

    def take(self, file: FileName) -> FileCopy:
        """The copy that is about to be the latest. Those under other spellings no longer are."""
        copy = self._by_base.setdefault(file.base.lower(), {}).setdefault(file, FileCopy())
        for other in self.like([file]):
            if other is not copy:
                other.void()
        return copy

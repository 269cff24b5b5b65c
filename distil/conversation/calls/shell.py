"""Splits a command line as a POSIX shell would, as far as is needed to tell what it touches."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from distil.conversation.calls.paths import joined
from distil.patterns import regex

_QUOTED = r"""'[^']*'?|"[^"\\]*(?:\\.[^"\\]*)*"?|\\."""
_TOKEN = regex(
    r"(?:[ \t]|\\\n)*(?:#[^\n]*|(?P<end>&&|\|\||[;\n()]|&(?!>))|(?P<pipe>\|&?)"
    rf"|(?P<redirect>[\d&]?>[>&|]?|<<[<-]?|<)|(?P<word>(?:[^\s'\"\\|&;()<>]+|{_QUOTED})+)|.)",
    re.DOTALL,
)
_QUOTING = regex(_QUOTED, re.DOTALL)
_POWERSHELL = ("get-content", "gc", "type")  # to which a backslash is no escape
_WINDOWS_PATH = regex(r"[\w.:\\-]+")
_PREFIX = regex(r"\w+=.*|sudo|time|then|do|else|\{", re.DOTALL)


@dataclass
class Command:
    folder: str  # where the `cd`s before it lead
    words: list[str] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)  # by operator, such as `>`
    heredoc: str | None = None
    name: str = ""  # of the program, without its folder

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    @property
    def target(self) -> str | None:
        """The file that its output goes into."""
        if not self.redirects:
            return None
        files = (self.redirects.get(operator) for operator in (">", ">>", "1>", "&>", ">|"))
        return next((file for file in files if file and not file.startswith("/dev/")), None)


def parse(line: str, folder: str = "") -> tuple[list[list[Command]], str]:
    """The pipelines other than `cd`, and the folder that the line ends in."""
    pipelines: list[list[Command]] = []
    folders = [folder]  # one for each open subshell
    stages = [Command(folder)]
    redirect = ""
    awaiting: list[tuple[Command, str]] = []  # here-documents, which start on the next line
    position, line = 0, line + "\n"
    while token := _TOKEN.match(line, position):
        position, command = token.end(), stages[-1]
        if word := token["word"]:
            is_bare = word.isalnum() or (
                command.name.lower() in _POWERSHELL and _WINDOWS_PATH.fullmatch(word)
            )
            word = word if is_bare else _QUOTING.sub(_unquoted, word)
            if redirect in ("<<", "<<-"):
                awaiting.append((command, word))
            elif redirect:
                command.redirects[redirect] = word
            elif command.words or not _PREFIX.fullmatch(word):
                command.name = command.name or word.rpartition("/")[2]
                command.words.append(word)
            redirect = ""
        elif token["redirect"]:
            redirect = token["redirect"]
        elif token["pipe"]:
            stages.append(Command(folders[-1]))
        elif end := token["end"]:
            if command.name in ("cd", "pushd", "popd"):
                folders[-1] = joined(folders[-1], [*command.operands, "~"][0])
            elif command.words or command.redirects:
                pipelines.append(stages)
            if end == "(":
                folders.append(folders[-1])
            elif end == ")" and len(folders) > 1:
                folders.pop()
            while end == "\n" and awaiting:
                position = _read_heredoc(line, position, *awaiting.pop(0))
            stages = [Command(folders[-1])]
    return pipelines + [stages] * bool(stages[0].words), folders[0]


def _unquoted(quoted: re.Match[str]) -> str:
    text = quoted[0]
    return text[1:] if text[0] == "\\" else text[1:].removesuffix(text[0])


def _read_heredoc(line: str, start: int, command: Command, delimiter: str) -> int:
    end = line.find(f"\n{delimiter}\n", start - 1)
    command.heredoc = line[start : end + 1] if end >= 0 else line[start:]
    return end + len(delimiter) + 2 if end >= 0 else len(line)

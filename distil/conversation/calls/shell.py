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
_PREFIX = regex(r"\w+=.*|then|do|else|\{|!", re.DOTALL)
# These run the rest of their words as a command. Each has the options that take a value.
_RUNNERS = {
    "sudo": ("-u", "-g", "-C", "-D", "-h", "-p", "--user", "--group"),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-k", "-s", "--kill-after", "--signal"),
    "nice": ("-n", "--adjustment"),
    "stdbuf": ("-i", "-o", "-e"),
    "time": ("-f", "-o"),
    "nohup": (),
    "exec": ("-a",),
    "command": (),
}
_RUNNERS_OWN = regex(r"-.*|\w+=.*|[\d.]+[smhd]?", re.DOTALL)


@dataclass
class Command:
    folder: str  # where the `cd`s before it lead
    words: list[str] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)  # by operator, such as `>`
    heredoc: str | None = None
    name: str = ""  # of the program, without its folder

    def drop_runners(self) -> None:
        """Make `timeout 5 env CI=1 pytest` read as `pytest`."""
        while self.name in _RUNNERS:
            start, words = 1, self.words
            while start < len(words) and _RUNNERS_OWN.fullmatch(words[start]):
                start += 2 if words[start] in _RUNNERS[self.name] else 1
            if start >= len(words) or words[:2] == ["command", "-v"]:
                return
            self.words, self.name = words[start:], words[start].rpartition("/")[2]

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
    awaiting: list[tuple[Command, str, str]] = []  # here-documents, which start on the next line
    position, line = 0, line + "\n"
    while token := _TOKEN.match(line, position):
        position, command = token.end(), stages[-1]
        if word := token["word"]:
            is_bare = word.isalnum() or (
                command.name.lower() in _POWERSHELL and _WINDOWS_PATH.fullmatch(word)
            )
            word = word if is_bare else _QUOTING.sub(_unquoted, word)
            if redirect in ("<<", "<<-"):
                awaiting.append((command, redirect, word))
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
            for stage in stages:
                stage.drop_runners()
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


def _read_heredoc(line: str, start: int, command: Command, operator: str, delimiter: str) -> int:
    """With `<<-`, the shell takes the tabs off the start of each line, the last one's too."""
    tabs = r"\t*" if operator == "<<-" else ""
    end = re.compile(rf"\n{tabs}{re.escape(delimiter)}\n").search(line, start - 1)
    text = line[start : end.start() + 1] if end else line[start:]
    command.heredoc = re.sub(r"(?m)^\t+", "", text) if tabs else text
    return end.end() if end else len(line)

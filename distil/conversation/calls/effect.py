"""What a tool call asks for."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, Union

from distil.conversation.calls.paths import FileName
from distil.credentials.files import Exposure, is_credential_path
from distil.unwrap.document import Wrapping
from distil.words import file_name


class Action(Enum):
    READ = auto()
    EDIT = auto()
    SHELL = auto()
    OURS = auto()  # one of distil's own tools
    OTHER = auto()


class Rewrite(NamedTuple):
    text: str


class Replace(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


class Insert(NamedTuple):
    after: int
    text: str


class Scripted(NamedTuple):
    """Such as by `sed -i`, which may have changed the file or not."""


class Copied(NamedTuple):
    """The file itself stays as it is, but another of its name may be written over."""


Edit = Union[Rewrite, Replace, Insert, Scripted, Copied]


class Change(NamedTuple):
    file: FileName | None  # None if the call does not say
    edit: Edit | None = None  # None if it cannot be followed


def is_editable(path: str) -> bool:
    """A folder seldom has a suffix, and a log is output."""
    stem, _, suffix = file_name(path).rpartition(".")
    return bool(stem) and suffix.isalnum() and not suffix.isdigit() and suffix != "log"


class CallEffect(NamedTuple):
    action: Action = Action.OTHER
    identity: str = ""  # equal for a repeated call
    texts: tuple[tuple[str, str], ...] = ()  # each string in the arguments, after its key
    command: str = ""  # given to a shell
    folder: str = ""  # that the command leaves its shell in
    path: str | None = None  # as spelled, of the one file that is read or edited
    file: FileName | None = None  # the same, if the result is its lines as they are
    printed: tuple[FileName, ...] = ()  # files whose lines may be anywhere in the result
    opened: tuple[str, ...] = ()  # paths whose text a command may print, in any form
    prints_secret: bool = False  # It prints the value of a variable such as `API_KEY`.
    has_other_output: bool = False  # Several commands print into the result.
    changes: tuple[Change, ...] = ()
    first_line: int | None = 1  # of a text with no gutter; None if unknown
    line_count: int | None = None  # that a range asks for
    wrapping: Wrapping = Wrapping.ANY
    ranged: bool = False  # the agent chose which lines it wants
    quotes_file: bool = False  # one of several commands prints a file as it is
    builds: bool = False  # it is run for its effect, and not for what it prints
    writes: bool = False
    edits_by_line: bool = False

    @property
    def shows_file(self) -> bool:
        """An editor's `view` lists folders too."""
        if self.action is Action.EDIT or self.ranged:
            return True
        return self.action is Action.READ and (self.path is None or is_editable(self.path))

    @property
    def exposure(self) -> Exposure:
        """How much of its result is known to be secret, by the names of what it prints."""
        shown = [*filter(None, [self.path]), *(file.path for file in self.printed), *self.opened]
        if not (self.prints_secret or any(map(is_credential_path, shown))):
            return Exposure.NONE
        return Exposure.PART if self.has_other_output else Exposure.ALL

    @property
    def paths(self) -> list[str]:
        """All that it names, in any way."""
        return [*(file.path for file in self.files), *self.opened]

    @property
    def files(self) -> list[FileName]:
        """All that it shows or changes."""
        named = (self.file, *self.printed, *(change.file for change in self.changes))
        return [file for file in named if file]

"""What a conversation has established so far, which the rules consult."""

from __future__ import annotations

from collections import deque

from distil import markers
from distil.conversation.calls import EDIT, READ, Request
from distil.conversation.seen import Seen
from distil.patterns import regex
from distil.unwrap.document import Document
from distil.words import file_name, looks_like_code

_RECENT = 4  # calls and remarks whose names count as the current interest
_WORD = regex(r"(`?)(\w[\w.]*\w)(\(?)")
_NAME = regex(r"\w{4,80}")
_EDIT_FAILED = regex(
    r"(?i)error|fail|not found|no replacement|did not (?:appear|match)|(?:could not|couldn't) find"
    r"|no match|multiple occurrences|not unique"
)
_QUOTED_OR_PATH = regex(r"[/\\]\S*|`[^`]*`")


class Memory:
    def __init__(self) -> None:
        self._task: list[str] = []
        self._recent: deque[tuple[str, bool]] = deque(maxlen=_RECENT)
        self.edits_by_line = False
        self.forget()

    def forget(self) -> None:
        self.seen = Seen()
        self._failed_edits: set[str] = set()  # file names; empty for an unknown file
        self._withheld: dict[str, str] = {}  # by call, a result that we folded or referred back
        self._since_write: set[str] = set()  # such calls, since the agent last wrote anything
        self._hid_since_write = False

    def said(self, text: str, by_user: bool) -> None:
        if by_user:
            self._task.append(text[:50_000])
        else:
            self._recent.append((text[:50_000], True))

    def called(self, request: Request) -> None:
        for text in request.written:
            self.seen.wrote(text)
        if request.writes:
            self._since_write.clear()
            self._hid_since_write = False
        elif request.action != READ:
            self._recent.append((request.words[:1000], False))
        self.edits_by_line |= request.edits_by_line

    def sent(self, request: Request, document: Document, view: str | None, failed: bool) -> None:
        """Take note of a result and, if it was digested, of the view that stood for it."""
        self.seen.shown(document, view, request.subject)
        notes = [note for _, _, note in markers.read_markers(view or "")]
        self._withheld.pop(request.identity, None)
        if notes:
            self._withheld[request.identity] = document.raw
            self._since_write.add(request.identity)
            self._hid_since_write |= any(note not in markers.REFERENCES for note in notes)
        if request.action == EDIT and (failed or _reports_failure(document)):
            self._failed_edits.add(file_name(request.path))
        elif request.action == EDIT or request.shows_file:
            self.seen.replaced(request.subject, request.replaced)
            self._failed_edits -= self._failures_about(request)

    def focus(self) -> str:
        """The names that the task and the latest calls mention, as a sentence."""
        texts = [*((text, True) for text in self._task), *self._recent]
        names = [
            n for text, prose in texts for n in (_names(text) if prose else _NAME.findall(text))
        ]
        return " ".join(["see:", *dict.fromkeys(names)])

    def asks_again(self, request: Request, document: Document) -> bool:
        """A read after a failed edit, or a repeated call to which we held something back."""
        if request.action != EDIT and request.shows_file and self._failures_about(request):
            return True
        earlier = self._withheld.get(request.identity)
        if earlier is None:
            return False
        return earlier == document.raw or request.identity in self._since_write

    def asks_for_hidden(self, request: Request, document: Document) -> bool:
        """A command that runs again after an edit asks a new question, whatever it prints."""
        return (request.shows_file or self._hid_since_write) and self.seen.hid_much_of(document)

    def _failures_about(self, request: Request) -> set[str]:
        name = file_name(request.path)
        return {failed for failed in self._failed_edits if not name or failed in ("", name)}


def _names(prose: str) -> list[str]:
    """The words that are written as code, so that `get` in a sentence opens nothing."""
    return [
        word
        for quote, word, bracket in _WORD.findall(prose)
        if quote or bracket or looks_like_code(word)
    ]


def _reports_failure(document: Document) -> bool:
    opening = document.raw[:300].lstrip().partition("\n")[0].replace("</", " ")
    return _EDIT_FAILED.search(_QUOTED_OR_PATH.sub("", opening)) is not None

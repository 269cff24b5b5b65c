"""One conversation: results go in one at a time, or as a growing list of messages."""

from __future__ import annotations

import json
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from distil import markers
from distil.conversation.calls import OURS, Request, interpret
from distil.conversation.events import Call, Event, Result, Said
from distil.conversation.ledger import WHOLE, Ledger
from distil.conversation.memory import Memory
from distil.conversation.messages import Place, read_messages, replaced
from distil.conversation.policy import Policy
from distil.conversation.rules import Rules
from distil.conversation.tools import Toolbox
from distil.core.archive import Original, fingerprint, to_bytes
from distil.core.compressor import OUR_OWN, TOO_SMALL, Compressor, check_arguments, refusal
from distil.errors import DistilError
from distil.unwrap.document import Document, unwrap
from distil.values import Digest, Fold

SMALL_RESULT = 300  # characters
EXPAND_CALL_TOKENS = 60  # what a model spends on asking for an expansion


@dataclass(frozen=True)
class Savings:
    """Tokens of tool results. `net` is negative when distil cost more than it saved."""

    original: int
    sent: int
    tool_definition: int
    expansions: int

    @property
    def net(self) -> int:
        return self.original - self.sent - self.tool_definition - self.expansions

    @property
    def net_percent(self) -> float:
        return 100 * self.net / self.original if self.original else 0.0


class Conversation:
    """Get one from `Distiller.conversation()`."""

    def __init__(
        self, compressor: Compressor, policy: Policy, ledger: Ledger, tools: Toolbox
    ) -> None:
        self._compressor = compressor
        self._policy = policy
        self._ledger = ledger
        self._tools = tools
        self._lock = threading.RLock()
        self._restart()

    def _restart(self) -> None:
        self._memory = Memory()
        self._rules = Rules(self._compressor, self._policy, self._memory)
        self._chain = repr(self._policy)  # then a hash of all that was said and sent
        self._calls: dict[str, tuple[str, Request]] = {}
        self._log: list[tuple[Event, str | None]] = []  # each event, and the text sent for it
        self._in_doubt = False
        self._digests: list[Digest] = []
        # An expansion costs once, whether we ran it, saw it come back, or both.
        self._called: Counter[str] = Counter()
        self._returned: Counter[str] = Counter()

    def digest(
        self,
        text: str,
        *,
        tool: str = "",
        arguments: object = None,
        failed: bool = False,
    ) -> Digest:
        """The view of the next tool result. `failed` is the harness's error flag."""
        check_arguments(text, "signatures", None)
        with self._lock:
            self._take(Call(None, tool, arguments))
            digest = self._result(Result(None, text, failed))
            self._ledger.flush()
            return digest

    def said(self, text: str, *, by_user: bool = True) -> None:
        """Tell it of the task, or of the model's words. Functions that they name stay open."""
        with self._lock:
            self._take(Said(text, by_user))

    def forget(self) -> None:
        """Tell it that history was dropped or summarised, so that no view refers back to it."""
        with self._lock:
            self._memory.forget()
            self._extend_chain("forget")

    def call_tool(self, name: str, arguments: object) -> str:
        """`Distiller.call_tool`, counted in `savings`."""
        text = self._tools.call(name, arguments)
        if name.endswith("expand"):
            with self._lock:
                self._called[text] += 1
        return text

    def digest_messages(self, messages: Sequence[Any]) -> list[Any]:
        """The whole history, with its tool results digested. Only new messages cost any work."""
        found = list(read_messages(messages))
        return with_views(messages, found, self.views([event for event, _ in found]))

    def views(self, events: Sequence[Event]) -> list[str | None]:
        """The text to send for each event that is a result."""
        with self._lock:
            if not self.continues_in(events):
                self._restart()
            faulted = False
            for event in events[len(self._log) :]:
                self._log.append((event, self._take(event)))
                # The model has answered that result, so a record that we could not read may exist.
                self._in_doubt |= faulted and isinstance(event, Call)
                faulted |= isinstance(event, Result) and any(d.fault for d in self._digests[-1:])
            self._ledger.flush()
            return [view for _, view in self._log]

    def continues_in(self, events: Sequence[Event]) -> bool:
        """Whether the events start with those taken so far, with results as originals or views."""
        if self._in_doubt or len(events) < len(self._log):
            return False
        return all(
            new == old or (isinstance(new, Result) and new.text == view and new[0] == old[0])
            for new, (old, view) in zip(events, self._log)
        )

    @property
    def savings(self) -> Savings:
        count = self._compressor.count_tokens
        with self._lock:
            expansions = self._called | self._returned
            return Savings(
                sum(digest.tokens_before for digest in self._digests),
                sum(digest.tokens_after for digest in self._digests),
                count(json.dumps(self._tools.definitions("anthropic")[0])),
                sum(count(text) + EXPAND_CALL_TOKENS for text in expansions.elements()),
            )

    def _extend_chain(self, *parts: str) -> None:
        self._chain = _hash(self._chain, *parts)

    def _take(self, event: Event) -> str | None:
        if isinstance(event, Result):
            return self._result(event).text
        if isinstance(event, Said):
            self._memory.said(*event)
            self._extend_chain(event.text, str(event.by_user))
        else:
            request = interpret(event.tool, event.arguments)
            self._calls[str(event.id)] = str(event.tool), request
            self._memory.called(request)
            self._extend_chain(request.identity)
        return None

    def _result(self, result: Result) -> Digest:
        tool, request = self._calls.get(str(result.call_id), ("", Request()))
        text, original = result.text, Original(result.text, request.first_line or 1)
        document = None if refusal(text) else _unwrapped(original)
        named = [section.path for section in document.sections] if document else []
        paths = list(filter(None, [request.path, *named]))
        if request.action == OURS:
            digest = self._compressor.unchanged(text, OUR_OWN)
        elif self._policy.exempts(tool, paths):
            digest = self._compressor.unchanged(text, "exempt by policy")
        elif len(text) < SMALL_RESULT and not text.startswith(markers.HEADER_START):
            digest = self._compressor.unchanged(text, TOO_SMALL)
        else:
            key = _hash(self._chain, request.identity, text)
            forced = self._policy.forces(tool, paths)
            digest = self._compressor.guarded(
                text, lambda: self._decide(key, original, document, request, forced)
            )
            if digest.reason != OUR_OWN:
                self._ledger.note(key, digest.text if digest.handle else WHOLE)
        self._account(digest, tool, request, document, result.failed)
        return digest

    def _decide(
        self,
        key: str,
        original: Original,
        document: Document | None,
        request: Request,
        forced: bool,
    ) -> Digest:
        compressor, text = self._compressor, original.text
        if compressor.archive.is_ours(text):
            return compressor.unchanged(text, OUR_OWN)
        sent = self._ledger.sent(key)
        if sent == WHOLE:
            return compressor.unchanged(text, "it was sent whole before")
        if sent is not None:
            return self._sent_before(original, sent)
        if document is None or not document.sections:
            return compressor.unchanged(text, "nothing that can be split into lines")
        return self._rules.digest(original, document, request, forced)

    def _sent_before(self, original: Original, view: str) -> Digest:
        archive, handle = self._compressor.archive, _handle_of(view)
        if archive.store.get(handle) is None:  # pruned; a view is never sent with a dead handle
            archive.keep(original)
            archive.mark_as_ours(view)
        folds = (
            Fold(a.start, a.end, None, f"{handle}:{a}") for _, a, _ in markers.read_markers(view)
        )
        return Digest(
            view, original.text, self._compressor.count_tokens, handle, folds=tuple(folds)
        )

    def _account(
        self, digest: Digest, tool: str, request: Request, document: Document | None, failed: bool
    ) -> None:
        """Update the state from what was sent, the same whether we got an original or a view."""
        text = digest.text
        self._extend_chain(text, str(failed))
        if request.action == OURS:
            self._returned[text] += tool.endswith("expand")
        else:
            if digest.reason == OUR_OWN and (original := self._behind(text)):
                digest = Digest(text, original.text, digest.count_tokens, _handle_of(text))
                document = _unwrapped(original)
            self._digests.append(digest)
        if document and (digest.reason != OUR_OWN or request.action == OURS):
            self._memory.sent(request, document, text if digest.handle else None, failed)

    def _behind(self, output: str) -> Original | None:
        """The original that one of our views stands for. An expansion stands for nothing."""
        if markers.EXPANSION in output.partition("\n")[0]:
            return None
        try:
            return self._compressor.archive.original(_handle_of(output))
        except DistilError:
            return None


def with_views(
    messages: Sequence[Any], found: Iterable[tuple[Event, Place]], views: Iterable[str | None]
) -> list[Any]:
    result = list(messages)
    for (event, place), view in zip(found, views):
        if isinstance(event, Result) and view is not None and view != event.text:
            index = int(place[0])
            result[index] = replaced(result[index], place[1:], view)
    return result


def _hash(*parts: str) -> str:
    return fingerprint(b"\xff".join(map(to_bytes, parts)))


def _handle_of(view: str) -> str:
    header = markers.HEADER.match(view)
    return header[1] if header else ""


def _unwrapped(original: Original) -> Document | None:
    try:
        return unwrap(*original)
    except DistilError:
        return None

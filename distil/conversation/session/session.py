"""One conversation, followed from request to request.

Each new part joins the `Outgoing` history, where the `Viewer` gives every result its view. The
`Compactor` compacts that history if it must, and the `Journal` stores what was sent. Nothing
depends on memory alone, so a new session on the same store sends the same bytes.
"""

from __future__ import annotations

import logging
from contextlib import suppress
from typing import Any, NamedTuple

from distil.conversation.calls import Known
from distil.conversation.compaction.items import is_models
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import Call, Part, Result, Said
from distil.conversation.messages.prefix_hashes import PrefixHashes
from distil.conversation.messages.warnings import Warnings
from distil.conversation.policy import Policy
from distil.conversation.seen.sent_result import SentResult
from distil.conversation.session import restoring
from distil.conversation.session.backlog import Backlog
from distil.conversation.session.compactor import Compactor
from distil.conversation.session.journal import Journal, Writing
from distil.conversation.session.outgoing import Outgoing
from distil.conversation.session.pending_events import PendingEvents
from distil.conversation.session.request_log import NO_REQUEST, Cut, Request, RequestLog
from distil.conversation.session.viewer import Viewer
from distil.conversation.tools.search import CompactedTexts, entries_in, mentions_entries
from distil.conversation.tools.toolbox import Toolbox
from distil.core.archive import from_bytes, to_bytes
from distil.errors import DistilError, UsageError
from distil.pipeline import Pipeline
from distil.values import Digest

# Fitted to what benchmarks/server.py measures.
_BYTES_TO_START, _BYTES_TO_A_PART, _BYTES_TO_A_CHARACTER = 10_000, 2000, 5
_DOES_NOT_FIT = (
    "the request has about %d tokens and does not fit the window of %d. What is left cannot be"
    " folded: the system prompt, the user's words, the last step, exempt results, the provider's"
    " own blocks, and a line for each turn of the user"
)


class Shared(NamedTuple):
    """What all the sessions of a `Distiller` use."""

    pipeline: Pipeline
    store: Backlog
    tools: Toolbox
    warnings: Warnings


class Session:
    def __init__(
        self, shared: Shared, policy: Policy, name: str = "", opening: tuple[Said, ...] = ()
    ) -> None:
        """A `name` gives it records of its own. `opening` was said before the first message."""
        self._shared = shared
        self.policy = policy
        self._name = name
        self._opening = opening
        self._journal = Journal(shared.store)
        self._checked = 0  # messages that have been looked at for warnings
        # Set if old views were worked out anew while the store could not be read.
        self._needs_replay = False
        self._has_single_results = False
        self._start()

    def _start(self) -> None:
        """Forget the history, but not the journal."""
        self._outgoing = Outgoing(self._new_viewer, self._journal)
        self._log = RequestLog(self._journal, self._outgoing.viewer.keys.settings)
        pipeline = self._shared.pipeline
        self._compactor = Compactor(pipeline, self.policy, self._journal, self._log, self._outgoing)
        self._hashes = PrefixHashes([])  # of the parts that the caller gives
        self._last_request = NO_REQUEST
        self._window: int | None = None
        self._is_recorded = False  # Only a history that has had a window records its requests.
        self.events = PendingEvents(pipeline, self._journal)
        self._size = _BYTES_TO_START

    def _new_viewer(self) -> Viewer:
        known = Known(self.policy.role_of, self._shared.tools.names)
        viewer = Viewer(self._shared.pipeline, self.policy, self._journal, known)
        if self._name:
            viewer.keys.note(self._name)
        for said in self._opening:
            viewer.said(said)
        return viewer

    @property
    def viewer(self) -> Viewer:
        return self._outgoing.viewer

    @property
    def is_empty(self) -> bool:
        return not (self._outgoing.given or self._has_single_results)

    @property
    def memory(self) -> int:
        """About how many bytes it takes."""
        return self._size + self._journal.size

    def compacted(self) -> CompactedTexts:
        return CompactedTexts(self._shared.pipeline.archive, entries_in(self._outgoing.items))

    def continues_in(self, parsed: ParsedMessages) -> bool:
        """Whether the messages start with those that it has had, or with what it sent for them."""
        outgoing = self._outgoing
        if self._has_single_results:
            return False
        if outgoing.is_as_given(parsed) or outgoing.is_as_sent(parsed):
            return True
        return self._compactor.last_cut is None and outgoing.is_a_mix(parsed)

    def answer(self, call: Call, text: str, *, failed: bool) -> Digest:
        """One result, for a caller that has no list of messages."""
        if self._window:
            raise UsageError("with a window, results must come through digest_messages")
        self._has_single_results = True
        self._journal.begin(Writing.AT_ONCE)
        self.viewer.called(call._replace(id=None))
        self.events.mark_answered()
        part = Result(None, text, failed)
        sent = self.viewer.answered(part)
        self._count(part, sent)
        self._journal.commit()
        original = sent.original.text if sent.view and sent.text == text else text
        return Digest.of(original, sent.shown, self._shared.pipeline.count_tokens)

    def send(
        self, parsed: ParsedMessages, window: int | None, *, is_sent: bool = True
    ) -> list[Any]:
        """The messages to send for a history that continues this session's."""
        self._shared.warnings.check(parsed, self._checked)
        self._checked = len(parsed.messages) - 1
        if self._needs_replay and self._shared.store.drain():
            self._journal, self._needs_replay = Journal(self._shared.store), False
            self._start()
        self._journal.begin(Writing.WHEN_POSSIBLE if window else Writing.AT_COMMIT)
        self._follow(parsed, window, is_sent=is_sent)
        if not self._journal.commit():
            self._start()
            self._follow(parsed, window, is_sent=is_sent)
            self._journal.commit()
        if window and (tokens := self._compactor.tokens(parsed)) > window:
            logging.getLogger("distil").warning(_DOES_NOT_FIT, tokens, window)
        if is_sent:
            self.events.report()
        return self._outgoing.messages(parsed)

    def _follow(self, parsed: ParsedMessages, window: int | None, *, is_sent: bool) -> None:
        past, cuts = self._recall(parsed, window)
        outgoing, compactor, end = self._outgoing, self._compactor, len(parsed.parts)
        if self._is_recorded and not outgoing.given:
            self._adopt(parsed)
        has_guessed = False
        for position in range(len(outgoing.given), end + 1):
            while cuts and cuts[0].position == position:
                compactor.apply(parsed, cuts.pop(0))
            is_open = position == end or position > past.position
            if window and is_open and parsed.opens_message(position):
                compactor.fit(parsed, window, is_last=position == end)
            if position < end:
                part = parsed.parts[position]
                self._needs_replay |= has_guessed and is_models(part)
                has_guessed |= isinstance(part, Result) and not self._journal.can_read
                compactor.check_reasoning(part, follows_record=position <= past.position)
                self._take(parsed, part)
        compactor.drop_stray_reasoning(parsed)
        self._last_request, self._window = past, window
        if self._is_recorded and is_sent and any(map(is_models, parsed.parts)):
            self._last_request = Request(end, window, compactor.last_cut)
            self._log.add(self._hashes, self._last_request)
            self._log.add(outgoing.hashes, Request(len(outgoing.items), window, None))

    def _recall(self, parsed: ParsedMessages, window: int | None) -> tuple[Request, list[Cut]]:
        """The last request on record, and those of its cuts that are still to be applied."""
        outgoing, compactor = self._outgoing, self._compactor
        if not outgoing.is_as_given(parsed):
            self._hashes = outgoing.hashes if outgoing.is_as_sent(parsed) else PrefixHashes([])
            outgoing.rebase_on_sent(parsed)
            compactor.rebase_on_sent()
            self._last_request = NO_REQUEST
        hashes = self._hashes = self._hashes.continued_in(parsed.parts)
        has_news = len(parsed.parts) > len(outgoing.given)
        if not self._is_recorded and parsed.parts:
            self._is_recorded = bool(window) or (has_news and self._log.has_had_a_window(hashes))
        past = self._log.latest(parsed, hashes, window) if self._is_recorded else NO_REQUEST
        if (past, window) == (self._last_request, self._window):
            return past, []
        cuts = self._log.cuts_between(compactor.last_cut, past.last_cut)
        reach = min([past.position, *(cut.position for cut in cuts or ())])
        if cuts is None or len(outgoing.given) > reach:  # It has gone another way than the records.
            self._start()
            self._hashes, self._is_recorded = hashes, True
            cuts = self._log.cuts_between(None, past.last_cut)
        return (NO_REQUEST, []) if cuts is None else (past, cuts)

    def _adopt(self, parsed: ParsedMessages) -> None:
        """Read all that an earlier session's compactions stored, so that it stays in use."""
        if mentions_entries(parsed.parts):
            self._compactor.adopt(parsed)
            with suppress(DistilError):
                CompactedTexts.of_parts(self._journal, parsed.parts).read_all()
                restoring.restore(parsed.messages, parsed.form, self._journal)

    def _take(self, parsed: ParsedMessages, part: Part) -> None:
        item = self._outgoing.take(parsed, self._answer_to_search(part))
        self._size += _BYTES_TO_A_PART
        if item.sent and isinstance(part, Result):
            self._count(part, item.sent)
        elif is_models(part):
            self.events.mark_answered()
            self._size += _BYTES_TO_A_CHARACTER * len(
                item.asked.effect.identity if item.asked else ""
            )

    def _count(self, part: Result, sent: SentResult) -> None:
        self._size += _BYTES_TO_A_CHARACTER * len(sent.original.text)
        self.events.add(self.viewer.keys.of_event(part), part, sent)

    def _answer_to_search(self, part: Part) -> Result | None:
        """If a search of compacted text ran without this conversation, run it again here."""
        if not (isinstance(part, Result) and self._is_recorded):
            return None
        items = self._outgoing.items
        calls = (item.part for item in reversed(items) if isinstance(item.part, Call))
        call = next((call for call in calls if call.id == part.call_id), None)
        if call is None or not self._shared.tools.lacked_conversation(call, part.text):
            return None
        key = f"search:{self._outgoing.hashes.hash_of(len(items))}"
        answer = self._journal.get(key)
        if answer is None and (entries := entries_in(items)):
            compacted = CompactedTexts(self._journal, entries)
            answer = to_bytes(self._shared.tools.answer(call, compacted).text)
            self._journal.put(key, answer)
        return None if answer is None else part._replace(text=from_bytes(answer))

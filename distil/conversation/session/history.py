"""The events of one conversation so far, and what was sent for each result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from distil.accounts.event import Handled
from distil.conversation.calls import Known
from distil.conversation.calls.effect import Action
from distil.conversation.calls.names import is_expand
from distil.conversation.calls.pairing import NumberedCall, Pairing
from distil.conversation.messages.parts import Call, Caller, Event, Landmark, Result, Said
from distil.conversation.policy import Policy
from distil.conversation.seen.context import Context
from distil.conversation.session.batch import Batch
from distil.conversation.session.keys import Keys
from distil.conversation.session.pending_events import PendingEvents
from distil.conversation.session.records import Records
from distil.conversation.session.sending import Sender, SentResult
from distil.pipeline import OUR_OWN, Pipeline
from distil.values import Digest

# Fitted to what benchmarks/server.py measures.
_BYTES_TO_START, _BYTES_TO_AN_EVENT, _BYTES_TO_A_CHARACTER = 10_000, 2000, 6


class History:
    def __init__(self, pipeline: Pipeline, policy: Policy, records: Records, known: Known) -> None:
        self._count = pipeline.count_tokens
        self._archive = pipeline.archive
        self._records = records
        self._keys = Keys(policy, pipeline.own_kinds)
        self._calls = Pairing(known)
        self._context = Context()
        self._sender = Sender(pipeline, policy, records, self._context, self._keys)
        self._log: list[tuple[Event, str | None]] = []  # each event, and the text sent for it
        self._has_faulted = False
        self.is_in_doubt = False
        self.digests: list[Digest] = []
        self.expansions: Counter[str] = Counter()
        self.unreported = PendingEvents()
        self.memory = _BYTES_TO_START  # that it is thought to take

    def take_accounts_of(self, earlier: History) -> None:
        self.digests, self.expansions = earlier.digests, earlier.expansions
        self.unreported = earlier.unreported

    def set_apart(self, name: str) -> None:
        """From any other history that is the same."""
        self._keys.note(name)

    @property
    def is_empty(self) -> bool:
        return not self._log

    @property
    def sent(self) -> list[str | None]:
        """For each event that is a result."""
        return [text for _, text in self._log]

    def renew(self) -> None:
        self._sender.renew()

    def continues_in(self, events: Sequence[Event]) -> bool:
        """Whether the events start with those taken so far, with results as originals or views."""
        if self.is_in_doubt or len(events) < len(self._log):
            return False
        return all(
            new == old or (isinstance(old, Result) and new == old._replace(text=sent or ""))
            for new, (old, sent) in zip(events, self._log)
        )

    def begin(self, batch: Batch | None) -> None:
        """What it stores until `end` waits in the batch, if there is one."""
        self._sender.batch, self._has_faulted = batch, False

    def end(self) -> None:
        self._sender.batch = None
        self._records.flush()

    def extend_in_batch(self, events: Sequence[Event]) -> list[str | None] | None:
        """As `extend_to`, with one write. None if that fails, after which this history is void."""
        batch = Batch(self._archive)
        texts = self.extend_to(events, batch)
        batch.flush(sync=True)
        self.is_in_doubt |= batch.has_failed
        return None if batch.has_failed else texts

    def extend_to(self, events: Sequence[Event], batch: Batch | None = None) -> list[str | None]:
        """The text to send for each event that is a result."""
        self.begin(batch)
        try:
            self.renew()
            for event in events[len(self._log) :]:
                self.follow(event)
        finally:
            self.end()
        return self.sent

    def follow(
        self, event: Event, earlier: NumberedCall | SentResult | None = None
    ) -> NumberedCall | SentResult | None:
        """Take the next event. For a call, how it was read; for a result, what is sent.

        `earlier` is what this gave for the same event before a compaction.
        """
        if isinstance(event, Result):
            return self._answer(event, earlier if isinstance(earlier, SentResult) else None)[0]
        # The model has answered a result for which a record that we could not read may exist.
        self.is_in_doubt |= self._has_faulted and isinstance(event, Call)
        return self.take(event, earlier if isinstance(earlier, NumberedCall) else None)

    def said(self, said: Said) -> None:
        self._context.interests.said(said)
        if said.by_user:
            self._context.leads.said(said.text)
        self._keys.extend(said.text, str(said.by_user))

    def forget(self) -> None:
        self._context.forget()
        self._keys.extend("forget")

    def take(
        self, event: Said | Call | Landmark, earlier: NumberedCall | None = None
    ) -> NumberedCall | None:
        asked = None
        self.memory += _BYTES_TO_AN_EVENT
        if isinstance(event, Call) or (isinstance(event, Said) and not event.by_user):
            self.unreported.mark_answered()
        if isinstance(event, Said):
            self.said(event)
            self.memory += len(event.text)
        elif isinstance(event, Call):
            asked = self._calls.called(event, earlier)
            self._keys.called(event, asked)
            self.memory += _BYTES_TO_A_CHARACTER * len(asked.effect.identity)
            self._context.interests.called(asked.effect)
            self._context.edits_by_line |= asked.effect.edits_by_line
            event = event._replace(arguments=snapshot(event.arguments))
        else:
            self._keys.note(event.name)
            self._calls.count += event is Landmark.OTHER_CALL
            if event is Landmark.COMPACTION:
                self._context.forget()
        self._log.append((event, None))
        return asked

    def answer(self, result: Result) -> Digest:
        return self._answer(result)[1]

    def _answer(
        self, result: Result, earlier: SentResult | None = None
    ) -> tuple[SentResult, Digest]:
        call, is_first = self._calls.answered(result)
        for unanswered in self._calls.passed_over(call):
            self._context.lose_track(unanswered)
        if result.caller is not Caller.MODEL:
            call = call._replace(caller=result.caller)
        sent = self._sender.send(result, call, is_first=is_first, earlier=earlier)
        digest = Digest.of(sent.original.text, sent.outcome, self._count)
        self._keys.extend(digest.text, str(result.failed))
        self._log.append((result, digest.text))
        if call.effect.action is Action.OURS:
            self.expansions[digest.text] += is_expand(call.tool)
        elif call.caller is not Caller.PROGRAM:
            self.digests.append(digest)
            if sent.outcome is not OUR_OWN and result.text == digest.original:
                handled = Handled.result(call.tool, result.text, sent.outcome)
                self.unreported.add(self._keys.of_event(result), handled)
        self.memory += _BYTES_TO_AN_EVENT + _BYTES_TO_A_CHARACTER * len(digest.original)
        self._has_faulted |= digest.fault
        return sent, digest


def snapshot(value: object) -> object:
    """A copy that later edits to a message do not reach. Strings are shared."""
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = map(snapshot, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return value

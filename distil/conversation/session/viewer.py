"""Follows a history part by part, and settles what is sent for each result.

That is the view which the caller kept, else the one on record, else a new one from `decide`.
"""

from __future__ import annotations

from contextlib import suppress
from math import inf
from typing import NamedTuple

from distil import markers
from distil.conversation.calls import Known
from distil.conversation.calls.effect import Action
from distil.conversation.calls.pairing import NumberedCall, Pairing
from distil.conversation.messages.parts import Call, Caller, Landmark, Result, Said
from distil.conversation.messages.providers.contents import SMALL_RESULT
from distil.conversation.policy import Policy
from distil.conversation.seen.context import Context
from distil.conversation.seen.decide import decide, exemption
from distil.conversation.seen.reading import read_result
from distil.conversation.seen.sent_result import SentResult
from distil.conversation.seen.tool_result import ToolResult
from distil.conversation.session import view_records
from distil.conversation.session.journal import Journal
from distil.conversation.session.keys import Keys
from distil.conversation.session.view_records import Record
from distil.core.limits import refusal
from distil.core.treatment import CEILING
from distil.credentials.withholding import Withheld, withhold
from distil.errors import DistilError, UnknownHandleError
from distil.pipeline import OUR_OWN, TOO_SMALL, Pipeline, guarded, secrets_allowance
from distil.unwrap.document import Original
from distil.view import Outcome, Unchanged, View

_SENT_WHOLE = Unchanged("it was sent whole before")


class _Read(NamedTuple):
    result: ToolResult
    original: Original
    withheld: Withheld
    kept: View | None  # that the caller gave in place of the original


class Viewer:
    def __init__(self, pipeline: Pipeline, policy: Policy, journal: Journal, known: Known) -> None:
        self._pipeline = pipeline
        self._policy = policy
        self._journal = journal
        self._calls = Pairing(known)
        self._context = Context()
        self._last_view_key = ""
        self.keys = Keys(policy, pipeline.own_kinds)

    def said(self, said: Said) -> None:
        self._context.said(said)
        self.keys.extend(said.text, str(said.by_user))

    def forget(self) -> None:
        self._context.forget()
        self.keys.extend("forget")

    def passed(self, landmark: Landmark) -> None:
        self.keys.note(landmark.name)
        if landmark is Landmark.COMPACTION:
            self._context.forget()
        else:
            self._calls.skip()

    def called(self, call: Call, earlier: NumberedCall | None = None) -> NumberedCall:
        """`earlier` is the same call as it was read before a compaction."""
        asked = self._calls.called(call, earlier)
        self.keys.called(call, asked)
        self._context.called(asked.effect)
        return asked

    def answered(self, part: Result, earlier: SentResult | None = None) -> SentResult:
        """`earlier` is how it was sent before a compaction. It stays so unless a reference died."""
        call, is_first = self._calls.answered(part)
        for unanswered in self._calls.passed_over(call):
            self._context.lose_track(unanswered)
        if part.caller is not Caller.MODEL:
            call = call._replace(caller=part.caller)
        if earlier and earlier.result.answers(call, is_first=is_first):
            # Any secrets are in place in the part's text, which stays as it is.
            withheld = Withheld(earlier.original.text)
            read = _Read(earlier.result.renumbered(call), earlier.original, withheld, earlier.view)
        else:
            read = self._read(part, call, is_first=is_first)
        result, original = read.result, read.original
        self._context.carry_out(result)
        if call.effect.action is Action.OURS or markers.is_compacted(part.text):
            sent = SentResult(result, original, OUR_OWN, part.text)
        elif len(part.text) < SMALL_RESULT and not part.text.startswith(markers.HEADER_START):
            sent = SentResult(result, original, TOO_SMALL, part.text)
        else:
            sent = self._settled(part, read, earlier)
        # Of a view that has no description, it is unknown which lines the model has.
        is_unknown = sent.outcome is OUR_OWN and call.effect.action is not Action.OURS
        self._context.receive(result.unread() if is_unknown else result, sent.view)
        self.keys.extend(sent.text, str(part.failed))
        return sent

    def _read(self, part: Result, call: NumberedCall, *, is_first: bool) -> _Read:
        """If the caller kept a view of ours, its original is read in its place."""
        with suppress(DistilError):
            if known := view_records.view_with_text(self._journal, part.text):
                stored = self._journal.original(known.view.handle)
                original, result = read_result(stored, call, part, is_first=is_first)
                return _Read(result, original, Withheld(stored.text, known.secrets), known.view)
        withheld = withhold(part.text, call.effect.exposure)
        as_asked = Original(withheld.text, call.effect.first_line or 1, call.effect.wrapping)
        original, result = read_result(as_asked, call, part, is_first=is_first)
        return _Read(result, original, withheld, None)

    def _settled(self, part: Result, read: _Read, earlier: SentResult | None) -> SentResult:
        result, original, withheld, kept = read
        keys = self.keys.of(part, original.text, result.call)
        # Format 1 made its keys from the text with its secrets.
        older = self.keys.of(part, part.text, result.call) if withheld.secrets and not kept else []
        # Each key depends on the views above it, so nothing is on record below a brand-new one.
        is_ahead = self._journal.is_unwritten(self._last_view_key)
        record = None if is_ahead else view_records.find_record(self._journal, older + keys)

        def settle() -> Outcome:
            was_sent = kept and record and record.view_text == kept.text
            if kept and (was_sent or self._still_holds(kept, result)):
                return kept
            if record and not kept and (before := self._as_before(record, original, part)):
                return before
            if earlier and not kept:
                return earlier.outcome
            return self._exemption(result, original) or self._afresh(original, result, withheld)

        outcome = guarded(settle)
        if isinstance(outcome, Unchanged) and outcome.fault:
            outcome = kept or self._capped(withheld, outcome)
        if outcome is OUR_OWN:
            return SentResult(result, original, outcome, part.text)
        view = outcome if isinstance(outcome, View) else None
        if record is None or record.view_text != (view and view.text):
            record = Record(keys[-1], view.text if view else None)
        view_records.put_record(self._journal, record)
        if view is None:
            return SentResult(result, original, outcome, original.text if kept else part.text)
        if record.key == keys[-1]:
            self.keys.leave_first_format()
        if not (kept or earlier):
            self._last_view_key = record.key
        text, places = withheld.put_back(view.text, inf if kept else secrets_allowance(CEILING))
        view_records.describe(self._journal, view, text, places)
        return SentResult(result, original, view, part.text if view is kept else text)

    def _still_holds(self, view: View, result: ToolResult) -> bool:
        """Whether a view from another history refers only to what this one has too."""
        excerpts = decide(result, self._context, self._policy).excerpts if view.references else ()
        sound = {((first, last), why) for first, last, why in excerpts}
        return all((result.rows_at(address), why) in sound for address, _, why in view.references)

    def _as_before(self, record: Record, original: Original, part: Result) -> Outcome | None:
        """None if the recorded view's handle would not lead to this text."""
        if record.view_text is None:
            return _SENT_WHOLE
        view = view_records.recorded_view(self._journal, record.view_text)
        try:
            is_sound = self._journal.original(view.handle).text in (original.text, part.text)
        except UnknownHandleError:
            is_sound = self._journal.keep(original) == view.handle
        return view if is_sound else None

    def _exemption(self, result: ToolResult, original: Original) -> Unchanged | None:
        policy, text = self._policy, original.text
        if markers.HEADER.match(text):
            # After a prune, only its look tells a view that a history kept.
            largest = max([CEILING, *policy.budgets.values(), *policy.tool_budgets.values()])
            fits = policy.hide_nothing or self._pipeline.count_tokens(text) <= 1.2 * largest
            if fits or self._pipeline.archive.is_ours(text):
                return OUR_OWN
        return exemption(policy, result.call, result.paths)

    def _afresh(self, original: Original, result: ToolResult, withheld: Withheld) -> Outcome:
        if not result.document.sections:
            reason = refusal(original.text) or "nothing that can be split into lines"
            return self._capped(withheld, Unchanged(reason))
        treatment = decide(result, self._context, self._policy)
        return self._pipeline.view(original, result.document, treatment, self._journal, withheld)

    def _capped(self, withheld: Withheld, outcome: Outcome) -> Outcome:
        """The ceiling holds even for a text that nothing could be made of."""
        if self._policy.hide_nothing:
            return outcome
        return self._pipeline.capped(withheld, CEILING, self._journal) or outcome

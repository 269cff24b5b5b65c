"""Settles what is sent for one result: the text itself, its record, or a new view."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from distil import markers
from distil.code.languages import language_of_path
from distil.conversation.calls.effect import Action, CallEffect
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.messages.parts import Caller, Result
from distil.conversation.messages.providers.contents import SMALL_RESULT
from distil.conversation.policy import Policy
from distil.conversation.seen.context import Context
from distil.conversation.seen.decide import decide
from distil.conversation.seen.tool_result import ToolResult
from distil.conversation.session.batch import Batch
from distil.conversation.session.keys import Key, Keys
from distil.conversation.session.records import Record, Records, new_record
from distil.core.limits import refusal
from distil.core.treatment import CEILING
from distil.credentials import holds_credentials, is_credential_path
from distil.errors import DistilError, LimitError, StoreError
from distil.markers import OPEN_END, Address
from distil.pipeline import CREDENTIALS, OUR_OWN, TOO_SMALL, Pipeline, guarded
from distil.store.protocol import renew
from distil.structure.json_source import top_level
from distil.unwrap.document import NOTICE, Document, Original
from distil.unwrap.json_strings import split_json_envelope
from distil.unwrap.reading import read
from distil.view import FOLDED, Hidden, Outcome, Unchanged, View


class SentResult(NamedTuple):
    original: Original
    outcome: Outcome
    result: ToolResult

    @property
    def view(self) -> View | None:
        return self.outcome if isinstance(self.outcome, View) else None

    @property
    def text(self) -> str:
        return self.outcome.text if isinstance(self.outcome, View) else self.original.text


def is_private(policy: Policy, arrival: ToolResult, text: str) -> Unchanged | None:
    """Why a result must be neither changed nor stored."""
    by_its_call = is_private_call(policy, arrival.call, arrival.paths)
    return by_its_call or (CREDENTIALS if holds_credentials(text) else None)


def is_private_call(policy: Policy, call: NumberedCall, paths: Sequence[str]) -> Unchanged | None:
    if call.caller is not Caller.MODEL:
        return Unchanged("a program or the provider has it as it is")
    if policy.exempts(call.tool, [*paths, *call.effect.opened]):
        return Unchanged("exempt by policy")
    if not call.is_known and (policy.exempt_tools or policy.exempt_paths):
        return Unchanged("its call is unknown, and may be exempt")
    is_secret = call.effect.shows_credentials or any(map(is_credential_path, paths))
    return CREDENTIALS if is_secret else None


class Sender:
    def __init__(
        self, pipeline: Pipeline, policy: Policy, records: Records, context: Context, keys: Keys
    ) -> None:
        self._pipeline = pipeline
        self._archive = pipeline.archive
        self._policy = policy
        self._records = records
        self._context = context
        self._keys = keys
        self.batch: Batch | None = None  # without one, each original is stored at once
        self._entries: dict[
            str, tuple[Record, SentResult]
        ] = {}  # in the store, and what each is for

    def renew(self) -> None:
        """Count all that is sent again as used, and put back whatever has been pruned."""
        with suppress(StoreError):
            for name in renew(self._archive.store, self._entries) if self._entries else ():
                record, sent = self._entries[name]
                if sent.view and name == sent.view.handle:
                    self._archive.keep(sent.original, sync=False)
                self._records.add(record.entries(sent.view))

    def send(
        self,
        result: Result,
        call: NumberedCall,
        *,
        is_first: bool,
        earlier: SentResult | None = None,
    ) -> SentResult:
        """Also tells the context, the same whether the history kept the original or our view.

        `earlier` is how the result was sent before a compaction. It stays so if it can.
        """
        is_entry = markers.COMPACTED.match(result.text) and len(result.text) < CEILING
        kept: View | None
        if earlier and earlier.result.effect is call.effect and earlier.result.is_first == is_first:
            kept = earlier.view
            original, arrival = earlier.original, earlier.result.renumbered(call)
        elif is_entry:
            kept, original = None, Original(result.text)
            arrival = ToolResult(call, _unread(original), result.failed, is_first)
        else:
            kept, stored = self._kept_view(result.text)
            call = _without_file(call) if _is_wrapped(stored or result, call.effect) else call
            original, document = _read(stored or _as_asked(result.text, call.effect), call.effect)
            arrival = ToolResult(call, document, result.failed, is_first)
        if call.caller is Caller.PROGRAM:
            self._context.lose_track(call)
        elif is_first:
            self._context.carry_out(arrival)
        if is_entry or call.effect.action is Action.OURS:
            sent = SentResult(original, OUR_OWN, arrival)
        elif len(original.text) < SMALL_RESULT and not original.text.startswith(
            markers.HEADER_START
        ):
            sent = SentResult(original, TOO_SMALL, arrival)
        else:
            sent = self._recorded(result, original, arrival, kept, earlier)
        if call.caller is not Caller.PROGRAM:
            unknown = (
                sent.outcome is OUR_OWN and not is_entry and call.effect.action is not Action.OURS
            )
            arrival = (
                ToolResult(call, _unread(original), result.failed, is_first) if unknown else arrival
            )
            self._context.receive(arrival, sent.view)
        return sent

    def _kept_view(self, text: str) -> tuple[View | None, Original | None]:
        with suppress(DistilError):
            if text.startswith(markers.HEADER_START) and (view := self._records.view(text)):
                return view, self._archive.original(view.handle)
        return None, None

    def _recorded(
        self,
        result: Result,
        original: Original,
        arrival: ToolResult,
        kept: View | None,
        earlier: SentResult | None,
    ) -> SentResult:
        key = self._keys.of(result, original.text, arrival.call)
        record: Record | None = None

        def settle() -> Outcome:
            nonlocal record
            record = None if self.batch and self.batch.has_view else self._records.find(key)
            was_sent = kept and record and record.view == kept.text
            if kept and (was_sent or self._still_holds(kept, arrival)):
                if earlier is None:
                    self._archive.renew(kept.handle)
                return kept
            if record and not kept and (outcome := self._as_before(record, original)):
                return outcome
            if earlier and not kept:
                return earlier.outcome
            return self._exemption(arrival, original) or self._afresh(original, arrival)

        outcome = guarded(settle)
        if isinstance(outcome, Unchanged) and outcome.fault:
            outcome = kept or self._capped(original, outcome)
        sent = SentResult(original, outcome, arrival)
        if outcome is not OUR_OWN:
            self._record(sent, key, record, is_fresh=not kept)
        return sent

    def _record(self, sent: SentResult, key: Key, record: Record | None, *, is_fresh: bool) -> None:
        """`record` is what the store had under the key."""
        view = sent.view
        if record is None or record.view != (view and view.text):
            record = new_record(key, view)
            if self.batch and view and is_fresh:
                self.batch.has_view = True
        entries = record.entries(view)
        is_new_view = record.view is not None and record.name == new_record(key, None).name
        self._keys.may_be_of_first_format &= not is_new_view
        (self.batch or self._records).add(entries)
        self._entries.update(
            dict.fromkeys([*entries, *([view.handle] if view else [])], (record, sent))
        )

    def _still_holds(self, view: View, arrival: ToolResult) -> bool:
        """Whether a view from another history refers only to what this one has too."""
        excerpts = decide(arrival, self._context, self._policy).excerpts if view.references else ()
        sound = {((first, last), why) for first, last, why in excerpts}
        return all((arrival.rows_at(address), why) in sound for address, _, why in view.references)

    def _as_before(self, record: Record, original: Original) -> Outcome | None:
        if record.view is None:
            return Unchanged("it was sent whole before")
        view = self._records.view(record.view) or _undescribed(record.view)
        # A view is never sent with a dead handle.
        missing = renew(self._archive.store, [view.handle])
        return None if missing and self._archive.keep(original) != view.handle else view

    def _exemption(self, arrival: ToolResult, original: Original) -> Unchanged | None:
        text = original.text
        if markers.HEADER.match(text):
            # After a prune, only its look tells a view that a history kept.
            largest = max(
                [CEILING, *self._policy.budgets.values(), *self._policy.tool_budgets.values()]
            )
            fits = self._policy.hide_nothing or self._pipeline.count_tokens(text) <= 1.2 * largest
            if fits or self._archive.is_ours(text):
                return OUR_OWN
        return is_private(self._policy, arrival, text)

    def _afresh(self, original: Original, arrival: ToolResult) -> Outcome:
        if not arrival.document.sections:
            reason = refusal(original.text) or "nothing that can be split into lines"
            return self._capped(original, Unchanged(reason))
        treatment = decide(arrival, self._context, self._policy)
        return self._pipeline.view(
            original, arrival.document, treatment, self.batch or self._archive
        )

    def _capped(self, original: Original, outcome: Outcome) -> Outcome:
        """The ceiling holds even for a text that nothing could be made of."""
        capped = (
            None if self._policy.hide_nothing else self._pipeline.capped(original.text, CEILING)
        )
        return capped or outcome


def _is_wrapped(result: Original | Result, effect: CallEffect) -> bool:
    """Whether a tool gave a file inside JSON of its own, which has other lines than the file."""
    text = result.text
    if not (effect.action is Action.READ and text.startswith(('{"', '[{"')) and not effect.command):
        return False
    is_source = language_of_path(effect.path) is not None
    return is_source and split_json_envelope(text) is None and top_level(text) is not None


def _without_file(call: NumberedCall) -> NumberedCall:
    effect = call.effect
    files, paths = tuple(effect.files), tuple(file.path for file in effect.files)
    return call._replace(
        effect=CallEffect(Action.OTHER, effect.identity, effect.texts, printed=files, opened=paths)
    )


def _as_asked(text: str, effect: CallEffect) -> Original:
    return Original(text, effect.first_line or 1, effect.wrapping)


def _read(original: Original, effect: CallEffect) -> tuple[Original, Document]:
    by_harness = effect.action is Action.READ and not effect.command
    with suppress(LimitError):
        if not refusal(original.text):
            return read(
                original,
                effect.path,
                effect.first_line if by_harness else None,
                is_file=effect.shows_file
                or effect.action is Action.EDIT
                or bool(effect.printed and effect.action is not Action.OTHER),
            )
    return original, _unread(original)


def _unread(original: Original) -> Document:
    return Document(original.text, [], ())


def _undescribed(text: str) -> View:
    """Of a view that release 0.1 recorded, only the text is known: any line may be hidden."""
    header = markers.HEADER.match(text)
    everything = Hidden(Address(1, OPEN_END, NOTICE), None, FOLDED)
    return View(text, header[1] if header else "", "text", None, None, (everything,), (), ())

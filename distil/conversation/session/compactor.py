"""Applies compactions to the outgoing history: those on record, and new ones when it is full.

It also writes the record that undoes each, and drops thinking whose signature no longer holds.
"""

from __future__ import annotations

from functools import lru_cache

from distil.conversation.compaction.compact import compact
from distil.conversation.compaction.items import Changes, Item, bound_reasoning, is_models
from distil.conversation.compaction.privacy import without_secrets
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.parts import BlockRole, Part, is_of
from distil.conversation.messages.sizes import tokens_of
from distil.conversation.policy import Policy
from distil.conversation.session import restoring
from distil.conversation.session.journal import Journal, versions
from distil.conversation.session.outgoing import Outgoing
from distil.conversation.session.request_log import Cut, RequestLog
from distil.pipeline import Pipeline
from distil.tokens import estimate_tokens

_BY_ESTIMATE = 0.92  # of the window is used; over many texts, the estimate's errors mostly cancel
_MOST_ROUNDS = 8  # Results that referred to folded ones grow again, so one cut may not be enough.


class Compactor:
    def __init__(
        self,
        pipeline: Pipeline,
        policy: Policy,
        journal: Journal,
        log: RequestLog,
        outgoing: Outgoing,
    ) -> None:
        self._accounts = pipeline.accounts
        self._count = pipeline.count_tokens
        self._count_again = lru_cache(maxsize=64)(self._count)  # for instructions, on every turn
        self._policy = policy
        self._journal = journal
        self._log = log
        self._outgoing = outgoing
        self.last_cut: str | None = None  # of those applied to the parts that the caller gave
        self._last_undo: restoring.Link = None
        self._systems: list[int] = []  # where system messages stood after that compaction
        self._was_sent = False  # the request that the latest step answers
        self._has_stray_reasoning = False  # that was signed for some other request

    def rebase_on_sent(self) -> None:
        """The caller has kept what was sent, so its history needs none of the cuts so far."""
        self.last_cut = None

    def adopt(self, parsed: ParsedMessages) -> None:
        """The caller gives a history that another session compacted."""
        possible = restoring.possible_undos(parsed)
        found = restoring.latest_undo(possible, self._journal)
        self._last_undo = found if found or self._journal.can_read else possible
        self._systems = restoring.later_system_messages(parsed)

    def tokens(self, parsed: ParsedMessages) -> int:
        """Of the request so far, with its system messages."""
        end = parsed.messages_before(len(self._outgoing.given))
        instructions = (part for part, place in parsed.instructions if int(place[0]) < end)
        fixed = sum(tokens_of(part, self._count_again) for part in instructions)
        return fixed + self._outgoing.tokens(self._count)

    def check_reasoning(self, part: Part, *, follows_record: bool) -> None:
        """After a compaction, mark signed thinking for removal unless its request is on record."""
        if self.last_cut:
            if is_models(part) and not is_models(self._outgoing.items[-1].part):
                self._was_sent = follows_record or self._was_sent_by_first_format()
            is_thinking = is_of(part, BlockRole.BOUND_REASONING)
            self._has_stray_reasoning |= is_thinking and not (self._was_sent or follows_record)

    def fit(self, parsed: ParsedMessages, window: int, *, is_last: bool) -> None:
        """Make the history fit, at a point where the caller could have sent it."""
        for _ in range(_MOST_ROUNDS):
            if not (stored := self._log.first_format_cut(self._sent_hash, window, self._policy)):
                break
            self._record(parsed, Cut(self.last_cut, len(self._outgoing.given), *stored))
        limit = window * (_BY_ESTIMATE if self._count is estimate_tokens else 1)
        before = tokens = self.tokens(parsed)
        if tokens <= limit or (not is_last and self._was_sent_by_first_format()):
            return
        last_cut = self.last_cut
        for rounds in range(_MOST_ROUNDS):
            items, handle_of = self._outgoing.items, self._journal.handle_of
            plan = compact(items, tokens, limit, self._policy, self._count, handle_of)
            if not plan.changes:
                break
            handles = [self._journal.keep(original) for original in plan.originals]
            for key, value in plan.records.items():
                self._journal.put(key, value)
            self._cut(parsed, plan.changes, [*handles, *plan.records])
            tokens = self.tokens(parsed)
            if tokens <= limit and (rounds or tokens <= (plan.goal + limit) / 2):
                break
        if self.last_cut != last_cut:
            self._accounts.compaction(before, tokens)

    def drop_stray_reasoning(self, parsed: ParsedMessages) -> None:
        if self._has_stray_reasoning:
            self._cut(parsed, dict.fromkeys(bound_reasoning(self._outgoing.items)), [])

    def apply(self, parsed: ParsedMessages, cut: Cut, *, is_new: bool = False) -> None:
        outgoing = self._outgoing
        items, messages = outgoing.items, outgoing.messages(parsed)
        changes = cut.changes(items)
        after = outgoing.change(parsed, changes)
        self.last_cut, self._was_sent, self._has_stray_reasoning = cut.key, False, False
        key = restoring.undo_key(after, outgoing.hashes, len(outgoing.items))
        if not is_new and (known := versions(self._journal, key)):
            self._last_undo = list(known)[-1]
        elif parsed.form.is_json(messages):
            record = self._undo_record(ParsedMessages(messages, parsed.form), items, changes)
            self._last_undo = self._journal.append(key, record)
        self._systems = restoring.later_system_messages(after)

    def _undo_record(self, before: ParsedMessages, items: list[Item], changes: Changes) -> bytes:
        """For the changes that have just been applied to these messages and their items."""
        safe = ((n, without_secrets(items, n)) for n in changes)
        storable = {n: item.part for n, item in safe if item is not items[n]}
        # A view that referred to what went has changed too.
        stayed = (n for n in range(len(items)) if changes.get(n, items[n]) is not None)
        pairs = zip(stayed, self._outgoing.items)
        remade = {n: now.part for n, now in pairs if now.part != items[n].part}
        systems = restoring.later_system_messages(before)
        is_in_step = all(now == then for now, then in zip(systems, self._systems))
        previous = self._last_undo if is_in_step else None
        return restoring.undo_record(before, {**changes, **remade}, storable, previous)

    def _cut(self, parsed: ParsedMessages, changes: Changes, stored: list[str]) -> None:
        self._record(parsed, Cut.of(self.last_cut, len(self._outgoing.given), changes, stored))

    def _record(self, parsed: ParsedMessages, cut: Cut) -> None:
        self._journal.put(cut.key, cut.record)
        self.apply(parsed, cut, is_new=True)

    @property
    def _sent_hash(self) -> str:
        return self._outgoing.hashes.hash_of(len(self._outgoing.items))

    def _was_sent_by_first_format(self) -> bool:
        return self._log.has_first_format_request(self._sent_hash)

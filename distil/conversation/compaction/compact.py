"""Plans one compaction: what to fold, and how far. It is a pure function of the items."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from math import inf
from typing import NamedTuple

from distil.conversation.calls.effect import Action
from distil.conversation.compaction import entries, stretches
from distil.conversation.compaction.items import Changes, Item, bound_reasoning, is_models
from distil.conversation.compaction.outlines import Outliner
from distil.conversation.compaction.privacy import without_secrets
from distil.conversation.compaction.ranking import staleness
from distil.conversation.compaction.steps import Step, older_tokens, steps_of
from distil.conversation.messages.parts import BlockRole, Call, Other, Part, Result, Said
from distil.conversation.messages.providers.fields import field
from distil.conversation.messages.sizes import tokens_of
from distil.conversation.policy import Policy
from distil.unwrap.document import Original
from distil.values import TokenCounter

_KEPT_SHARE = 0.6  # of the room that can be freed, what a compaction leaves in use
_PINNED_SHARE = 0.25  # of the window, up to which what has credentials stays
RECENT_STEPS = 3  # these are folded only if the request cannot fit otherwise; the last, never
_SMALLEST = 60  # tokens of a part that is worth an entry
_BARE_ENTRY = 15  # tokens, about
_USUAL = 500  # tokens; a larger part goes sooner, since less of it is needed again
_BY_SIZE = 0.6
# An early fold is skipped if that keeps so many tokens cached for each one that it would free.
_WORTH_A_REWRITE = 1.5
_LONGEST_INDEX = 4000  # characters
_SHORTEST_STRETCH = 4  # steps


class Stage(Enum):
    OUTLINE = auto()
    LINE = auto()
    STRETCH = auto()
    BARE = auto()  # the last resort, with not even an opening line


# For these, a part must be so many times staler than for an outline.
_DELAYS = {Stage.LINE: 25, Stage.STRETCH: 60}


class _Move(NamedTuple):
    urgency: float
    stage: Stage
    step: Step
    item: int


class _Pass(NamedTuple):
    older: float  # tokens freed, up to which older steps are folded
    recent: float
    spares_head: bool = False
    is_last_resort: bool = False


class Plan(NamedTuple):
    changes: Changes
    originals: list[Original]  # that the new entries' handles must lead to
    records: dict[str, bytes]
    goal: float  # tokens of the request, which it aimed for


def compact(
    items: Sequence[Item],
    tokens: int,
    limit: float,
    policy: Policy,
    count: TokenCounter,
    handle_of: Callable[[Original], str],
) -> Plan:
    """Shrink a request of so many `tokens`, counting its system prompt, to well under `limit`."""
    fixed = tokens - older_tokens(items)
    goal = fixed + _KEPT_SHARE * max(0, limit - fixed)
    storable = [without_secrets(items, index) for index in range(len(items))]
    secret = {n for n, item in enumerate(items) if storable[n] is not item}

    def attempt(pinned: set[int]) -> _Compaction:
        steps = steps_of(storable, policy, pinned)
        compaction = _Compaction(storable, steps, handle_of, count, limit)
        compaction.free(tokens - goal, tokens - limit)
        return compaction

    # A secret that is folded is gone for good, so that happens only if the window needs its room.
    are_few = sum(items[index].tokens for index in secret) <= _PINNED_SHARE * limit
    best = attempt(secret if are_few else set())
    if secret and best.freed() < tokens - limit:
        other = attempt(set())
        other.fold_in_last_step(secret, tokens - limit)
        best = other if other.freed() >= tokens - limit else best
    return best.plan(goal, needed=tokens - limit)


class _Compaction:
    def __init__(
        self,
        items: Sequence[Item],
        steps: Sequence[Step],
        handle_of: Callable[[Original], str],
        count: TokenCounter,
        limit: float,
    ) -> None:
        self._items = items
        self._steps = steps
        self._handle_of = handle_of
        self._count = count
        self._longest_index = int(min(_LONGEST_INDEX, limit / 3))
        self._start()

    def _start(self) -> None:
        self._outliner = Outliner(self._items, self._steps)
        self._tokens = [item.tokens for item in self._items]
        self._changes: Changes = {}
        self._collapsing: set[Step] = set()
        self._entries = {n: item.entry for n, item in enumerate(self._items) if item.entry}
        self._originals: dict[str, Original] = {}
        self._records: dict[str, bytes] = {}
        for index in bound_reasoning(self._items):
            self._set(index, None)

    def free(self, wanted: float, needed: float) -> None:
        """Free `wanted` tokens from older steps, or else `needed` from any but the last."""
        moves = sorted(
            self._moves(), key=lambda move: (move.step.age < RECENT_STEPS, -move.urgency)
        )
        # A stretch may free less than it promised, so it is tried again with more.
        passes = (
            _Pass(wanted, needed, spares_head=True),
            _Pass(2 * wanted, 0),
            _Pass(inf, 0, is_last_resort=True),
            _Pass(inf, inf, is_last_resort=True),
        )
        for attempt in passes:
            freed = self.freed()
            for move in moves:
                if freed >= (attempt.recent if move.step.age < RECENT_STEPS else attempt.older):
                    break
                freed += self._make(move)
            if attempt.spares_head:
                self._spare_the_head(freed - needed)
            self._collapse(is_last_resort=attempt.is_last_resort or freed < wanted)
            if attempt.is_last_resort:
                self._fold_all_that_is_left(wanted)
            if self.freed() >= needed or attempt is passes[-1]:
                break
            self._start()

    def fold_in_last_step(self, indexes: set[int], needed: float) -> None:
        """Credentials go out whole where other text would have a view, and so may not fit."""
        for index in self._steps[-1].open if self._steps else ():
            if index in indexes and self._items[index].sent and self.freed() < needed:
                self._fold(index, Stage.OUTLINE)

    def plan(self, goal: float, needed: float) -> Plan:
        """To drop the thinking alone is worth it only if the request then fits."""
        has_folded = len(self._changes) > len(bound_reasoning(self._items))
        changes = self._changes if has_folded or self.freed() >= needed > 0 else {}
        return Plan(changes, list(self._originals.values()), self._records, goal)

    def _keep(self, original: Original) -> str:
        handle = self._handle_of(original)
        self._originals[handle] = original
        return handle

    def _set(self, index: int, new: Part | None) -> None:
        self._changes[index] = new
        self._tokens[index] = 0 if new is None else tokens_of(new, self._count)

    def freed(self) -> int:
        return sum(item.tokens for item in self._items) - sum(self._tokens)

    def _fold_all_that_is_left(self, wanted: float) -> None:
        """Until enough is freed, fold even small parts, and shorten each index to its handle."""
        freed = self.freed()
        for index in (index for step in self._steps[:-1] for index in step.open):
            entry = self._entries.get(index)
            if freed >= wanted:
                break
            if entry and entry.summary and self._tokens[index]:
                bare = Result(None, stretches.bare(entry.handle, entry.summary))
                if tokens_of(bare, self._count) >= self._tokens[index]:
                    continue
                freed += self._tokens[index]
                self._set(index, bare)
                freed -= self._tokens[index]
            elif index not in self._changes and self._tokens[index] > _BARE_ENTRY:
                freed += self._fold(index, Stage.BARE)

    def _spare_the_head(self, slack: float) -> None:
        """All below the first change is paid for again, so a small early one is not worth it."""
        first = min(self._changes, default=0)
        ends = [step.own[0] for step in self._collapsing] + bound_reasoning(self._items)
        best, end, cached, unfreed = 0.0, first, 0, 0
        for index in range(first, min(ends, default=len(self._items))):
            if index in self._changes:
                worth = cached - _WORTH_A_REWRITE * unfreed
                if worth > best and unfreed < slack / 2:
                    best, end = worth, index
                unfreed += self._items[index].tokens - self._tokens[index]
            cached += self._tokens[index]
        for index in range(first, end):
            self._changes.pop(index, None)
            self._tokens[index] = self._items[index].tokens

    def _moves(self) -> Iterator[_Move]:
        stale, dead = staleness(self._items, self._steps)
        for step in self._steps[:-1]:
            for index in (index for index in step.open if self._tokens[index] >= _SMALLEST):
                urgency = stale[index] * (self._tokens[index] / _USUAL) ** _BY_SIZE
                sent = self._items[index].sent
                if sent and index not in dead:
                    # In an expansion's outline, markers would not have the file's line numbers.
                    is_ours = sent.result.effect.action is Action.OURS
                    if not (is_ours or self._items[index].entry):
                        yield _Move(urgency, Stage.OUTLINE, step, index)
                    urgency = stale[index] / _DELAYS[Stage.LINE]
                yield _Move(urgency, Stage.LINE, step, index)
            if step.can_go:
                large = (stale[index] for index in step.own if self._tokens[index] >= _SMALLEST)
                urgency = min([step.age, *(2 * value for value in large)]) / _DELAYS[Stage.STRETCH]
                yield _Move(urgency, Stage.STRETCH, step, step.own[0])

    def _make(self, move: _Move) -> int:
        """Returns the tokens freed."""
        if move.step in self._collapsing:
            return 0
        if move.stage is Stage.STRETCH:
            self._collapsing.add(move.step)
            return sum(self._tokens[index] for index in move.step.own)
        freed = self._fold(move.item, move.stage)
        # An edit's echo may refer to the text of its call.
        asked = self._items[move.item].asked
        for index in move.step.open if asked and freed else ():
            sent = self._items[index].sent
            if sent and asked and sent.result.call.number == asked.number and sent.view:
                freed += self._fold(index, Stage.LINE)
        return freed

    def _fold(self, index: int, stage: Stage) -> int:
        new = self._folded(self._items[index], stage)
        freed = self._tokens[index] - tokens_of(new, self._count)
        if freed <= 0:
            return 0
        self._changes[index] = new
        self._tokens[index] -= freed
        return freed

    def _folded(self, item: Item, stage: Stage) -> Part:
        part, keep = item.part, self._keep
        if isinstance(part, Result) and item.sent:
            if item.entry:
                return part if item.entry.summary else part._replace(text=item.entry.line)
            if stage is not Stage.OUTLINE:
                return part._replace(text=entries.one_line(item.sent, keep))
            lines = [entries.one_line(item.sent, keep), *self._outliner.outline(item.sent)]
            return part._replace(text="\n".join(lines))
        if isinstance(part, Call):
            return part._replace(arguments=entries.for_arguments(part.arguments, keep))
        if isinstance(part, Said) and not entries.is_entry(part.text):
            fold = entries.stored if stage is Stage.BARE else entries.for_words
            return part._replace(text=fold(part.text, keep))
        if isinstance(part, Other) and isinstance(part.value, str) and entries.is_entry(part.value):
            return part
        if isinstance(part, Other) and (
            part.role is BlockRole.TOOLS or isinstance(part.value, str)
        ):
            return Result(None, entries.for_block(part, keep))
        return part

    def _collapse(self, *, is_last_resort: bool) -> None:
        for stretch in self._stretches():
            edges = (self._items[index].entry for index in stretch[0].own + stretch[-1].own)
            has_index = any(entry and entry.summary for entry in edges)
            if len(stretch) >= (2 if is_last_resort or has_index else _SHORTEST_STRETCH):
                self._collapse_into_one(stretch)
            else:
                for step in stretch:
                    self._fold_to_lines(step)

    def _fold_to_lines(self, step: Step) -> None:
        for index in step.open:
            if self._tokens[index] >= _SMALLEST:
                self._fold(index, Stage.LINE)

    def _stretches(self) -> Iterator[list[Step]]:
        """The user's words stay between the steps that they were between."""
        for collapses, group in groupby(self._steps, self._collapsing.__contains__):
            stretch: list[Step] = []
            for step in group if collapses else ():
                stretch.append(step)
                if step.meets_user:
                    yield stretch
                    stretch = []
            yield from [stretch] if stretch else []

    def _collapse_into_one(self, stretch: list[Step]) -> None:
        """Keep one of its tool calls, and put the index in place of that call's result."""
        slots = {
            step: index
            for step in stretch
            for index in reversed(step.open)
            if not is_models(self._items[index].part)
        }

        def beside_slot(step: Step) -> int:
            return sum(self._tokens[index] for index in step.own if index != slots[step])

        carrier = min(slots, key=beside_slot, default=None)
        slot = slots[carrier] if carrier else self._lone_item(stretch)
        if slot is None:
            return
        steps = [[self._items[index] for index in step.own] for step in stretch]
        before = sum(item.tokens for step in steps for item in step)
        collapsed = stretches.collapsed(steps, self._keep, min(self._longest_index, before))
        self._records.update(collapsed.records)
        index = Result(None, collapsed.text)
        if carrier:
            self._fold_to_lines(carrier)
        if tokens_of(index, self._count) + (beside_slot(carrier) if carrier else 0) < before:
            for gone in (at for step in stretch if step is not carrier for at in step.own):
                self._set(gone, None)
            self._set(slot, index)
            self._entries[slot] = collapsed.entry

    def _lone_item(self, stretch: list[Step]) -> int | None:
        """If no result can hold the index, as screenshots cannot, it replaces an OpenAI call."""
        for index in stretch[0].own:
            part = self._items[index].part
            is_item = isinstance(part, Other) and field(part.value, "type") and is_models(part)
            if is_item and not self._items[index].has_place:
                return index
        return None

"""Groups a history's items into steps, and says what may be done with each."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from distil.conversation.compaction.items import Item, is_models, is_users
from distil.conversation.messages.parts import (
    BlockRole,
    Call,
    Caller,
    Landmark,
    is_of,
)
from distil.conversation.policy import Policy
from distil.conversation.seen.decide import exemption


@dataclass(eq=False)
class Step:
    """A turn of the model, and the results that answer it. Each list holds indexes of items."""

    age: int = 0  # steps since
    own: list[int] = field(default_factory=list)
    open: list[int] = field(default_factory=list)  # those that may be folded
    can_go: bool = True  # whole, leaving a history that providers accept
    meets_user: bool = False  # the user speaks before the next step


def steps_of(items: Sequence[Item], policy: Policy, pinned: Container[int]) -> list[Step]:
    """Exempt items stay as they are, and so do those whose indexes are `pinned`."""
    steps = [_step(items, group, policy, pinned) for group in _groups(items)]
    owner = {
        asked.number: step for step in steps for index in step.own if (asked := items[index].asked)
    }
    for number, step in enumerate(steps):
        step.age = len(steps) - 1 - number
        for sent in filter(None, (items[index].sent for index in step.own)):
            caller = owner.get(sent.result.call.number, step)
            if caller is not step:  # a late result and its call stay together
                caller.can_go = step.can_go = False
            if sent.result.call.caller is Caller.PROGRAM:  # which ends in the next step
                for following in steps[number + 1 : number + 2]:
                    following.can_go = False
    return steps


def older_tokens(items: Sequence[Item]) -> int:
    """Of the steps before the last."""
    older = (items[index] for group in list(_groups(items))[:-1] for index in group)
    return sum(item.tokens for item in older if not is_users(item.part))


def _groups(items: Sequence[Item]) -> Iterator[range]:
    starts = [
        index
        for index, item in enumerate(items)
        if is_models(item.part) and not (index and is_models(items[index - 1].part))
    ]
    return map(range, starts, [*starts[1:], len(items)])


def _step(items: Sequence[Item], group: range, policy: Policy, pinned: Container[int]) -> Step:
    step = Step(own=[index for index in group if not is_users(items[index].part)])
    parts = [items[index].part for index in step.own]
    step.meets_user = len(step.own) < len(group)
    shares_message = any(
        not items[index].opens_message
        and is_users(items[index].part) != is_users(items[index - 1].part)
        for index in group[1:]
    )
    # A provider that runs a tool itself puts several steps in one message.
    edges = (items[index] for index in (group.start, group.stop) if index < len(items))
    shares_message |= not all(item.opens_message for item in edges)
    private = [index for index in step.own if _is_exempt(items[index], policy)]
    if any(items[index].asked for index in private):  # a block does not say which call it answers
        private += [index for index in step.own if is_of(items[index].part, BlockRole.TOOLS)]
    private += [index for index in step.own if index in pinned]
    is_signed = any(is_of(part, BlockRole.SIGNATURE) for part in parts)
    step.open = [
        index
        for index in step.own
        if items[index].has_place
        and index not in private
        and not (is_signed and isinstance(items[index].part, Call))
    ]
    is_answered = not is_models(parts[-1])
    step.can_go = is_answered and not (
        shares_message or private or any(part is Landmark.COMPACTION for part in parts)
    )
    return step


def _is_exempt(item: Item, policy: Policy) -> bool:
    if item.sent:
        result = item.sent.result
        return not item.sent.view and exemption(policy, result.call, result.paths) is not None
    return bool(item.asked and exemption(policy, item.asked, item.asked.effect.paths))

"""Takes the credentials out of an item, since what a compaction removes is stored."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from distil.conversation.calls.effect import CallEffect
from distil.conversation.compaction.entries import media_in, with_strings
from distil.conversation.compaction.items import Item
from distil.conversation.messages.parts import BlockRole, Call, Other, Result, Said
from distil.conversation.messages.providers.fields import as_json
from distil.conversation.messages.sizes import spelled
from distil.credentials.files import Exposure, is_credential_path
from distil.credentials.withholding import Secrets, withhold


def without_secrets(items: Sequence[Item], index: int) -> Item:
    """The item at that index itself, if it has none."""
    item = items[index]
    part, sent = item.part, item.sent
    if isinstance(part, Result) and sent and sent.storable_text != sent.text:
        text = sent.storable_text
        return item._replace(part=part._replace(text=text), sent=sent._replace(text=text))
    if isinstance(part, Said) and (withheld := withhold(part.text)).secrets:
        return item._replace(part=part._replace(text=withheld.text))
    if isinstance(part, Call) and item.asked:
        effect = item.asked.effect
        # A value may be known as a secret only by its key, as in {"env": {"API_KEY": ...}}.
        by_keys = withhold(spelled(part.arguments)).secrets
        in_call = partial(_in_call, effect=effect, by_keys=by_keys)
        texts = tuple((key, in_call(text)) for key, text in effect.texts)
        if by_keys or texts != effect.texts:
            safe = effect._replace(texts=texts, command=in_call(effect.command))
            arguments = with_strings(as_json(part.arguments), lambda text, _: in_call(text))
            call = part._replace(arguments=arguments)
            return item._replace(part=call, asked=item.asked._replace(effect=safe))
    if isinstance(part, Other) and part.value is not None and not media_in(part):
        text = spelled(as_json(part.value))
        exposure = _exposure_above(items, index) if part.role is BlockRole.TOOLS else Exposure.NONE
        if (withheld := withhold(text, exposure)).secrets:
            return item._replace(part=Other(part.role, withheld.text))
    return item


def _exposure_above(items: Sequence[Item], index: int) -> Exposure:
    """A block does not say which call it answers, so any call of its step counts."""
    has_met_calls = False
    for above in range(index - 1, -1, -1):
        asked = items[above].asked
        if asked and asked.effect.exposure is not Exposure.NONE:
            return Exposure.ALL
        if has_met_calls and not asked:
            break
        has_met_calls = asked is not None
    return Exposure.NONE


def _in_call(text: str, effect: CallEffect, by_keys: Secrets) -> str:
    text = next((placeholder for placeholder, value in by_keys.items() if value == text), text)
    writes_one = any(file and is_credential_path(file.path) for file, _ in effect.changes)
    is_content = writes_one and text != effect.path
    return withhold(text, Exposure.ALL if is_content else Exposure.NONE).text

"""The key of each result's record: a hash of the policy and of all that came before it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.messages.parts import Call, Result
from distil.conversation.policy import Policy
from distil.core.archive import fingerprint, to_bytes
from distil.kinds.kind import Kind
from distil.patterns import regex

# Release 0.1 kept its records under these fields alone, spelled as below.
_FIRST_FIELDS = (
    "exempt_tools", "exempt_paths", "force_tools", "force_paths", "budgets", "hide_nothing",
    "keep_line_numbers",
)  # fmt: skip
_RANDOM_ID = regex(r"[0-9A-Za-z]{12}")


class Keys:
    def __init__(self, policy: Policy, kinds: Sequence[Kind]) -> None:
        first = ", ".join(f"{name}={getattr(policy, name)!r}" for name in _FIRST_FIELDS)
        self._chain = f"Policy({first})"
        self._identities: dict[str, str] = {}
        self._may_be_of_first_format = True
        # A field counts only where it is set, so that adding one orphans no record.
        later = [field for field in dataclasses.fields(policy) if field.name not in _FIRST_FIELDS]
        values = {field.name: (getattr(policy, field.name), _default(field)) for field in later}
        changed = [f"{name}={value!r}" for name, (value, usual) in values.items() if value != usual]
        self._more = _hash(*changed, *(kind.name for kind in kinds))
        self.settings = _hash(self._chain, self._more)

    def leave_first_format(self) -> None:
        """A later release made one of this history's views, so 0.1 has no more records of it."""
        self._may_be_of_first_format = False

    def extend(self, *parts: str) -> None:
        """Make all later keys depend on these texts."""
        self._chain = _hash(self._chain, *parts)

    def note(self, *parts: str) -> None:
        """As `extend`, for what the keys of release 0.1 did not depend on."""
        self._more = _hash(self._more, *parts)

    def called(self, call: Call, asked: NumberedCall) -> None:
        self._identities[str(call.id)] = asked.effect.identity
        self.extend(asked.effect.identity)
        self.note(asked.caller.name)

    def of_event(self, result: Result) -> str:
        """A provider's ids tell results apart even in a history that has been trimmed."""
        if isinstance(result.call_id, str) and _RANDOM_ID.search(result.call_id):
            return _hash(result.call_id, str(result.block))
        return _hash(self._chain, self._more)

    def of(self, result: Result, text: str, asked: NumberedCall) -> list[str]:
        """Where a result's record may be. A new record goes under the last."""
        first = _hash(self._chain, self._identities.get(str(result.call_id), ""), text)
        facts = str(asked.number), str(result.failed), result.caller.name
        current = f"result:{_hash(first, self._more, *facts)}"
        return [f"sent:{first}", current] if self._may_be_of_first_format else [current]


def _default(field: dataclasses.Field[object]) -> object:
    return (
        field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    )


def _hash(*parts: str) -> str:
    return fingerprint(b"\xff".join(map(to_bytes, parts)))

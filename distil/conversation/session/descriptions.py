"""A `View`, less its text, as JSON: so that it is the same in another process."""

from __future__ import annotations

import json
from typing import Any

from distil.markers import Address
from distil.view import Folded, Hidden, Loss, Named, Shown, Source, View, Why, Written


def describe(view: View) -> bytes:
    facts = view._asdict()
    facts["hidden"] = [(address, name, _spelled(why)) for address, name, why in view.hidden]
    del facts["text"]
    return json.dumps(facts).encode()


def described(text: str, description: bytes) -> View:
    facts = json.loads(description)
    hidden = tuple(Hidden(Address(*at), name, _why(why)) for at, name, why in facts["hidden"])
    losses = tuple(Loss(*loss) for loss in facts["losses"])
    verbatim = tuple((first, last) for first, last in facts["verbatim_lines"])
    about = facts["handle"], facts["kind"], facts["language"], facts["parser"]
    return View(text, *about, hidden, losses, verbatim)


def _spelled(why: Why) -> dict[str, Any]:
    if isinstance(why, Folded):
        return {"folded": why.tally}
    source = why.source
    where = source.name if isinstance(source, Source) else (source.name, source.lines)
    return {"written": isinstance(why, Written), "source": where, "lines": why.lines}


def _why(spelled: dict[str, Any]) -> Why:
    if "folded" in spelled:
        return Folded(spelled["folded"])
    where, lines = spelled["source"], spelled["lines"]
    source = Source[where] if isinstance(where, str) else _named(*where)
    return (Written if spelled["written"] else Shown)(source, Address(*lines) if lines else None)


def _named(name: str | int, lines: Any) -> Named:
    """Format 1 has a count of calls and a file here. No new view equals such a one."""
    return Named(str(name), Address(*lines) if isinstance(lines, list) else None)

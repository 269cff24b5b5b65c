"""The records by which a result is sent the same again, in any process and by any later release.

`result:KEY` has the view's text, and is empty if the result went out whole. `shown:HASH` describes
the view that has that text, for a caller who keeps views in its history.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from distil import markers
from distil.conversation.session.journal import Journal
from distil.core.archive import Reader, description_key, from_bytes, to_bytes
from distil.credentials.withholding import NO_SECRETS, SecretPlace, Secrets, taken_out
from distil.markers import OPEN_END, Address
from distil.unwrap.document import NOTICE
from distil.view import FOLDED, Folded, Hidden, Loss, Named, Shown, Source, View, Why, Written


class Record(NamedTuple):
    key: str
    view_text: str | None  # None if the result went out whole


class KnownView(NamedTuple):
    """A view with placeholders, and the secrets that stood in their places when it was sent."""

    view: View
    secrets: Secrets = NO_SECRETS


def find_record(journal: Journal, keys: list[str]) -> Record | None:
    for key in keys:
        if (found := journal.get(key)) is not None:
            return Record(key, from_bytes(found) or None)
    return next((Record(key, None) for key in keys if journal.recall_note(key)), None)


def put_record(journal: Journal, record: Record) -> None:
    journal.put(record.key, to_bytes(record.view_text or ""))


def describe(journal: Journal, view: View, sent: str, places: list[SecretPlace]) -> None:
    """`sent` is the view with its secrets put back, at these places."""
    facts = view._asdict()
    facts["hidden"] = [(address, name, _spelled(why)) for address, name, why in view.hidden]
    del facts["text"]
    journal.put(description_key(view.text), json.dumps(facts).encode())
    if places:
        journal.put(description_key(sent), json.dumps({**facts, "secrets": places}).encode())


def view_with_text(source: Reader, text: str) -> KnownView | None:
    """None unless a conversation has sent this very text as a view."""
    description = text.startswith(markers.HEADER_START) and source.get(description_key(text))
    if not description:
        return None
    facts = json.loads(description)
    storable, secrets = taken_out(text, facts.get("secrets", []))
    hidden = tuple(Hidden(Address(*at), name, _why(why)) for at, name, why in facts["hidden"])
    losses = tuple(Loss(*loss) for loss in facts["losses"])
    verbatim = tuple((first, last) for first, last in facts["verbatim_lines"])
    about = facts["handle"], facts["kind"], facts["language"], facts["parser"]
    return KnownView(View(storable, *about, hidden, losses, verbatim), secrets)


def recorded_view(journal: Journal, text: str) -> View:
    """Release 0.1 recorded only a view's text, so any line of such a one may be hidden."""
    if known := view_with_text(journal, text):
        return known.view
    header = markers.HEADER.match(text)
    everything = Hidden(Address(1, OPEN_END, NOTICE), None, FOLDED)
    return View(text, header[1] if header else "", "text", None, None, (everything,), (), ())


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

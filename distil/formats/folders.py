"""Says a long folder once, where paths in it follow one another, as in a traceback."""

from __future__ import annotations

from distil.markers import FOLDER_ABOVE
from distil.patterns import regex
from distil.spans import Draft, Plan, Span

_FOLDER = regex(r"/(?<![\w./~:-]/)(?:[\w.@+-]{1,100}/){1,40}")
_SHORTEST_FOLDER = 32
_LEAST_SAVED = 48  # characters; the header's note costs some


def with_folders_once(text: str, plan: Plan, named: str = "") -> Plan:
    """Applies only where the plan changes nothing, so that the folder above is surely in view.

    `named` is a path that the reader has just seen, such as the call's own.
    """

    def draft(allowance: int) -> Draft:
        found = plan.draft(allowance)
        if found.spans:
            return found
        spans, above = [], named[: named.rfind("/") + 1]
        for folder in _FOLDER.finditer(text):
            if len(above) >= _SHORTEST_FOLDER and folder[0] == above:
                spans.append(Span(*folder.span(), "\u2026/"))
            above = folder[0]
        saved = sum(span.end - span.start for span in spans)
        return Draft(spans, (FOLDER_ABOVE,)) if saved >= _LEAST_SAVED else found

    return plan._replace(draft=draft)

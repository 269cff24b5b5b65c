"""Briefer spellings of output: a long folder or qualifier said once."""

from __future__ import annotations

import re
import string

from distil.patterns import regex
from distil.ranges import Range, gaps
from distil.spans import Draft, Span
from distil.structure.verdicts import LONGEST_READ, verdict_of
from distil.view import Loss

_LAST_FOLDER = Loss("\u2026/ = last folder named", keeps_lines=True)
_LAST_QUALIFIER = Loss("\u2026. = last dotted name's qualifier", keeps_lines=True)
_OF_THE_CALL = Loss("\u2026/ = the call's folder", keeps_lines=True)
_FOLDER = regex(r"/(?:[\w.@+-]{1,100}/){1,40}")
_NAME = string.ascii_letters + string.digits + "_-@+"
_QUALIFIER = regex(r"\.(?:[A-Za-z_]\w{0,80}\.){2,30}(?=[A-Za-z_]\w*(?![\w/]))")
_OTHER_FOLDER = regex(r"[/\\]")
_OTHER_QUALIFIER = regex(r"[A-Za-z]\.[A-Za-z_]\w*\.[A-Za-z_]")
_AS_IT_IS = Draft()
_SHORTEST = 32  # characters of a folder or a qualifier
_LEAST_SAVED = 48  # characters; the header's note costs some


def shortened(text: str, base: Draft = _AS_IT_IS) -> Draft:
    """Adds to a draft, and looks only at what that shows."""
    shown = list(gaps((span[:2] for span in base.spans if span.why), 0, len(text)))
    drafts = [base]
    if text.count("/") >= 6:
        drafts.append(_said_once(text, shown, _FOLDER, _OTHER_FOLDER, _LAST_FOLDER))
    if text.count(".") >= 12:
        drafts.append(_said_once(text, shown, _QUALIFIER, _OTHER_QUALIFIER, _LAST_QUALIFIER))
    return _merged(drafts)


def _merged(drafts: list[Draft]) -> Draft:
    spans: list[Span] = []
    for span in sorted(
        (s for draft in drafts for s in draft.spans), key=lambda s: (s.start, -s.end)
    ):
        if not spans or spans[-1].end <= span.start:
            spans.append(span)
    return Draft(spans, tuple(loss for draft in drafts for loss in draft.losses))


def _said_once(
    text: str, shown: list[Range], prefix: re.Pattern[str], other: re.Pattern[str], loss: Loss
) -> Draft:
    spans, above, done = [], "", 0
    for found in (found for stretch in shown for found in prefix.finditer(text, *stretch)):
        start = max(done, found.start() - 100)
        start += len(text[start : found.start()].rstrip(_NAME))  # the pattern skips the first name
        whole = text[start : found.end()]
        is_alone = text[start - 1 : start] not in ("/", "\\", ":", "~", ".")
        # Any other in between, however it is spelled, would be the last one named.
        is_again = above and whole.startswith(above) and not other.search(text, done, start)
        # An error is searched for, and quoted, as it was printed.
        if is_alone and is_again and not _is_in_a_failure(text, start):
            spans.append(Span(start, start + len(above), "\u2026" + above[-1]))
        above, done = whole if len(whole) >= _SHORTEST else "", found.end()
    return _if_worth_it(spans, loss)


def _is_in_a_failure(text: str, position: int) -> bool:
    start = text.rfind("\n", max(0, position - LONGEST_READ), position) + 1
    line = text[start : start + LONGEST_READ].partition("\n")[0]
    return position - start < LONGEST_READ and verdict_of(line).is_failure


def without_folder_of(path: str, text: str, base: Draft) -> Draft:
    """For a harness's notice, which repeats the path of the call."""
    named = path[: path.rfind("/") + 1]
    found = _FOLDER.finditer(text) if len(named) >= _SHORTEST else ()
    spans = [
        Span(*folder.span(), "\u2026/")
        for folder in found
        if folder[0] == named and not any(s.start <= folder.start() < s.end for s in base.spans)
    ]
    return _merged([base, _if_worth_it(spans, _OF_THE_CALL)])


def _if_worth_it(spans: list[Span], loss: Loss) -> Draft:
    saved = sum(span.end - span.start for span in spans)
    return Draft(spans, (loss,)) if saved >= _LEAST_SAVED else Draft()

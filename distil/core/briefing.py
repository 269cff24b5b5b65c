"""Spells an expansion as briefly as a view, for the agent's tool. It hides nothing."""

from __future__ import annotations

from distil.core.expansion import Expansion
from distil.core.render import THINNED, thinly_numbered
from distil.data.readers.json_tables import tables_under
from distil.data.views.choice import Setting, TableView
from distil.data.views.json_drawing import JSON_SPACING, JsonDrawing
from distil.patterns import regex
from distil.ranges import gaps
from distil.structure import json_source
from distil.unwrap.document import Original, unwrap

_PADDING = regex(r"(?m)^ +(?=\d+[\t\u2192])")
_SMALLEST = 2000  # characters; a shorter part may be wanted for an edit, which must quote it


def briefly(expansion: Expansion, *, may_thin: bool) -> Expansion:
    """With `may_thin`, only some lines keep the number that a harness gave them."""
    text = expansion.text
    if expansion.has_gutter:
        sections = unwrap(Original(text)).sections if may_thin and len(text) > _SMALLEST else []
        if not any(section.gutter in ("\t", "\u2192") for section in sections):
            return expansion._replace(text=_PADDING.sub("", text))
        thin = (thinly_numbered(each) if each.gutter else each.text for each in sections)
        return expansion._replace(text="".join(thin), notes=(THINNED.words,))
    short = _with_brief_json(text) if len(text) > _SMALLEST else text
    if len(short) > 0.9 * len(text):
        return expansion
    return expansion._replace(text=short, notes=(*expansion.notes, JSON_SPACING.words))


def _with_brief_json(text: str) -> str:
    # A fold of a list has some of its items, and perhaps the line that opens or closes it.
    items = text.strip().removesuffix(",")
    for source in (text, f"[{items}]", f"{{{items}}}"):
        top = json_source.top_level(source)
        if top and top.ends[-1] <= len(source):
            return _brief_json(source, top) + "\n"
    bodies = [place for place in json_source.bodies(text) if place[1] <= len(text)]
    pieces = {place: text[slice(*place)] for place in gaps(bodies, 0, len(text))}
    pieces.update((place, _with_brief_json(text[slice(*place)])[:-1]) for place in bodies)
    return "".join(pieces[place] for place in sorted(pieces))


def _brief_json(text: str, top: json_source.Children) -> str:
    views = [TableView(table, Setting()) for table in tables_under(text, top)]
    return JsonDrawing(text, top, views, list).unfolded()

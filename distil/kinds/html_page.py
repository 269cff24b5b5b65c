"""A web page: its text, links and controls, without other markup, laid out as prose is."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from distil.kinds.kind import Kind, Passage
from distil.lazy import cached_property
from distil.patterns import regex
from distil.ranges import Range, gaps, line_at
from distil.selection.layout import Units
from distil.selection.sections import BODY, Sections
from distil.spans import Draft, Span, count_note, listed
from distil.view import Folded, Loss

_OPENING = regex(
    r"\s{0,200}(?:<\?xml[^>]{0,200}>\s{0,20})?<(?:!doctype html|html[ >])", re.IGNORECASE
)
_BELOW = regex(r"\n<(?:!doctype html|!DOCTYPE html|html[ >])")
_LONGEST_PREAMBLE = 6000
_ATTRIBUTES = r"""[^<>"']*(?:(?:"[^"]{0,100000}"|'[^'<]{0,4000}')[^<>"']*){0,200}"""
_BOUNDARY = regex(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|svg|template)\b.*?(?:</\1\s{0,9}>|\Z)"
    r"|(/?)(?:h([1-6])|(title)|(pre)|p|div|li|tr|br|dt|dd|ul|ol|table|section|article|header|footer"
    rf"|nav|main|blockquote|body|head)\b{_ATTRIBUTES}>)",
    re.IGNORECASE | re.DOTALL,
)
_CELL_END = regex(r"</t[dh]>", re.IGNORECASE)
_SCRIPTED = regex(r"<su([pb])\b[^<>]{0,200}>", re.IGNORECASE)
_STRUCK = regex(r"</?(?:s|del|strike)(?: [^<>]{0,200})?>", re.IGNORECASE)
_SPANNING = regex(
    r"""<(t[dh])\b[^<>]{0,300}?((?:row|col)span=["']?(?!1\b)\d+["']?)""", re.IGNORECASE
)
_INVISIBLE = r"""(?:(?<=\s)hidden(?=[\s>]|=["']?(?:hidden|["']))|display: ?none)"""
_HIDING = regex(
    rf"""<(\w+)(?:[^<>"']|"[^"]*"|'[^']*'){{0,300}}?(?:style=["'][^"']*)?{_INVISIBLE}"""
)
_NAME = regex(r"</?(\w*)")
_TAG = regex(rf"<[/!?]?[A-Za-z]{_ATTRIBUTES}>")
_LINK = regex(rf"<a\b({_ATTRIBUTES})>(.{{0,3000}}?)</a>", re.IGNORECASE | re.DOTALL)
_CONTROL = regex(
    rf"<(a|form|input|button|select|option|textarea|img)\b({_ATTRIBUTES})>", re.IGNORECASE
)
_INPUT = regex(r"<(?:form|input(?![^<>]{0,300}hidden)|select|textarea)\b", re.IGNORECASE)
_TELLING = regex(
    r"""(?<![\w-])(href|action|method|type|name|id|value|placeholder|aria-label|alt|checked|disabled"""
    r"""|selected)\b(?:\s*=\s*("[^"]{0,600}"|'[^']{0,600}'|[^\s"'>]{1,600}))?(?=[\s/]|$)""",
    re.IGNORECASE,
)
_WITHOUT_CONTENT = ("br", "script", "style", "svg", "template", "body")  # or shown once loaded
_LONGEST_BLOCK = 1500
_MOST_HEADINGS = 150
_MARKUP_CUT = Loss("markup, scripts, styles cut")


class _Block(NamedTuple):
    start: int
    end: int
    depth: int
    preformatted: bool
    is_hidden: bool  # from a visitor
    plain: str  # its words alone, on one line


def _claim(passage: Passage) -> bool:
    return _OPENING.match(passage.text) is not None


def _body(passage: Passage) -> Iterator[Range]:
    """A page below headers or a preamble."""
    text = passage.text
    below = None if passage.hints.holds_file else _BELOW.search(text, 0, _LONGEST_PREAMBLE)
    if below:
        closed = text.rfind("</html>")
        yield below.start() + 1, line_at(text, closed)[1] if closed > below.start() else len(text)


def _raised(tag: re.Match[str]) -> str:
    """Without a sign, ten to the sixth would read as 106."""
    return "^" if tag[1] in "pP" else "~"


def _link(link: re.Match[str]) -> str:
    target = next(
        (found[2] for found in _TELLING.finditer(link[1]) if found[1].lower() == "href"), None
    )
    return f"[{link[2]}]({target.strip(chr(34) + chr(39))})" if target else link[2]


def _control(tag: re.Match[str]) -> str:
    """Such as `[input name="q"]`. An image counts only by its description."""
    name = tag[1].lower()
    wanted = {"img": ("alt",), "a": ("href",)}.get(name)
    kept = [
        f[0] for f in _TELLING.finditer(tag[2]) if not wanted or (f[1] in wanted and len(f[0]) > 7)
    ]
    return f" [{' '.join([name, *kept])}] " if kept or not wanted else ""


def _words(text: str, block: _Block) -> str:
    words = _SCRIPTED.sub(_raised, _CELL_END.sub(" | ", text[block.start : block.end]))
    words = _SPANNING.sub(r"[\1 \2] \g<0>", _STRUCK.sub("~~", words))
    if "none" in words or " hidden" in words:
        words = _HIDING.sub(r"[hidden] \g<0>", words)
    words = _TAG.sub("", _CONTROL.sub(_control, _LINK.sub(_link, words)))
    words = words.strip("\n") if block.preformatted else " ".join(words.split())
    words = html.unescape(words).replace("\xa0", " ")
    words = "[hidden] " * block.is_hidden + words
    return "#" * block.depth + " " + words if words and block.depth < BODY else words


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    start, depth, preformatted = 0, BODY, False
    hiding: list[str] = []  # the name of a hidden element, once for each that is open in it

    def close(end: int) -> None:
        position = start
        while position < end:
            stop = min(end, position + _LONGEST_BLOCK)
            if stop < end:  # cut a long block outside any tag
                opened, closed = text.rfind("<", position, stop), text.rfind(">", position, stop)
                stop = (text.find(">", stop, end) + 1 or end) if opened > closed else stop
            if plain := _TAG.sub("", _CONTROL.sub(_control, text[position:stop])).strip():
                plain = plain.replace("\n", " ")
                blocks.append(_Block(position, stop, depth, preformatted, bool(hiding), plain))
            position = stop

    for tag in _BOUNDARY.finditer(text):
        if tag.start() - start > 1 or text[start : tag.start()].strip():
            close(tag.start())
        start = tag.end()
        _track_hiding(hiding, tag[0])
        if tag[3] or tag[4]:
            depth = BODY if tag[2] else int(tag[3] or 1)
        elif tag[5]:
            preformatted = not tag[2]
    close(len(text))
    return blocks


def _track_hiding(hiding: list[str], tag: str) -> None:
    if hiding and (name := _NAME.match(tag)) and name[1] == hiding[0]:
        if tag[1] == "/":
            hiding.pop()
        else:
            hiding.append(name[1])
    elif not hiding and ("none" in tag or " hidden" in tag) and (found := _HIDING.match(tag)):
        hiding += [found[1]] if found[1] not in _WITHOUT_CONTENT else []


class _Page(Sections):
    @cached_property
    def _blocks(self) -> list[_Block]:
        return _blocks(self.text)

    @cached_property
    def units(self) -> Units:
        starts = [0, *(block.start for block in self._blocks[1:]), len(self.text)]
        return Units(starts, [block.plain for block in self._blocks])

    @cached_property
    def depths(self) -> list[int]:
        return [block.depth for block in self._blocks]

    @cached_property
    def _spelled(self) -> Callable[[int], str]:
        return cache(lambda index: _words(self.text, self._blocks[index]))

    @cached_property
    def asked(self) -> list[int]:
        """Not those in scripts and styles."""
        found = ((hit, self._blocks[self.unit_at(hit)]) for hit in self._hits())
        return [hit for hit, block in found if block.start <= hit < block.end]

    def landmarks(self) -> Iterable[int]:
        """Inputs, and then headings. Those of a catalogue say less than its whole entries."""
        inputs = (self.unit_at(tag.start()) for tag in _INPUT.finditer(self.text))
        headings = list(super().landmarks())
        return [*islice(inputs, 40), *headings[:_MOST_HEADINGS]]

    def groups(self) -> Iterable[Iterable[int]]:
        is_catalogue = sum(depth < BODY for depth in self.depths) > _MOST_HEADINGS
        return [range(len(self))] if is_catalogue else super().groups()

    def cost(self, index: int) -> int:
        return len(self._spelled(index)) + 1

    def lossless(self) -> Draft:
        return Draft()

    def tidy(self) -> Draft:
        return self.draw(set(range(len(self))), len(self.text))

    def draw(self, shown: set[int], allowance: int) -> Draft:
        blocks = self._blocks
        spans = [Span(*blocks[index][:2], self._spelled(index) + "\n") for index in shown]
        for first, last in self.gaps_in(shown):
            names = list(self.names(first, last))
            note = listed(count_note(len(names), "section"), names) if names else ""
            spans.append(Span(blocks[first].start, blocks[last - 1].end, "", Folded(note), "\n"))
        spans.sort(key=lambda span: span.start)
        spans += [Span(*gap) for gap in gaps([span[:2] for span in spans], 0, len(self.text))]
        return Draft(sorted(spans, key=lambda span: span.start), (_MARKUP_CUT,))


def _plan(passage: Passage) -> Sections | None:
    page = None if passage.hints.holds_file else _Page(passage.text, passage.find_hits)
    return page if page is not None and len(page) else None


HTML = Kind("html", (".html", ".htm", ".xhtml"), _claim, _plan, stretches=_body)

"""The one folding engine: from an outline and a level to spans."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter

from distil.code import comments, outline
from distil.code.languages import LANGUAGES
from distil.code.outline import DATA, TYPE, UNPARSED, Outline, Symbol
from distil.patterns import regex
from distil.ranges import Range, gaps, join
from distil.spans import Span
from distil.view import FOLDED, Folded

BARE = "bare"  # the names level with no docs; only a budget asks for it
_START, _END = itemgetter(0), itemgetter(1)
_DEEPEST = 64  # anonymous bodies around a name that open to show it
_SMALLEST_FOLD = 20  # by `_weight`; a marker costs about as much
_SMALLEST_STRETCH = 30  # the same, for a marker that needs a line of its own
_SHORTEST_FOLDED_LINE = 40  # characters; reading one shorter line costs less than asking for it
_CODE_LINE = regex(r"\n[ \t]*\w(?!\w*:\n)")
_LINE_BREAK = regex(r"\n\s*")
_BLANK_LINES = regex(r"\n(?<!\\\n)(?:[ \t]*\n)+")
_LINE_END = regex(r"[ \t;,]*(?:\n|\Z)")


class _Verbatim(Span):
    """Changes nothing, and only keeps other spans out."""


def skeleton(text: str, found: Outline, level: str, kept: Sequence[Range] = ()) -> list[Span]:
    """The spans of a skeleton. The ranges in `kept` stay as they are, as unparsed code does."""
    symbols = found.symbols
    if kept:
        kept = join(kept)
        # A line from inside a comment would read as code.
        blocks = (block[:2] for block in comments.comment_blocks(text, found))
        kept = join([*kept, *(block for block in blocks if _overlaps(block, kept))])
        # Each goes before a symbol of the same extent, which is then inside it.
        extra = [
            Symbol._make(outline.unparsed(start, end - (text[end - 1] == "\n")))
            for start, end in kept
        ]
        symbols = sorted([*extra, *symbols], key=lambda symbol: (symbol.start, -symbol.end))
    names = outline.qualified_names(symbols)
    verbatim = join(symbol[:2] for symbol in symbols if symbol.kind == UNPARSED)
    docs: dict[int, int] = {}
    remarks = [
        span for span in _comments(text, found, level, docs) if not _overlaps(span[:2], kept)
    ]
    spans: list[Span] = []
    done = 0  # the end of the last body that folded, or stayed, whole
    for index, (symbol, inner) in enumerate(zip(symbols, _nested(symbols))):
        if symbol.kind == UNPARSED:
            done = max(done, symbol.end)
        if symbol.body_start >= symbol.body_end or symbol.end <= done:
            continue
        if symbol.kind != TYPE:
            done = done if inner else symbol.body_end
            spans += _body(text, symbol, names[index] or None, inner, level)
        elif level in ("names", BARE):
            spans += _fields(text, symbol, names[index] or None, inner, docs)
    # A comment that opens a folded stretch goes with it, and leaves the marker its line.
    if starts := {span.start for span in spans if span.why and text[span.start] in "#/-"}:
        remarks = [span for span in remarks if _after_space(text, span.start) not in starts]
    spans += remarks
    if level != "docs":
        spans += _regions(text, found, level)
    spans += [_Verbatim(start, end) for start, end in verbatim]
    return _settle(text, spans)


def _overlaps(span: Range, kept: Sequence[Range]) -> bool:
    """`kept` is in order."""
    before = bisect_left(kept, (span[1], 0))
    return before > 0 and span[0] + 1 < kept[before - 1][1]


def _after_space(text: str, position: int) -> int:
    head = text[position : position + 200]
    return position + len(head) - len(head.lstrip())


def _nested(symbols: list[Symbol]) -> list[list[Symbol]]:
    """For each symbol, the outermost ones in its body that must stay visible."""
    inner: list[list[Symbol]] = [[] for _ in symbols]
    stack: list[int] = []
    for index, symbol in enumerate(symbols):
        while stack and symbols[stack[-1]].body_end <= symbol.start:
            stack.pop()
        is_inner_type = symbol.kind == TYPE and bool(stack) and symbols[stack[-1]].kind == TYPE
        if symbol.kind == UNPARSED or is_inner_type or (symbol.name and symbol.kind != DATA):
            for parent in reversed(stack[-_DEEPEST:]):
                if symbols[parent].body_start < symbol.end:
                    inner[parent].append(symbol)
                    if symbols[parent].name and symbols[parent].kind != DATA:
                        break
        stack.append(index)
    return inner


def _whole_lines(text: str, symbol: Symbol, within: Symbol) -> Range:
    """A nested symbol with the rest of its first and last lines, unless those are long."""
    start = text.rfind("\n", max(0, symbol.start - 200), symbol.start)
    end = text.find("\n", symbol.end - 1, symbol.end + 200)
    return (
        max(within.body_start, start if start >= 0 else symbol.start),
        min(within.body_end, end if end >= 0 else symbol.end),
    )


def _weight(hidden: str) -> int:
    """Roughly what a text costs, in characters. A line break brings its indentation with it."""
    if len(hidden) > 100 and not hidden.isspace():
        return len(hidden)
    return len("".join(hidden.split())) + 7 * hidden.count("\n")


def _is_worth_folding(hidden: str, smallest: int, level: str) -> bool:
    code = hidden.strip()
    if "\n" not in code and (not code or level not in ("names", BARE)):
        return len(code) >= _SHORTEST_FOLDED_LINE
    return _weight(hidden) >= smallest


def _body(
    text: str, symbol: Symbol, name: str | None, inner: list[Symbol], level: str
) -> list[Span]:
    start, end = symbol.body_start, symbol.body_end
    if not inner and level != "docs":
        if not _is_worth_folding(text[start:end], _SMALLEST_FOLD, level):
            return []
        return [_inline_fold(text, start, end, name)]
    spans = []
    for low, high in gaps(join(_whole_lines(text, s, symbol) for s in inner), start, end):
        hidden = text[low:high]
        if _is_worth_folding(hidden, _SMALLEST_STRETCH, level):
            first, last = high - len(hidden.lstrip()), low + len(hidden.rstrip())
            spans.append(Span(_outdented(text, first, last), last, "", FOLDED, "", name))
    return spans


def _outdented(text: str, first: int, last: int) -> int:
    """Where a marker stands: no deeper than its last line, or all would read as of one branch."""
    top, bottom = text.rfind("\n", 0, first) + 1, text.rfind("\n", first, last) + 1
    if not bottom or text[top:first].strip():
        return first
    closing = text[bottom : min(last, bottom + 200)]
    return min(first, top + len(closing) - len(closing.lstrip()))


def _inline_fold(text: str, start: int, end: int, name: str | None) -> Span:
    end -= (
        text[end - 1] == "\n"
        and text[end : end + 1] not in "})]"
        and not text.startswith("end", end)
    )
    bracketed = text[start - 1 : start] in "{([" or not text[start].isspace()
    return Span(start, end, "" if bracketed else " ", FOLDED, "", name)


def _fields(
    text: str, symbol: Symbol, name: str | None, inner: list[Symbol], docs: dict[int, int]
) -> list[Span]:
    """At the names level a type shows its functions and nothing else."""
    if not inner:
        return _body(text, symbol, name, inner, "names")
    kept = [_whole_lines(text, child, symbol) for child in inner]
    kept = [(docs.get(start, start), end) for start, end in kept]
    last = symbol.body_start + len(text[symbol.body_start : symbol.body_end].rstrip())
    cuts = [Span(start, end) for start, end in gaps(join(kept), symbol.body_start, last)]
    # With no method to show, what is left of a struct would read as all of it.
    has_fields = any(_CODE_LINE.search(text, cut.start, cut.end) for cut in cuts)
    if has_fields and all(child.body_start == child.body_end for child in inner):
        return _body(text, symbol, name, inner, "names")
    return cuts


def _comments(text: str, found: Outline, level: str, docs: dict[int, int]) -> Iterator[Span]:
    """Also notes in `docs`, by the line break after each kept doc, the one before it."""
    language = LANGUAGES[found.language]
    for start, end, kind in comments.comment_blocks(text, found):
        if level == "docs" and kind == comments.LICENCE and end - start > _SMALLEST_STRETCH:
            yield Span(start, end, "", Folded("licence"))
        elif kind != comments.DOC or level == BARE:
            yield _removal(text, start, end)
        elif level != "docs":
            cuts = comments.first_line_only(text, start, end, language)
            yield from [_removal(text, start, end)] if cuts is None else cuts
            docs[end] = max(0, text.rfind("\n", max(0, start - 200), start))


def _removal(text: str, start: int, end: int) -> Span:
    """Cut something out with the space before it, and with its line if it stands alone."""
    before = text[max(0, start - 200) : start]
    kept = before.rstrip(" \t")
    rest = _LINE_END.match(text, end)
    if kept and kept[-1] != "\n":
        return Span(start - len(before) + len(kept), end)
    if rest is None:
        return Span(start, end + (text[end] == " "))
    start -= len(before) - len(kept)
    if start == 0:
        return Span(0, rest.end())
    return Span(start - 1, rest.end() - rest[0].endswith("\n"))


def _regions(text: str, found: Outline, level: str) -> Iterator[Span]:
    for start, end, role in found.regions:
        if role == outline.WRAPPED:
            yield from _on_one_line(text, start, end)
        elif level == "signatures" or start >= end:
            continue
        elif role == outline.VALUE and _weight(text[start:end]) >= _SMALLEST_FOLD:
            yield Span(start, end, "", FOLDED)
        elif role in (outline.IMPORT, outline.DECORATOR):
            yield _removal(text, start, end - (text[end - 1] == "\n"))
        elif role == outline.DETAIL:
            yield Span(start, end)


def _on_one_line(text: str, start: int, end: int) -> Iterator[Span]:
    # A comment inside the list would swallow the rest of a joined line.
    if any(text.find(mark, start, end) >= 0 for mark in ("//", "/*", "#", "`", "--")):
        return
    for match in _LINE_BREAK.finditer(text, start, end - 1):
        first, last = match.span()
        yield Span(first, last, "" if text[first - 1] in "<([" or text[last] in ">)]" else " ")


def _settle(text: str, spans: list[Span]) -> list[Span]:
    """Sort spans, let the outer one win, and drop the blank lines that are left between them."""
    spans.sort(key=_END, reverse=True)
    spans.sort(key=_START)
    spans.append(_Verbatim(len(text), len(text)))
    settled: list[Span] = []
    find_blank = _BLANK_LINES.search
    done = 0
    for span in spans:
        start, end = span[0], span[1]
        if start < done:
            if end <= done or isinstance(span, _Verbatim):
                done = max(done, end)
                continue
            start, span = done, span._replace(start=done)
        # A line break that the next span removes still ends a blank line.
        while done < start and (blank := find_blank(text, done, start + 1)):
            first, done = blank.span()
            settled.append(Span(first, done - 1))
        if not isinstance(span, _Verbatim) and not (span.why and text[start:end].isspace()):
            settled.append(span)
        done = end
    return _without_opening_blank_lines(text, settled)


def _without_opening_blank_lines(text: str, spans: list[Span]) -> list[Span]:
    done = removed = 0
    for span in spans:
        if span.lead or span.why or text[done : span.start].strip("\n"):
            break
        done, removed = span.end, removed + 1
    following = spans[removed].start if removed < len(spans) else len(text)
    while done < following and text[done] == "\n":
        done += 1
    return [Span(0, done), *spans[removed:]] if done else spans

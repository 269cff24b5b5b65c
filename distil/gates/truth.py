"""Whether one view is true to its original."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from distil.distiller import Distiller
from distil.gates.announced import FROM_TAGS, MARKUP, OUR_LABELS, THINNED, is_respelled, still_owed
from distil.gates.comments import without_comments
from distil.gates.notes import note_holds
from distil.gates.profiles import PROFILE, false_statement
from distil.gates.reading import GUTTER, readable, signatures
from distil.gates.tables import Untrue, said_once
from distil.gates.trial import Pair

_WORD = re.compile(r"\w+")
_TABLE = re.compile(r"([\[{]table of \d+ rows?[:,] .*\n(?:.*\n)*?)(?=[\]}])")
_LINE_BREAK = re.compile(r"\\[nr]")
_TOKEN = re.compile(r"\w+|\S")


def untruth(distiller: Distiller, pair: Pair, earlier: Sequence[Pair] = ()) -> str | None:
    """The first way in which a view misleads. `earlier` has the results before it."""
    if pair.handle is None:
        return "the text was changed but its view has no header"
    if problem := false_statement(distiller, pair, earlier):
        return problem
    header, as_sent, pair = pair.header, pair.view, pair._replace(view=_without_profiles(pair))
    # A table spells each string in one way, whichever escapes the original had.
    has_table = "table of " in pair.view and "\\" in pair.original + pair.view
    header += "; escapes decoded" * has_table
    original = readable(pair.original, header)
    decoding = "escapes decoded" * ("escapes decoded" in header)
    try:
        spelled_out = [readable(value, decoding) for value in said_once(as_sent, pair.original)]
    except Untrue as error:
        return str(error)
    if made_up := next((value for value in spelled_out if value not in original), None):
        return f"a table's title stands for a value that the original lacks: {made_up[:80]!r}"
    shown, hidden, done = [], [], len(pair.header)
    for start, end, handle in pair.markers():
        shown.append(readable(pair.view[done:start], decoding))
        lines = readable(distiller.expand(handle))
        hidden.append(readable(lines, decoding))
        done = end
        note = pair.view[start:end].partition(" (")[2][:-1]
        before = (readable(each.original) for each in reversed(earlier))
        if note and not note_holds(note, lines, before):
            return f"the marker {pair.view[start:end]} says what is not so"
    shown.append(readable(pair.view[done:], decoding))
    if problem := _out_of_order(header, original, shown, hidden):
        return problem
    if "types, fields" in header:
        return _lost_definition(header, original, "\n".join([*shown, *hidden]))
    owed = still_owed(header, original, [each.view for each in earlier])
    return _unmarked_loss(header, owed, shown + spelled_out, hidden)


def _without_profiles(pair: Pair) -> str:
    def rest(found: re.Match[str]) -> str:
        return found[0] if found[0] in pair.original else found[0].rpartition("\n")[2]

    # A line break inside a cell must not end its row once the escapes are decoded.
    view = _TABLE.sub(lambda table: _LINE_BREAK.sub(r"\\t", table[0]), pair.view)
    return PROFILE.sub(rest, view)


def _out_of_order(header: str, original: str, shown: list[str], hidden: list[str]) -> str | None:
    """Shown words and folded lines must all be in the original, in the order of the view."""
    is_page = "markup" in header
    source = html.unescape(MARKUP.sub("", original)) if is_page else original
    position = 0
    for piece, lines in zip(shown, [*hidden, ""]):
        for target, attributes in FROM_TAGS.findall(piece) if is_page else ():
            if not all(word in html.unescape(original) for word in (target, *attributes.split())):
                return f"a link or a control is not the original's: {(target or attributes)[:80]!r}"
        for words in _in_order(header, FROM_TAGS.sub(" ", piece) if is_page else piece):
            places = {word: source.find(word, position) for word in words}
            if lost := next((word for word, place in places.items() if place < 0), None):
                line = next(line for line in piece.split("\n") if lost in line)
                return f"shown text is not the original's, or is out of order: {line[:80]!r}"
            position = max([position, *(place + len(word) for word, place in places.items())])
        # A fold's first and last lines may also hold shown text.
        is_exact = not is_page and "escapes decoded" not in header
        middle = lines.partition("\n")[2].rstrip("\n").rpartition("\n")[0] if is_exact else ""
        position = source.find(middle, position)
        if position < 0:
            return f"a marker is not where its lines were: {lines[:80]!r}"
        position += len(middle)
    return None


def _in_order(header: str, piece: str) -> Iterator[list[str]]:
    """Each word alone, but those of a table's row together: a record's keys may have any order."""
    for number, part in enumerate(_TABLE.split(piece)):
        if number % 2:
            yield from (list(_words(header, row)) for row in part.split("\n"))
        else:
            yield from ([word] for word in _words(header, part))


def _words(header: str, piece: str) -> Iterator[str]:
    piece = re.sub("\u2026(?=[./])", "", piece) if "\u2026" in header else piece
    piece = re.sub(r"(?m)^(\d+)\|", r"\1 ", piece) if THINNED in header else piece
    piece = piece.replace("\u2026", " ") if "skeleton" in header else piece  # a comment goes on
    if "rows respelled" in header:  # Python and YAML have other words for these.
        piece = re.sub(r"\b(?:null|true|false)\b", "", piece)
    if is_respelled(header):
        return (word[0] for word in _WORD.finditer(OUR_LABELS.sub("", piece)))
    return (token[0] for token in _TOKEN.finditer(piece))


def _unmarked_loss(header: str, owed: str, shown: list[str], hidden: list[str]) -> str | None:
    """Each word that is owed must be shown, or in a fold."""
    given = "\n".join([*shown, *hidden])
    if "markup" in header:
        given += html.unescape("\n".join(MARKUP.sub("", lines) for lines in hidden))
        owed = html.unescape(owed)
    said_once = is_respelled(header)
    # A skeleton drops a comment's delimiters, which the reading of comments may have left.
    unit = _WORD if said_once or "skeleton" in header else _TOKEN
    have, need = Counter(unit.findall(given)), Counter(unit.findall(owed))
    missing = [word for word, count in need.items() if have[word] < (1 if said_once else count)]
    # A fold inside a line can cut a word in two at each of its ends.
    cuts = 2 * sum(not lines.endswith("\n") for lines in hidden)
    if "markup" in header:
        missing = [word for word in missing if word not in given.replace("\n", "")]
    if len(missing) <= cuts:
        return None
    line = next(line for line in owed.split("\n") if missing[0] in unit.findall(line))
    return f"text is gone with no marker: {missing[0]!r}, as in {line.strip()[:80]!r}"


def _lost_definition(header: str, original: str, given: str) -> str | None:
    """The names level announces that it drops all but the definitions."""
    code = without_comments(GUTTER.sub("", original), header)
    names = Counter(_WORD.findall(signature)[-1] for signature in signatures(code))
    lost = names - Counter(_WORD.findall(given))
    return f"a definition is gone with no marker: {next(iter(lost))!r}" if lost else None

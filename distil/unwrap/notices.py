"""The lines that a harness writes around and inside a result. They always show."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from distil.patterns import regex
from distil.ranges import Range, line_at

LONGEST_NOTICE = 1200
_MOST_NOTICES = 14

_TAG = (
    r"(?:returncode|exit_?code|(?:[a-z]{1,12}[_-])?(?:output|results?|content|context|reminder)"
    r"(?:_head|_tail)?|stdout|stderr|elided_chars|warning|observation|path|type|NOTE)"
)
_SUBJECT = (
    r"(?:exit(?:ed with)? code|\d lines|lines \d|more lines|[Cc]urrent (?:working )?directory"
    r"|interpreter|truncated|capped|Open file|End of file)"
)
_NOTICE = regex(
    rf"</?{_TAG}>|<({_TAG})>.*</\1>|<response clipped>.*"
    rf"|[\[(](?=[A-Z0-9])(?![A-Z]+\])(?=.*?{_SUBJECT}).*[\])]"
    r"|@@ lines \d.* @@"
    r"|(?:Exit [Cc]ode:? -?\d+|(?:Chunk ID|Wall time|Original token count|Total output lines"
    r"|Process Group PGID|Background PIDs|Signal): .{1,60}|Process (?:exited|running) with .{1,40})"
    r"|Output:|OBSERVATION:|bash-\$ ?|-{3} FILE CONTENT.*"
    r"|IMPORTANT: .*truncated\.|Status: Showing lines .*|(?:Action|To read more): .*(?:read"
    r"|offset).*"
    r"|Warning: truncated output.*|Output too large.*|Preview \(first .*|Tool result too large.*"
    r"|Command executed in terminal .*|Review the changes .*"
    r"|(?:The file .{1,400} has been \w+\. )?Here's the (?:result of running|files and dir).*:"
)
_BLOCK = regex(r"<(warning|elided_chars|system-reminder)>\n")
# Each starts with a character that is rare, or at a line's start, so the search is quick.
_CUTS = (
    regex(r"<(?:response clipped>|/output_head>)"),
    regex(r"\u2026\d+ \w+ truncated\u2026"),
    regex(
        r"\.\.\.(?:(?<=\n\.\.\.)|(?<=\n\[\.\.\.)|(?<=\d \.\.\.)|(?<=  \.\.\.))[\[ ]{0,2}"
        r"(?:[\d,.]+ \w+ (?:truncated|omitted)|output truncated|eliding lines)"
    ),
)
_PATH = r"((?:[A-Za-z]:)?[\w@+~./\\-]{0,300}\.[A-Za-z]\w{0,9})"
_FILE_HEADER = regex(
    rf"(?:(?:==>|-{{3,}}|={{3,}}) {_PATH} (?:<==|-{{3,}}|={{3,}})|File: {_PATH}"
    rf"|(?:---\n)?{_PATH}:|\$ cat {_PATH})\n"
)
_NEXT_FILE = regex(r"\n(?===|--|File: |\$ )")
_NAMED_PATH = regex(
    r"`cat -n` on (?:a snippet of )?([^\n]{1,400}):$|<path>([^\n]{1,400})</path>"
    r"|^\[File: ([^\n]{1,400}) \(\d+ lines|\"(?:query|path|file_?[pP]ath)\": ?\"([^\"\n]{1,400})\"",
    re.MULTILINE,
)
_LINES_CUT = regex(r"(\d[\d,]{0,9}) lines (?:truncated|omitted)")
_STATUS = regex(r"(?i)(?:return ?code|exit(?:ed with)?[ _]?code)\W{1,4}?(-?\d{1,3})\b")
_FIRST_LINE = regex(r"(?:[Ss]howing|@@) lines (\d{1,9})-|\"startLine\": ?(\d{1,9})")
_SENTENCE = regex(r"(?m)(?:^|(?<=\.) )[\[(]?[A-Z](?:[^.<\n]|\.(?! [A-Z]|<)){19,}\.?(?:(?<=\.)|$)")
_NEWS = regex(r"(?i)\d|exit|edited|created|truncat|clipped|too l|fail|error")


def is_notice(line: str) -> bool:
    return len(line) <= LONGEST_NOTICE and _NOTICE.fullmatch(line.rstrip("\n")) is not None


def head_end(text: str, start: int, end: int) -> int:
    """Where the notices that open `text[start:end]` stop."""
    done = position = start
    for _ in range(_MOST_NOTICES):
        stop = text.find("\n", position, end) + 1 or end
        if block := _BLOCK.match(text, position, end):
            close = text.find(f"</{block[1]}>", position, min(end, position + LONGEST_NOTICE))
            stop = min(end, line_at(text, close)[1]) if close >= 0 else stop
        elif stop - position == 1:
            position = stop
            continue
        elif stop - position > LONGEST_NOTICE or not is_notice(text[position:stop]):
            break
        done = position = stop
    # A blank line after a bare tag or label is the content's own first line.
    last = text[text.rfind("\n", start, done - 1) + 1 : done]
    return position if done > start and last.endswith((".\n", "reminder>\n")) else done


def tail_start(text: str, start: int, end: int) -> int:
    """Where the notices that close `text[start:end]` begin."""
    done = position = end
    for _ in range(_MOST_NOTICES):
        if position <= start:
            break
        begin = max(start, text.rfind("\n", start, position - 1) + 1)
        line = text[begin : min(position, begin + LONGEST_NOTICE + 1)]
        if line.rstrip("\n") == "</system-reminder>":
            opened = text.rfind("<system-reminder>", max(start, begin - 4 * LONGEST_NOTICE), begin)
            done = begin = max(start, line_at(text, opened)[0]) if opened >= 0 else begin
        elif is_notice(line):
            done = begin
        elif line != "\n":
            break
        position = begin
    return done


def cuts(text: str, start: int, end: int) -> list[Range]:
    """The lines where a harness says that it cut something out."""
    found: set[Range] = set()
    for pattern in _CUTS:
        for match in islice(pattern.finditer(text, start, end), _MOST_NOTICES):
            begin, stop = line_at(text, match.end() - 1)
            if stop - begin <= LONGEST_NOTICE:
                found.add((begin, stop))
    return sorted(found)


def file_headers(text: str, start: int, end: int) -> list[tuple[int, int, str | None]]:
    """The start, end and path of each header in a text that opens with one. A prompt has none."""
    first = _FILE_HEADER.match(text, start, end)
    prompts = text.startswith("$ ", start)
    if not first and not prompts:
        return []
    headers: list[tuple[int, int, str | None]] = []
    for position in [start, *(match.end() for match in _NEXT_FILE.finditer(text, start, end))]:
        if headers and position < headers[-1][1]:
            continue
        if match := _FILE_HEADER.match(text, position, end):
            headers.append((position, match.end(), match[match.lastindex or 0]))
        elif prompts and text.startswith("$ ", position):
            headers.append((position, min(end, line_at(text, position)[1]), None))
    # A lone `name.ext:` line is as likely to be YAML or a compiler's heading.
    if first and first[3] and len(headers) == 1:
        return []
    return headers if all(stop - begin <= LONGEST_NOTICE for begin, stop, _ in headers) else []


def lines_cut(notice: str) -> int | None:
    match = _LINES_CUT.search(notice)
    return int(match[1].replace(",", "")) if match else None


def exit_status(notice: str) -> int:
    """0 too if it gives none."""
    match = _STATUS.search(notice)
    return int(match[1]) if match else 0


def named_path(notice: str) -> str | None:
    matches = list(_NAMED_PATH.finditer(notice))
    return matches[-1][matches[-1].lastindex or 0] if matches else None


def named_first_line(notice: str) -> int | None:
    match = _FIRST_LINE.search(notice)
    return int(match[match.lastindex or 0]) if match else None


@lru_cache(maxsize=256)
def sentences(notice: str, path: str | None) -> list[tuple[Range, str]]:
    """Those that tell nothing of this very result, with the call's own path taken out."""
    usual = []
    for found in _SENTENCE.finditer(notice):
        words = found[0].replace(path, "").strip() if path else found[0].strip()
        start, end = found.span()
        if not _NEWS.search(words):
            is_line = notice[start - 1 : start] in ("", "\n") and notice[end : end + 1] == "\n"
            usual.append(((start, end + is_line), words))
    return usual

"""The marks by which the output of runners, builds and loggers is known."""

from __future__ import annotations

from functools import lru_cache

from distil.patterns import regex
from distil.words import shared_start

TIMESTAMP = (
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
    r"(?:Z|[+-]\d\d:?\d\d)?\]? ?"
)
_OPENING_SIGN = regex(
    rf"\n(?:{TIMESTAMP}|\W{{0,4}}(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|PASS|FAIL|RUN|npm )"
    r"|make(?:\[\d+\])?: |ok [\d ]|not ok|Traceback \(most|E {3}|(?:error|warning)(?:\[\w+\])?: "
    r"|[ \t]+(?:at \S+ ?\(|File \".*\", line |Compiling |Downloading |[\u2713\u2714\u25cf] )"
    r"|={5,} \w.* ={5,}(?=\n)|[\u2713\u2714\u25cf] |Ran \d+ tests?)"
)
# Each takes the rest of its line, which so counts once. A literal comes first, for speed.
_INNER_SIGNS = (
    regex(
        r":(?:(?<=\d\d:)(?<!\W\w\w:\d\d:)\d\d:\d\d(?!:\w\w)"
        r"|(?<=[\d)]:) (?:fatal )?(?:error|warning)).*"
    ),
    regex(r" (?:PASSED|FAILED|\.\.\. ok(?=\n)|(?:INFO|DEBUG|WARN|ERROR) ).*"),
)
_LOGGED = regex(
    r"\n(?:\[?(?:INFO|WARN(?:ING)?|ERROR|DEBUG)[\]: ] ?[^=]|\[?[\d:T /-]{8,19}:\d\d"
    r"|E   |\+ [a-z]|npm )"
)
# Each failure below has one of these, which are quick to find.
FAILURE_WORDS = ("rror", "FAIL", "***", "Traceb", "ERROR", "panic", "Caused", "E   ", "exit code")
_FAILURES = (
    regex(
        r"\n(?:--- FAIL|FAIL(?:ED)?\s|make.{0,5}: \*\*\*|Traceback \(most|\[ERROR\]|panic: "
        r"|error[:\[]|Caused by: |E {3,}\S|(?:##\[error\])?Process completed with exit code [1-9])"
    ),
    regex(r": (?:fatal error:|error(?:(?<=[\d)]: error)| TS\d))"),
)
_NUMBER = regex(r"\d[\da-f]*")
_FAILED_END = regex(
    r"(?:[= ]*(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b|FAIL(?:ED)?\b"
    r"|\w*make.{0,5}: \*\*\*|(?:[\w.]*Error|[\w.]+Exception|error|fatal|panic): \S.*[^,;{]$)"
)
_REPORT_MARK = regex(r"\n(?:E   |Traceback \(most recent call last|=====|FAIL|error[:\[ ])")


@lru_cache(maxsize=4)  # several kinds ask in turn
def _signs(sample: str) -> int:
    starts = {sign.start() for sign in _OPENING_SIGN.finditer("\n" + sample)}
    for pattern in _INNER_SIGNS:
        for sign in pattern.finditer(sample):
            start = sample.rfind("\n", 0, sign.start()) + 1
            starts.update([start] if sign.start() - start <= 200 else ())
    return len(starts)


def has_logged_lines(sample: str) -> bool:
    """Lines that no program's source has, though a log may echo a whole script between them."""
    return len(_LOGGED.findall(sample)) >= max(4, sample.count("\n") / 12)


def is_surely_log(sample: str) -> bool:
    return _signs(sample) >= max(2, (sample.count("\n") + 1) / 4)


def may_be_log(sample: str) -> bool:
    """A few marks will do, or else lines that differ only in their numbers."""
    lines = sample.count("\n") + 1
    if _signs(sample) >= max(2, lines / 25):
        return True
    return lines > 40 and len(set(_NUMBER.sub("", sample).split("\n"))) < lines / 4


def is_run_report(sample: str) -> bool:
    return _REPORT_MARK.search(sample) is not None and may_be_log(sample)


def reports_failure(text: str) -> bool:
    return any(pattern.search(text) for pattern in _FAILURES)


def ends_in_failure(text: str) -> bool:
    """Whether one of its last two lines is how a run that failed ends, and no line of a program."""
    lines = text[-2000:].rstrip().split("\n")[-6:]
    margin = shared_start(lines)
    margin = margin[: margin.rfind(" ") + 1] if "|" in margin else ""
    return any(_FAILED_END.match(line, len(margin)) for line in lines[-2:])

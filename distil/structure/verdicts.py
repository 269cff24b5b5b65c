"""What one line of output says about how a run went, wherever in the line it says so."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache

from distil.patterns import regex


class Verdict(IntEnum):
    """A later one says more about how the run went."""

    PASS = -1  # of one test, whatever its name says
    NONE = 0
    WARNING = 1
    TROUBLE = 2  # words that may tell of a failure
    ERROR = 3
    GOOD_SUMMARY = 4
    BAD_SUMMARY = 5
    EXIT = 6  # with a status other than 0

    @property
    def is_failure(self) -> bool:
        return self >= Verdict.ERROR and self is not Verdict.GOOD_SUMMARY


LONGEST_READ = 600  # characters of a line that the patterns look at
_FOREIGN_ERRORS = (
    "\u9519\u8bef \u932f\u8aa4 \u5931\u8d25 \u30a8\u30e9\u30fc \u5931\u6557 \uc624\ub958"
    " \u043e\u0448\u0438\u0431\u043a\u0430 \u041e\u0448\u0438\u0431\u043a\u0430"
).split()
_FOREIGN_ERROR = "|".join(_FOREIGN_ERRORS)
_CROSSES = "\u25cf\u2715\u2716\u2717\u2718\u00d7\u274c"
# A line with a verdict has one of these, which are quick to find. An alarm may be in any case.
ALARM_WORDS = (
    "err", "fail", "fatal", "panic", "exception", "traceback", "assert", "exit", " pass", "denied",
    "not ", "no such", "can't", "unable", "timed out", "killed", "abort", " fault", "expected",
    "undefined", "refused", "unavailable", "critical", "severe", "warn", "caused by", "***",
    "multiple def", "invalid", "deadlock", "core dump", "e   ", "! ", "ran ", " problem",
    "result:", "fehler", "\ne: ", "\ne0", "\ne1", "ora-", "emerg", "conflict", "unbound", ".go:",
    'level":5', *_FOREIGN_ERRORS, *_CROSSES,
)  # fmt: skip
PASSING_WORDS = "PASS ok OK SKIP XFAIL RUN CONT PAUSE .. %] \u2713 \u2714 \u221a \u25cb".split()
SUCCESS_WORDS = ("ucce", "UCCE", "DONE")
LEVEL = rf"(?i:err(?:or)?!?|warn(?:ing)?|fatal|crit(?:ical)?|fail(?:ed)?|panic|{_FOREIGN_ERROR})"

_PASSING_START = regex(
    r"\W{0,16}(?:PASS(?:ED)?|SKIP(?:PED)?(?! \[\d)|XFAIL|ok \d+|OK \]"
    r"|(?<=[=\[] )(?:RUN|PAUSE|CONT))(?:\b|\s)(?!.*: (?:error:|ERROR ))"
    r"|\s*(?:[\u2713\u2714\u221a\u25cb]|ok  \t|(?:\S+\.py )?[.sx]{3,} *(?:\[ *\d+%\])?$"
    r"|\S+\.py [.sx]+ +\[ *\d+%\]$)"
)
_PASSING_END_WORDS = ("PASSED", "SKIPPED", "XFAIL", "... ")
_PASSING_END = regex(
    r" (?:(?:PASSED|SKIPPED|XFAIL)(?:$|\s+[\[(]| \S+::)|(?<=\.\.\. )(?:ok$|ignored$|skipped))"
)
_EXIT = regex(
    r"exit(?:ed|ing)?(?: with)?(?: (?:exit|error))? (?:code|status):? ?[1-9]|##\[error\]"
    r"|\*\*\* .{0,200}Error \d|\bKilled\b|Segmentation fault|core dumped|BUILD FAIL"
)
_SUMMARY = regex(
    r"\b\d+ (?:tests? |examples?, \d+ )?(?:failed|passed|failing|passing|failures?|errors?"
    r"|problems?)\b|Tests run: \d"
    r"|^\s*(?:Ran \d+ test|(?:OK|FAILED)(?: \(|$)|test result:|[#\u2139] (?:pass|fail) \d)"
)
_SOME_FAILED = regex(
    r"(?i)\b[1-9]\d* (?:tests? )?(?:fail|err|prob)|(?:fail|error)\w*[:=]? ?[1-9]|^\s*FAILED"
)
# Literals, one of which each match has. They rule most lines out far sooner.
_EXIT_HINT = regex(r"xit|#\[error|\*\*\* |Killed|Segm|core d|BUILD F")
_SUMMARY_HINT = regex(r" (?:fail|pass|err|prob|result:|run: )|Ran |OK|FAILED")
# Each pattern below is tried only where the one before it finds its first word, which is quicker.
_ERROR_WORD = regex(
    rf"[Ee]rr|ERR|FA[IT]|[Ff]a[it]|CRIT|SEV|Traceb|panic|not ok|Caused|Excep|Fehler|undef|multi"
    rf"|level|: [*cnNPCu]|ORA-|CONF|emerg|{_FOREIGN_ERROR}"
)
_ERROR = regex(
    # A script that is echoed has the errors that it could print.
    r"""(?<![\w/.=-])(?<!echo ["'])(?<!\(["'])"""
    r"(?:(?:ERROR|FAIL(?:ED|URE)?|FATAL|CRITICAL|SEVERE|ERR!?|CONFLICT|emerg(?=\])|ORA-\d+"
    r"|Failed$|Traceback|panicked|not ok|Caused by:|Exception in"
    r"|undefined reference|multiple definition)(?![\w/=-])"
    r"|(?<!:)(?:[Ee]rror|[Ff]atal|panic|Fehler|[Ee]rreur|[Ee]rro|Exception)"
    r"(?:(?:\[\w+\]| \w+\d)?(?: ?:(?!:)|  )|(?<=\[error)\]))"
    r"|(?<=\w)(?:Error|Exception|Failure)(?::(?!:)|$| \[)"
    r"""|level"?[=:] ?"?(?:error|fatal|[56]0\b)|: \*\*\* """
    # The C library's words, and a shell's.
    r"|: (?:(?:command )?not found|No such file|Permission denied|Connection refused|cannot "
    r"|unbound variable)"
    rf"|(?:{_FOREIGN_ERROR})[:\uff1a\]]"
)
# At the start of a line, or of what follows a prefix such as `api-1 | `.
_ERROR_SIGN = regex(
    rf"\s*(?:(?:npm )?error |E {{2,}}\S|! \w|[{_CROSSES}] |\d+\) [A-Za-z\[]|e: |E[01]\d{{3}} \d"
    r"|\S+\.go:\d+:\d+: )"
)
_END_OF_A_PREFIX = regex(r"[|\]\t]")
_TROUBLE_WORDS = (
    r"errors?|fail(?:ed|s|ure)?|denied|not found|no such|can(?:not|'t)|could not|unable to"
    r"|timed out|abort(?:ed)?|unexpected|expected|refused|exception|assertion|unavailable|invalid"
    r"|undefined|deadlock|fatal|critical"
)
_TROUBLE_WORD = regex(f"{_TROUBLE_WORDS}|{_FOREIGN_ERROR}")
_TROUBLE = regex(rf"(?<![\w/.-])(?:{_TROUBLE_WORDS})(?![\w/=(-])|{_FOREIGN_ERROR}")
_HTTP_ERROR = regex(r"(?:tatus|HTTP|code)\S{0,8} ?[45]\d\d\b")
_WARNING = regex(r"\bwarn(?:ing)?\b|\wWarning:", re.IGNORECASE)
_SUCCESS = regex(r"(?i:\bsuccess(?:ful(?:ly)?)?\b|\bsucceeded\b)|(?:^\s*|\d )DONE\b")


@lru_cache(maxsize=4096)  # A command that is run again prints the same lines.
def _verdict_of(line: str) -> Verdict:
    if _EXIT_HINT.search(line) and _EXIT.search(line):
        return Verdict.EXIT
    if is_passing(line):
        return Verdict.PASS
    if _SUMMARY_HINT.search(line) and _SUMMARY.search(line):
        return Verdict.BAD_SUMMARY if _SOME_FAILED.search(line) else Verdict.GOOD_SUMMARY
    prefix = _END_OF_A_PREFIX.search(line, 0, 200)
    has_sign = _ERROR_SIGN.match(line) or (prefix and _ERROR_SIGN.match(line, prefix.end()))
    if has_sign or _has(line, _ERROR_WORD, _ERROR):
        return Verdict.ERROR
    lower = line.lower()
    if "warn" in lower and _WARNING.search(line):
        return Verdict.WARNING
    return Verdict.TROUBLE if _has(lower, _TROUBLE_WORD, _TROUBLE) else Verdict.NONE


def _has(line: str, word: re.Pattern[str], pattern: re.Pattern[str]) -> bool:
    return any(pattern.match(line, found.start()) for found in word.finditer(line))


def verdict_of(line: str) -> Verdict:
    return _verdict_of(line[:LONGEST_READ].lstrip())


def turns_on_a_number(line: str) -> bool:
    """Whether the same line with another number could have another verdict."""
    return "xit" in line or _SUMMARY_HINT.search(line) is not None


def is_passing(line: str) -> bool:
    found = _PASSING_START.match(line, 0, LONGEST_READ) or (
        any(map(line.__contains__, _PASSING_END_WORDS)) and _PASSING_END.search(line[:LONGEST_READ])
    )
    return bool(found) and "E   " not in line


def says_success(line: str) -> bool:
    return _SUCCESS.search(line[:LONGEST_READ]) is not None and verdict_of(line) is Verdict.NONE


def _heads_a_failure(line: str) -> bool:
    return line.startswith("___") and line.endswith("___")


def is_verdict(line: str) -> bool:
    """An exit status, a summary, or a line that states a failure or heads one."""
    return verdict_of(line) >= Verdict.ERROR or _heads_a_failure(line)


def is_trouble(line: str) -> bool:
    """A verdict, or words that may be one."""
    is_said = verdict_of(line) >= Verdict.TROUBLE or _heads_a_failure(line)
    return is_said or _HTTP_ERROR.search(line, 0, LONGEST_READ) is not None

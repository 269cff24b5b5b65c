"""What one line of output says about how a run went."""

from __future__ import annotations

import re
from functools import lru_cache

from distil.patterns import regex

LONGEST_READ = 300  # characters of a line that the patterns look at
PASSING_WORDS = "PA ok OK SKIP XFAIL RUN CONT .. %] \u2713 \u2714 \u221a \u25cb".split()
_PASSING = regex(
    r"^\W{0,12}(?:PASS(?:ED)?|SKIP(?:PED)?|XFAIL|ok \d+|RUN|PAUSE|CONT|OK \])(?:\b|\s)"
    r"|^\s*[\u2713\u2714\u221a\u25cb]|\s(?:PASSED|SKIPPED|XFAIL)(?:$|\s+[\[(]| \S+::)"
    r"|\.\.\. ?(?:ok|ignored"
    r"|skipped.*)$"
    r"|^ok  \t|^(?:\S+\.py )?[.sx]{3,} *(?:\[ *\d+%\])?$|^\S+\.py [.sx]+ +\[ *\d+%\]$"
)
_EXIT = regex(
    r"exit(?:ed|ing)?(?: with)?(?: (?:exit|error))? (?:code|status):? ?[1-9]|^##\[error\]"
    r"|\*\*\* .{0,200}Error \d|\bKilled\b|Segmentation fault|core dumped|BUILD FAIL"
)
_SUMMARY = regex(
    r"\b\d+ (?:tests? |examples?, \d+ )?(?:failed|passed|failing|passing|failures?|errors?"
    r"|problems?)\b"
    r"|^Ran \d+ test|^(?:OK|FAILED)(?: \(|$)|^test result:|Tests run: \d|^[#\u2139] (?:pass"
    r"|fail) \d"
)
_SOME_FAILED = regex(
    r"(?i)\b[1-9]\d* (?:tests? )?(?:fail|err|prob)|(?:fail|error)\w*[:=]? ?[1-9]|^FAILED"
)
# Literals, one of which each match has. They rule most lines out far sooner.
_EXIT_HINT = regex(r"xit|#\[error|\*\*\* |Killed|Segm|core d|BUILD F")
_SUMMARY_HINT = regex(r" (?:fail|pass|err|prob|result:|run: )|Ran |OK|FAILED")
EXIT, FAILURE = 100, 60
HEADING = 8  # pytest's, above each failure
PASSED, WARNED, TROUBLE = -1, 9, 18
DECISIVE = 50  # a weight from which a line states an outcome
BAD_SUMMARY, GOOD_SUMMARY = 90, 89
_FAILURE = regex(
    r"(?<![\w/.=-])(?:ERROR|FAIL(?:ED|URE)?|FATAL|CRITICAL|ERR!|Failed$|Traceback|panicked|not ok)"
    r"(?![\w/=-])|(?<![\w/.:-])(?:[Ee]rror|[Ff]atal|panic)(?:\[\w+\]| \w+\d)?(?::|  )|^\s*error "
    r"|\w(?:Error|Exception|Failure)(?::|$| \[)|^E {2,}\S|^\s*[\u25cf\u2715\u2716\u2717\u00d7] "
    r"|^\s*\d+\) \S|level=(?:error|fatal)|undefined reference|multiple definition"
    r"|^Caused by: |: \*\*\* |^Exception in "
    r"|\u9519\u8bef[:\uff1a]|[\u041e\u043e]\u0448\u0438\u0431\u043a\u0430:"
)
_TROUBLE = regex(
    r"(?<![\w/.-])(?:errors?|fail(?:ed|s|ure)?|denied|not found|no such|cannot|could not|unable to"
    r"|timed out|abort(?:ed)?|expected|refused|exception|assertion)(?![\w/=(-])",
    re.IGNORECASE,
)
_WARNING = regex(r"\bwarn(?:ing)?\b|\wWarning:", re.IGNORECASE)


@lru_cache(maxsize=4096)  # a command that is run again prints the same lines
def weight_of(line: str) -> float:
    """Negative for a passing test, whatever its name says."""
    if _EXIT_HINT.search(line) and _EXIT.search(line):
        return EXIT
    if is_passing(line):
        return PASSED
    if _SUMMARY_HINT.search(line) and _SUMMARY.search(line):
        return BAD_SUMMARY if _SOME_FAILED.search(line) else GOOD_SUMMARY
    if line.startswith("___") and line.endswith("___"):
        return HEADING
    if _FAILURE.search(line):
        return FAILURE
    if "warn" in line.lower() and _WARNING.search(line):
        return WARNED
    return TROUBLE if _TROUBLE.search(line) else 0


def is_passing(line: str) -> bool:
    if not any(map(line.__contains__, PASSING_WORDS)):
        return False
    return _PASSING.search(line[:LONGEST_READ]) is not None and not line.startswith("E  ")


def is_verdict(line: str) -> bool:
    """An exit status, a summary, or a line that states a failure or heads one."""
    weight = weight_of(line[:LONGEST_READ])
    return weight >= DECISIVE or weight == HEADING


def is_trouble(line: str) -> bool:
    """A verdict, or words that may be one."""
    return weight_of(line[:LONGEST_READ]) not in (PASSED, 0, WARNED)

"""What must stay visible does: failures, signatures, changed lines and expected strings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from distil.accounts.savings import EXPAND_CALL_TOKENS
from distil.code.languages import language_of_path
from distil.distiller import Distiller
from distil.errors import DistilError
from distil.gates import failures
from distil.gates.comments import without_comments
from distil.gates.inputs import Sample
from distil.gates.reading import GUTTER, readable, signatures
from distil.gates.report import Report
from distil.gates.trial import Pair, Trial, attempt, pairs_of

SIGNATURES, FAILURES, CHANGES, EXPECTED = "signatures", "failure lines", "changed lines", "expected"
# A view of this many characters was cut by its budget, so not every line could stay.
_FULL_VIEW = {SIGNATURES: 20_000, FAILURES: 2000, CHANGES: 6000, EXPECTED: None}
_FAILURE = re.compile(
    r"(?:^|Z )((?:FAILED |--- FAIL: |not ok \d|E {3}\w|##\[error\]|error(?:\[\w+\])?: |fatal: "
    r"|\S+:\d+(?::\d+)?: error: |[\w.]+(?:Error|Exception): ).{0,120})",
    re.MULTILINE,
)
_GENERATED = re.compile(
    r"[.-]lock(?:b|file|\.json|\.yaml)?$|shrinkwrap|go\.sum$|\.min\.|\.map$|\.pb\.|_pb2|generated\.|\.g\.dart"
)
_FILE_DIFF = re.compile(r"^\+\+\+ (\S+).*\n((?:(?!--- .*\n\+\+\+ )[-+ @\\].*\n?)*)", re.MULTILINE)


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _needs(pair: Pair, is_source: bool) -> Iterator[tuple[str, list[str]]]:
    text = readable(pair.original, pair.header)
    language = language_of_path(pair.name) if is_source else None
    if language or "skeleton" in pair.header:
        header = f": {language.name} skeleton" if language else pair.header
        code = without_comments(text if language else GUTTER.sub("", text), header)
        yield SIGNATURES, signatures(code)
        return
    # Lines that differ only in their numbers are one failure.
    yield (
        FAILURES,
        list({re.sub(r"\d", "", line): line for line in _FAILURE.findall(text)[::-1]}.values()),
    )
    hunks = "".join(
        lines for path, lines in _FILE_DIFF.findall(text) if not _GENERATED.search(path)
    )
    yield (
        CHANGES,
        [line[:120] for line in hunks.split("\n") if line[:1] in "+-" and line[1:].strip()],
    )


def retention(trial: Trial) -> Report:
    report = Report("retention")
    distiller = trial.distiller()
    for item in trial.each(report):
        with attempt(report, item.name):
            visible = ""
            for pair in pairs_of(distiller, item):
                visible += " " + _squeezed(readable(pair.view)).replace("| ", " ")
                if pair.view != pair.original and failures.has_failed(pair):
                    _judge_failure(report, distiller, pair)
                expected = list(item.expected) if isinstance(item, Sample) else []
                for what, needs in (*_needs(pair, isinstance(item, Sample)), (EXPECTED, expected)):
                    hidden = [n for n in needs if _squeezed(n).replace("| ", " ") not in visible]
                    hidden = hidden if pair.view != pair.original or what == EXPECTED else []
                    _judge(report, distiller, pair, what, len(needs), hidden)
    return report


def _judge_failure(report: Report, distiller: Distiller, pair: Pair) -> None:
    """A budget that the user has set holds even against a failure."""
    policy, (errors, hidden, ending) = distiller.policy, failures.check(pair)
    is_capped = bool(
        policy.budgets or policy.tool_budgets or policy.force_tools or policy.force_paths
    )
    problem = None
    if ending:
        problem = f"the ending of a failed command is hidden: {ending[:80]!r}"
    elif hidden and not (is_capped and len(hidden) < errors):
        problem = (
            f"{len(hidden)} of {errors} distinct errors are hidden, such as {hidden[0][:80]!r}"
        )
    report.check("a failure shows", pair.name, problem)


def _judge(
    report: Report, distiller: Distiller, pair: Pair, what: str, total: int, hidden: list[str]
) -> None:
    costs, lost = _recover(distiller, pair, hidden)
    counts = (total - len(hidden), len(hidden) - len(lost), costs, len(lost))
    for column, count in zip(("visible", "recoverable", "tokens_to_recover", "lost"), counts):
        report.add("must_stay", what, column, count)
    full = _FULL_VIEW[what]
    if lost:
        absent = _squeezed(lost[0]) not in _squeezed(readable(pair.original, pair.header))
        where = "is not in the input" if absent else "is lost"
        report.fail(pair.name, f"{what}: {lost[0][:80]!r} {where}")
    elif hidden and (full is None or len(pair.view) < full or len(hidden) == total):
        report.fail(
            pair.name, f"{what}: {len(hidden)} of {total} hidden, such as {hidden[0][:80]!r}"
        )


def _recover(distiller: Distiller, pair: Pair, hidden: list[str]) -> tuple[int, list[str]]:
    """Expand the folds that hold hidden strings, then the whole. Their cost, and what is left."""
    cost, left = 0, hidden
    for handle in [*(handle for _, _, handle in pair.markers()), pair.handle] if hidden else ():
        try:
            text = distiller.expand(handle) if handle and left else ""
        except DistilError:
            continue
        found = _squeezed(readable(text, pair.header if handle == pair.handle else ""))
        still = [need for need in left if _squeezed(need) not in found]
        if len(still) < len(left):
            cost, left = cost + distiller.count_tokens(text) + EXPAND_CALL_TOKENS, still
    return cost, left

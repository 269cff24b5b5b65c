"""From plans to a view that fits its budget."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from distil import markers
from distil.core.classify import Planned
from distil.core.render import Hidden, render
from distil.markers import Address
from distil.spans import EVERYTHING, Plan
from distil.tokens import fitting_share
from distil.unwrap.document import NOTICE, Document, Section
from distil.values import TokenCounter

# Tokens, for each kind, when the caller names no budget.
DEFAULT_BUDGETS = {"code": 50_000, "diff": 8_000, "log": 3_500}
OTHER_BUDGET = 4_000
SMALLEST_BUDGET = 32
_MOST_CHARS_PER_TOKEN = 8
_MOST_TRIES = 12
COSTLIEST_HANDLE = "0a" * 6


class View(NamedTuple):
    """A view before it has a handle."""

    body: str
    clauses: list[str]
    hidden: list[Hidden]

    def text(self, handle: str) -> str:
        return markers.header(handle, self.clauses) + self.body


def main_plan(planned: Sequence[Planned]) -> Plan:
    """The plan of the largest section, which gives the result its kind."""
    return max(planned, key=lambda pair: (_is_content(*pair), len(pair[0].text)))[1]


def _is_content(section: Section, plan: Plan) -> bool:
    return section.part != NOTICE and not plan.reference


def default_budget(planned: Sequence[Planned]) -> int:
    kinds = {plan.kind for section, plan in planned if section.part != NOTICE}
    return max((DEFAULT_BUDGETS.get(kind, OTHER_BUDGET) for kind in kinds), default=OTHER_BUDGET)


def draw(document: Document, planned: Sequence[Planned], allowance: int, thin: bool) -> View:
    """Each section may show `allowance` characters, so that small ones are never cut for large."""
    drafts = [(section, plan.draft(allowance)) for section, plan in planned]
    body, hidden, notes = render(drafts, thin)
    skeletons = [p.language for (_, p), (_, d) in zip(planned, drafts) if d.skeleton and d.spans]
    clauses = []
    if skeletons:
        clauses.append(f"{', '.join(dict.fromkeys(map(str, skeletons)))} skeleton")
    if any(fold.note not in markers.REFERENCES for fold in hidden):
        clauses.append(markers.LEGEND)
    clauses += document.fold_notes if hidden else ()
    return View(body, [*clauses, *dict.fromkeys((*notes, *document.notes))], hidden)


def fit(
    document: Document,
    planned: Sequence[Planned],
    budget: int | None,
    count: TokenCounter,
    thin: bool = False,
) -> View:
    """The fullest view within the budget. With None, nothing is hidden for the sake of size."""
    if budget is None:
        return draw(document, planned, EVERYTHING, thin)
    limit = int(budget * fitting_share(count))
    sizes = [len(section.text) for section, _ in planned]
    allowance = _even_share(sizes, budget * _MOST_CHARS_PER_TOKEN)
    low, high = -1, allowance + 1  # allowances known to fit, and not to
    best = None
    for _ in range(_MOST_TRIES):
        view = draw(document, planned, allowance, thin)
        text = view.text(COSTLIEST_HANDLE)
        # No token is shorter than a byte, so a short view needs no count.
        tokens = count(text) if len(text) * (1 if text.isascii() else 4) > limit else 0
        if tokens <= limit:
            low, best = allowance, view
        else:
            high = allowance
        if high - low <= max(1, low // 20) or 0.93 * limit <= tokens <= limit:
            break
        aim = int(min(allowance, len(text)) * 0.98 * limit / max(tokens, 1))
        allowance = aim if low < aim < high else (low + high) // 2
    if best is None:
        best = draw(document, planned, 0, thin)
        if count(best.text(COSTLIEST_HANDLE)) > limit:
            return _ends(document, planned, limit, count)
    return best


def _even_share(sizes: list[int], total: int) -> int:
    """The cap on each size that brings their sum to `total`."""
    for index, size in enumerate(sorted(sizes)):
        share = total // (len(sizes) - index)
        if size >= share:
            return share
        total -= size
    return total + max(sizes)


def _ends(document: Document, planned: Sequence[Planned], limit: int, count: TokenCounter) -> View:
    """When even a marker for each section is too much: sections from both ends, and one fold."""
    keep = min(len(planned) // 2, limit // 20)
    while True:
        head, tail = planned[:keep], planned[len(planned) - keep :]
        first, last = planned[keep - (keep * 2 == len(planned))][0], planned[-keep - 1][0]
        address = Address(first.row + 1, max(first.row + 1, last.row + last.line_count), NOTICE)
        above, below = (draw(document, part, 0, True) for part in (head, tail))
        body = f"{above.body}{markers.marker(str(address), '')}\n{below.body}"
        clauses = list(dict.fromkeys([*above.clauses, *below.clauses])) if keep else []
        view = View(
            body, clauses, [*above.hidden, Hidden(address, str(address), None, ""), *below.hidden]
        )
        if not keep or (keep * 2 < len(planned) and count(view.text(COSTLIEST_HANDLE)) <= limit):
            return view
        keep = keep * 2 // 3

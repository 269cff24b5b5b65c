"""From plans to the fullest drawing that a budget allows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from distil import markers
from distil.core.classify import Piece
from distil.core.planning import Planned, lossless
from distil.core.render import Drawing, render
from distil.core.treatment import CEILING, Characters, Gutter, Treatment
from distil.kinds.code import CODE
from distil.kinds.kind import WHOLE
from distil.kinds.log import LOG
from distil.kinds.plain import TEXT
from distil.markers import Address
from distil.spans import Draft
from distil.structure.blobs import without_blobs
from distil.tokens import fitting_share
from distil.unwrap.document import NOTICE, Document
from distil.values import TokenCounter
from distil.view import FOLDED, Hidden

COSTLIEST_HANDLE = "0a" * 6
_CHARS_PER_TOKEN = 8  # at most, in a view
_CHARS_PER_TOKEN_UNCUT = 20  # at most, before lossless savings
_CHARS_PER_TOKEN_OF_A_LOG = 3.4  # as a first guess
_LEAST_FOR_A_PIECE = 3  # tokens
_CHARS_PER_PIECE = 60
_MOST_TRIES = 12
_FOR_EXPLAINING = 0.3  # of a budget, beside a failure that has outgrown it


def _most_tokens(text: str) -> int:
    """No token is shorter than a byte, so a short text needs no count."""
    return len(text) * (1 if text.isascii() else 4)


def is_within(text: str, budget: int, count: TokenCounter) -> bool:
    return _most_tokens(text) <= budget or count(text) <= budget * fitting_share(count)


def _by_size(pieces: Iterable[Piece]) -> list[Piece]:
    """Those that have a kind: the kind with the most text first, and its largest piece first."""
    named = [(piece.kind.name, piece) for piece in pieces if piece.kind]
    sizes: Counter[str] = Counter()
    for name, piece in named:
        sizes[name] += len(piece.section.text)
    named.sort(key=lambda pair: (-sizes[pair[0]], -len(pair[1].section.text)))
    return [piece for _, piece in named]


class Fitting:
    def __init__(
        self, document: Document, planned: Planned, treatment: Treatment, count: TokenCounter
    ) -> None:
        self._document = document
        self._pieces, self._selector = planned
        self._treatment = treatment
        self._count = count
        self._planned = _by_size(planned.pieces)
        self.kinds = [piece.kind for piece in self._planned if piece.kind] or [TEXT]
        self.size = sum(len(piece.section.text) for piece in self._planned)  # without references
        self._budget = treatment.budget(self.kinds)
        self._is_usual = treatment.is_usual(self.kinds[0])

    def whole(self) -> Drawing | None:
        """With nothing hidden for the sake of size, if that fits."""
        budget, slack = self._budget, self._treatment.slack(self.kinds[0])
        if isinstance(budget, int) and budget != self._treatment.ceiling:
            budget = int(budget * slack)
            budget = min(budget, self._treatment.ceiling or budget)
        if not isinstance(budget, int):
            return self._drawn(lossless(self._pieces, self._treatment))
        size = self.size
        may_be_new = self._is_usual and size <= _CHARS_PER_TOKEN * WHOLE
        if size > _CHARS_PER_TOKEN_UNCUT * budget and not may_be_new:
            return None
        drawing = self._drawn(lossless(self._pieces, self._treatment))
        if budget == self._treatment.ceiling:
            fits = is_within(drawing.text(COSTLIEST_HANDLE), budget, self._count)
        else:
            fits = (
                len(drawing.body) <= budget * max(1, slack - 0.5)
                or self._count(drawing.body) <= budget
            )
        return drawing if fits or (may_be_new and self._is_new(drawing)) else None

    def _is_new(self, drawing: Drawing) -> bool:
        """Text that does not repeat would lose something with every line that went."""
        selector = self._selector
        return selector is not None and self._count(drawing.body) <= WHOLE and not selector.repeats

    def fullest(self) -> Drawing | None:
        """None if even a marker for each piece is too much."""
        if isinstance(self._budget, Characters):
            return self._within(self._budget.allowance)
        limit, low, best = self._with_room_for_a_failure()
        if best is None and len(self._pieces) * _LEAST_FOR_A_PIECE > limit:
            return None
        allowance = max(low + 1, int(limit / fitting_share(self._count)) * _CHARS_PER_TOKEN)
        high = allowance + 1  # `low` is an allowance that is known to fit, and `high` one not to.
        is_a_log = self.kinds[0].name == LOG.name
        allowance = max(low + 1, int(limit * _CHARS_PER_TOKEN_OF_A_LOG)) if is_a_log else allowance
        for _ in range(_MOST_TRIES):
            drawing = self._within(allowance)
            text = drawing.text(COSTLIEST_HANDLE)
            tokens = self._count(text) if _most_tokens(text) > limit else 0
            if tokens <= limit:
                low, best = allowance, drawing
            else:
                high = allowance
            # A log's view ends by itself where nothing new is left.
            has_ended = (
                is_a_log and low == allowance and self._selector and self._selector.ends_within(low)
            )
            if has_ended or high - low <= max(1, low // 20) or 0.93 * limit <= tokens <= limit:
                break
            aim = int(min(allowance, len(text)) * 0.98 * limit / max(tokens, 1))
            allowance = aim if low < aim < high else (low + high) // 2
        if best is None and self._count((least := self._within(0)).text(COSTLIEST_HANDLE)) <= limit:
            return least
        return best

    def _with_room_for_a_failure(self) -> tuple[int, int, Drawing | None]:
        """The limit in tokens, and the allowance and drawing of the failure alone if that is large.

        A usual budget gives way to a failure, up to the ceiling.
        """
        limit = self._limit()
        size = self._selector.failure_size if self._selector and self._is_usual else 0
        # A small failure surely fits, even if each piece needs a notice or a marker.
        if not size or size + _CHARS_PER_PIECE * len(self._pieces) < limit:
            return limit, -1, None
        most = max(limit, int(CEILING * fitting_share(self._count)))
        drawing = self._within(size)
        tokens = self._count(drawing.text(COSTLIEST_HANDLE))
        if tokens > most:
            return most, -1, None
        return min(most, max(limit, tokens + int(limit * _FOR_EXPLAINING))), size, drawing

    def ends(self) -> Drawing:
        """The last resort: pieces from both ends, and one fold for all between."""
        pieces, limit = self._pieces, self._limit()
        keep = min((len(pieces) - 1) // 2, limit // 20)
        while True:
            first, last = pieces[keep].section, pieces[-keep - 1].section
            address = Address(first.row + 1, max(first.row + 1, last.row + last.line_count), NOTICE)
            drawing, below = (
                self._drawn((piece, piece.plan.within(0)) for piece in part)
                for part in (pieces[:keep], pieces[len(pieces) - keep :])
            )
            drawing.body += f"{markers.marker(address, '')}\n{below.body}"
            drawing.hidden += [Hidden(address, None, FOLDED), *below.hidden]
            drawing.losses += below.losses
            drawing.skeletons += below.skeletons
            drawing.verbatim_lines += below.verbatim_lines
            if not keep:
                drawing.has_clauses = False  # the least budget has room for only the handle
            if not keep or self._count(drawing.text(COSTLIEST_HANDLE)) <= limit:
                return drawing
            keep = keep * 2 // 3

    def _limit(self) -> int:
        assert isinstance(self._budget, int)
        return int(self._budget * fitting_share(self._count))

    def _within(self, allowance: int) -> Drawing:
        """Each piece may show so many characters, so that small ones are never cut for large."""
        return self._drawn((piece, piece.plan.within(allowance)) for piece in self._pieces)

    def _drawn(self, drafts: Iterable[tuple[Piece, Draft]]) -> Drawing:
        gutter, kind = self._treatment.gutter, self.kinds[0]
        thin = gutter is Gutter.THIN or (
            gutter is Gutter.THIN_IN_SKELETON and kind.name == CODE.name
        )
        if self._treatment.tidies and not self._treatment.hints.is_file:
            drafts = ((piece, without_blobs(piece.section.text, draft)) for piece, draft in drafts)
        drawing = render(drafts, thin=thin)
        drawing.losses += self._document.losses
        drawing.has_legend = self._treatment.has_legend
        drawing.remarks, drawing.kind = self._treatment.remarks, kind.name
        for piece in self._planned[:1]:
            drawing.language, drawing.parser = piece.plan.language, piece.plan.parser
        return drawing

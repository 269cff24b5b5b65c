"""Chooses how one result is shown: its budget, its references, and whether it is a skeleton."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from distil.code.languages import suffix_of
from distil.conversation.calls.effect import Action
from distil.conversation.calls.pairing import NumberedCall
from distil.conversation.messages.parts import Caller
from distil.conversation.policy import Policy
from distil.conversation.seen.comparison import Comparison, compare
from distil.conversation.seen.context import Context
from distil.conversation.seen.copies import is_anchor
from distil.conversation.seen.tool_result import ToolResult
from distil.core.fitting import is_within
from distil.core.treatment import CEILING, Aim, Excerpt, Gutter, Treatment
from distil.credentials.withholding import PLACEHOLDER
from distil.data.views.choice import Earlier
from distil.kinds.code import CODE
from distil.kinds.kind import WHOLE, Failure, Hints, Kind
from distil.patterns import regex
from distil.tokens import estimate_tokens
from distil.unwrap.reading import has_sure_gutter
from distil.view import Unchanged
from distil.words import file_name

LARGE_FILE = WHOLE  # unseen tokens from which a whole-file read becomes a skeleton
LARGE_RANGE = 600  # unseen lines from which a range is a whole-file read in effect
LEAST_FOR_FILE = 4000  # tokens of budget, since the agent chose to read it
_INSTRUCTIONS = regex(
    r"(?i)(?:^|/)(?:(?:agents?|claude|gemini|skill|conventions|contributing)(?:\.\w+)?\.md"
    r"|[^/]*instructions[^/]*|\.\w+rules|[^/]+\.mdc|\.(?:claude|cursor|github|agents?)/.+\.md)$"
)
_FILE_NAME = regex(r"[\w-]+(?:\.[\w-]+)+")
_SKILL = regex(r"(?i)skill|instructions")  # in the name of a tool
_DATA_SUFFIXES = ("", ".txt", ".dat", ".data", ".out", ".lst")  # whose lines may open with ids


def exemption(policy: Policy, call: NumberedCall, paths: Sequence[str]) -> Unchanged | None:
    """Why a call's result must be neither changed nor stored."""
    if call.caller is not Caller.MODEL:
        return Unchanged("a program or the provider has it as it is")
    if policy.exempts(call.tool, [*paths, *call.effect.opened]):
        return Unchanged("exempt by policy")
    if not call.is_known and (policy.exempt_tools or policy.exempt_paths):
        return Unchanged("its call is unknown, and may be exempt")
    return None


def decide(result: ToolResult, context: Context, policy: Policy) -> Treatment:
    """Changes nothing, and reads no store."""
    effect = result.effect
    forced = policy.forces(result.call.tool, result.paths)
    again = not forced and _asks_again(result, context)
    # Two placeholders can look alike, though their secrets differ.
    has_secrets = PLACEHOLDER.search(result.document.raw) is not None
    refers = policy.references and result.is_first and not (again or has_secrets)
    compared = compare(result, context, policy, refers=refers)
    is_chosen = is_instructions(result) or _is_the_subject(result, context)
    hides_nothing = policy.hide_nothing or not result.call.is_known
    wants_hidden = not compared.earlier.tables and _asks_for_hidden(result, context)
    held = again or hides_nothing or is_chosen or wants_hidden
    may_hide = not compared.is_update and (forced or not held)
    own_budget = policy.budget_of(result.call.tool)
    is_over = own_budget is not None and not is_within(
        result.document.raw, own_budget, estimate_tokens
    )
    large = forced or (is_over if own_budget else _is_whole_file(result, compared.excerpts))
    ceiling = None if hides_nothing else max(CEILING, own_budget or 0)

    is_file = result.shows_file and bool(effect.path)
    holds_file = result.shows_file or effect.quotes_file

    def budget(kinds: Sequence[Kind]) -> int | None:
        if own_budget and may_hide:
            return own_budget
        is_fitted = large and (not effect.ranged or kinds[0].name == CODE.name)
        fitted = may_hide and (forced or is_fitted or not holds_file)
        least = LEAST_FOR_FILE if holds_file and kinds[0].name not in policy.budgets else 0
        return max(policy.budget_for(kinds[0]), least) if fitted else ceiling

    def is_usual(kind: Kind) -> bool:
        return not (forced or own_budget or kind.name in policy.budgets)

    def slack(kind: Kind) -> float:
        return kind.slack if is_usual(kind) and not (large and holds_file) else 1

    exact = (compared.is_update and bool(result.file_sections)) or (is_file and not large)
    # Of several commands, which one chose its lines cannot be told.
    skeleton = may_hide and large and (effect.action is Action.READ or not effect.ranged)
    is_output = not (again or holds_file or result.file_sections)
    open_names = context.interests.names() if skeleton else ""
    return Treatment(
        Hints(
            effect.path,
            open_names=open_names,
            asked=context.interests.asked(effect),
            is_file=is_file,
            holds_file=is_file or effect.quotes_file,
            failure=Failure.CERTAIN if result.flagged else Failure.NONE,
            is_build=effect.builds,
            earlier=compared.earlier if may_hide else Earlier(),
        ),
        Aim.EXACT if exact else Aim.LOSSLESS,
        budget,
        ceiling,
        slack,
        is_usual,
        Gutter.THIN if _thins(result, context, policy) else Gutter.FULL,
        prefer_skeleton=skeleton,
        open_rows=context.leads.rows_in(result) if skeleton else (),
        excerpts=compared.excerpts,
        shorten_folders=is_output,
        tidies=may_hide and not effect.ranged,
        usual_notices=set(context.notices.values()) if policy.references else (),
        has_legend=not (policy.references and context.knows_legend),
        remarks=_remarks(result, compared),
    )


def is_instructions(result: ToolResult) -> bool:
    return _holds_instructions(result.effect.path) or bool(_SKILL.search(result.call.tool))


@lru_cache(maxsize=64)
def _holds_instructions(path: str | None) -> bool:
    return bool(path and _INSTRUCTIONS.search(path.replace("\\", "/")))


def _is_the_subject(result: ToolResult, context: Context) -> bool:
    """The user has asked a short question about this very file, and all of it can be shown."""
    effect, name = result.effect, file_name(result.effect.path)
    if not (effect.action is Action.READ and result.shows_file and "." in name):
        return False
    texts = (section.text for section in result.document.content)
    is_named = name in _FILE_NAME.findall(context.interests.question)
    return is_named and sum(map(estimate_tokens, texts)) <= CEILING


def _asks_again(result: ToolResult, context: Context) -> bool:
    """A read after a failed edit, or a repeated call whose very result we held back."""
    effect = result.effect
    if effect.action is not Action.EDIT and effect.shows_file and context.failed_edits_of(effect):
        return True
    return context.withheld.get(effect.identity) == result.document.raw


def _asks_for_hidden(result: ToolResult, context: Context) -> bool:
    """Whether much that is new is what a view hid. After an edit, a command asks a new question."""
    if not context.hidden or not (result.effect.shows_file or context.hid_since_write):
        return False
    new = [line for line in result.rows if line not in context.by_line and is_anchor(line)]
    return sum(line in context.hidden for line in new) > len(new) / 4


def _is_whole_file(result: ToolResult, excerpts: Sequence[Excerpt]) -> bool:
    content, effect = result.document.content, result.effect
    known = [line or "" for e in excerpts if e.why for line in result.rows[e.first : e.last]]
    size = sum(len(section.text) for section in content) - sum(map(len, known)) - len(known)
    lines = sum(section.line_count for section in content) - len(known)
    if effect.action is Action.EDIT or (effect.ranged and lines < LARGE_RANGE):
        return False
    if not 2 * LARGE_FILE < size < 6 * LARGE_FILE:  # characters to a token, at least and at most
        return size > 2 * LARGE_FILE
    text = "".join(section.text for section in content)
    return estimate_tokens(text) * size / len(text) >= LARGE_FILE


def _thins(result: ToolResult, context: Context, policy: Policy) -> bool:
    """Only a gutter that the harness added, and that the agent does not edit by."""
    effect = result.effect
    by_harness = effect.action in (Action.READ, Action.EDIT) and not effect.command
    if not by_harness or policy.keep_line_numbers or context.edits_by_line:
        return False
    return suffix_of(effect.path) not in _DATA_SUFFIXES or has_sure_gutter(result.document)


def _remarks(result: ToolResult, compared: Comparison) -> list[str]:
    remarks = ["ends sooner than before"] if compared.ends_sooner else []
    remarks += [compared.gone] if compared.gone else []
    from_one = any(s.first_line == 1 and not s.gutter for s in result.document.content[:1])
    if result.effect.first_line is None and from_one:
        remarks.append("line 1 is this result's first")
    return remarks

"""Runs the agent's tools, and pages their answers."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

from distil import markers
from distil.accounts import tallies
from distil.conversation.calls import as_mapping
from distil.conversation.calls.names import is_expand
from distil.conversation.compaction.entries import index_key
from distil.conversation.messages.parts import Call
from distil.conversation.policy import Policy
from distil.conversation.tools.arguments import (
    HANDLE_AND_PLACE,
    given_in,
    lines_in,
    number_in,
    one_by_one,
    text_in,
)
from distil.conversation.tools.definitions import (
    EXPAND,
    INSPECT_SKELETON,
    VIEW_FILE,
    Tool,
    definition,
)
from distil.conversation.tools.in_shell import expansions_asked, spelled_for_shell
from distil.conversation.tools.search import Compacted, CompactedTexts, search
from distil.core.briefing import briefly
from distil.core.expansion import Expansion, expand
from distil.data.query_text import Query
from distil.errors import DistilError, StoreError, UnknownHandleError, UsageError
from distil.kinds.kind import Hints
from distil.pipeline import Pipeline
from distil.repository.files import legible
from distil.repository.reader import FileReader

_NEEDS_HANDLE = "give handle: the 12 hex digits in the result's [distil HANDLE] line"
# Where a history has compacted steps, this answer is replaced by the search of them.
_NEEDS_CONVERSATION = f"nothing is compacted yet, so {_NEEDS_HANDLE}"
PAGE_CHARS = 16_000
_CHOSEN_PAGE_CHARS = 48_000  # of lines or a symbol, which the model means to read
_SHELL_PAGE_CHARS = 8000  # harnesses cut a command's output, some at 10,000
DEFAULT_TREE_BUDGET = 8000
LARGEST_TREE_BUDGET = 25_000
_MOST_PARTS = 40
_FOR_NOTES = 400  # characters


class Answer(NamedTuple):
    text: str
    failed: bool = False


class Toolbox:
    """With a reader that has a root, it also offers the tools that read files."""

    def __init__(self, pipeline: Pipeline, reader: FileReader, policy: Policy) -> None:
        self._may_thin = not policy.keep_line_numbers
        self._archive = pipeline.archive
        self._accounts = pipeline.accounts
        self._reader = reader
        self._tools = [EXPAND, INSPECT_SKELETON, VIEW_FILE] if reader.root else [EXPAND]

    @property
    def names(self) -> list[str]:
        return [tool.name for tool in self._tools]

    @property
    def spelled_expand(self) -> str:
        """What the expand tool adds to each request."""
        return json.dumps(definition(EXPAND, "anthropic"))

    def definitions(self, provider: str, prefix: str = "") -> list[dict[str, Any]]:
        if not is_expand(prefix + EXPAND.name):  # or its answers would be taken for results
            raise UsageError(f"a prefix must end as 'distil_' does, not {prefix!r}")
        renamed = (tool._replace(name=prefix + tool.name) for tool in self._tools)
        return [definition(tool, provider) for tool in renamed]

    def call(
        self,
        name: str,
        raw_arguments: object,
        compacted: CompactedTexts | None = None,
        *,
        in_shell: bool = False,
    ) -> Answer:
        """The answer for the model. Its mistakes are answered too, and never raised.

        `compacted` is what a search with no handle covers.
        """
        tool = next((tool for tool in self._tools if str(name).endswith(tool.name)), None)
        arguments = given_in(raw_arguments)
        try:
            if tool is None:
                names = ", ".join(tool.name for tool in self._tools)
                raise UsageError(f"there is no tool {str(name)[:60]!r}: use {names}")
            answer = (
                self._expand(str(name), arguments, compacted, in_shell=in_shell)
                if tool is EXPAND
                else self._read(str(name), tool, arguments)
            )
        except DistilError as error:
            return Answer(legible(f"Error: {error}{_advice(error)}"), failed=True)
        return Answer(legible(answer))

    def call_in_shell(
        self, command: object, compacted: CompactedTexts | None = None
    ) -> Answer | None:
        """None unless the command does nothing but expand."""
        asked = expansions_asked(command)
        answers = [self.call(EXPAND.name, each, compacted, in_shell=True) for each in asked]
        text = "\n".join(answer.text for answer in answers)
        return Answer(text, any(answer.failed for answer in answers)) if answers else None

    def answer(self, call: Call, compacted: CompactedTexts | None = None) -> Answer:
        """For a call of the expand tool, or of a shell that only runs `distil expand`."""
        in_shell = self.call_in_shell(as_mapping(call.arguments).get("command"), compacted)
        return in_shell or self.call(call.tool, call.arguments, compacted)

    def lacked_conversation(self, call: Call, result: str) -> bool:
        """Whether a call searched what is compacted, and was run by one who had no history."""
        arguments = given_in(call.arguments)
        asked = [arguments] if is_expand(call.tool) else expansions_asked(arguments.get("command"))
        if not any("grep" in each and _reference_in(each) is None for each in asked):
            return False
        return self.call(EXPAND.name, {"grep": "."}).text in result

    def _expand(
        self,
        name: str,
        arguments: Mapping[str, Any],
        compacted: CompactedTexts | None,
        *,
        in_shell: bool,
    ) -> str:
        reference = _reference_in(arguments)
        if reference is None and compacted and compacted.entries and "grep" in arguments:
            return self._search(compacted, str(arguments["grep"]))
        if reference is None:
            raise UsageError(_NEEDS_CONVERSATION if "grep" in arguments else _NEEDS_HANDLE)
        handle, page = reference[1], int(reference[3] or 1)
        lines = lines_in(arguments, reference.string[reference.end() :]) or reference[2]
        # Models fill in more than they mean to; the narrowest request is the one they want.
        options = {
            "sql": arguments.get("sql"),
            "symbol": text_in(arguments, "symbol"),
            "lines": lines,
            "grep": arguments.get("grep"),
        }
        wanted = next(({key: str(value)} for key, value in options.items() if value), {})
        if "grep" in wanted and self._archive.store.get(index_key(handle)):
            return self._search(
                CompactedTexts(self._archive, [Compacted(handle, "")]), wanted["grep"]
            )
        found = self._parts(handle, wanted, may_thin=self._may_thin and not in_shell)
        size = _CHOSEN_PAGE_CHARS if wanted.keys() & {"lines", "symbol"} else PAGE_CHARS
        pages = _pages(found.text, _SHELL_PAGE_CHARS if in_shell else size)
        if not 1 <= page <= len(pages):
            raise UsageError(f"there is no page {page}: the last is {handle}/{len(pages)}")
        clauses = [found.label, *_that_fit_a_header(found.notes)]
        if len(pages) > 1:
            clauses.append(f"page {page} of {len(pages)}")
        if page < len(pages):
            following = {"handle": f"{handle}/{page + 1}", **wanted}
            call = spelled_for_shell(following) if in_shell else f"{name}({json.dumps(following)})"
            clauses.append(f"next: {call}")
        heading = f"{found.heading}\n" if found.heading and page > 1 else ""
        output = markers.header(handle, clauses) + heading + found.text[slice(*pages[page - 1])]
        tally = self._accounts.expansion(handle, output)
        with suppress(StoreError):  # a store that can only be read still expands
            self._archive.mark_as_ours(output, tally)
        return output

    def _parts(self, handle: str, wanted: dict[str, str], *, may_thin: bool) -> Expansion:
        """A list of ranges or of symbols saves the model steps."""
        asked = one_by_one(wanted)
        if len(asked) > _MOST_PARTS:
            raise UsageError(f"ask for at most {_MOST_PARTS} ranges or symbols in one call")
        parts = [expand(self._archive, handle, **each, decoded=True) for each in asked]
        if not wanted.keys() & {"grep", "sql"}:
            parts = [briefly(part, may_thin=may_thin) for part in parts]
        if len(parts) == 1:
            return parts[0]
        titled = (f"[{part.label.removeprefix('expanded ')}]\n{part.text}" for part in parts)
        notes = dict.fromkeys(note for part in parts for note in part.notes)
        return Expansion("\n".join(titled), f"expanded {len(parts)} parts", notes=tuple(notes))

    def _search(self, compacted: CompactedTexts, pattern: str) -> str:
        found = search(compacted, pattern)
        tallies.keep(self._archive.store, self._accounts.expansion(None, found))
        return found

    def _read(self, name: str, tool: Tool, arguments: Mapping[str, Any]) -> str:
        path = text_in(arguments, "path") or "."
        if tool is INSPECT_SKELETON:
            budget = min(number_in(arguments, "budget") or DEFAULT_TREE_BUDGET, LARGEST_TREE_BUDGET)
            return self._reader.inspect_skeleton(
                path, Hints(focus=text_in(arguments, "focus")), budget
            )
        start, end = number_in(arguments, "start"), number_in(arguments, "end")
        symbol = text_in(arguments, "symbol")
        if symbol:
            start = end = None
        text = self._reader.view_file(path, start, end, symbol)
        stop = _pages(text)[0][1]
        if stop == len(text):
            return text or "(the file is empty)"
        last = _last_number(text[:stop])
        cut = (
            ""
            if text[stop - 1] == "\n"
            else f"\n[line {last} is cut here; inspect_skeleton shows more]\n"
        )
        following = {"path": path, "start": last + 1, "end": _last_number(text)}
        return f"{text[:stop]}{cut}[more lines follow; next: {name}({json.dumps(following)})]"


def _reference_in(arguments: Mapping[str, Any]) -> re.Match[str] | None:
    """The handle that a call names, with any fold and page."""
    spelled = str(arguments.get("handle") or arguments.get("input") or "")
    reference = HANDLE_AND_PLACE.search(spelled.lower())
    if reference is None and (named := Query(str(arguments.get("sql", ""))).handles):
        return HANDLE_AND_PLACE.search(named[0])
    return reference


def _that_fit_a_header(notes: Sequence[str]) -> list[str]:
    """They may quote the data, which must not end the header or make it too long to be one."""
    sizes = accumulate(map(len, notes))
    return [" ".join(note.split()) for note, size in zip(notes, sizes) if size <= _FOR_NOTES]


def _advice(error: DistilError) -> str:
    if isinstance(error, UnknownHandleError):
        return ". Copy it from the [distil HANDLE] line, or run the tool again."
    return ". Run the original tool again instead." if isinstance(error, StoreError) else ""


def _last_number(numbered: str) -> int:
    return int(numbered[:-1].rpartition("\n")[2].partition("\t")[0])


def _pages(text: str, size: int = PAGE_CHARS) -> list[tuple[int, int]]:
    """Pages that join to the text. They end with a line where one ends in their second half."""
    pages, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        pages.append((start, end))
        start = end
    return [*pages, (start, len(text))]

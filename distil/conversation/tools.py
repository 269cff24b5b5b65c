"""The agent's tools: their definitions in each provider's format, and calls to them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from distil import markers
from distil.accounts import tallies
from distil.conversation.calls import as_mapping
from distil.conversation.in_shell import expansions_asked, spelled_for_shell
from distil.conversation.window.search import Entry, search
from distil.conversation.window.stretches import index_key
from distil.core.expansion import expand
from distil.errors import DistilError, StoreError, UnknownHandleError, UsageError
from distil.kinds.kind import Hints
from distil.patterns import regex
from distil.pipeline import Pipeline
from distil.repository.reader import FileReader

Provider = Literal["anthropic", "openai", "openai-responses", "gemini", "bedrock", "mcp"]
_NEEDS_HANDLE = "give handle: the 12 hex digits in the result's [distil HANDLE] line"
# Where a history has compacted steps, this answer is replaced by the search of them.
NEEDS_CONVERSATION = f"nothing is compacted yet, so {_NEEDS_HANDLE}"
PAGE_CHARS = 16_000
_CHOSEN_PAGE_CHARS = 48_000  # of lines or a symbol, which the model means to read
_SHELL_PAGE_CHARS = 8000  # harnesses cut a command's output, some at 10,000
DEFAULT_TREE_BUDGET = 8000
LARGEST_TREE_BUDGET = 25_000


class Tool(NamedTuple):
    name: str
    description: str
    parameters: dict[str, str]  # name and JSON type
    required: tuple[str, ...] = ("path",)


EXPAND = Tool(
    "expand",
    'Show what a "[distil HANDLE]" result folded. Give lines ("12-27,40-55"), symbol names'
    " or a grep pattern; none gives all. grep with no handle searches all compacted text.",
    {"handle": "string", "lines": "string", "symbol": "string", "grep": "string"},
    required=(),
)
INSPECT_SKELETON = Tool(
    "inspect_skeleton",
    "Outline a source file or a whole directory: signatures, with bodies folded as ...A-B (line"
    " numbers). focus names what to show in most detail; budget is in tokens.",
    {"path": "string", "focus": "string", "budget": "integer"},
)
VIEW_FILE = Tool(
    "view_file",
    "Read exact, numbered lines of a file: start to end, or one function or class by symbol.",
    {"path": "string", "start": "integer", "end": "integer", "symbol": "string"},
)
_HANDLE = regex(rf"\b({markers.HANDLE})\b(?::(\d[\d:@-]*))?(?:/(\d{{1,6}}))?")
_RANGE = regex(r"L?\d[\d\s:@,L\u2013.-]*(?:to \d+)?")
_RANGES = regex(r"\d[\d:@]*(?: ?- ?\d[\d:@]*)?")
_SYMBOLS = regex(r"[^\s,()<>]+(?:, ?[^\s,()<>]+)+")
_MOST_PARTS = 40
_PADDING = regex(r"(?m)^ +(?=\d+[\t\u2192])")
_NOTHING = ("", "null", "none", "undefined")


def _schema(tool: Tool, strict: bool) -> dict[str, Any]:
    """OpenAI's strict mode wants every property required, so optional ones are nullable there."""
    names = list(tool.parameters)
    return {
        "type": "object",
        "properties": {
            name: {"type": [kind, "null"] if strict and name not in tool.required else kind}
            for name, kind in tool.parameters.items()
        },
        "required": names if strict else list(tool.required),
        "additionalProperties": False,
    }


def _definition(tool: Tool, provider: str) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    schema = _schema(tool, strict=provider.startswith("openai"))
    strict = {**named, "parameters": schema, "strict": True}
    shapes: dict[str, dict[str, Any]] = {
        "anthropic": {**named, "input_schema": schema},
        "openai": {"type": "function", "function": strict},
        "openai-responses": {"type": "function", **strict},
        "gemini": {"functionDeclarations": [{**named, "parametersJsonSchema": schema}]},
        "bedrock": {"toolSpec": {**named, "inputSchema": {"json": schema}}},
        "mcp": {**named, "inputSchema": schema},
    }
    if provider not in shapes:
        raise UsageError(f"unknown provider {provider!r}: choose from {', '.join(shapes)}")
    return shapes[provider]


class Toolbox:
    """With a reader that has a root, it also offers the tools that read files."""

    def __init__(self, pipeline: Pipeline, reader: FileReader) -> None:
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
        return json.dumps(_definition(EXPAND, "anthropic"))

    def definitions(self, provider: str, prefix: str = "") -> list[dict[str, Any]]:
        renamed = (tool._replace(name=prefix + tool.name) for tool in self._tools)
        return [_definition(tool, provider) for tool in renamed]

    def call(
        self,
        name: str,
        raw_arguments: object,
        compacted: Sequence[Entry] = (),
        *,
        in_shell: bool = False,
    ) -> str:
        """The answer for the model. Its mistakes are answered too, and never raised.

        `compacted` is what a search with no handle covers.
        """
        tool = next((tool for tool in self._tools if str(name).endswith(tool.name)), None)
        sent = as_mapping(raw_arguments)
        arguments = {key: value for key, value in sent.items() if _is_given(value)}
        # `null` is a fair thing to search for, where it is not just what fills every blank.
        if sent.get("grep") and not any(sent.get(key) for key in ("lines", "symbol")):
            arguments["grep"] = sent["grep"]
        try:
            if tool is None:
                names = ", ".join(tool.name for tool in self._tools)
                raise UsageError(f"there is no tool {str(name)[:60]!r}: use {names}")
            answer = (
                self._expand(str(name), arguments, compacted, in_shell=in_shell)
                if tool is EXPAND
                else self._read(tool, arguments)
            )
        except UnknownHandleError as error:
            answer = (
                f"Error: {error}. Copy it from the [distil HANDLE] line, or run the tool again."
            )
        except StoreError as error:
            answer = f"Error: {error}. Run the original tool again instead."
        except DistilError as error:
            answer = f"Error: {error}"
        # A file's bytes may not be UTF-8, and no API accepts what they decode to.
        return answer.encode(errors="replace").decode() if self._reader.root else answer

    def call_in_shell(self, command: object, compacted: Sequence[Entry] = ()) -> str | None:
        """None unless the command does nothing but expand."""
        asked = expansions_asked(command)
        answers = [self.call(EXPAND.name, each, compacted, in_shell=True) for each in asked]
        return "\n".join(answers) if answers else None

    def _expand(
        self, name: str, arguments: Mapping[str, Any], compacted: Sequence[Entry], *, in_shell: bool
    ) -> str:
        spelled = str(arguments.get("handle") or arguments.get("input") or "")
        reference = _HANDLE.search(spelled.lower())
        if reference is None and compacted and "grep" in arguments:
            return self._search(compacted, str(arguments["grep"]))
        if reference is None:
            raise UsageError(NEEDS_CONVERSATION if "grep" in arguments else _NEEDS_HANDLE)
        handle, page = reference[1], int(reference[3] or 1)
        lines = _lines(arguments, spelled[reference.end() :]) or reference[2]
        # Models fill in more than they mean to; the narrowest request is the one they want.
        options = {
            "symbol": _text(arguments, "symbol"),
            "lines": lines,
            "grep": arguments.get("grep"),
        }
        wanted = next(({key: str(value)} for key, value in options.items() if value), {})
        if "grep" in wanted and self._archive.store.get(index_key(handle)):
            return self._search([Entry(handle, "")], wanted["grep"])
        text, label = self._parts(handle, wanted)
        size = _CHOSEN_PAGE_CHARS if wanted.keys() & {"lines", "symbol"} else PAGE_CHARS
        pages = _pages(text, _SHELL_PAGE_CHARS if in_shell else size)
        if not 1 <= page <= len(pages):
            raise UsageError(f"there is no page {page}: the last is {handle}/{len(pages)}")
        clauses = [f"{markers.EXPANSION} {label}"]
        if len(pages) > 1:
            clauses.append(f"page {page} of {len(pages)}")
        if page < len(pages):
            following = {"handle": f"{handle}/{page + 1}", **wanted}
            call = spelled_for_shell(following) if in_shell else f"{name}({json.dumps(following)})"
            clauses.append(f"next: {call}")
        output = markers.header(handle, clauses) + text[slice(*pages[page - 1])]
        tally = self._accounts.expansion(handle, output)
        with suppress(StoreError):  # a store that can only be read still expands
            self._archive.mark_as_ours(output, tally)
        return output

    def _parts(self, handle: str, wanted: dict[str, str]) -> tuple[str, str]:
        """The text and its label. A list of ranges or of symbols saves the model steps."""
        parts = [expand(self._archive, handle, **each) for each in _one_by_one(wanted)]
        texts = [_PADDING.sub("", part.text) if part.has_gutter else part.text for part in parts]
        if len(parts) == 1:
            return texts[0], parts[0].label
        titled = (f"[{part.label}]\n{text}" for part, text in zip(parts, texts))
        return "\n".join(titled), f"{len(parts)} parts"

    def _search(self, entries: Sequence[Entry], pattern: str) -> str:
        found = search(self._archive, entries, pattern)
        tallies.keep(self._archive.store, self._accounts.expansion(None, found))
        return found

    def _read(self, tool: Tool, arguments: Mapping[str, Any]) -> str:
        path = _text(arguments, "path") or "."
        if tool is INSPECT_SKELETON:
            budget = min(_number(arguments, "budget") or DEFAULT_TREE_BUDGET, LARGEST_TREE_BUDGET)
            return self._reader.inspect_skeleton(
                path, Hints(focus=_text(arguments, "focus")), budget
            )
        start, end = _number(arguments, "start"), _number(arguments, "end")
        symbol = _text(arguments, "symbol")
        if symbol:
            start = end = None
        text = self._reader.view_file(path, start, end, symbol)
        stop = _pages(text)[0][1]
        if stop == len(text):
            return text or "(the file is empty)"
        last = int(text[text.rfind("\n", 0, stop - 1) + 1 : stop].partition("\t")[0])
        cut = (
            ""
            if text[stop - 1] == "\n"
            else f"\n[line {last} is cut here; inspect_skeleton shows more]\n"
        )
        following = {"path": path, "start": last + 1, "end": end}
        return f"{text[:stop]}{cut}[more lines follow; next: view_file({json.dumps(following)})]"


def _one_by_one(wanted: dict[str, str]) -> list[dict[str, str]]:
    lines, symbol = wanted.get("lines", ""), wanted.get("symbol", "")
    if len(ranges := _RANGES.findall(lines)) > 1 and "-" in lines:
        return [{"lines": each} for each in ranges[:_MOST_PARTS]]
    if _SYMBOLS.fullmatch(symbol):
        return [{"symbol": each.strip()} for each in symbol.split(",")[:_MOST_PARTS]]
    return [wanted]


def _is_given(value: object) -> bool:
    return value is not None and value != [] and str(value).strip().lower() not in _NOTHING


def _text(arguments: Mapping[str, Any], name: str) -> str | None:
    return str(arguments[name]).strip("\"'` \n") if name in arguments else None


def _number(arguments: Mapping[str, Any], name: str) -> int | None:
    try:
        return int(float(_text(arguments, name) or 0)) or None
    except (ValueError, OverflowError):
        raise UsageError(f"{name} must be a whole number") from None


def _lines(arguments: Mapping[str, Any], after_handle: str) -> str | None:
    """The range, from `lines`, from a start and an end, or from a marker pasted with the handle."""
    ends = [_number(arguments, key) for key in ("start", "start_line", "end", "end_line")]
    value = arguments.get("lines") or [end for end in ends if end]
    if not value:
        pasted = markers.MARKER.search(after_handle)
        return pasted[1] if pasted else None
    values = value if isinstance(value, (list, tuple)) else [value]
    texts = [str(item).removesuffix(".0") for item in values]
    spelled = ("," if any("-" in text for text in texts) else "-").join(texts)
    found = _RANGE.search(_HANDLE.sub(lambda match: match[2] or "", spelled))
    return found[0].strip(" .") if found else spelled


def _pages(text: str, size: int = PAGE_CHARS) -> list[tuple[int, int]]:
    """Pages that join to the text. They end with a line where one ends in their second half."""
    pages, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        pages.append((start, end))
        start = end
    return [*pages, (start, len(text))]

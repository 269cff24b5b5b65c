"""From the files that harnesses write to lists of messages."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from distil.errors import PathError
from distil.gates.recordings import atif, claude_code, codex, mini_swe_agent, openhands, swe_agent
from distil.gates.recordings.chat import Run
from distil.gates.transcript import results_of

_HISTORY_KEYS = ("messages", "input", "contents", "traj", "trajectory", "history")
_SIGNS = re.compile(
    r"(?m)\"role\": ?\"(?:assistant|model|tool)\"|^[ -]{0,40}role: ['\"]?(?:assistant|tool)\b"
    r"|\"(?:tool_calls|toolCalls|tool_call_id|toolCallId|tool_use_id|trajectory|llm_message)\": ?"
    r"|\"(?:tool_use|function_call|session_meta|response_item|command_execution)\"|\"ATIF-v"
    r"|\"observation\": ?[\"{]|^\s*\{\s*\"messages\": ?\[\s*\{\s*\"role\""
)
_SPACE = re.compile(r"\s*")
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".yaml", ".yml")
_ARCHIVES = (".gz", ".zst", ".zip", ".xz", ".bz2", ".parquet")


def runs_in(name: str, text: str) -> list[Run] | None:
    """None if the file is no recording. A session in which no tool was called gives no run."""
    if name.lower().endswith(_ARCHIVES):
        raise PathError(f"{name} is an archive: unpack it first")
    is_data = name.lower().endswith(_SUFFIXES) or text.lstrip().startswith(
        ('{"', "{\n", "[{", "[\n")
    )
    if not is_data:
        return None
    try:
        runs = list(_runs(_values(text)))
        answered = [run for run in runs if results_of(run.messages)]
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        runs, answered, cause = [], [], f"{type(error).__name__}: {error}"
    else:
        cause = "no tool result was found in it"
    if answered or any(run.harness in (claude_code.NAME, codex.NAME) for run in runs):
        return answered
    if name.lower().endswith(".traj") or _SIGNS.search(text):
        raise PathError(f"{name} looks like a recording, but cannot be replayed: {cause}")
    return None


def _values(text: str) -> list[Any]:
    """Of JSON or of JSON Lines."""
    decoder, values, position = json.JSONDecoder(), [], 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = decoder.raw_decode(text, space.end())
        values.append(value)
    return values


def _runs(value: Any) -> Iterator[Run]:
    if isinstance(value, list):
        records = [item for item in value if isinstance(item, dict)]
        for harness in (claude_code, codex, openhands):
            if any(map(harness.claims, records)):
                yield from harness.runs(records)
                return
        if any("role" in record or "call_id" in record for record in records):
            yield mini_swe_agent.run(records) if mini_swe_agent.claims(records) else Run(records)
        else:
            yield from (run for item in value for run in _runs(item))
    elif isinstance(value, dict):
        yield from _runs_of_record(value)


def _runs_of_record(record: dict[str, Any]) -> Iterator[Run]:
    if atif.claims(record):
        yield from atif.runs(record)
    elif swe_agent.claims(record):
        yield swe_agent.run(record)
    elif key := next((key for key in _HISTORY_KEYS if isinstance(record.get(key), list)), None):
        source = record.get("source")
        named = source.get("harness") if isinstance(source, dict) else record.get("harness")
        if str(record.get("trajectory_format")).startswith(mini_swe_agent.NAME):
            yield mini_swe_agent.run(record[key])
        else:
            yield from (
                run._replace(harness=str(named or run.harness)) for run in _runs(record[key])
            )
    else:  # such as runs by the id of their task
        yield from (run for inner in record.values() for run in _runs(inner))

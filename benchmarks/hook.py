"""A call of the Claude Code hook at step 300, beside `distil digest` on a small file."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import inputs
import peers

import distil
from distil.integrations.claude_code import ClaudeCode

STEPS, ROUNDS = 300, 15


def event(name: str, step: int, text: str = "") -> dict:
    return {
        "hook_event_name": name,
        "session_id": "one",
        "transcript_path": "transcript.jsonl",
        "tool_name": "Bash",
        "tool_input": {"command": f"./report {step}"},
        "tool_use_id": str(step),
        "tool_response": {"stdout": text, "stderr": "", "interrupted": False},
    }


def milliseconds(store: Path, words: list[str], given: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "distil", *words, "--store", store]
    subprocess.run(command, input=given.encode(), capture_output=True, check=True)
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store, times = Path(scratch, "store.db"), defaultdict(list)
        hook = ClaudeCode(distil.Distiller(store=distil.SQLiteStore(store)))
        os.chdir(scratch)
        logs = [inputs.text_of("log", 8000, step) for step in range(STEPS)]
        turns = ["Look into it.", *([{"tool_use_id": "1", "content": log}] for log in logs)]
        entries = ({"type": "user", "message": {"role": "user", "content": c}} for c in turns)
        spelled = (json.dumps(entry, separators=(",", ":")) for entry in entries)
        Path("transcript.jsonl").write_text("\n".join(spelled))
        for step, log in enumerate(logs):
            hook.answer(event("PostToolUse", step, log))
        for step in range(STEPS, STEPS + ROUNDS):
            small, large = (inputs.text_of("log", size, step) for size in (2000, 25_000))
            times["distil digest, 2 KB"].append(milliseconds(store, ["digest"], small))
            for label, given in (
                ("before a call", event("PreToolUse", step)),
                ("after it, 2 KB", event("PostToolUse", step, small)),
                ("after it, 25 KB", event("PostToolUse", step, large)),
            ):
                times[label].append(milliseconds(store, ["hook", "claude-code"], json.dumps(given)))
    peers.save("hook", {label: round(statistics.median(ms)) for label, ms in times.items()})

"""Hostile input for every grammar and every parser of ours, under a 2 GB cap.

Usage: fuzz.py [CASES [SEED]]. An input may take 2 seconds plus 1 for each 2 MB. The tests run a
small, seeded part of this.
"""

from __future__ import annotations

import json
import logging
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import distil
from distil.code.languages import LANGUAGES
from distil.integrations.claude_code import ClaudeCode
from distil.integrations.mcp_wrapper import Wrapper

ROOT = Path(__file__).parent.parent
SUFFIXES = [row.suffixes.split()[0] for row in LANGUAGES.values()]
SUFFIXES += [".tsx", ".json", ".csv", ".md", ".html", ".log", ".diff", "", "", "", ""]
SUFFIXES += [".yaml", ".xml", ".toml", ".ipynb", ".vue", ""]
TOKENS = [
    *"()[]{}<>\"'`/\\*#$@:;,.=-+|&?!%_~^ \t\n\r\0a1A\u00e9\u2028\udcff",
    *"a< a. a( a[ a, a: a/ a= => -> :: /* */ // ${ #{ <a </a> <!-- <<A <<~A %w(".split(),
    *['r#"', '"""', "'''", "...1-2"],
    *["def f():\n", "def f\n", "class A ", "if x:\n ", "fn f(){", "function f(){", "a!{", "do\n"],
    *["#if A\n", "#else\n", "#define A \\\n", "@a\n", "template<", "x = ", "\n\n", "\n  ", "end\n"],
    *['{"a":', '"output":"\\n\\n', "1\t", "1: a\n", "  1 | ", "a.py:1:", "a/b\n", "./a:\n", "--\n"],
    *[
        "- a: b\n",
        "a:\n  ",
        "[a]\n",
        "| a | b |\n",
        "a  b  c\n",
        "(1, 'a'), ",
        '\\"',
        "\\n",
        "\\\\",
    ],
    *['- link "a" [ref=e1]:\n', "- generic:\n  ", "<div hidden>", "<a href=", "<td ", "base64,"],
    *["a@b:~$ c\n", "a.py:1:1: E1 a\n", "a.b.c.", '{"cell_type":"code","source":[', "--- SKIP\n"],
    *["@@ -1 +1 @@\n", "diff --git a b\n", "+++ a\n", "==> a.py <==\n", "$ a\n", "```\n", "# a\n"],
    *[
        "<output>\n",
        "<script>",
        "<p>",
        "<response clipped>",
        "\x1b[",
        "\x1b]",
        "ERROR ",
        "00:00:00",
    ],
    *[
        "exit code 1\n",
        "    at a (",
        "[distil 0123456789ab]\n",
        "-rw-r--r-- 1 a a 1 Jan  1 00:00 a\n",
    ],
]
OPENINGS = [
    "",
    "",
    "<html>",
    "[",
    '{"a":[',
    "diff --git a b\n@@ -1 +1 @@\n",
    "a,b\n" * 6,
    "Exit code 1\n",
    '{"cells":[{"cell_type":"code"},',
    '- button "a" [ref=e1]\n- link "b" [ref=e2]\n' * 9,
    "HTTP/1.1 200 OK\n\n",
]


def seed_texts() -> list[tuple[str, str]]:
    folders = (ROOT / "corpus" / "programs", ROOT / "corpus" / "outputs")
    paths = sorted(p for folder in folders for p in folder.rglob("*.*") if p.suffix != ".pyc")
    return [(path.suffix, path.read_bytes().decode()) for path in paths]


def cases(seed: int, count: int, size: int) -> Iterator[tuple[str, str, dict]]:
    """Long repeats, deep nesting, token soup, and real files with a repeat inside."""
    chance, seeds = random.Random(seed), seed_texts()
    for _ in range(count):
        suffix, real = chance.choice(seeds)
        unit = "".join(chance.choices(TOKENS, k=chance.choice([1, 1, 2, 2, 3, 5])))
        closer = chance.choice(["}", ")", "]", "end\n", ">", "}\n"])
        times = size // len(unit)
        at = chance.randrange(min(len(real), 3000))
        shape = chance.choice(["repeat", "repeat", "nest", "soup", "inside", "inside", "copies"])
        text = {
            "repeat": lambda: chance.choice(OPENINGS) + unit * times,  # noqa: B023
            "nest": lambda: unit * (times // 2) + closer * (times // 2),  # noqa: B023
            "soup": lambda: "".join(chance.choices(TOKENS, k=size // 4)),  # noqa: B023
            "inside": lambda: real[:at] + unit * times + real[at:6000],  # noqa: B023
            "copies": lambda: (real[at : at + 300] + unit) * (size // 300),  # noqa: B023
        }[shape]()
        suffix = suffix if shape in ("inside", "copies") else chance.choice(SUFFIXES)
        options = {
            "path": "input" + suffix if chance.random() < 0.75 else None,
            "level": chance.choice(["signatures", "signatures", "docs", "names"]),
            "budget": chance.choice([None, None, 32, 500]),
            "focus": chance.choice([None, None, "a f", unit]),
        }
        yield f"{shape} of {unit!r} with {options}", text, options


def problem_with(distiller: distil.Distiller, text: str, options: dict) -> str | None:
    digest = distiller.digest(text, **options)
    if digest.handle is None:
        unexpected = (
            "Error" in digest.reason
            and "Recursion" not in digest.reason
            and "Memory" not in digest.reason
        )
        return digest.reason if unexpected or digest.reason.startswith("internal") else None
    if distiller.expand(digest.handle) != text:
        return "no round trip"
    if len(digest.text) > len(text) or digest.tokens_after > digest.tokens_before:
        return "larger than the input"
    if digest.tokens_after > (options.get("budget") or 50_000):
        return "over the budget"
    for fold in digest.folds[:2] + digest.folds[-1:]:
        try:
            distiller.expand(fold.handle)
        except distil.DistilError as error:
            return f"a fold does not expand: {error}"
    return None


def as_conversation(distiller: distil.Distiller, text: str, options: dict) -> str | None:
    conversation = distiller.conversation(text[:60_000])
    read = {"file_path": options["path"] or "a"}
    for tool, arguments in (("Read", read), ("bash", {"command": text[:60_000]})):
        reason = conversation.digest(text, tool=tool, arguments=arguments).reason or ""
        if reason.startswith("internal"):
            return reason
    distil.check_write(text)
    return None


def as_messages(distiller: distil.Distiller, text: str, options: dict) -> str | None:
    """The text in each place where a message reader, a hook or the MCP wrapper may meet it."""
    pieces, name = text.splitlines() or [""], text[:200]
    blocks = [{"type": "text", "text": piece} for piece in pieces]
    call = {"functionCall": {"name": name, "args": {"path": text, "command": text[:60_000]}}}
    use = {"type": "tool_use", "id": name, "name": "get", "input": {}}
    messages = [
        {"role": "model", "parts": [call]},
        {
            "role": "user",
            "parts": [{"functionResponse": {"name": name, "response": {"a": pieces}}}],
        },
        {"role": "assistant", "content": [use]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": name, "content": blocks}],
        },
        {"role": "assistant", "content": text},
        {"role": "user", "content": f"Output:\n{text}"},
        {"role": "assistant", "content": "Done."},
    ]
    observing = distil.Distiller(
        store=distiller.store, policy=distil.Policy(observations="Output:")
    )
    sent = observing.digest_messages(messages, window=4000)
    if len(observing.restore(sent)) != len(messages):
        return "the history does not restore"
    for tool in ("Bash", "Write", name):
        distiller.check_call(tool, {"file_path": name, "command": text[:60_000], "content": text})
    distiller.call_in_shell(f"distil expand {text[:60_000]}")
    event = {"session_id": name, "tool_name": "Bash", "tool_input": {"command": text[:60_000]}}
    for stage in ("PreToolUse", "PostToolUse"):
        given = {**event, "hook_event_name": stage, "tool_response": {"stdout": text}}
        ClaudeCode(distiller, beside_hooks=True).answer(given)
    wrapper = Wrapper(distiller)
    wrapper.own_reply({"id": 1, "method": "tools/call", "params": {"name": name}})
    wrapper.changed({"id": 1, "result": {"content": blocks}})
    return None


def main(count: int = 1000, seed: int = 0) -> int:
    import resource

    import peers

    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    logging.disable()
    failures, worst, tried = [], 0.0, 0
    for size, share in ((2000, 1), (100_000, 0.25), (2_000_000, 0.04)):
        for name, text, options in cases(seed + size, int(count * share), size):
            # Each check has the time of as many calls as it makes.
            for check, calls in ((problem_with, 1), (as_conversation, 3), (as_messages, 8)):
                started = time.perf_counter()
                problem = check(distil.Distiller(store=distil.MemoryStore()), text, options)
                used = (time.perf_counter() - started) / (calls * (2 + len(text) / 2e6))
                worst = max(worst, used)
                if problem or used > 1:
                    failures.append(
                        f"{size} {check.__name__}: {name}: {problem or f'{used:.1f} of its time'}"
                    )
                    print(failures[-1], file=sys.stderr)
            tried += 1
    summary = {"inputs": tried, "worst_share_of_time_limit": round(worst, 2), "failures": failures}
    peers.save("fuzz", json.loads(json.dumps(summary)))
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))

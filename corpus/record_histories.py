"""Play five scripted agent runs against real tools and rewrite histories/. See README.md.

A task says what the agent does, a harness how its calls and results are spelled, and a wire
format how they become messages. No model is involved.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from record import (
    C_MISTAKES,
    CORPUS,
    GCC,
    JAVASCRIPT_FIX,
    PROJECT,
    PYTHON_FIX,
    RUST_FIX,
    Project,
    scratch,
    write,
)


@dataclass
class Step:
    """What the agent said, the call it made and the result it got."""

    id: str
    said: str
    tool: str
    arguments: dict
    result: str
    failed: bool


class Harness:
    """Carries out an agent's actions in a project and keeps the steps."""

    style: str

    def __init__(self, project: Project) -> None:
        self.project = project
        self.steps: list[Step] = []
        self._said = ""
        self._seen: set[str] = set()

    def say(self, text: str) -> None:
        """Set the text that goes with the next call."""
        self._said = text

    def shell(self, command: str, status: int = 0) -> None:
        self._show_shell(command, self.project.run(command, status), status)

    def read(self, path: str, start: int = 0, end: int = 0) -> None:
        """Read lines `start` to `end`, counted from 1, or else the whole file."""
        lines = list(enumerate(self.project.read(path).splitlines(), 1))
        window = lines[start - 1 : end] if start else lines
        self._seen.update(line for _, line in window)
        self._show_read(path, window, len(lines), ranged=bool(start))

    def edit(self, path: str, old: str, new: str) -> None:
        """Replace whole lines, which the agent must have read."""
        if not self._seen.issuperset(old.splitlines()):
            raise ValueError(f"the edit quotes lines that were not read: {old!r}")
        self._edit(path, old, new)

    def _add(self, tool: str, arguments: dict, result: str, failed: bool = False) -> None:
        call_id = f"call_{len(self.steps) + 1:03d}"
        self.steps.append(Step(call_id, self._said, tool, arguments, result, failed))
        self._said = ""

    def _show_shell(self, command: str, output: str, status: int) -> None:
        raise NotImplementedError

    def _show_read(self, path: str, window: list, total: int, ranged: bool) -> None:
        """Without a read tool, an agent reads through the shell."""
        span = f"{window[0][0]},{window[-1][0]}"
        self.shell(f"nl -ba {path} | sed -n '{span}p'" if ranged else f"cat {path}")

    def _edit(self, path: str, old: str, new: str) -> None:
        raise NotImplementedError


class ClaudeCode(Harness):
    """Reads with an unpadded gutter; a long failure loses its middle."""

    style = "claude-code"

    def _show_shell(self, command, output, status):
        if status and len(output) > 10_000:
            cut = f"\n\n... [{len(output) - 10_000} characters truncated] ...\n\n"
            output = output[:5000] + cut + output[-5000:]
        header = f"Exit code {status}\n" if status else ""
        self._add("Bash", {"command": command}, header + output.rstrip("\n"), bool(status))

    def _show_read(self, path, window, total, ranged):
        arguments = {"file_path": f"{PROJECT}/{path}"}
        if ranged:
            arguments.update(offset=window[0][0], limit=len(window))
        self._add("Read", arguments, "\n".join(f"{n}\t{line}" for n, line in window))

    def _edit(self, path, old, new):
        self.project.replace(path, old, new)
        arguments = {"file_path": f"{PROJECT}/{path}", "old_string": old, "new_string": new}
        self._add("Edit", arguments, f"The file {PROJECT}/{path} has been updated.")


class OpenHands(Harness):
    """A `cat -n` editor that echoes edits, and a terminal with trailers."""

    style = "openhands"

    def _show_shell(self, command, output, status):
        trailers = (
            f"[The command completed with exit code {status}.]\n"
            f"[Current working directory: {PROJECT}]\n"
            f"[Command finished with exit code {status}]"
        )
        self._add("terminal", {"command": command}, output + trailers)

    @staticmethod
    def _numbered(subject, window):
        body = "".join(f"{n:6}\t{line}\n" for n, line in window)
        return f"Here's the result of running `cat -n` on {subject}:\n{body}"

    def _show_read(self, path, window, total, ranged):
        arguments = {"command": "view", "path": f"{PROJECT}/{path}"}
        if ranged:
            arguments["view_range"] = [window[0][0], window[-1][0]]
        self._add("str_replace_editor", arguments, self._numbered(arguments["path"], window))

    def _edit(self, path, old, new):
        above = self.project.read(path).partition(old)[0].count("\n")
        self.project.replace(path, old, new)
        lines = list(enumerate(self.project.read(path).splitlines(), 1))
        window = lines[max(0, above - 4) : above + new.count("\n") + 5]
        full = f"{PROJECT}/{path}"
        echo = f"The file {full} has been edited. " + self._numbered(f"a snippet of {full}", window)
        arguments = {"command": "str_replace", "path": full, "old_str": old, "new_str": new}
        self._add("str_replace_editor", arguments, echo)


class Codex(Harness):
    """A shell whose output is wrapped in JSON, and edits as patches."""

    style = "codex"

    @staticmethod
    def _wrapped(output, status):
        metadata = {"exit_code": status, "duration_seconds": 0.1}
        wrapper = {"output": output, "metadata": metadata}
        return json.dumps(wrapper, ensure_ascii=False, separators=(",", ":"))

    def _show_shell(self, command, output, status):
        arguments = {"command": command, "workdir": PROJECT}
        self._add("shell_command", arguments, self._wrapped(output, status))

    def _edit(self, path, old, new):
        self.project.replace(path, old, new)
        hunk = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        patch = ["*** Begin Patch", f"*** Update File: {path}", "@@", *hunk, "*** End Patch"]
        result = self._wrapped(f"Success. Updated the following files:\nM {path}\n", 0)
        self._add("apply_patch", {"input": "\n".join(patch)}, result)


class GeminiCli(Harness):
    """Reads with no gutter, and shell output inside a tag."""

    style = "gemini-cli"

    def _show_shell(self, command, output, status):
        body = output.rstrip("\n") + (f"\nExit Code: {status}" if status else "")
        result = f"<untrusted_context>\nOutput: {body}\n</untrusted_context>"
        self._add("run_shell_command", {"command": command}, result)

    def _show_read(self, path, window, total, ranged):
        arguments = {"file_path": path}
        result = "".join(f"{line}\n" for _, line in window)
        if ranged:
            start, end = window[0][0], window[-1][0]
            arguments.update(start_line=start, end_line=end)
            result = (
                "\nIMPORTANT: The file content has been truncated.\n"
                f"Status: Showing lines {start}-{end} of {total} total lines.\n"
                f"Action: To read more, call read_file with start_line: {end + 1}.\n\n"
                f"--- FILE CONTENT (truncated) ---\n{result}"
            )
        self._add("read_file", arguments, result)

    def _edit(self, path, old, new):
        self.project.replace(path, old, new)
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        self._add("replace", arguments, f"Modified {PROJECT}/{path} (1 replacement).")


class MiniSweAgent(Harness):
    """Only a shell, with `<returncode>` tags; long output loses its middle."""

    style = "mini-swe-agent"

    def _show_shell(self, command, output, status):
        body = f"<output>\n{output}</output>"
        if len(output) >= 10_000:
            body = (
                "<warning>\nThe output was too long. Try a narrower command.\n</warning>\n"
                f"<output_head>\n{output[:5000]}\n</output_head>\n"
                f"<elided_chars>\n{len(output) - 10_000} characters elided\n</elided_chars>\n"
                f"<output_tail>\n{output[-5000:]}\n</output_tail>"
            )
        self._add("bash", {"command": command}, f"<returncode>{status}</returncode>\n{body}")

    def _edit(self, path, old, new):
        self.shell(
            f"python - <<'END'\nfrom pathlib import Path\npath = Path({path!r})\n"
            f"old = '''{old}'''\nnew = '''{new}'''\n"
            "assert old in path.read_text()\n"
            "path.write_text(path.read_text().replace(old, new))\nEND"
        )


def anthropic(request: str, steps: list[Step], answer: str) -> Iterator[dict]:
    yield {"role": "user", "content": request}
    for step in steps:
        said = [{"type": "text", "text": step.said}] if step.said else []
        call = {"type": "tool_use", "id": step.id, "name": step.tool, "input": step.arguments}
        result = {"type": "tool_result", "tool_use_id": step.id, "content": step.result}
        if step.failed:
            result["is_error"] = True
        yield {"role": "assistant", "content": [*said, call]}
        yield {"role": "user", "content": [result]}
    yield {"role": "assistant", "content": [{"type": "text", "text": answer}]}


def openai_chat(request: str, steps: list[Step], answer: str) -> Iterator[dict]:
    yield {"role": "user", "content": request}
    for step in steps:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"id": step.id, "type": "function", "function": function}
        yield {"role": "assistant", "content": step.said or None, "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": step.id, "content": step.result}
    yield {"role": "assistant", "content": answer}


def openai_responses(request: str, steps: list[Step], answer: str) -> Iterator[dict]:
    yield {"type": "message", "role": "user", "content": request}
    for step in steps:
        if step.said:
            yield {"type": "message", "role": "assistant", "content": step.said}
        if step.tool == "apply_patch":
            kind, payload = "custom_tool_call", step.arguments
        else:
            kind, payload = "function_call", {"arguments": json.dumps(step.arguments)}
        yield {"type": kind, "call_id": step.id, "name": step.tool, **payload}
        yield {"type": f"{kind}_output", "call_id": step.id, "output": step.result}
    yield {"type": "message", "role": "assistant", "content": answer}


def gemini(request: str, steps: list[Step], answer: str) -> Iterator[dict]:
    yield {"role": "user", "parts": [{"text": request}]}
    for step in steps:
        said = [{"text": step.said}] if step.said else []
        call = {"id": step.id, "name": step.tool, "args": step.arguments}
        result = {"id": step.id, "name": step.tool, "response": {"output": step.result}}
        yield {"role": "model", "parts": [*said, {"functionCall": call}]}
        yield {"role": "user", "parts": [{"functionResponse": result}]}
    yield {"role": "model", "parts": [{"text": answer}]}


def bedrock(request: str, steps: list[Step], answer: str) -> Iterator[dict]:
    yield {"role": "user", "content": [{"text": request}]}
    for step in steps:
        said = [{"text": step.said}] if step.said else []
        call = {"toolUseId": step.id, "name": step.tool, "input": step.arguments}
        result = {"toolUseId": step.id, "content": [{"text": step.result}]}
        yield {"role": "assistant", "content": [*said, {"toolUse": call}]}
        yield {"role": "user", "content": [{"toolResult": result}]}
    yield {"role": "assistant", "content": [{"text": answer}]}


# Each task acts, then returns the user's request and the agent's closing words.


def bulk_discount(agent: Harness) -> tuple[str, str]:
    agent.shell("git ls-files")
    agent.say("I'll run the tests to see what fails.")
    agent.shell("pytest -v check_inventory.py", 1)
    agent.shell("grep -rniE 'discount|line_total' --include='*.py' .")
    agent.read("inventory.py")
    agent.read("check_inventory.py")
    agent.say("Both failures are exactly on the edge of a tier.")
    agent.read("inventory.py", 15, 70)
    agent.edit("inventory.py", *PYTHON_FIX)
    agent.say("The top tier's edge has no test, so I'll add one.")
    cases = "    [(25, 4750), (26, 4940), (99, 18810), (100, 18000), (101, 18180), (501, 85170)],"
    agent.edit("check_inventory.py", cases, cases.replace("(501, 85170)", "(500, 85000)"))
    agent.read("inventory.py", 35, 85)
    agent.shell("pytest -v check_inventory.py")
    agent.say("The stock report should still print.")
    agent.shell("python inventory.py")
    agent.shell("git diff")
    agent.shell("git status --short")
    return (
        "An order of exactly 25 units gets no bulk discount. Fix that and check the stock report.",
        "line_total compared with > where a tier starts at its smallest quantity. The tests pass.",
    )


def power_grouping(agent: Harness) -> tuple[str, str]:
    agent.shell("git ls-files")
    agent.read("Cargo.toml")
    agent.shell("cargo test", 101)
    agent.shell("grep -rn -C 2 power src tests")
    agent.read("src/lib.rs")
    agent.read("tests/eval.rs")
    agent.say("64 is (2 ^ 3) ^ 2. I'll compare the binding powers with the loop that uses them.")
    agent.read("src/lib.rs", 68, 135)
    agent.edit("src/lib.rs", *RUST_FIX)
    case = '    power_groups_right: "2 ^ 3 ^ 2" => Ok(512.0),'
    agent.edit("tests/eval.rs", case, f'{case}\n    power_tower: "2 ^ 2 ^ 2 ^ 2" => Ok(65536.0),')
    agent.shell("cargo test")
    agent.read("src/lib.rs")
    agent.shell("git diff")
    return (
        "The calculator says that 2 ^ 3 ^ 2 is 64. It should be 512.",
        "^ held its right operand more tightly than its left. I swapped them and added a test.",
    )


def broken_build(agent: Harness) -> tuple[str, str]:
    for mistake in C_MISTAKES:
        agent.project.replace("wordfreq.c", *mistake)
    agent.project.commit("Tidy the table")
    build = f"{GCC} -c wordfreq.c"
    agent.shell("git ls-files")
    agent.shell(build, 1)
    agent.read("wordfreq.c")
    agent.shell("grep -nE 'size|used|mask' wordfreq.c")
    agent.read("wordfreq.c", 45, 95)
    agent.say("Table has no member called size; the counter is used.")
    agent.edit("wordfreq.c", *reversed(C_MISTAKES[1]))
    agent.shell(build)
    agent.say("It compiles. Now the warnings.")
    agent.edit("wordfreq.c", *reversed(C_MISTAKES[0]))
    agent.read("wordfreq.c", 80, 142)
    agent.edit("wordfreq.c", *reversed(C_MISTAKES[2]))
    line = '        printf("%7d %s\\n", table.slots[i].count, table.slots[i].word);'
    agent.edit("wordfreq.c", line, line.replace("%7d", "%7zu"))
    agent.shell(f"{GCC} -Werror wordfreq.c -o wordfreq && ./wordfreq 25 < wordfreq.c")
    agent.shell("git diff")
    return (
        "wordfreq.c no longer compiles. Get it to build with no warnings.",
        "I corrected a member name, a type and a format, and removed an unused variable.",
    )


def retry_cap(agent: Harness) -> tuple[str, str]:
    agent.shell("git ls-files")
    agent.shell("grep -rnE 'backoff|capMs|retry' --include='*.js' .")
    agent.read("scheduler.js")
    agent.shell("node --test --test-reporter=tap", 1)
    agent.read("scheduler.test.js")
    agent.say("The cap seems to be applied before the doubling.")
    agent.read("scheduler.js", 8, 55)
    agent.edit("scheduler.js", *JAVASCRIPT_FIX)
    agent.read("scheduler.js", 30, 130)
    agent.shell("node --test --test-reporter=tap")
    agent.say("I'll check that the sample run still retries.")
    agent.shell("node scheduler.js")
    agent.shell("git diff")
    agent.shell("git status --short")
    return (
        "Retries wait for minutes, although the limit is 30 seconds. Find out why and fix it.",
        "backoff capped the base delay instead of the result. It now caps the result.",
    )


def refused_requests(agent: Harness) -> tuple[str, str]:
    agent.shell("git ls-files")
    agent.shell("java OrderService.java > service.log; status=$?; cat service.log; exit $status", 1)
    agent.shell("grep -n ' 503 ' service.log")
    agent.say("The refusals start halfway through. I'll look for what else happened there.")
    agent.shell("grep -nvF '[http]' service.log")
    agent.shell("sed -n '970,1060p' service.log")
    agent.shell("grep -ni pool OrderService.java")
    agent.read("OrderService.java")
    agent.read("OrderService.java", 85, 140)
    agent.read("OrderService.java", 14, 65)
    agent.say("The overlay leaves four connections, which is too few for this traffic.")
    line = "    private static final int OVERLAY_POOL_SIZE = 4;"
    agent.edit("OrderService.java", line, line.replace("4", "16"))
    agent.shell("java OrderService.java > service.log && tail -n 100 service.log")
    agent.shell("git diff")
    return (
        "The order service simulation refuses some requests with 503. Find the cause and fix it.",
        "A config overlay shrank the pool from 32 to 4. With 16, no request is refused.",
    )


RUNS = (
    (bulk_discount, "python", ClaudeCode, anthropic),
    (power_grouping, "rust", OpenHands, openai_chat),
    (broken_build, "c", Codex, openai_responses),
    (retry_cap, "javascript", GeminiCli, gemini),
    (refused_requests, "java", MiniSweAgent, bedrock),
)


def main() -> None:
    for task, language, harness, wire_format in RUNS:
        with scratch(language) as project:
            agent = harness(project)
            request, answer = task(agent)
        name = f"scripted-{agent.style}"
        history = {
            "source": {"harness": name, "note": "scripted: no model produced this"},
            "messages": list(wire_format(request, agent.steps, answer)),
        }
        path = CORPUS / "histories" / f"{name}--{task.__name__.replace('_', '-')}.json"
        write(path, json.dumps(history, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()

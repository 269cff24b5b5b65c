"""The hook, in the real Claude Code that the Agent SDK bundles, and by itself."""

import importlib.util
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from mock_model import bare_environment, mock_model, results_in, text_of
from samples import command, module, output

from distil.integrations.claude_code import ClaudeCode

TEXT = module(60)
CAT = "Bash", {"command": "cat a.py"}


@pytest.fixture
def claude(tmp_path):
    package = importlib.util.find_spec("claude_agent_sdk")
    if package is None:
        pytest.skip("claude-agent-sdk is not installed")
    program = Path(package.origin).parent / "_bundled" / "claude"
    (tmp_path / "project").mkdir()
    (tmp_path / "project/a.py").write_text(TEXT)
    done = command("hook", "claude-code", "--install", env={"HOME": str(tmp_path)})
    assert done.returncode == 0

    def claude(steps, *options, prompt="Go.", sub_steps=()):
        """A step is a call, or makes one from the results so far. Gives the requests."""

        def script(request):
            results = results_in(request)
            own = sub_steps if "Sub-task." in text_of(request["messages"][0]["content"]) else steps
            step = own[len(results)] if request.get("tools") and len(results) < len(own) else None
            return step(results) if callable(step) else step

        with mock_model(script) as (url, requests):
            subprocess.run(
                [program, "-p", prompt, "--permission-mode", "default", *options],
                env=bare_environment(tmp_path, url),
                cwd=tmp_path / "project",
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=120,
                check=True,
            )
        return requests

    return claude


def expanding(part):
    def step(results):
        handle = re.search(r"\[distil (\w+)", results[0])[1]
        return "Bash", {"command": f"distil expand {handle} {part}"}

    return step


def test_the_model_reads_expands_asks_again_and_is_stopped(claude, tmp_path):
    (tmp_path / "project/a.py").write_text("\n\n" + TEXT)
    bad = {"file_path": str(tmp_path / "project/b.py"), "content": "def f(): ...12-27\n"}
    steps = [CAT, expanding("31-33 --lines 34-37 2>/dev/null"), CAT, ("Write", bad)]
    requests = claude(steps, "--allowedTools", "Write", prompt="Look at `step_7`.")
    view, expansion, again, refusal = results_in(requests[-1])
    assert "def step_3(order, rate): ...31-37" in view and "step_7_1" in view
    assert "distil expand HANDLE" in json.dumps(requests[1])
    assert "step_3_0 = " in expansion and "step_3_5 = " in expansion and "step_4" not in expansion
    assert "step_3_1" in again and "Not written" in refusal
    assert not (tmp_path / "project/b.py").exists()


def test_a_read_and_a_failure_are_left_alone(claude, tmp_path):
    read = "Read", {"file_path": str(tmp_path / "project/a.py")}
    steps = [read, ("Bash", {"command": "cat a.py missing.py"})]
    for result in results_in(claude(steps)[-1]):
        assert "[distil" not in result and "step_3_1" in result


def test_a_long_log_is_digested_whole(claude, tmp_path):
    lines = [f"2026-01-01 10:00:{n % 60:02} INFO served request {n}\n" for n in range(4000)]
    lines[3000] = "2026-01-01 10:00:00 ERROR the ledger is out of balance\n"
    (tmp_path / "project/app.log").write_text("".join(lines))
    [view] = results_in(claude([("Bash", {"command": "cat app.log"})])[-1])
    assert view.startswith("[distil") and "out of balance" in view and len(view) < 10_000


def test_searches_and_mcp_results_keep_their_shape(claude, tmp_path):
    folder = tmp_path / "project/a/rather/long/path/to/the/modules"
    folder.mkdir(parents=True)
    for n in range(40):
        (folder / f"m{n}.py").write_text(module(1))
    server = [sys.executable, str(Path(__file__).parent / "programs/orders_server.py")]
    config = {
        "mcpServers": {"shop": {"command": server[0], "args": server[1:], "alwaysLoad": True}}
    }
    steps = [
        ("Grep", {"pattern": "price", "output_mode": "content", "path": "a"}),
        ("Glob", {"pattern": "a/**/*.py"}),
        ("mcp__shop__list_orders", {}),
    ]
    options = "--mcp-config", json.dumps(config), "--allowedTools", "Grep,Glob,mcp__shop"
    for result in results_in(claude(steps, *options)[-1]):
        # It has not shown that it has a shell, with which to expand.
        assert result.startswith("[distil") and "folded" not in result


def test_only_a_plain_expansion_is_allowed(claude, tmp_path):
    def sly(ending):
        return "Bash", {"command": f"distil expand 0123456789ab {ending}"}

    claude([sly("; touch made"), sly("$(touch made)"), sly("> made"), sly("--grep '`touch made`'")])
    assert not (tmp_path / "project/made").exists()


def test_the_users_rules_and_redactions_hold(claude, tmp_path):
    denied = claude([CAT, expanding("--symbol step_3")], "--disallowedTools", "Bash(distil:*)")
    assert "denied" in results_in(denied[-1])[1]
    output = {"stdout": "redacted", "stderr": "", "interrupted": False}
    answer = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}
    hook = {"type": "command", "command": f"echo '{json.dumps(answer)}'"}
    (tmp_path / "project/.claude").mkdir()
    (tmp_path / "project/.claude/settings.json").write_text(
        json.dumps({"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [hook]}]}})
    )
    assert results_in(claude([CAT])[-1]) == ["redacted"]


def test_a_sub_agent_has_state_of_its_own(claude):
    task = {"description": "Read", "prompt": "Sub-task.", "subagent_type": "general-purpose"}
    requests = claude([CAT, ("Agent", task)], sub_steps=[CAT])
    own = [r for r in requests if "Sub-task." in text_of(r["messages"][0]["content"])]
    assert "python skeleton" in results_in(own[-1])[0]


def test_a_compaction_starts_afresh(claude):
    claude([CAT])
    claude([], "--continue", prompt="/compact")
    assert "python skeleton" in results_in(claude([CAT], "--continue")[-1])[-1]


def event(text, number=1, command="pytest -v"):
    return {
        "hook_event_name": "PostToolUse",
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_use_id": f"t{number}",
        "tool_response": {"stdout": text, "stderr": "", "interrupted": False},
    }


def test_a_file_whose_line_numbers_are_in_doubt_is_not_folded(distiller):
    assert ClaudeCode(distiller).answer(event(TEXT, command="cat elsewhere.py")) == {}


def test_blank_lines_that_were_trimmed_count(distiller, tmp_path):
    (tmp_path / "a.py").write_text("\n\n" + TEXT)
    given = {**event(TEXT, command="cat a*.py"), "cwd": str(tmp_path)}
    assert "def step_3(order, rate): ...31-37" in str(ClaudeCode(distiller).answer(given))


def test_a_view_in_place_of_a_preview_saves_no_more_than_the_preview(distiller, tmp_path):
    (tmp_path / "all.txt").write_text(module(600))
    given = event(module(600)[:30_000])
    given["tool_response"]["persistedOutputPath"] = str(tmp_path / "all.txt")
    assert ClaudeCode(distiller).answer(given) and distiller.savings.original < 1000


def test_a_plugins_hook_is_given_way_to_and_the_user_is_told_once(distiller, tmp_path):
    folder = tmp_path / ".claude/plugins/cache/market/redactor/1.0/hooks"
    folder.mkdir(parents=True)
    group = {"matcher": "*", "hooks": [{"type": "command", "command": "redact"}]}
    (folder / "hooks.json").write_text(json.dumps({"hooks": {"PostToolUse": [group]}}))
    log = event(output("pytest-verbose-colour.log"))
    assert [list(ClaudeCode(distiller).answer(log)) for _ in "ab"] == [["systemMessage"], []]
    assert "hookSpecificOutput" in ClaudeCode(distiller, beside_hooks=True).answer(log)


def test_an_event_that_comes_twice_is_answered_alike(distiller):
    log = event(output("pytest-verbose-colour.log"))
    assert ClaudeCode(distiller).answer(log) == ClaudeCode(distiller).answer(log) != {}


@pytest.mark.parametrize("given", [b"", b"[]", b"{}", json.dumps(event(None)).encode()])
def test_a_fault_changes_nothing_and_never_stops_the_agent(given):
    done = command("hook", "claude-code", input=given)
    assert (done.returncode, done.stdout) == (1, b"") and b"left the result" in done.stderr


def test_a_broken_store_leaves_the_original(tmp_path):
    (tmp_path / "bad.db").write_text("not a database")
    given = json.dumps(event(output("pytest-verbose-colour.log"))).encode()
    done = command("hook", "claude-code", "--store", tmp_path / "bad.db", input=given)
    assert (done.returncode, done.stdout) == (1, b"")


@pytest.mark.parametrize("opening", ["", "\ufeff"])
def test_setting_up_and_removing_keep_the_users_settings(tmp_path, opening):
    own = {"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]}
    settings = {"model": "caf\u00e9", "hooks": {"PreToolUse": [own], "Stop": []}}
    (tmp_path / "real.json").write_bytes((opening + json.dumps(settings) + "\r\n").encode())
    path = tmp_path / "settings.json"
    path.symlink_to("real.json")
    store = tmp_path / "my store; $(x).db"
    for _ in range(2):
        command(
            "hook", "claude-code", "--install", "--settings", path, "--store", store, check=True
        )
    [mine, ours] = json.loads(path.read_bytes())["hooks"]["PreToolUse"]
    assert mine == own and shlex.split(ours["hooks"][0]["command"])[-1] == f"--store={store}"
    command("hook", "claude-code", "--uninstall", "--settings", path, check=True)
    assert json.loads(path.read_bytes()) == settings and path.is_symlink()


@pytest.mark.parametrize("text", ["{ // mine\n}", "[]", '{"hooks": []}', '{"hooks": {"Stop": 3}}'])
def test_settings_that_are_not_understood_are_left(tmp_path, text):
    (tmp_path / "s.json").write_text(text)
    done = command("hook", "claude-code", "--install", "--settings", tmp_path / "s.json")
    assert done.returncode == 2 and (tmp_path / "s.json").read_text() == text


def test_a_hook_of_the_users_that_runs_ours_too_is_kept(tmp_path):
    own = {"hooks": [{"type": "command", "command": "audit && distil hook claude-code"}]}
    path, settings = tmp_path / "s.json", {"name": "\ud83d", "hooks": {"PostToolUse": [own]}}
    path.write_text(json.dumps(settings))
    for change in ("--install", "--uninstall"):
        command("hook", "claude-code", change, "--settings", path, check=True)
    assert json.loads(path.read_bytes()) == settings


def test_a_bad_store_is_refused_at_setup(tmp_path):
    (tmp_path / "bad.db").write_text("not a database")
    words = "--install", "--settings", tmp_path / "s.json", "--store", tmp_path / "bad.db"
    assert command("hook", "claude-code", *words).returncode == 1
    assert not (tmp_path / "s.json").exists()

"""Each harness runs its own loop, in a bare environment, against a scripted model.

The model reads a file, expands one function, and copies a marker into a write.
"""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mock_model import bare_environment, mock_model, text_of
from samples import module

BAD = "def step_3(order, rate): ...29-35\n"


def latest(request):
    """All that the model was sent since it last spoke."""
    messages = request["messages"]
    spoke = max((n for n, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
    return "\n".join(text_of(message["content"]) for message in messages[spoke + 1 :])


def handle_in(request):
    return re.search(r"\[distil ([0-9a-f]{12})", latest(request))[1]


def with_tools(request, step):
    return [
        lambda: ("read_file", {"path": "a.py"}),
        lambda: ("distil_expand", {"handle": handle_in(request), "symbol": "step_3"}),
        lambda: ("write_file", {"path": "out.py", "content": BAD}),
        lambda: ("expand", {"abbreviation": "SKU"}),
        lambda: None,
    ][step]()


def in_shell(request, step):
    return [
        lambda: "cat a.py",
        lambda: f"distil expand {handle_in(request)} --symbol step_3",
        lambda: f"cat > out.py <<'END'\n{BAD}END",
        lambda: "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
    ][step]()


@pytest.fixture
def run(tmp_path):
    def run(package, script, *arguments, first=0, text=None):
        """Gives the requests, once the usual three steps from `first` on are checked."""
        if importlib.util.find_spec(package.partition(".")[0]) is None:
            pytest.skip(f"{package} is not installed")
        program = Path(__file__).parent / "programs" / f"run_{package.rpartition('.')[2]}.py"
        (tmp_path / "a.py").write_text(text or module(60))
        with mock_model(lambda request: script(request, len(requests) - 1)) as (url, requests):
            done = subprocess.run(
                [sys.executable, program, *arguments],
                env=bare_environment(tmp_path, url),
                cwd=tmp_path,
                capture_output=True,
                text=True,
                timeout=200,
            )
        assert done.returncode == 0 and "Failed to fetch" not in done.stderr, done.stderr
        view, expansion, refusal = map(latest, requests[first + 1 : first + 4])
        assert re.search(r"def step_3\(order, rate\): \.\.\.29-35", view) and "step_3_1" not in view
        assert "step_3_1 = " in expansion and "step_4_1" not in expansion
        assert "Not written" in refusal and not (tmp_path / "out.py").exists()
        assert int(done.stdout.split()[-1]) > 1000
        return requests

    return run


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_anthropics_tool_runner(run, mode):
    assert "stock keeping" in latest(run("anthropic", with_tools, mode)[4])


@pytest.mark.parametrize("package", ["google.adk", "strands"])
def test_plugins_also_digest_data(run, package):
    pytest.importorskip("litellm")

    def script(request, step):
        return {4: ("list_orders", {}), 5: None}[step] if step > 3 else with_tools(request, step)

    requests = run(package, script)
    assert "stock keeping" in latest(requests[4])
    assert "[distil " in latest(requests[5]) and len(latest(requests[5])) < 15_000


def test_smolagents_with_tool_calls(run):
    def script(request, step):
        return with_tools(request, step) or ("final_answer", {"answer": "done"})

    assert "stock keeping" in latest(run("smolagents", script, "ToolCallingAgent")[4])


def test_smolagents_with_code(run):
    def script(request, step):
        tool, arguments = with_tools(request, step) or ("final_answer", {"answer": "done"})
        spelled = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        return f"<code>\nprint({tool}({spelled}))\n</code>"

    requests = run("smolagents", script, "CodeAgent", text=module(120))
    assert "def distil_expand(" in text_of(requests[0]["system"])


@pytest.mark.parametrize("config", ["mini", "mini_textbased"])
def test_mini_swe_agent(run, config):
    def script(request, step):
        command = in_shell(request, step)
        is_text = config == "mini_textbased"
        return (
            f"```mswea_bash_command\n{command}\n```" if is_text else ("bash", {"command": command})
        )

    # This harness lets only 10,000 characters through, so its program forces a skeleton.
    requests = run("minisweagent", script, config, text=module(25))
    assert "distil expand HANDLE" in text_of(requests[0]["system"])


def test_deepagents_with_a_subagent(run):
    def script(request, step):
        return [
            lambda: ("task", {"description": "Go.", "subagent_type": "general-purpose"}),
            lambda: ("read_file", {"file_path": "/a.py", "limit": 2000}),
            lambda: ("expand", {"handle": handle_in(request), "symbol": "step_3"}),
            lambda: ("write_file", {"file_path": "/out.py", "content": BAD}),
            lambda: None,
            lambda: None,
        ][step]()

    run("deepagents", script, first=1, text=module(80))


def test_the_claude_agent_sdk(run, tmp_path):
    def script(request, step):
        if step == 2:
            return "Write", {"file_path": str(tmp_path / "out.py"), "content": BAD}
        return ("Bash", {"command": in_shell(request, step)}) if step < 2 else None

    run("claude_agent_sdk", script)

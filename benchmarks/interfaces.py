"""Time and peak memory for each kind of content, through each interface, at several sizes.

Each cell is a fresh process that first digests another text of the kind. A framework's time is a
whole agent run on a scripted model, less the same run without distil.
"""

from __future__ import annotations

import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import inputs
import peers

import distil

SIZES = {"2 KB": 2_000, "200 KB": 200_000, "2 MB": 2_000_000, "20 MB": 20_000_000}
CALL = {"command": "./report"}
FILE_SERVER = """
import json, sys
for line in sys.stdin:
    text = open(json.loads(line)["params"]["arguments"]["which"]).read()
    result = {"content": [{"type": "text", "text": text}]}
    print(json.dumps({"id": 1, "result": result}), flush=True)
"""


def library(path, enabled):
    text = path.read_text()
    return lambda: distil.digest(text)


def messages(path, enabled):
    call = {"id": "1", "function": {"name": "bash", "arguments": json.dumps(CALL)}}
    history = [{"role": "assistant", "tool_calls": [call]}]
    history.append({"role": "tool", "tool_call_id": "1", "content": path.read_text()})
    return lambda: distil.digest_messages(history)


def cli(path, enabled):
    return lambda: subprocess.run(
        [sys.executable, "-m", "distil", "digest", path], capture_output=True, check=True
    )


def hook(path, enabled):
    """As Claude Code calls it, with a long output in a file."""
    text = path.read_text()
    saved = {"persistedOutputPath": str(path)} if len(text) > 30_000 else {}
    event = {"hook_event_name": "PostToolUse", "session_id": path.name, "tool_name": "Bash"}
    event |= {"tool_input": CALL, "tool_response": {"stdout": text[:30_000], **saved}}
    words = [sys.executable, "-m", "distil", "hook", "claude-code"]
    return lambda: subprocess.run(
        words, input=json.dumps(event).encode(), capture_output=True, check=True
    )


def mcp_wrapper(path, enabled):
    front = [sys.executable, "-m", "distil", "mcp", "--wrap", "--"] * enabled
    server = _server(*front, sys.executable, "-c", FILE_SERVER)
    params = {"name": "report", "arguments": {"which": str(path)}}

    def call():
        print(json.dumps({"id": 1, "method": "tools/call", "params": params}), file=server.stdin)
        server.stdin.flush()
        assert server.stdout.readline()

    return call


@cache
def _server(*words):
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def bash_tool(path):
    text = path.read_text()

    def bash(command: str) -> str:
        """Run a command."""
        return text

    return bash


def langchain(path, enabled):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from distil.integrations.langchain import DistilMiddleware

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    script = [AIMessage("", tool_calls=[{"name": "bash", "args": CALL, "id": "1"}]), "done"]
    agent = create_agent(
        Scripted(messages=iter(script)),
        [bash_tool(path)],
        middleware=[DistilMiddleware()] * enabled,
    )
    return lambda: agent.invoke({"messages": [("user", "Go.")]})


def pydantic_ai(path, enabled):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.usage import RequestUsage

    from distil.integrations.pydantic_ai import DistilCapability

    script = iter([ToolCallPart("bash", CALL), TextPart("done")])
    usage = {"usage": RequestUsage(input_tokens=1)}  # or the model would estimate it, slowly
    model = FunctionModel(lambda messages, info: ModelResponse(parts=[next(script)], **usage))
    agent = Agent(model, tools=[bash_tool(path)], capabilities=[DistilCapability()] * enabled)
    return lambda: agent.run_sync("Go.")


def openai_agents(path, enabled):
    from agents import Agent, RunConfig, Runner, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call

    from distil.integrations.openai_agents import with_distil

    model = ScriptedModel([[function_call("bash", CALL, call_id="1")], [assistant_message("done")]])
    agent, config = (
        Agent("a", model=model, tools=[function_tool(bash_tool(path))]),
        RunConfig(tracing_disabled=True),
    )
    agent, config = with_distil(agent, config) if enabled else (agent, config)
    return lambda: Runner.run_sync(agent, "Go.", run_config=config)


FRAMEWORKS = {"LangChain": langchain, "Pydantic AI": pydantic_ai, "Agents SDK": openai_agents}
FRAMEWORKS["MCP wrapper"] = mcp_wrapper
INTERFACES = {
    "library": library,
    "digest_messages": messages,
    "CLI": cli,
    "Hook": hook,
    **FRAMEWORKS,
}


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def megabytes(field, process="self"):
    return (
        int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1000
    )


async def over_mcp(warm_up, paths):
    import mcp

    words = ["-m", "distil", "mcp", "--root", str(warm_up.parent)]
    server = mcp.StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
    times = []
    async with mcp.Client(server) as client:
        for path in (warm_up, *paths):
            started = time.perf_counter()
            assert not (await client.call_tool("inspect_skeleton", {"path": path.name})).is_error
            times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def cell(interface, warm_up, paths):
    if interface == "MCP":
        return {"ms": round(1000 * asyncio.run(over_mcp(warm_up, paths)), 1)}
    prepare = INTERFACES[interface]
    prepare(warm_up, True)()
    before = megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    spent = statistics.median(seconds(prepare(path, True)) for path in paths)
    workers = (
        [megabytes("VmHWM", p.pid) for p in distil.worker._idle.get(os.getpid(), [])]
        if interface == "library"
        else []
    )
    memory = {"peak_mb": round(megabytes("VmHWM") - before), "worker_mb": round(sum(workers))}
    if interface in FRAMEWORKS:
        prepare(warm_up, False)()
        spent -= statistics.median(seconds(prepare(path, False)) for path in paths)
    return {"ms": round(1000 * spent, 1), **(memory if interface == "library" else {})}


def expansion_share():
    """The median time to expand one fold, over the median time to digest its file."""
    import sources

    with tempfile.TemporaryDirectory() as scratch:
        distiller = distil.Distiller(store=distil.SQLiteStore(Path(scratch, "store.db")))
        shares = []
        for source in sources.sample(sources.HELD_OUT):
            started = time.perf_counter()
            folds = distiller.digest(source.text, path=source.path).folds
            middle = time.perf_counter()
            if folds:
                distiller.expand(folds[len(folds) // 2].handle)
                shares.append((time.perf_counter() - middle) / (middle - started))
    return round(statistics.median(shares), 3)


def compaction(steps):
    """Of a run of every kind of result, to half of what it was digested to."""
    history = [{"role": "user", "content": "Look into it."}]
    for step in range(steps):
        function = {"name": "bash", "arguments": json.dumps({"command": f"./report {step}"})}
        text = inputs.text_of(inputs.KINDS[step % len(inputs.KINDS)], 4000, step)
        history.append(
            {"role": "assistant", "tool_calls": [{"id": str(step), "function": function}]}
        )
        history.append({"role": "tool", "tool_call_id": str(step), "content": text})
    with tempfile.TemporaryDirectory() as scratch:
        whole, cut = (distil.Distiller(store=distil.SQLiteStore(f"{scratch}/{n}")) for n in "ab")
        digesting = seconds(lambda: whole.digest_messages(history))
        window, turns = whole.savings.sent // 2, []
        for end in range(1, len(history) + 1, 2):
            turns.append(seconds(partial(cut.digest_messages, history[:end], window=window)))
    times = {"digest_all": digesting, "turn": statistics.median(turns), "slowest_turn": max(turns)}
    return {"window": window, **{name: round(1000 * each, 1) for name, each in times.items()}}


def main(interfaces):
    table = {}
    for kind in inputs.KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            for label, size in SIZES.items():
                paths = [Path(scratch, f"input{seed}") for seed in range(6 if size < 1e6 else 2)]
                for seed, path in enumerate(paths):
                    path.write_text(
                        inputs.text_of(kind, size if seed else min(size, 200_000), seed)
                    )
                for interface in interfaces if label != "2 MB" else ["library"]:
                    store = {"DISTIL_STORE": os.path.join(scratch, f"{label}{interface}.db")}
                    words = [sys.executable, __file__, "--cell", interface, *paths]
                    found = json.loads(
                        subprocess.check_output(
                            words, env={**os.environ, **store, "LANGSMITH_TRACING": "false"}
                        )
                    )
                    table.setdefault(kind, {}).setdefault(label, {})[interface] = found
                print(kind, label, table[kind][label], file=sys.stderr)
    runs = {steps: compaction(steps) for steps in (20, 200, 1000)}
    figures = {"expand_over_digest": expansion_share(), "compaction": runs, "kinds": table}
    peers.save("interfaces", figures)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--cell"]:
        first, *rest = map(Path, sys.argv[3:])
        print(json.dumps(cell(sys.argv[2], first, rest)))
    else:
        main(sys.argv[1:] or [*INTERFACES, "MCP"])

"""Each framework runs a real loop: read a file, see a skeleton, expand one function."""

import asyncio
import json
import os
import re
import subprocess
import sys

import pytest
from samples import chat, module, ranged, window

TEXT = module(60)
FUNCTION = window(TEXT, 28, 35)
both_ways = pytest.mark.parametrize("asynchronous", [False, True])


def read_file(path: str) -> str:
    """Read a file."""
    return TEXT


def next_call(results):
    """The scripted model: what it calls after seeing these tool results."""
    if not results:
        return "read_file", {"path": "a.py"}
    assert "def step_3(" in results[0] and "step_3_1" not in results[0]
    if len(results) == 1:
        handle = re.match(r"\[distil (\w+)", results[0])[1]
        return "expand", {"handle": handle, "symbol": "step_3", "lines": None, "grep": None}
    assert results[1].partition("\n")[2] == FUNCTION
    return None


async def several_at_once(run):
    return await asyncio.gather(*(run() for _ in range(3)))


@both_ways
def test_langchain(asynchronous, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    agents = pytest.importorskip("langchain.agents")
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    from distil.integrations.langchain import DistilMiddleware

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *arguments, **options):
            call = next_call([m.content for m in messages if m.type == "tool"])
            calls = [{"name": call[0], "args": call[1], "id": call[0]}] if call else []
            message = AIMessage("" if call else "done", tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=message)])

    agent = agents.create_agent(
        Scripted(messages=iter([])), [read_file], middleware=[DistilMiddleware()]
    )
    state = {"messages": [("user", "Go.")]}
    ends = (
        asyncio.run(several_at_once(lambda: agent.ainvoke(state)))
        if asynchronous
        else [agent.invoke(state)]
    )
    assert all([m.content for m in end["messages"][2::3]] == [TEXT, "done"] for end in ends)


@both_ways
@pytest.mark.filterwarnings("ignore:There is no current event loop")
def test_pydantic_ai(asynchronous):
    pydantic_ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from distil.integrations.pydantic_ai import DistilCapability

    def scripted(messages, info):
        call = next_call(
            [p.content for m in messages for p in m.parts if p.part_kind == "tool-return"]
        )
        return ModelResponse(parts=[ToolCallPart(*call) if call else TextPart("done")])

    agent = pydantic_ai.Agent(
        FunctionModel(scripted), tools=[read_file], capabilities=[DistilCapability()]
    )
    ends = (
        asyncio.run(several_at_once(lambda: agent.run("Go.")))
        if asynchronous
        else [agent.run_sync("Go.")]
    )
    assert {end.output for end in ends} == {"done"}


@both_ways
def test_openai_agents(asynchronous, monkeypatch, distiller):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    agents = pytest.importorskip("agents")
    from agents.testing import ScriptedModel, assistant_message, function_call

    from distil.integrations.openai_agents import with_distil

    calls = [next_call([]), next_call([distiller.digest(TEXT).text])]
    steps = [[function_call(name, arguments, call_id=name)] for name, arguments in calls]
    model = ScriptedModel([*steps, [assistant_message("done")]])
    plain = agents.Agent("coder", model=model, tools=[agents.function_tool(read_file)])
    agent, config = with_distil(plain, agents.RunConfig(tracing_disabled=True))
    if asynchronous:
        end = asyncio.run(agents.Runner.run(agent, "Go.", run_config=config))
    else:
        end = agents.Runner.run_sync(agent, "Go.", run_config=config)
    assert end.final_output == "done" and len(plain.tools) == 1
    assert next_call([item["output"] for item in model.calls[2].input if "output" in item]) is None


@pytest.mark.parametrize("legacy", [False, True])
def test_mcp_over_a_real_subprocess(tmp_path, legacy):
    mcp = pytest.importorskip("mcp")
    (tmp_path / "a.py").write_text(TEXT)
    (tmp_path / "latin.py").write_bytes(b"name = 'caf\xe9'\n")
    words = ["-m", "distil", "mcp", "--root", str(tmp_path)]
    server = mcp.StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))

    async def talk():
        async with mcp.Client(server, **({"mode": "legacy"} if legacy else {})) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            assert names == ["expand", "inspect_skeleton", "view_file"]
            results = [
                (await client.call_tool("inspect_skeleton", {"path": "a.py"})).content[0].text
            ]
            expanded = await client.call_tool(*next_call(results))
            assert next_call([*results, expanded.content[0].text]) is None
            assert expanded.structured_content is None
            assert (
                "caf" in (await client.call_tool("view_file", {"path": "latin.py"})).content[0].text
            )
            assert (await client.call_tool("view_file", {"path": "../default.db"})).is_error

    asyncio.run(talk())


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("langchain", "langchain"),
        ("pydantic_ai", "pydantic_ai"),
        ("openai_agents", "agents"),
        ("mcp", "mcp"),
        ("anthropic", "anthropic"),
        ("adk", "google"),
        ("strands", "strands"),
        ("smolagents", "smolagents"),
        ("claude_agent_sdk", "claude_agent_sdk"),
    ],
)
def test_a_missing_extra_names_the_install_command(name, package):
    script = (
        f"import sys; sys.modules[{json.dumps(package)}] = None; import distil.integrations.{name}"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert f'pip install ".[{name.replace("_", "-")}]"' in error


@both_ways
@pytest.mark.parametrize("clears_after_us", [False, True])
def test_langchain_refers_back_only_as_the_last_middleware(
    asynchronous, clears_after_us, monkeypatch
):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    agents = pytest.importorskip("langchain.agents")
    from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from distil.integrations.langchain import DistilMiddleware

    seen = []

    class Recording(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *arguments, **options):
            seen.extend(message.content for message in messages if message.type == "tool")
            return super()._generate(messages, *arguments, **options)

    later = [ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=1)])]
    middleware = [DistilMiddleware(), *later * clears_after_us]
    agent = agents.create_agent(
        Recording(messages=iter([AIMessage("done")])), middleware=middleware
    )
    state = {"messages": chat(ranged(TEXT, 1, 40), ranged(TEXT, 1, 41))}
    asyncio.run(agent.ainvoke(state)) if asynchronous else agent.invoke(state)
    assert ("as shown earlier" in seen[1]) != clears_after_us


def test_pydantic_ai_refers_to_nothing_before_a_compaction(distiller):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import messages as parts

    def step(last, *before):
        tool, arguments, text = ranged(TEXT, 1, last)
        yield parts.ModelResponse([*before, parts.ToolCallPart(tool, arguments, str(last))])
        yield parts.ModelRequest([parts.ToolReturnPart(tool, text, str(last))])

    history = [*step(40), *step(41), *step(42, parts.CompactionPart("A summary."))]
    sent = distiller.digest_messages(history)
    assert ["as shown" in message.parts[0].content for message in sent[1::2]] == [
        False,
        True,
        False,
    ]


class LongRun:
    """A scripted model that reads many files, and then searches for a line of the first."""

    def __init__(self):
        self.sizes = []

    def next_call(self, results):
        self.sizes.append(sum(map(len, results)))
        if len(self.sizes) <= 20:
            return "read_part", {"number": len(self.sizes)}
        if len(self.sizes) == 21:
            return "expand", {"handle": None, "grep": "part1_2_3 =", "lines": None, "symbol": None}
        assert "rate + 203" in results[-1] and max(self.sizes) < 12_000
        return None


def read_part(number: int) -> str:
    """Read a part."""
    return module(6, f"part{number}")


def test_langchain_in_a_window(monkeypatch, distiller):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    agents = pytest.importorskip("langchain.agents")
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    from distil.integrations.langchain import DistilMiddleware

    script = LongRun()

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *arguments, **options):
            call = script.next_call([m.content for m in messages if m.type == "tool"])
            thinks = [len(m.content) == 1 for m in messages if m.type == "ai"]
            assert thinks == sorted(thinks) and (len(thinks) < 10 or not thinks[0])
            calls = (
                [{"name": call[0], "args": call[1], "id": str(len(script.sizes))}] if call else []
            )
            thinking = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
            message = AIMessage([thinking] if call else "done", tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=message)])

    middleware = [DistilMiddleware(distiller, window=4000)]
    agent = agents.create_agent(Scripted(messages=iter([])), [read_part], middleware=middleware)
    end = agent.invoke({"messages": [("user", "Go.")]})["messages"]
    assert end[-1].content == "done" and end[2].content == read_part(1)


def test_langchain_folds_each_spelling_of_a_call(distiller):
    messages = pytest.importorskip("langchain_core.messages")
    pytest.importorskip("langchain")
    from distil.integrations.langchain import DistilMiddleware

    history = [messages.HumanMessage("Go.")]
    for n in range(5):
        arguments = {"path": f"{n}.py", "content": module(6, f"text{n}")}
        block = {"type": "tool_use", "id": str(n), "name": "write", "input": arguments}
        calls = [{"name": "write", "args": arguments, "id": str(n)}]
        history += [
            messages.AIMessage([block], tool_calls=calls),
            messages.ToolMessage("Done.", tool_call_id=str(n)),
        ]
    sent = DistilMiddleware(distiller, window=3500).digest(history)
    assert "text0_1" not in repr(sent) and "text0_1" in repr(history) and sent[-2:] == history[-2:]


@pytest.mark.filterwarnings("ignore:There is no current event loop")
def test_pydantic_ai_in_a_window(distiller):
    pydantic_ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from distil.integrations.pydantic_ai import DistilCapability

    script = LongRun()

    def scripted(messages, info):
        parts = [part for message in messages for part in message.parts]
        call = script.next_call([p.content for p in parts if p.part_kind == "tool-return"])
        return ModelResponse(parts=[ToolCallPart(*call) if call else TextPart("done")])

    capabilities = [DistilCapability(distiller, window=4000)]
    agent = pydantic_ai.Agent(
        FunctionModel(scripted),
        instructions="Be brief.",
        tools=[read_part],
        capabilities=capabilities,
    )
    assert agent.run_sync("Go.").output == "done"


def test_openai_agents_in_a_window(monkeypatch, distiller):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    agents = pytest.importorskip("agents")
    from agents.testing import ScriptedModel, assistant_message, function_call

    from distil.integrations.openai_agents import with_distil

    script = LongRun()
    steps = [[function_call(*script.next_call([]), call_id=str(n))] for n in range(21)]
    model = ScriptedModel([*steps, [assistant_message("done")]])
    plain = agents.Agent("coder", model=model, tools=[agents.function_tool(read_part)])
    agent, config = with_distil(
        plain, agents.RunConfig(tracing_disabled=True), distiller, window=4000
    )
    agents.Runner.run_sync(agent, "Go.", run_config=config, max_turns=30)
    assert script.next_call([i["output"] for i in model.calls[-1].input if "output" in i]) is None

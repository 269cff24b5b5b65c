"""What each framework does beside digesting: the guard, a clash of names, handoffs and the like."""

import asyncio
import json
import re

import pytest
from samples import module

TEXT = module(60)
BAD = {"path": "a.py", "content": "def total(items): ...12-27\n"}
READ = "read_file", {"path": "a.py"}


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")


def read_file(path: str) -> str:
    """Read a file."""
    return TEXT


def write_file(path: str, content: str) -> str:
    """Write a file."""
    return "Written."


def expand(word: str) -> str:
    """Spell out a word."""
    return "spelled out"


TOOLS = [read_file, write_file, expand]


def calls(handle):
    asked = {"handle": handle, "symbol": "step_3", "lines": None, "grep": None}
    return [READ, ("distil_expand", asked), ("write_file", BAD), ("expand", {"word": "w"})]


def check(results):
    view, expansion, refusal, own = results
    assert "python skeleton" in view and "step_3_1" in expansion
    assert refusal.startswith("Not written") and own == "spelled out"


def langchain_model(steps, seen):
    pytest.importorskip("langchain")
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            seen["tools"] = [convert_to_openai_tool(tool)["function"]["name"] for tool in tools]
            return self

        def _generate(self, messages, *arguments, **options):
            seen["results"] = [message.content for message in messages if message.type == "tool"]
            return super()._generate(messages, *arguments, **options)

    made = [{"name": name, "args": args, "id": str(n)} for n, (name, args) in enumerate(steps)]
    return Scripted(messages=iter([*(AIMessage("", tool_calls=[c]) for c in made), "done"]))


def test_langchain(distiller):
    model = langchain_model(calls(distiller.digest(TEXT).handle), seen := {})
    from langchain.agents import create_agent

    from distil.integrations.langchain import DistilMiddleware

    middleware = DistilMiddleware(distiller)
    create_agent(model, TOOLS, middleware=[middleware]).invoke({"messages": [("user", "Go.")]})
    check(seen["results"])
    assert sorted(seen["tools"]) == ["distil_expand", "expand", "read_file", "write_file"]
    assert middleware.savings.expansions > 0


@pytest.mark.parametrize("order", [1, -1])
def test_langchains_tool_selector_leaves_the_expand_tool(order):
    model = langchain_model([READ], seen := {})
    from langchain.agents import create_agent
    from langchain.agents.middleware import LLMToolSelectorMiddleware
    from langchain_core.runnables import RunnableLambda

    from distil.integrations.langchain import DistilMiddleware

    class Selector(type(model)):
        def with_structured_output(self, *arguments, **options):
            return RunnableLambda(lambda _: {"tools": ["read_file"]})

    middleware = [LLMToolSelectorMiddleware(model=Selector(messages=iter([]))), DistilMiddleware()]
    agent = create_agent(model, TOOLS[:2], middleware=middleware[::order])
    agent.invoke({"messages": [("user", "Go.")]})
    assert sorted(seen["tools"]) == ["expand", "read_file"] and "skeleton" in seen["results"][0]


@pytest.mark.parametrize("counts_views", [False, True])
def test_langchains_summariser_can_count_what_is_sent(counts_views):
    model = langchain_model([READ, READ[:1] + ({"path": "b.py"},)], seen := {})
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware

    from distil.integrations.langchain import DistilMiddleware

    ours = DistilMiddleware()
    counter = {"token_counter": ours.count_tokens} if counts_views else {}
    limits = {"trigger": ("tokens", 8000), "keep": ("messages", 2)}
    summariser = SummarizationMiddleware(langchain_model([], {}), **limits, **counter)
    create_agent(model, TOOLS, middleware=[summariser, ours]).invoke(
        {"messages": [("user", "Go.")]}
    )
    assert len(seen["results"]) == 1 + counts_views


def run_pydantic_ai(steps, tools, distiller):
    pydantic_ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from distil.integrations.pydantic_ai import DistilCapability

    replies, seen = iter([*(ToolCallPart(*step) for step in steps), TextPart("done")]), []

    def scripted(messages, info):
        seen[:] = [part for message in messages[1:] for part in message.parts]
        return ModelResponse(parts=[next(replies)])

    ours = DistilCapability(distiller)
    pydantic_ai.Agent(FunctionModel(scripted), tools=tools, capabilities=[ours]).run_sync("Go.")
    return [part.content for part in seen if part.part_kind != "tool-call"]


@pytest.mark.filterwarnings("ignore:There is no current event loop")
def test_pydantic_ai(distiller):
    check(run_pydantic_ai(calls(distiller.digest(TEXT).handle), TOOLS, distiller))


@pytest.mark.filterwarnings("ignore:There is no current event loop")
def test_pydantic_ai_digests_the_content_of_a_tool_return(distiller):
    def read_file(path: str):
        return pytest.importorskip("pydantic_ai").ToolReturn("Here it is.", content=TEXT)

    _, [content] = run_pydantic_ai([READ], [read_file], distiller)
    assert "python skeleton" in content.content


def openai_agent(name, steps, tools=TOOLS, **options):
    agents = pytest.importorskip("agents")
    from agents.testing import ScriptedModel, assistant_message, function_call

    made = [[function_call(*step, call_id=f"{name}{n}")] for n, step in enumerate(steps)]
    model = ScriptedModel([*made, [assistant_message("done")]])
    return agents.Agent(name, model=model, tools=list(map(agents.function_tool, tools)), **options)


def run_openai_agent(agent, distiller, config=None, **options):
    from agents import Runner

    from distil.integrations.openai_agents import with_distil

    twin, config = with_distil(agent, config, distiller)
    Runner.run_sync(twin, "Go.", run_config=config, **options)
    assert config.call_model_input_filter.savings == distiller.savings


def outputs(call):
    return [item["output"] for item in call.input if "output" in item]


def test_openai_agents(distiller):
    agent = openai_agent("coder", calls(distiller.digest(TEXT).handle))
    run_openai_agent(agent, distiller)
    check(outputs(agent.model.calls[-1]))


@pytest.mark.parametrize("nested", [False, True])
def test_openai_agents_hand_off_and_back(distiller, nested):
    first = openai_agent("first", [READ, ("transfer_to_second", {})], TOOLS[:1])
    from agents import RunConfig, handoff

    second = openai_agent("second", [("transfer_to_first", {})], [], handoffs=[handoff(first)])
    first.handoffs.append(second)
    run_openai_agent(first, distiller, RunConfig(nest_handoff_history=nested))
    for call in (second.model.calls[0], first.model.calls[-1]):
        assert re.search(r"\[distil \w+: python skeleton", json.dumps(call.input))
        assert "step_3_1" not in json.dumps(call.input)
        assert [tool.name for tool in call.tools].count("expand") == 1


def test_openai_agents_with_the_history_on_the_server(distiller):
    agent = openai_agent("coder", [READ, READ], TOOLS[:1])
    run_openai_agent(agent, distiller, conversation_id="held")
    [view], [again] = map(outputs, agent.model.calls[1:])
    assert "python skeleton" in view and again == TEXT


def test_openai_agents_guard_a_patch(distiller):
    agents = pytest.importorskip("agents")
    from distil.integrations.openai_agents import with_distil

    twin, _ = with_distil(agents.Agent("coder", tools=[agents.ApplyPatchTool(editor=None)]))
    operation = agents.ApplyPatchOperation("create_file", "a.py", "+" + BAD["content"])
    assert twin.tools[0].editor.create_file(operation).output.startswith("Not written")


def test_openai_agents_resume_a_saved_run_after_a_handoff():
    second = openai_agent("second", [READ], [])
    from agents import Runner, RunState, function_tool, handoff

    from distil.integrations.openai_agents import with_distil

    second.tools.append(function_tool(read_file, needs_approval=True))
    first = openai_agent("first", [("transfer_to_second", {})], [], handoffs=[handoff(second)])
    twin, config = with_distil(first)
    saved = Runner.run_sync(twin, "Go.", run_config=config).to_state().to_json()
    assert asyncio.run(RunState.from_json(twin, saved)).get_interruptions()

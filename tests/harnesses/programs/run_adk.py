import asyncio

from google.adk.agents import Agent
from google.adk.apps import App
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from shop_tools import MODEL, TOOLS

from distil.integrations.adk import DistilPlugin

plugin = DistilPlugin()
agent = Agent(name="coder", model=LiteLlm(f"anthropic/{MODEL}"), tools=TOOLS)
runner = InMemoryRunner(app=App(name="shop", root_agent=agent, plugins=[plugin]))
events = asyncio.run(runner.run_debug("Go.", quiet=True))
assert "step_3_1" in str(events[1].get_function_responses())
print(plugin.savings.net)

from shop_tools import MODEL, TOOLS
from strands import Agent, tool
from strands.models.anthropic import AnthropicModel

from distil.integrations.strands import DistilPlugin

plugin = DistilPlugin()
model = AnthropicModel(model_id=MODEL, max_tokens=99)
agent = Agent(model, tools=list(map(tool, TOOLS)), plugins=[plugin], callback_handler=None)
agent("Go.")
assert "step_3_1" in str(agent.messages[2])
print(plugin.savings.net)

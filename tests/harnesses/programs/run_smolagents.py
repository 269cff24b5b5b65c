import sys

import smolagents
from shop_tools import MODEL, TOOLS

from distil.integrations.smolagents import with_distil

model = smolagents.LiteLLMModel(f"anthropic/{MODEL}")
agent = getattr(smolagents, sys.argv[1])(
    list(map(smolagents.tool, TOOLS)), model, verbosity_level=-1
)
integration = with_distil(agent)
agent.run("Go.")
assert "step_3_1" in agent.memory.steps[1].observations
bare = smolagents.CodeAgent([], model)
saved = bare.to_dict()
with_distil(bare)
assert bare.to_dict() == saved
print(integration.savings.net)

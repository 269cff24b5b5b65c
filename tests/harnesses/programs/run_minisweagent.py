import sys

from minisweagent.agents.default import DefaultAgent
from minisweagent.config import get_config_from_spec
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models import get_model
from shop_tools import MODEL

import distil
from distil.integrations.mini_swe_agent import with_distil

config = get_config_from_spec(sys.argv[1])
kind = "litellm_textbased" if "text" in sys.argv[1] else "litellm"
model = get_model(f"anthropic/{MODEL}", {**config["model"], "model_class": kind})
agent = DefaultAgent(model, LocalEnvironment(), **config["agent"])
integration = with_distil(agent, distil.Distiller(policy=distil.Policy(force_paths="a.py")))
assert agent.run("Go.")["exit_status"] == "Submitted"
assert "step_3_1" in agent.messages[3]["content"]
print(integration.savings.net)

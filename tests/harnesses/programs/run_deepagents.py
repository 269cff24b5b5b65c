"""Runs the recipe in the docs."""

import re
from pathlib import Path

from deepagents.backends import FilesystemBackend
from shop_tools import MODEL

page = (Path(__file__).parents[3] / "docs/integrations.md").read_text()
scope = {}
exec(re.search(r"(?s)needs deepagents -->\n```python\n(.*?)```", page)[1], scope)
agent = scope["build_agent"](f"anthropic:{MODEL}", backend=FilesystemBackend(".", True))
agent.invoke({"messages": [("user", "Delegate.")]})
print(scope["middleware"].savings.net)

import asyncio

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

import distil
from distil.integrations.claude_agent_sdk import with_distil

distiller = distil.Distiller(store=distil.MemoryStore())
options = ClaudeAgentOptions(allowed_tools=["Bash(cat:*)", "Write"], permission_mode="default")


async def main():
    async with ClaudeSDKClient(with_distil(options, distiller)) as client:
        await client.query("Go.")
        async for _ in client.receive_response():
            pass


asyncio.run(main())
print(distiller.savings.net)

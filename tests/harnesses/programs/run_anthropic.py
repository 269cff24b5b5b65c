import asyncio
import sys

import anthropic
from shop_tools import MODEL, TOOLS

from distil.integrations.anthropic import with_distil


def in_async(function):
    async def call(**arguments):
        return str(function(**arguments))

    schema = anthropic.beta_tool(function).input_schema
    return anthropic.beta_async_tool(call, name=function.__name__, input_schema=schema)


options = {"model": MODEL, "max_tokens": 99, "messages": [{"role": "user", "content": "Go."}]}
if sys.argv[1] == "async":
    client, tools = with_distil(anthropic.AsyncAnthropic(), map(in_async, TOOLS))
    asyncio.run(client.beta.messages.tool_runner(tools=tools, **options).until_done())
else:
    client, tools = with_distil(anthropic.Anthropic(), map(anthropic.beta_tool, TOOLS))
    client.with_options(timeout=60).beta.messages.tool_runner(tools=tools, **options).until_done()
print(client.middleware[-1].savings.net)

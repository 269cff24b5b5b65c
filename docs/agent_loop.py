"""A complete agent loop with distil, in Anthropic's message format.

`python docs/agent_loop.py` runs offline, on a scripted model. `python docs/agent_loop.py MODEL`
calls that model, and needs the anthropic package and a key.
"""

import argparse
import re
import sys
from pathlib import Path

import distil

SOURCE = Path(argparse.__file__)  # any large file will do
READ_SOURCE = {
    "name": "read_source",
    "description": "Read the source file under discussion.",
    "input_schema": {"type": "object", "properties": {}},
}


def scripted_model(messages, tools):
    results = [block["content"] for message in messages[2::2] for block in message["content"]]
    if not results:
        return [{"type": "tool_use", "id": "1", "name": "read_source", "input": {}}]
    if len(results) == 1:
        arguments = {"handle": re.match(r"\[distil (\w+)", results[0])[1], "symbol": "parse_args"}
        return [{"type": "tool_use", "id": "2", "name": "expand", "input": arguments}]
    return [{"type": "text", "text": f"It happens here:\n{results[1]}"}]


def real_model(messages, tools):
    import anthropic

    options = {"model": sys.argv[1], "max_tokens": 2000, "tools": tools}
    reply = anthropic.Anthropic().messages.create(messages=messages, **options)
    return [block.model_dump(exclude_none=True) for block in reply.content]


def run(distiller, name, arguments):
    if name == "expand":
        return distiller.call_tool(name, arguments)
    # The write guard, for when you add tools that write.
    return distiller.check_call(name, arguments) or SOURCE.read_text(encoding="utf-8")


def main(model):
    distiller = distil.Distiller(store=distil.MemoryStore())
    conversation = distiller.conversation()
    tools = [READ_SOURCE, *distiller.tools("anthropic")]
    messages = [{"role": "user", "content": "Where does this file reject unknown options?"}]
    while True:
        content = model(conversation.digest_messages(messages), tools)
        messages.append({"role": "assistant", "content": content})
        results = []
        for call in (block for block in content if block["type"] == "tool_use"):
            text = run(distiller, call["name"], call["input"])
            results.append({"type": "tool_result", "tool_use_id": call["id"], "content": text})
        if not results:
            break
        messages.append({"role": "user", "content": results})
    print(content[-1]["text"])
    print(f"Net saving: {conversation.savings.net} tokens")


if __name__ == "__main__":
    main(real_model if sys.argv[1:] else scripted_model)

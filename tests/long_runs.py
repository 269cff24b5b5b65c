"""Long runs of an agent, and the rules by which each provider accepts a history."""

import json

from samples import module, numbered, shell

from distil.gates.long_runs import Meter
from distil.tokens import estimate_tokens

TASK = "Make the totals right."
METER = Meter(estimate_tokens)


def steps(count):
    """Each is a tool, its arguments and its result."""
    for n in range(count):
        if n % 4 == 0:
            yield "Read", {"file_path": f"src/m{n}.py"}, numbered(module(4, f"m{n}"))
        elif n % 4 == 1:
            yield "Write", {"file_path": f"src/w{n}.py", "content": module(3, f"w{n}")}, "Written."
        elif n % 4 == 2:
            lines = "".join(f"checked order_{n}_{i} against the ledger\n" for i in range(40))
            yield shell(f"pytest -k case{n}", f"{lines}=== 1 failed, {n} passed ===\n")
        else:
            yield shell(f"touch done{n}", "")


def tokens(messages):
    return sum(map(METER.size, messages))


def chat_step(n, tool, arguments, result):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"id": f"c{n}", "type": "function", "function": function}
    yield {"role": "assistant", "content": f"Step {n}.", "tool_calls": [call]}
    yield {"role": "tool", "tool_call_id": f"c{n}", "content": result}


def anthropic_step(n, tool, arguments, result):
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": f"s{n}"}
    use = {"type": "tool_use", "id": f"c{n}", "name": tool, "input": arguments}
    yield {"role": "assistant", "content": [thinking, use]}
    yield {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": f"c{n}", "content": result}],
    }


def responses_step(n, tool, arguments, result):
    yield {"type": "reasoning", "id": f"rs_{n}", "summary": [], "encrypted_content": "e" * 50}
    yield {
        "type": "function_call",
        "call_id": f"c{n}",
        "name": tool,
        "arguments": json.dumps(arguments),
    }
    yield {"type": "function_call_output", "call_id": f"c{n}", "output": result}


def gemini_step(n, tool, arguments, result):
    call = {"functionCall": {"name": tool, "args": arguments}, "thoughtSignature": "c2ln"}
    yield {"role": "model", "parts": [call]}
    yield {
        "role": "user",
        "parts": [{"functionResponse": {"name": tool, "response": {"output": result}}}],
    }


def bedrock_step(n, tool, arguments, result):
    thinking = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": f"s{n}"}}}
    use = {"toolUse": {"toolUseId": f"c{n}", "name": tool, "input": arguments}}
    yield {"role": "assistant", "content": [thinking, use]}
    yield {
        "role": "user",
        "content": [{"toolResult": {"toolUseId": f"c{n}", "content": [{"text": result}]}}],
    }


FORMATS = {
    "chat": (chat_step, {"role": "user", "content": TASK}),
    "anthropic": (anthropic_step, {"role": "user", "content": TASK}),
    "responses": (responses_step, {"role": "user", "content": TASK}),
    "gemini": (gemini_step, {"role": "user", "parts": [{"text": TASK}]}),
    "bedrock": (bedrock_step, {"role": "user", "content": [{"text": TASK}]}),
}


def requests(form, made):
    """The history before each request."""
    step, opening = FORMATS[form]
    history = [opening]
    yield history[:]
    for n, each in enumerate(made):
        history += step(n, *each)
        yield history[:]


def run(form="chat", count=40):
    return list(requests(form, steps(count)))[-1]

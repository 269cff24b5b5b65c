"""Each provider's real SDK sends a long run to a mock that holds it to that provider's rules."""

import hashlib
import json

import pytest
from long_runs import TASK, requests, steps
from samples import module

import distil

WINDOW = 4000
STEPS = list(steps(36))


def client_of(answer):
    httpx = pytest.importorskip("httpx2")

    def handle(request):
        return httpx.Response(200, json=answer(json.loads(request.content)))

    return httpx.Client(transport=httpx.MockTransport(handle))


def signature(messages):
    """Over all that came before, but for cache markers and for reasoning that may be removed."""
    plain = [
        [
            {k: v for k, v in block.items() if k != "cache_control"}
            for block in message["content"]
            if block["type"] != "thinking"
        ]
        for message in messages
    ]
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def check_anthropic(messages):
    assert [m["role"] for m in messages] == ["user", "assistant"] * (len(messages) // 2) + ["user"]
    for at in range(1, len(messages), 2):
        blocks = messages[at]["content"]
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        assert calls == [block["tool_use_id"] for block in messages[at + 1]["content"]] != []
        for block in (block for block in blocks if block["type"] == "thinking"):
            assert block["signature"] == signature(messages[:at])
    assert json.dumps(messages).count("cache_control") == 1


@pytest.mark.parametrize("window_from", [0, 25])
def test_anthropic(distiller, window_from):
    anthropic = pytest.importorskip("anthropic")
    seen = []

    def answer(body):
        check_anthropic(body["messages"])
        tool, arguments, _ = STEPS[len(seen)]
        seen.append(body["messages"])
        thinking = {"type": "thinking", "thinking": "Hm.", "signature": signature(seen[-1])}
        use = {"type": "tool_use", "id": f"t{len(seen)}", "name": tool, "input": arguments}
        return {"id": "m", "type": "message", "role": "assistant", "content": [thinking, use]}

    client = anthropic.Anthropic(api_key="test", http_client=client_of(answer), max_retries=0)
    history = [{"role": "user", "content": [{"type": "text", "text": TASK}]}]
    for n, (_, _, result) in enumerate(STEPS):
        history[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
        restarted = distil.Distiller(store=distiller.store) if n % 7 == 0 else distiller
        sent = restarted.digest_messages(history, window=WINDOW if n >= window_from else None)
        content = client.messages.create(model="m", max_tokens=9, messages=sent).content
        del history[-1]["content"][-1]["cache_control"]
        block = {"type": "tool_result", "tool_use_id": content[1].id, "content": result}
        history += [{"role": "assistant", "content": content}, {"role": "user", "content": [block]}]
    assert "compacted" in json.dumps(seen[-1])
    assert any("thinking" in json.dumps(m) and "compacted" in json.dumps(m) for m in seen)


def test_openai_responses(distiller):
    openai = pytest.importorskip("openai")
    seen = []

    def answer(body):
        items = body["input"][1:]
        for thought, call, output in zip(items[::3], items[1::3], items[2::3]):
            assert thought["id"] == "rs_" + call["call_id"] == "rs_" + output["call_id"]
            assert thought["encrypted_content"] == "sealed" and call["action"]["commands"]
        seen.append(items)
        assert len(items) % 3 == 0
        name = f"c{len(seen)}"
        action = {"commands": [f"cat > {name}.py <<'EOF'\n{module(3, name)}EOF"]}
        thought = {
            "type": "reasoning",
            "id": f"rs_{name}",
            "summary": [],
            "encrypted_content": "sealed",
        }
        return {
            "output": [
                thought,
                {
                    "type": "shell_call",
                    "id": name,
                    "call_id": name,
                    "action": action,
                    "status": "completed",
                },
            ]
        }

    client = openai.OpenAI(api_key="test", http_client=client_of(answer), max_retries=0)
    history = [{"role": "user", "content": TASK}]
    for _, _, result in STEPS:
        sent = distiller.digest_messages(history, window=WINDOW)
        history += client.responses.create(model="m", input=sent).output
        streams = {"stdout": result, "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}
        history.append(
            {"type": "shell_call_output", "call_id": history[-1].call_id, "output": [streams]}
        )
    assert any("compacted" in str(item.get("action")) for items in seen for item in items)


def test_openai_chat(distiller):
    openai = pytest.importorskip("openai")
    seen = []

    def answer(body):
        messages = body["messages"][1:]
        for turn, *results in zip(messages[::3], messages[1::3], messages[2::3]):
            assert [c["id"] for c in turn["tool_calls"]] == [r["tool_call_id"] for r in results]
            assert all(json.loads(call["function"]["arguments"]) for call in turn["tool_calls"])
        calls = [
            {
                "id": f"c{len(seen)}_{n}",
                "type": "function",
                "function": {"name": tool, "arguments": json.dumps(arguments)},
            }
            for n, (tool, arguments, _) in enumerate(STEPS[2 * len(seen) :][:2])
        ]
        seen.append(messages)
        return {"choices": [{"message": {"role": "assistant", "tool_calls": calls}}]}

    client = openai.OpenAI(api_key="test", http_client=client_of(answer), max_retries=0)
    history = [{"role": "user", "content": TASK}]
    for at in range(0, len(STEPS), 2):
        sent = distiller.digest_messages(history, window=WINDOW)
        turn = client.chat.completions.create(model="m", messages=sent).choices[0].message
        history.append(turn)
        for call, (_, _, result) in zip(turn.tool_calls, STEPS[at:]):
            history.append({"role": "tool", "tool_call_id": call.id, "content": result})
    assert "compacted" in json.dumps(seen[-1]) and len(seen[-1]) % 3 == 0


def test_gemini(distiller):
    genai = pytest.importorskip("google.genai")
    seen, signed = [], []

    def answer(body):
        turns = body["contents"][1:]
        for model, user in zip(turns[::2], turns[1::2]):
            assert model["parts"][0] in signed
            assert (
                user["parts"][0]["functionResponse"]["name"]
                == model["parts"][0]["functionCall"]["name"]
            )
        tool, arguments, _ = STEPS[len(seen)]
        seen.append(turns)
        signed.append(
            {"functionCall": {"name": tool, "args": arguments}, "thoughtSignature": "c2ln"}
        )
        return {"candidates": [{"content": {"role": "model", "parts": signed[-1:]}}]}

    http = genai.types.HttpOptions(httpx_client=client_of(answer))
    client = genai.Client(api_key="test", vertexai=False, http_options=http)
    history = [genai.types.Content(role="user", parts=[{"text": TASK}])]
    for tool, _, result in STEPS:
        sent = distiller.digest_messages(history, window=WINDOW)
        history.append(
            client.models.generate_content(model="m", contents=sent).candidates[0].content
        )
        part = genai.types.Part.from_function_response(
            name=tool, response={"output": {"text": result}}
        )
        history.append(genai.types.Content(role="user", parts=[part]))
    assert "compacted" in json.dumps(seen[-1]) and len(json.dumps(seen[-1])) < 4 * WINDOW


def test_bedrock(distiller):
    session = pytest.importorskip("botocore.session")
    from botocore.validate import validate_parameters

    shape = session.get_session().get_service_model("bedrock-runtime").operation_model("Converse")
    for history in requests("bedrock", STEPS):
        sent = distiller.digest_messages(history, window=WINDOW)
        validate_parameters({"modelId": "m", "messages": sent}, shape.input_shape)
        for turn, answer in zip(sent[1::2], sent[2::2]):
            assert (
                turn["content"][-1]["toolUse"]["toolUseId"]
                == answer["content"][0]["toolResult"]["toolUseId"]
            )
    assert "compacted" in json.dumps(sent)

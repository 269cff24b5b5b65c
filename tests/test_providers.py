"""Each provider's real SDK, over a mock transport, sends a digested history and our tools."""

import copy
import json

import pytest
from samples import module

TEXT = module(60)
ARGUMENTS = {"path": "a.py"}
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


def transport(reply, requests):
    httpx = pytest.importorskip("httpx2")

    def answer(request):
        requests.append(json.loads(request.content))
        return httpx.Response(200, json=reply)

    return httpx.Client(transport=httpx.MockTransport(answer))


def digested(distiller, history):
    before = copy.deepcopy(history)
    result = distiller.digest_messages(history)
    assert history == before and result is not history
    return result


def is_skeleton(text):
    return "python skeleton" in text and "def step_39(" in text and "step_3_1" not in text


def test_anthropic(distiller):
    anthropic = pytest.importorskip("anthropic")
    thinking = {"type": "thinking", "thinking": "", "signature": "abc"}
    use = {"type": "tool_use", "id": "t1", "name": "read_file", "input": ARGUMENTS}
    reply = {"id": "m", "type": "message", "role": "assistant", "content": [thinking, use]}
    requests = []
    client = anthropic.Anthropic(api_key="test", http_client=transport(reply, requests))
    options = {"model": "m", "max_tokens": 9, "tools": distiller.tools("anthropic")}
    history = [{"role": "user", "content": "Go."}]
    history.append(
        {
            "role": "assistant",
            "content": client.messages.create(messages=history, **options).content,
        }
    )
    blocks = [{"type": "text", "text": TEXT, "cache_control": {"type": "ephemeral"}}, IMAGE]
    history.append(
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "t1", "content": blocks}],
        }
    )
    client.messages.create(messages=digested(distiller, history), **options)
    _, assistant, user = requests[1]["messages"]
    text, image = user["content"][0]["content"]
    assert assistant["content"] == [thinking, use] and image == IMAGE
    assert is_skeleton(text["text"]) and text["cache_control"] == {"type": "ephemeral"}
    assert requests[1]["tools"][0]["input_schema"]["required"] == []


def test_openai_chat(distiller):
    openai = pytest.importorskip("openai")
    function = {"name": "read_file", "arguments": json.dumps(ARGUMENTS)}
    message = {
        "role": "assistant",
        "tool_calls": [{"id": "t1", "type": "function", "function": function}],
    }
    requests = []
    client = openai.OpenAI(
        api_key="test", http_client=transport({"choices": [{"message": message}]}, requests)
    )
    options = {"model": "m", "tools": distiller.tools("openai")}
    history = [{"role": "user", "content": module(60, "other")}]
    history.append(client.chat.completions.create(messages=history, **options).choices[0].message)
    history.append(
        {"role": "tool", "tool_call_id": "t1", "content": [{"type": "text", "text": TEXT}]}
    )
    client.chat.completions.create(messages=digested(distiller, history), **options)
    user, assistant, tool = requests[1]["messages"]
    assert user == history[0] and assistant == message and is_skeleton(tool["content"][0]["text"])


def test_openai_responses(distiller):
    openai = pytest.importorskip("openai")
    action = {"commands": ["cat a.py"]}
    call = {
        "type": "shell_call",
        "id": "s",
        "call_id": "t1",
        "action": action,
        "status": "completed",
    }
    requests = []
    client = openai.OpenAI(api_key="test", http_client=transport({"output": [call]}, requests))
    options = {"model": "m", "tools": distiller.tools("openai-responses")}
    history = [{"role": "user", "content": "Go."}]
    history += client.responses.create(input=history, **options).output
    streams = {"stdout": TEXT, "stderr": "", "outcome": {"type": "exit", "exit_code": 0}}
    history.append({"type": "shell_call_output", "call_id": "t1", "output": [streams]})
    client.responses.create(input=digested(distiller, history), **options)
    [sent] = requests[1]["input"][2]["output"]
    assert is_skeleton(sent["stdout"]) and {**sent, "stdout": TEXT} == streams


def test_gemini(distiller):
    genai = pytest.importorskip("google.genai")
    part = {"functionCall": {"name": "read_file", "args": ARGUMENTS}, "thoughtSignature": "c2ln"}
    reply, requests = {"candidates": [{"content": {"role": "model", "parts": [part]}}]}, []
    http = genai.types.HttpOptions(httpx_client=transport(reply, requests))
    client = genai.Client(api_key="test", vertexai=False, http_options=http)
    options = {"model": "m", "config": {"tools": distiller.tools("gemini")}}
    history = [genai.types.Content(role="user", parts=[{"text": "Go."}])]
    history.append(
        client.models.generate_content(contents=history, **options).candidates[0].content
    )
    result = genai.types.Part.from_function_response(name="read_file", response={"output": TEXT})
    history.append(genai.types.Content(role="user", parts=[result]))
    client.models.generate_content(contents=digested(distiller, history), **options)
    _, model, user = requests[1]["contents"]
    assert model["parts"] == [part]
    assert is_skeleton(user["parts"][0]["functionResponse"]["response"]["output"])
    assert requests[1]["tools"][0]["functionDeclarations"][0]["name"] == "expand"


def test_bedrock(distiller):
    boto3 = pytest.importorskip("boto3")
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    client = boto3.client("bedrock-runtime", region_name="us-east-1", **keys)

    class Sent(Exception):
        pass

    def intercept(request, **_):
        raise Sent(json.loads(request.body))

    client.meta.events.register("before-send", intercept)
    use = {"toolUse": {"toolUseId": "t1", "name": "read_file", "input": ARGUMENTS}}
    result = {"toolResult": {"toolUseId": "t1", "content": [{"text": TEXT}, {"json": {"a": TEXT}}]}}
    history = [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    tools = {"tools": distiller.tools("bedrock")}
    with pytest.raises(Sent) as sent:
        client.converse(modelId="m", messages=digested(distiller, history), toolConfig=tools)
    text, data = sent.value.args[0]["messages"][1]["content"][0]["toolResult"]["content"]
    assert is_skeleton(text["text"]) and list(data) == ["text"]


def test_unknown_shapes_pass_through(distiller):
    history = [None, "text", {"role": "user", "content": [{"type": "new", "text": TEXT}, 3]}]
    history += [
        {"role": "tool"},
        {"type": "reasoning", "content": TEXT},
        {"role": "system", "content": TEXT},
    ]
    assert digested(distiller, history) == history

"""Results that are not one string are digested too, and stay valid for their API."""

import copy
import json

import pytest
from samples import chat, module, shell, validated

import distil
from distil.conversation.messages.parsed import ParsedMessages
from distil.conversation.messages.providers.adk import Adk

TEXT = module(60)
ROWS = [{"id": n, "text": f"note {n}", "state": "paid"} for n in range(900)]
LINES = [f"src/shop/orders/module_{n}.py" for n in range(900)]
MARKER = {"type": "ephemeral"}


def fresh(**policy):
    return distil.Distiller(store=distil.MemoryStore(), policy=distil.Policy(**policy))


def gemini(response):
    return [
        {"role": "model", "parts": [{"functionCall": {"name": "get", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "get", "response": response}}]},
    ]


def anthropic(*blocks):
    use = {"type": "tool_use", "id": "t", "name": "get", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": list(blocks)}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def bedrock(*blocks):
    use = {"toolUse": {"toolUseId": "t", "name": "get", "input": {}}}
    result = {"toolResult": {"toolUseId": "t", "content": list(blocks)}}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def by_provider(*later):
    use = {"type": "mcp_tool_use", "id": "t", "name": "get", "server_name": "s", "input": {}}
    result = {"type": "mcp_tool_result", "tool_use_id": "t", "content": [text_block(TEXT * 3)]}
    return [{"role": "assistant", "content": [use, result, *later]}]


def text_block(text, **more):
    return {"type": "text", "text": text, **more}


CITED = {"citations": {"enabled": True}}
DOCUMENT = {"type": "text", "media_type": "text/plain", "data": TEXT * 3}
SHAPES = {
    "a list in a dict": gemini({"rows": ROWS, "count": 900}),
    "a wide dict": gemini({row["text"]: row for row in ROWS}),
    "strings in a dict": gemini({"files": LINES}),
    "MCP blocks in a dict": gemini({"content": [text_block(json.dumps(row)) for row in ROWS]}),
    "json": bedrock({"json": {"rows": ROWS}}),
    "many json blocks": bedrock(*({"json": row} for row in ROWS)),
    "a Bedrock document": bedrock({"document": {"name": "a", "source": {"text": TEXT * 3}}}),
    "many blocks": anthropic(*map(text_block, LINES), text_block("end", cache_control=MARKER)),
    "thousands of blocks, one like a view": anthropic(
        *map(text_block, ["[distil is a name", *(f"line {n % 7}" for n in range(3000))])
    ),
    "a document": anthropic({"type": "document", "title": "a", "source": DOCUMENT}),
    "a search result": anthropic(
        {"type": "search_result", "source": "u", "title": "a", "content": [text_block(TEXT * 3)]}
    ),
    "a result of the provider's MCP client": by_provider(text_block("So.")),
}


@pytest.mark.parametrize("name", SHAPES)
def test_it_is_digested_and_stable(name):
    distiller, history = fresh(), SHAPES[name]
    given = copy.deepcopy(history)
    sent = distiller.digest_messages(history)
    assert history == given and len(json.dumps(sent)) < len(json.dumps(history)) / 2
    restarted = distil.Distiller(store=distiller.store)
    assert sent == distiller.digest_messages(sent) == restarted.digest_messages(sent)
    as_text = ParsedMessages(history).spelled_out()
    assert distiller.restore(sent) == as_text and validated(fresh(), as_text) == sent
    assert json.dumps(sent).count("cache_control") == json.dumps(history).count("cache_control")


@pytest.mark.parametrize("name", SHAPES)
def test_the_sdks_accept_it(name):
    *_, message = fresh().digest_messages(SHAPES[name])
    if "parts" in message:
        pytest.importorskip("google.genai.types").Content.model_validate(message)
    elif "toolResult" in message["content"][0]:
        session, validate = map(pytest.importorskip, ["botocore.session", "botocore.validate"])
        shape = session.Session().get_service_model("bedrock-runtime").shape_for("Message")
        validate.validate_parameters(message, shape)
    else:
        param = pytest.importorskip("anthropic.types.beta").BetaContentBlockParam
        adapter = pytest.importorskip("pydantic").TypeAdapter(param)
        assert all(map(adapter.validate_python, message["content"]))


def test_data_keeps_every_field_and_its_small_neighbours(distiller):
    sent = distiller.digest_messages(SHAPES["a list in a dict"])
    response = sent[1]["parts"][0]["functionResponse"]["response"]
    assert response["count"] == 900 and json.loads(distiller.expand(response["rows"][8:20])) == ROWS


@pytest.mark.parametrize(
    "history",
    [
        gemini({"rows": ROWS[:2], "names": LINES[:3]}),
        gemini({"picture": {"data": b"\x89PNG" * 900}}),
        gemini({"settings": {f"SERVICE_{n}_API_KEY": "hunter2hunter2" for n in range(90)}}),
        anthropic({"type": "document", "source": {"type": "base64", "data": "QUJD" * 9000}}),
        by_provider({"type": "thinking", "thinking": "Hm.", "signature": "s"}),
        anthropic({"type": "document", "source": DOCUMENT, **CITED}),
        anthropic({"type": "search_result", "content": list(map(text_block, LINES)), **CITED}),
        bedrock({"document": {"name": "a", "source": {"text": TEXT * 3}, **CITED}}),
    ],
)
def test_what_must_stay_as_it_is(distiller, history):
    assert distiller.digest_messages(history) == history


def test_a_file_inside_unknown_json_is_not_taken_for_one_line_of_code(distiller):
    history = chat(("read_file", {"path": "a.py"}, json.dumps({"source": TEXT * 3})))
    assert "\ndef step_39(order, rate): ..." in distiller.digest_messages(history)[-1]["content"]


def test_langchain_objects_among_dicts(distiller):
    messages = pytest.importorskip("langchain_core.messages")
    call = messages.AIMessage("", tool_calls=[{"name": "ls", "args": {}, "id": "1"}])
    history = [
        {"role": "user", "content": "Go."},
        call,
        messages.ToolMessage(LINES, tool_call_id="1"),
    ]
    sent = distiller.digest_messages(history)[-1]
    assert sent.tool_call_id == "1" and sent.content.startswith("[distil ")


def in_text(*steps):
    history = [{"role": "system", "content": "Use bash."}, {"role": "user", "content": "Fix it."}]
    for _, arguments, result in steps:
        history += [
            {"role": "assistant", "content": f"Next.\n```bash\n{arguments['command']}\n```"},
            {"role": "user", "content": f"<returncode>0</returncode>\n<output>\n{result}</output>"},
        ]
    return history


def test_observations_are_digested_and_the_users_words_are_not():
    distiller = fresh(observations="<returncode>")
    history = in_text(
        shell("cat a.py", TEXT), shell("cat .env.local", TEXT), shell("cat a.py", TEXT)
    )
    history += [{"role": "assistant", "content": "More?"}, {"role": "user", "content": TEXT}]
    sent = distiller.digest_messages(history)
    assert "def step_3(order, rate): ...29-35" in sent[3]["content"] and sent[4:] == history[4:]
    assert (
        distil.Distiller(store=distiller.store, policy=distiller.policy).digest_messages(sent)
        == sent
    )


def test_a_label_is_no_line_of_the_file():
    distiller = fresh(observations="Observation:")
    history = [
        *in_text(shell("cat a.py", ""))[:-1],
        {"role": "user", "content": f"Observation:\n{TEXT}"},
    ]
    sent = distiller.digest_messages(history)
    assert "def step_3(order, rate): ...29-35" in sent[-1]["content"]
    assert sent[-1]["content"].startswith("Observation:\n[") and distiller.restore(sent) == history


def test_a_null_error_is_no_error(distiller):
    sent = distiller.digest_messages(gemini({"error": None, **{row["text"]: row for row in ROWS}}))
    assert list(sent[1]["parts"][0]["functionResponse"]["response"]) == ["output"]


def test_a_response_that_is_kept_whole_has_its_calls_read(distiller):
    kept = {"object": "response", **response(1, "read_file", path="a.py")}
    result = {"type": "function_call_output", "call_id": "c1", "output": TEXT}
    assert "python skeleton" in distiller.digest_messages([kept, result])[1]["output"]


def test_what_adk_quotes_of_another_agent_is_digested_inside_its_frame(distiller):
    fencing = pytest.importorskip("google.adk.flows.llm_flows.context._fencing")
    texts = [
        "[a] called tool `get` with parameters:\n" + fencing.quote_untrusted("{}"),
        "[a] `get` tool returned result:\n" + fencing.quote_untrusted(str({"result": TEXT * 3})),
    ]
    sent = distiller.digest_format([{"role": "user", "parts": [{"text": t}]} for t in texts], Adk())
    view = sent[1]["parts"][0]["text"]
    assert ">>>\n[distil " in view and view.endswith(fencing.QUOTED_CONTENT_END)


def test_observations_are_compacted():
    distiller = fresh(observations="<returncode>")
    writes = [shell(f"cat > w{n}.py <<'E'\n{module(3, f'w{n}')}E", "") for n in range(20)]
    reads = [shell(f"cat w{n}.py", module(3, f"w{n}")) for n in range(20)]
    history = in_text(*writes, *reads)
    for end in range(2, len(history) + 1, 2):
        sent = distiller.digest_messages(history[:end], window=3000)
    assert len(json.dumps(sent)) < 12_000 and distiller.restore(sent) == history
    assert "w19_2_5 = " in json.dumps(sent)
    assert [message["role"] for message in sent[1::2]] == ["user"] * (len(sent) // 2)


def response(number, tool, **arguments):
    call = {"type": "function_call", "call_id": f"c{number}", "name": tool}
    output = [{**call, "arguments": json.dumps(arguments)}]
    return {"id": f"r{number}", "previous_response_id": f"r{number - 1}", "output": output}


def answer(distiller, number, text):
    item = {"type": "function_call_output", "call_id": f"c{number}", "output": text}
    [sent] = distiller.digest_messages([item])
    return sent["output"]


def test_a_server_held_history_follows_the_rules():
    distiller, sent = fresh(exempt_tools="vault"), []
    for number, tool in enumerate(["read_file", "read_file", "vault"], 1):
        distiller.remember(response(number, tool, path="a.py"))
        sent.append(answer(distiller, number, TEXT))
        assert answer(distiller, number, TEXT) == sent[-1]
    assert "python skeleton" in sent[0] and sent[1:] == [TEXT, TEXT]


def test_where_the_call_is_unknown_nothing_is_hidden():
    data = json.dumps(ROWS * 9, indent=2)
    assert answer(fresh(), 1, data).count("note 899") == 9
    assert answer(fresh(exempt_tools="vault"), 1, data) == data


def test_one_warning_for_a_history_with_no_results(distiller, caplog):
    history = in_text(*[shell("cat a.py", TEXT)] * 3)
    distiller.digest_messages(history[:4])
    assert not caplog.records
    for _ in range(2):
        distiller.digest_messages(history)
    [record] = caplog.records
    assert "observations" in record.message


def test_one_warning_for_a_large_result_that_is_skipped(distiller, caplog):
    distiller.digest_messages(anthropic({"type": "image", "source": {"data": "A" * 9000}}))
    assert not caplog.records
    for _ in range(2):
        distiller.digest_messages(anthropic({"type": "novel", "value": TEXT}))
    [record] = caplog.records
    assert "novel" in record.message and "step_" not in record.message

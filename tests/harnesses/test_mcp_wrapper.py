"""`distil mcp --wrap`, between the SDK's client and real servers."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from samples import command, module

from distil.integrations.mcp_wrapper import Wrapper

ORDERS = [sys.executable, str(Path(__file__).parent / "programs/orders_server.py")]


def client_of(tmp_path, server, *, wrapped=True, **options):
    mcp = pytest.importorskip("mcp")
    front = [sys.executable, "-m", "distil", "mcp", "--wrap", "--"]
    program, *words = front * wrapped + server
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    return mcp.Client(
        mcp.StdioServerParameters(command=program, args=words, env=environment), **options
    )


def handle_in(result):
    return re.match(r"\[distil (\w+)", result.content[0].text)[1]


def test_the_published_filesystem_server(tmp_path):
    if not (program := shutil.which("mcp-server-filesystem")):
        pytest.skip("@modelcontextprotocol/server-filesystem is not installed")
    (tmp_path / "a.py").write_text(module(60))
    path = {"path": str(tmp_path / "a.py")}

    async def talk():
        async with client_of(tmp_path, [program, str(tmp_path)]) as client:
            assert (await client.list_tools()).tools[-1].name == "expand"
            read = await client.call_tool("read_text_file", path)
            assert "def step_3(order, rate): ...29-35" in read.content[0].text
            assert read.structured_content == {"content": module(60)}
            part = await client.call_tool("expand", {"handle": handle_in(read), "lines": "29-35"})
            assert "step_3_1" in part.content[0].text
            assert (await client.call_tool("read_text_file", path)).content[0].text == module(60)
            bad = await client.call_tool("write_file", {**path, "content": read.content[0].text})
            assert bad.is_error and (tmp_path / "a.py").read_text() == module(60)

    asyncio.run(talk())


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}])
def test_all_else_passes_through(tmp_path, options):
    async def talk(wrapped):
        progress = []

        async def note(done, *_):
            progress.append(done)

        async with client_of(tmp_path, ORDERS, wrapped=wrapped, **options) as client:
            tools = (await client.list_tools()).tools
            orders, data, failure = await asyncio.gather(
                client.call_tool("list_orders", {}, progress_callback=note),
                client.call_tool("expand", {"abbreviation": "all"}),
                client.call_tool("fail", {}),
            )
            if wrapped:
                assert tools.pop().name == "distil_expand" and len(orders.content) == 1
                asked = {"handle": handle_in(orders), "grep": "c277"}
                assert "c277" in (await client.call_tool("distil_expand", asked)).content[0].text
                asked = {"handle": handle_in(orders), "sql": "select sum(total) from t"}
                assert "558600" in (await client.call_tool("distil_expand", asked)).content[0].text
            return (
                tools,
                data.structured_content,
                failure,
                progress,
                await client.get_prompt("greet"),
            )

    assert asyncio.run(talk(wrapped=True)) == asyncio.run(talk(wrapped=False))


def test_lines_that_it_cannot_read_and_the_status_pass_through():
    lines = b'not json\n[{"id": 1, "method": "tools/list"}]\n{"id": 1,   "method": "\xff"}\r\n'
    done = command("mcp", "--wrap", "--", "sh", "-c", "cat; echo oops >&2; exit 3", input=lines)
    assert (done.stdout, done.stderr, done.returncode) == (lines, b"oops\n", 3)


def test_it_ends_with_its_server_and_its_server_with_it():
    words = [sys.executable, "-m", "distil", "mcp", "--wrap", "--"]
    with subprocess.Popen([*words, "false"], stdin=subprocess.PIPE) as wrapper:
        assert wrapper.wait(60) == 1
    with subprocess.Popen(
        [*words, "sh", "-c", "sleep 30 2>&- & exit 3"], stdin=subprocess.PIPE
    ) as wrapper:
        assert wrapper.wait(25) == 3
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*words, "sh", "-c", "echo $$; exec sleep 99"], **pipes) as wrapper:
        server = int(wrapper.stdout.readline())
        wrapper.terminate()
        assert wrapper.wait(60) == 143
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)


@pytest.mark.parametrize("words", [[], ["--wrap"], ["--wrap", "--", "no-such-program"]])
def test_bad_usage(words):
    assert command("mcp", *words).returncode == 2


def test_numbers_keep_their_spelling_and_a_batch_is_guarded(distiller):
    wrapper = Wrapper(distiller)
    calls = [("list", {}), ("send", {"body": "[distil 0123456789ab: compacted 9 lines]"})]
    batch = [
        {"id": n, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    passed, answered = map(json.loads, wrapper.from_client(json.dumps(batch).encode()))
    assert passed == batch[:1] and [(m["id"], m["result"]["isError"]) for m in answered] == [
        (1, True)
    ]
    content = json.dumps([{"type": "text", "text": "same line\n" * 5000}])
    numbers = '{"sum": 12345678901234567.89, "top": 1e400}'
    line = f'[{{"id": 0, "result": {{"content": {content}, "structuredContent": {numbers}}}}}]'
    sent = wrapper.from_server(line.encode()).decode()
    assert numbers in sent and "[distil " in sent and len(sent) < 1000

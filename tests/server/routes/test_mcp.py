"""With the MCP SDK's client: over stdio, and over HTTP in both eras of the protocol."""

import os
import subprocess
import sys
from contextlib import AsyncExitStack

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from scripted import plan

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module", params=["stdio", "http", "http-legacy"])
async def client(request, root, model, guarded):
    async with AsyncExitStack() as stack:
        if request.param == "stdio":
            arguments = ["-m", "tablehit", "mcp", "--root", str(root), "--model", "scripted", "--base-url", model.url]
            transport = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        else:
            http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {guarded.key}"}, timeout=60, trust_env=False)
            transport = streamable_http_client(f"{guarded.url}/mcp", http_client=await stack.enter_async_context(http))
        yield await stack.enter_async_context(Client(transport, mode="legacy" if "legacy" in request.param else "auto"))


async def test_the_toolboxs_tools_are_offered_as_read_only(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert {"list_files", "inspect", "sql", "ask"} <= set(tools)
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools.values())
    assert set(tools["sql"].input_schema["required"]) == {"sql", "files"}


async def test_files_can_be_listed_and_inspected_from_the_text_alone(client):
    listed = (await client.call_tool("list_files")).content[0].text
    assert "year/q2/apr.csv" in listed
    assert "link.csv" not in listed
    assert "amount" in (await client.call_tool("inspect", {"files": ["orders.csv"]})).content[0].text


async def test_the_text_holds_the_whole_answer_and_the_data_comes_too(client, model):
    sql = "SELECT sum(amount) FROM orders WHERE region = '广州'"
    model.will_reply(plan(sql))
    queried = await client.call_tool("sql", {"sql": sql, "files": ["orders.csv"]})
    asked = await client.call_tool("ask", {"question": "广州?", "files": ["orders.csv"]})
    for result in (queried, asked):
        assert not result.is_error
        assert all(part in result.content[0].text for part in ("0.30", "orders.csv", sql))
    assert queried.structured_content["rows"] == asked.structured_content["result"]["rows"] == [["0.30"]]


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "said"),
    [
        ("sql", {"sql": "SELECT nope FROM orders", "files": ["orders.csv"]}, "sql_error", "nope"),
        ("sql", {"files": ["orders.csv"]}, "invalid_argument", "sql"),
        ("inspect", {"files": ["link.csv"]}, "path_refused", "link.csv"),
        ("ask", {"question": "Sum?", "files": ["gone.csv"]}, "file_not_found", "gone.csv"),
        ("erase", {}, "invalid_argument", "list_files"),
    ],
)
async def test_a_failure_is_a_tool_error_that_says_what_to_change(client, root, tool, arguments, code, said):
    result = await client.call_tool(tool, arguments)
    assert (result.is_error, result.structured_content["error"]["code"]) == (True, code)
    assert said in result.content[0].text
    assert str(root.parent) not in result.content[0].text


async def test_an_upload_can_be_named_over_http(server):
    upload = server.upload("sent.csv", "n\n31\n").json()["id"]
    async with Client(f"{server.url}/mcp") as client:
        result = await client.call_tool("sql", {"sql": "SELECT n FROM sent", "files": [upload]})
    assert result.structured_content["rows"] == [["31"]]


def test_sigterm_ends_the_stdio_server_while_its_input_is_open(root):
    command = [sys.executable, "-m", "tablehit", "mcp", "--root", root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert b'"id":1' in process.stdout.readline()
        process.terminate()
        assert process.wait(20) == 0

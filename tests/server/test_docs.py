"""Each page's examples, run as they stand but for the port."""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from scripted import plan
from tablehit.server.settings import ServerSettings

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def examples(project):
    def examples(page, language):
        return re.findall(rf"```{language}\n(.*?)```", (project / "docs" / page).read_text("utf-8"), re.DOTALL)

    return examples


@pytest.fixture
def run(root, model):
    def run(server, program, example):
        model.will_reply(plan("SELECT count(*) FROM sales"))
        command = [program, "-c", example.replace("http://127.0.0.1:8000", server.url)]
        environment = os.environ | {"TABLEHIT_SERVER_KEY": server.key or "", "no_proxy": "127.0.0.1"}
        return subprocess.check_output(command, cwd=root.parent, env=environment, encoding="utf-8")

    return run


def rows_in(path):
    return len(path.read_text("utf-8").splitlines()) - 1


def test_the_http_examples_work(examples, run, server, root, wait_for):
    analysed, queried = (json.loads(run(server, "bash", example)) for example in examples("http.md", "bash"))
    hit = analysed["merge_result"][1]
    assert (hit["id"], hit["metadata"]["status"]) == ("analysis_k1", "answered")
    assert queried["rows"] == [[str(rows_in(root / "customers.csv"))]]
    wait_for(lambda: server.metric('tablehit_requests_total{route="/v1/files/{upload_id}",status="204"}'))


def test_the_dify_example_works(examples, run, guarded, root):
    [example] = examples("dify.md", "bash")
    [record] = json.loads(run(guarded, "bash", example))["records"]
    assert f"| {rows_in(root / 'sales.csv')} |" in record["content"]


def test_the_mcp_client_example_works(examples, run, server, root):
    [example] = examples("mcp.md", "python")
    assert f"| {rows_in(root / 'sales.csv')} |" in run(server, sys.executable, example)


def test_the_mcp_configuration_starts_a_server_with_the_tools_on_the_page(examples, project, root):
    [example] = examples("mcp.md", "json")
    entry = json.loads(example)["mcpServers"]["tablehit"]

    async def offered():
        async with Client(StdioServerParameters(**entry, cwd=root.parent, env=os.environ | {"PATH": PATH})) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    table = re.findall(r"^\| (`.*?) \|", (project / "docs/mcp.md").read_text("utf-8"), re.MULTILINE)
    assert asyncio.run(offered()) == set(re.findall(r"\w+", " ".join(table)))


def test_every_server_setting_is_documented(project):
    page = (project / "docs/http.md").read_text("utf-8")
    assert [name for name in ServerSettings.model_fields if f"| `{name.upper()}` |" not in page] == []

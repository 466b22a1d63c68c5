"""What each interface adds to the same work through the library."""

import http.client
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import data
import peers
from harness import heading, race, row
from headlines import ask
from tablehit import Analyst, ChatContext, DataAnalysisPlugin, EventManager, EventType, SearchResult
from tablehit.batch import run_batch
from tablehit.tools import Toolbox

_TABLEHIT = [sys.executable, "-m", "tablehit"]


@contextmanager
def _served(flags: list[str]) -> Iterator[http.client.HTTPConnection]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen([*_TABLEHIT, "serve", "--port", str(port), *flags], stderr=subprocess.DEVNULL) as server:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for _ in range(300):
            with suppress(ConnectionError):
                connection.connect()
                break
            time.sleep(0.1)
        try:
            yield connection
        finally:
            connection.close()
            server.terminate()


def main(analyst: Analyst, folder: Path) -> None:
    analyst = analyst.with_options(plan_cache=False)
    settings, root = analyst.settings, folder / "files"
    root.mkdir()
    flags = ["--model", settings.model, "--base-url", settings.base_url, "--cache-dir", str(settings.cache_dir)]
    flags += ["--set", "plan_cache=false"]
    toolbox, events = Toolbox(analyst, root=root), EventManager()
    DataAnalysisPlugin(events, analyst, files=root)
    stdio = StdioServerParameters(command=sys.executable, args=[*_TABLEHIT[1:], "mcp", "--root", str(root), *flags])

    def through_plugin(name: str, least: int) -> None:
        chat = ChatContext(query=peers.question(least), merge_result=[SearchResult(knowledge_filename=name)])
        events.trigger(EventType.DATA_ANALYSIS, chat)
        assert chat.merge_result[-1].metadata["status"] == "answered"

    def through_http(tool: str, arguments: dict) -> dict:
        connection.request("POST", f"/v1/{tool}", json.dumps(arguments).encode(), {"Content-Type": "application/json"})
        return json.load(connection.getresponse())

    def through_mcp(tool: str, arguments: dict) -> dict:
        return portal.call(mcp.call_tool, tool, arguments).structured_content

    def through_command(tool: str, arguments: dict) -> dict:
        words = [arguments["question"], *flags] if tool == "ask" else [arguments["sql"], *flags[4:]]
        return json.loads(subprocess.check_output([*_TABLEHIT, tool, *words, root / arguments["files"][0], "--json"]))

    def asking(call, name: str, least: int) -> peers.Answer:
        return peers.answer(call("ask", {"question": peers.question(least), "files": [name]})["result"]["rows"])

    def querying(call, name: str, least: int) -> peers.Answer:
        return peers.answer(call("sql", {"sql": peers.sql(least), "files": [name]})["rows"])

    def csv_query(name: str, least: int) -> peers.Answer:
        filters = [
            {"column": "status", "op": "eq", "value": "paid"},
            {"column": "quantity", "op": "gte", "value": str(least), "mode": "decimal"},
        ]
        query = {"filters": filters, "group_by": ["region"], "metrics": [{"op": "sum", "column": "amount"}]}
        return peers.answer(toolbox.call("csv_query", {"path": name, **query})["rows"])

    def in_a_batch(name: str) -> float:
        lines = [{"id": least, "question": peers.question(least), "files": [name]} for least in range(200)]
        (root / "questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
        began = time.perf_counter()
        run_batch(analyst, root / "questions.jsonl", folder / f"answers-{began}.jsonl", concurrency=1)
        return (time.perf_counter() - began) * 1000 / len(lines)

    columns = []
    with (
        _served(["--root", str(root), *flags]) as connection,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio)) as mcp,
    ):
        for rows in (1000, 1_000_000):
            (root / str(rows)).mkdir()
            path, name = data.write_csv(root / f"{rows}/orders.csv", data.orders(rows)), f"{rows}/orders.csv"
            warm = {"tools": toolbox.call, "HTTP": through_http, "MCP on stdio": through_mcp}
            contestants = {
                "`sql`, library": lambda least, path=path: peers.answer(analyst.sql(peers.sql(least), path).rows),
                **{f"`sql`, {way}": partial(querying, call, name) for way, call in warm.items()},
                "`csv_query`, tools": partial(csv_query, name),
                "`ask`, library": partial(ask, analyst, path),
                "`ask`, plugin": partial(through_plugin, name),
                **{f"`ask`, {way}": partial(asking, call, name) for way, call in warm.items()},
            }
            commands = {
                "`sql`, command line": partial(querying, through_command, name),
                "`ask`, command line": partial(asking, through_command, name),
            }
            columns.append(race(contestants, 100) | {"`ask`, batch": in_a_batch(name)} | race(commands, 5))
    heading("Through each interface, on a file already read", "call", "1,000 rows, ms", "1,000,000 rows, ms")
    for call in columns[0]:
        row(call, *(column[call] for column in columns))

"""What each interface adds to the same work through the library, on files of every shape."""

import json
import sys
import time
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import peers
from harness import heading, race, row
from headlines import ask
from processes import command, post, served
from shapes import Shape, shapes
from tablehit import Analyst, ChatContext, DataAnalysisPlugin, EventManager, EventType, SearchResult
from tablehit.batch import run_batch
from tablehit.tools import Toolbox


def main(analyst: Analyst, folder: Path) -> None:
    analyst = analyst.with_options(plan_cache=False)
    settings, root = analyst.settings, folder / "files"
    root.mkdir()
    flags = ["--model", settings.model, "--base-url", settings.base_url, "--cache-dir", str(settings.cache_dir)]
    flags += ["--set", "plan_cache=false"]
    toolbox, events = Toolbox(analyst, root=root), EventManager()
    DataAnalysisPlugin(events, analyst, files=root)
    stdio = StdioServerParameters(command=sys.executable, args=["-m", "tablehit", "mcp", "--root", str(root), *flags])

    def through_plugin(names: list[str], least: int) -> None:
        hits = [SearchResult(knowledge_id=name, knowledge_filename=name) for name in names]
        chat = ChatContext(query=peers.question(least), merge_result=hits)
        events.trigger(EventType.DATA_ANALYSIS, chat)
        assert chat.merge_result[-1].metadata["status"] == "answered"

    def through_mcp(tool: str, arguments: dict) -> dict:
        return portal.call(mcp.call_tool, tool, arguments).structured_content

    def through_command(tool: str, arguments: dict) -> dict:
        words = [arguments[key] for key in ("question", "sql") if key in arguments] + arguments["files"]
        return command(root, tool, *words, *(flags if tool == "ask" else flags[4:]))

    def asking(call, names: list[str], least: int) -> peers.Answer:
        return peers.answer(call("ask", {"question": peers.question(least), "files": names})["result"]["rows"])

    def querying(call, names: list[str], table: str, least: int) -> peers.Answer:
        return peers.answer(call("sql", {"sql": peers.sql(least, table), "files": names})["rows"])

    def inspecting(call, names: list[str], _: int) -> None:
        assert call("inspect", {"files": names})["tables"]

    def csv_query(name: str, least: int) -> peers.Answer:
        filters = [
            {"column": "status", "op": "eq", "value": "paid"},
            {"column": "quantity", "op": "gte", "value": str(least), "mode": "decimal"},
        ]
        query = {"filters": filters, "group_by": ["region"], "metrics": [{"op": "sum", "column": "amount"}]}
        return peers.answer(toolbox.call("csv_query", {"path": name, **query})["rows"])

    def in_a_batch(names: list[str]) -> float:
        lines = [{"id": least, "question": peers.question(least), "files": names} for least in range(100)]
        (root / "questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
        began = time.perf_counter()
        run_batch(analyst, root / "questions.jsonl", folder / f"answers-{began}.jsonl", concurrency=1)
        return (time.perf_counter() - began) * 1000 / len(lines)

    def timings(label: str, shape: Shape) -> dict[str, float]:
        names = [path.name for path in shape.files]
        warm = {"tools": toolbox.call, "HTTP": partial(post, connection), "MCP": through_mcp}
        contestants = {
            "`sql`, library": lambda least: peers.answer(analyst.sql(peers.sql(least, shape.table), shape.files).rows),
            **{f"`sql`, {way}": partial(querying, call, names, shape.table) for way, call in warm.items()},
            "`ask`, library": partial(ask, analyst, shape.files),
            "`ask`, plugin": partial(through_plugin, names),
            **{f"`ask`, {way}": partial(asking, call, names) for way, call in warm.items()},
            "`inspect`, library": lambda _: analyst.inspect(shape.files),
            **{f"`inspect`, {way}": partial(inspecting, call, names) for way, call in warm.items()},
        }
        if label != "untidy" and not shape.table.endswith("_all"):  # they take one table of plain numbers
            contestants["`csv_query`, tools"] = partial(csv_query, names[0])
            contestants["`csv_inspect`, tools"] = lambda _: toolbox.call("csv_inspect", {"path": names[0]}) and None
        commands = {
            "`sql`, command line": partial(querying, through_command, names, shape.table),
            "`ask`, command line": partial(asking, through_command, names),
            "`inspect`, command line": partial(inspecting, through_command, names),
        }
        return race(contestants, 20) | {"`ask`, batch": in_a_batch(names)} | race(commands, 3)

    with (
        served(["--root", str(root), *flags]) as connection,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio)) as mcp,
    ):
        columns = {label: timings(label, shape) for label, shape in shapes(root).items()}
    heading("Through each interface, in ms, on files already read", "call", *columns)
    for call in sorted(columns["small"], key=lambda call: call.partition(",")[0]):
        row(call, *(column.get(call, "") for column in columns.values()))

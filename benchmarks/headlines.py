"""tablehit beside its peers on a plain order export."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl

import data
import peers
from harness import compare, heading, race
from tablehit import Analyst, ChatContext, DataAnalysisPlugin, EventManager, EventType, SearchResult

_NO_NUMPY = "import sys; sys.modules['numpy'] = None"
_FROM_CSV = {
    "WeKnora's way": peers.weknora,
    "pandas": peers.pandas_csv,
    "polars": peers.polars_csv,
    "DuckDB's direct scan": peers.duckdb_scan,
}


def ask(analyst: Analyst, files, least: int) -> peers.Answer:
    asked = analyst.ask(peers.question(least), files)
    if not asked.result or asked.usage.model_calls != 1:
        raise SystemExit(f"Not answered with one call: {asked}")
    return peers.answer(asked.result.rows)


def main(analyst: Analyst, folder: Path) -> None:
    def export(name: str, rows: int) -> Path:
        (folder / name).mkdir()
        return data.write_csv(folder / name / "orders.csv", data.orders(rows))

    def beside(path: Path, others: dict[str, peers.Peer]):
        return {"tablehit": partial(ask, analyst, path)} | {name: partial(peer, path) for name, peer in others.items()}

    def empty_cache() -> None:
        analyst.cache_contents(clear=True)

    large, small = export("large", 1_000_000), export("small", 1000)
    book = data.write_xlsx(folder / "orders.xlsx", {"Orders": data.orders(100_000)})
    heading("Beside the peers", "work", "tablehit, ms", "peer", "peer, ms", "ratio")
    compare("a later question, 1,000,000 rows", race(beside(large, _FROM_CSV), 15))
    compare("a later question, 1,000 rows", race(beside(small, _FROM_CSV), 100))
    compare("the first question, 1,000,000 rows", race(beside(large, _FROM_CSV), 7, empty_cache))
    compare(
        "the first question, 100,000-row XLSX",
        race(beside(book, {"pandas, openpyxl": peers.pandas_xlsx}), 3, empty_cache),
    )
    loaded = {
        "tablehit": lambda least: peers.answer(analyst.sql(peers.sql(least), large).rows),
        "pandas, loaded, `df[mask].groupby`": partial(peers.on_frame_as_usual, pd.read_csv(large)),
        "pandas, loaded, only the columns needed": partial(peers.on_frame, pd.read_csv(large)),
        "polars, loaded": partial(peers.on_polars_frame, pl.read_csv(large)),
    }
    compare("`sql`, 1,000,000 rows already read", race(loaded, 40))

    def process(*arguments: object) -> None:
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    cache = analyst.settings.cache_dir
    processes = {
        "tablehit": lambda least: process("-m", "tablehit", "sql", peers.sql(least), small, "--cache-dir", cache),
        "importing duckdb, pyarrow, sqlglot": lambda _: process("-c", "import duckdb, pyarrow, sqlglot"),
        "the same with no NumPy": lambda _: process("-c", f"{_NO_NUMPY}; import duckdb, pyarrow, sqlglot"),
    }
    compare("`tablehit sql` as a process, a new file", race(processes, 15, empty_cache))
    compare("`tablehit sql` as a process, a file already read", race(processes, 15))

    events = EventManager()
    DataAnalysisPlugin(events, analyst, files=folder)
    chat = ChatContext(query="Hello?", merge_result=[SearchResult(knowledge_filename=f"{n}.pdf") for n in range(10)])
    idle = race({"plugin": lambda _: events.trigger(EventType.DATA_ANALYSIS, chat)}, 1000)["plugin"]
    print(f"\nTen hits with no data file: {idle:.3f} ms.")

"""How time and memory grow with the file."""

import time
from functools import partial
from pathlib import Path

import data
import peers
from harness import heading, peak_memory, race, row
from headlines import ask
from tablehit import Analyst


def main(analyst: Analyst, folder: Path) -> None:
    heading("Scale", "rows", "file, MB", "first question, ms", "later question, ms", "peak memory, MB", "of the file")
    for rows in (1_000_000, 10_000_000):
        path = data.write_csv(folder / "orders.csv", data.orders(rows))
        size = path.stat().st_size / 1e6
        with peak_memory() as peak, Analyst(**dict(analyst.settings)) as fresh:
            ask(fresh, data.write_csv(folder / "warm.csv", data.orders(1000)), 1)
            began = time.perf_counter()
            ask(fresh, path, 1)
            first = (time.perf_counter() - began) * 1000
            later = race({"tablehit": partial(ask, fresh, path)}, 5, start=2)["tablehit"]
        race({"tablehit": partial(ask, analyst, path), "peer": partial(peers.duckdb_scan, path)}, 1, start=10)
        row(f"{rows:,}", size, first, later, peak[0], f"{peak[0] / size:.1f}x")

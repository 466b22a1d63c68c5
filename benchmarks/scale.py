"""How time and memory grow with the file."""

import statistics
import time
from functools import partial
from pathlib import Path

import data
import peers
from harness import heading, peak_memory, race, row
from headlines import ask
from tablehit import Analyst

_ROUNDS = 5
_PAUSE = 10
"""Seconds before each timing. A virtual machine is quicker with memory that was just freed, of which a small file
would always find enough and a large one never."""


def main(analyst: Analyst, folder: Path) -> None:
    warm = data.write_csv(folder / "warm.csv", data.orders(1000))

    def first_question(path: Path) -> float:
        analyst.cache_contents(clear=True)
        with Analyst(**dict(analyst.settings)) as fresh:
            ask(fresh, warm, 1)
            return _timed(partial(ask, fresh, path, 1))

    columns = "rows", "file, MB", "first question, ms", "WeKnora's way, ms", "later question, ms", "peak memory, MB"
    heading("Scale", *columns, "of the file")
    for rows in (1_000_000, 10_000_000):
        path = data.write_csv(folder / "orders.csv", data.orders(rows))
        size = path.stat().st_size / 1e6
        with peak_memory() as peak:  # watching takes time, so this round is not among the timed ones
            first_question(path)
        first = statistics.median(first_question(path) for _ in range(_ROUNDS))
        peer = statistics.median(_timed(partial(peers.weknora, path, 1)) for _ in range(_ROUNDS))
        later = race({"tablehit": partial(ask, analyst, path), "peer": partial(peers.duckdb_scan, path)}, 5, start=2)
        row(f"{rows:,}", size, first, peer, later["tablehit"], peak[0], f"{peak[0] / size:.1f}x")


def _timed(work) -> float:
    time.sleep(_PAUSE)
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000

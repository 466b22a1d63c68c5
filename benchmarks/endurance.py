"""10,000 different questions on one Analyst, about 2,000 different files, with a small cache."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from harness import heading, row
from headlines import ask
from tablehit import Analyst, File

_CACHE_BYTES = 4_000_000


def main(analyst: Analyst, folder: Path) -> None:
    analyst = analyst.with_options(cache_dir=folder / "small", cache_bytes=_CACHE_BYTES)

    def check(number: int) -> None:
        amount = number // 5 + 1
        content = f"region,quantity,amount,status\nNorth,99999,{amount},paid\nSouth,99999,1,pending\n"
        if ask(analyst, File("orders.csv", content.encode()), number) != {"North": amount}:
            raise SystemExit(f"Question {number} got a wrong answer.")

    columns = "questions", "host, MB", "workers", "largest worker, MB", "open files", "threads", "cache, MB"
    heading(f"Endurance, eight questions at a time, a cache of {_CACHE_BYTES / 1e6:g} MB", *columns)
    me, done = psutil.Process(), 0
    with ThreadPoolExecutor(8) as threads:
        for upto in (1000, 2500, 5000, 10_000):
            for start in range(done, upto, 100):
                list(threads.map(check, range(start, start + 100)))
            done, workers = upto, me.children()
            row(
                f"{done:,}",
                me.memory_info().rss / 1e6,
                len(workers),
                max(worker.memory_info().rss for worker in workers) / 1e6,
                sum(process.num_fds() for process in [me, *workers]),
                sum(process.num_threads() for process in [me, *workers]),
                analyst.cache_contents()[1]["bytes"] / 1e6,
            )

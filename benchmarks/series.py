"""Times queries on one series of many small files: `python benchmarks/series.py [FILES ...]`."""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tablehit import Analyst, File

MONTHS = 50
ROWS = 200
QUERY = "SELECT period, sum(amount) FROM sales_all GROUP BY period"


def write_series(folder: Path, files: int) -> list[Path]:
    """Write a file for each month of each store, and return their paths."""
    draw, paths = random.Random(1), []
    for number in range(files):
        store, month = divmod(number, MONTHS)
        period = f"{2020 + month // 12}-{month % 12 + 1:02}"
        rows = (
            f"{period}-{draw.randint(1, 28):02},P{draw.randint(1, 30)},{draw.randint(1, 9999) / 100}"
            for _ in range(ROWS)
        )
        path = folder / f"store {store}" / f"sales_{period}.csv"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(["day,product,amount", *rows, ""]))
        paths.append(path)
    return paths


def seconds(analyst: Analyst, files: list[File]) -> float:
    start = time.perf_counter()
    analyst.sql(QUERY, files)
    return time.perf_counter() - start


def main(sizes: list[int]) -> None:
    print("| files | first query | later query | after one file changed | in a new process |\n|---|---|---|---|---|")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            paths = write_series(Path(folder), size)
            files, cache = list(map(File, paths)), Path(folder, "cache")
            with Analyst(cache_dir=cache) as analyst:
                times = [seconds(analyst, files), statistics.median(seconds(analyst, files) for _ in range(9))]
                paths[0].write_text(paths[0].read_text() + "2020-01-02,P1,1\n")
                times.append(seconds(analyst, files))
            with Analyst(cache_dir=cache) as analyst:
                times.append(seconds(analyst, files))
        print(f"| {size:,} | " + " | ".join(f"{1000 * each:,.0f} ms" for each in times) + " |")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [100, 1000])

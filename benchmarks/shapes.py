"""The same question on files of other shapes."""

from functools import partial
from pathlib import Path

import pandas as pd

import data
import peers
from harness import heading, race, row
from headlines import ask
from tablehit import Analyst


def pandas_untidy(path: Path, least: int) -> peers.Answer:
    """pandas is told the layout and the spellings, which tablehit has to find."""
    frame = pd.read_csv(path, sep=";", skiprows=2).iloc[:-2]
    frame["amount"] = frame["amount"].str.removesuffix(" €").str.replace(",", ".").astype(float)
    return peers.on_frame(frame, least)


def main(analyst: Analyst, folder: Path) -> None:
    million = data.orders(1_000_000)
    months = [data.write_csv(folder / f"orders_{month:02}.csv", data.orders(500)) for month in range(1, 21)]
    shapes = {
        "clean, 1,000,000 rows": (data.write_csv(folder / "clean.csv", million), peers.pandas_csv),
        "untidy, 1,000,000 rows": (data.write_untidy(folder / "untidy.csv", million), pandas_untidy),
        "GBK, 1,000,000 rows": (
            data.write_gbk(folder / "gbk.csv", million),
            lambda path, least: peers.on_frame(pd.read_csv(path, encoding="gbk"), least),
        ),
        "1,500 columns, 5,000 rows": (
            data.write_csv(folder / "wide.csv", data.widened(data.orders(5000), 1500)),
            peers.pandas_csv,
        ),
        "1,000-character texts, 100,000 rows": (
            data.write_csv(folder / "long.csv", data.with_long_text(data.orders(100_000))),
            peers.pandas_csv,
        ),
        "60 sheets of 500 rows": (
            data.write_xlsx(folder / "weeks.xlsx", {f"week {week}": data.orders(500) for week in range(1, 61)}),
            peers.pandas_xlsx,
        ),
        "20 files of 500 rows": (
            months,
            lambda paths, least: peers.on_frame(pd.concat(map(pd.read_csv, paths)), least),
        ),
    }
    heading("Other shapes", "files", "first question, ms", "later question, ms", "pandas, each question, ms")
    for name, (files, peer) in shapes.items():
        contestants = {"tablehit": partial(ask, analyst, files), "pandas": partial(peer, files)}
        first = race(contestants, 3, partial(analyst.cache_contents, clear=True))
        later = race({"tablehit": contestants["tablehit"]}, 20, start=10)
        row(name, first["tablehit"], later["tablehit"], first["pandas"])

"""The same question on files of other shapes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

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


class Shape(NamedTuple):
    files: list[Path]
    table: str
    pandas: Callable[[int], peers.Answer]


def shapes(folder: Path) -> dict[str, Shape]:
    def one(path: Path, peer: peers.Peer = peers.pandas_csv, table: str = "") -> Shape:
        return Shape([path], table or path.stem, partial(peer, path))

    million = data.orders(1_000_000)
    weeks = data.write_xlsx(folder / "weeks.xlsx", {f"week {week}": data.orders(500) for week in range(1, 61)})
    months = [data.write_csv(folder / f"orders_{month:02}.csv", data.orders(500)) for month in range(1, 21)]
    return {
        "small": one(data.write_csv(folder / "small.csv", data.orders(1000))),
        "large": one(data.write_csv(folder / "large.csv", million)),
        "untidy": one(data.write_untidy(folder / "untidy.csv", million), pandas_untidy),
        "GBK": one(
            data.write_gbk(folder / "gbk.csv", million),
            lambda path, least: peers.on_frame(pd.read_csv(path, encoding="gbk"), least),
        ),
        "wide": one(data.write_csv(folder / "wide.csv", data.widened(data.orders(5000), 1500))),
        "long text": one(data.write_csv(folder / "long.csv", data.with_long_text(data.orders(100_000)))),
        "60 sheets": one(weeks, peers.pandas_xlsx, "weeks_all"),
        "20 files": Shape(
            months, "orders_all", lambda least: peers.on_frame(pd.concat(map(pd.read_csv, months)), least)
        ),
    }


def main(analyst: Analyst, folder: Path) -> None:
    heading("Other shapes", "files", "first question, ms", "later question, ms", "pandas, each question, ms")
    for name, shape in shapes(folder).items():
        contestants = {"tablehit": partial(ask, analyst, shape.files), "pandas": shape.pandas}
        first = race(contestants, 5, partial(analyst.cache_contents, clear=True))
        later = race({"tablehit": contestants["tablehit"]}, 20, start=10)
        row(name, first["tablehit"], later["tablehit"], first["pandas"])

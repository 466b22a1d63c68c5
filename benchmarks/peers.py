"""One question, as tablehit and each peer answer it: paid amount by region, for orders of at least some quantity."""

from collections.abc import Callable
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl

Answer = dict[str, float]
Peer = Callable[[Path, int], Answer]

_database = duckdb.connect().execute("SET enable_progress_bar = false")


def question(least: int) -> str:
    return f"What is the paid amount by region, for orders of at least {least} units?"


def sql(least: int, table: str = "orders") -> str:
    return f"SELECT region, sum(amount) AS total FROM {table} WHERE status = 'paid' AND quantity >= {least} GROUP BY 1"


def answer(rows) -> Answer:
    return {region: float(total) for region, total in rows}


def weknora(path: Path, least: int) -> Answer:
    """For every question: load the file as text, describe it, count it, query it, drop it."""
    _database.execute("CREATE TABLE orders AS FROM read_csv_auto(?, header = true, all_varchar = true)", [str(path)])
    _database.execute("DESCRIBE orders").fetchall()
    _database.execute("SELECT count(*) FROM orders").fetchall()
    query = sql(least).replace("(amount)", "(amount::DOUBLE)").replace("quantity", "quantity::INTEGER")
    rows = _database.execute(query).fetchall()
    _database.execute("DROP TABLE orders")
    return answer(rows)


def duckdb_scan(path: Path, least: int) -> Answer:
    return answer(_database.execute(sql(least, "read_csv(?)"), [str(path)]).fetchall())


def on_frame(frame: pd.DataFrame, least: int) -> Answer:
    chosen = frame.loc[(frame["status"] == "paid") & (frame["quantity"] >= least), ["region", "amount"]]
    return answer(chosen.groupby("region")["amount"].sum().items())


def on_frame_as_usual(frame: pd.DataFrame, least: int) -> Answer:
    """The common idiom, which copies every column of the matching rows."""
    chosen = frame[(frame["status"] == "paid") & (frame["quantity"] >= least)]
    return answer(chosen.groupby("region")["amount"].sum().items())


def pandas_csv(path: Path, least: int) -> Answer:
    return on_frame(pd.read_csv(path), least)


def pandas_xlsx(path: Path, least: int) -> Answer:
    return on_frame(pd.concat(pd.read_excel(path, sheet_name=None, engine="openpyxl").values()), least)


def on_polars_frame(frame: pl.DataFrame, least: int) -> Answer:
    chosen = frame.lazy().filter(pl.col("status") == "paid", pl.col("quantity") >= least)
    return answer(chosen.group_by("region").agg(pl.col("amount").sum()).collect().rows())


def polars_csv(path: Path, least: int) -> Answer:
    return on_polars_frame(pl.read_csv(path), least)

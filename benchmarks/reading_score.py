"""Score tablehit's reading beside that of pandas and DuckDB, each left to its own detection.

usage: python benchmarks/reading_score.py FOLDER [--part open|held-out] [--verbose]

FOLDER has `cases.jsonl`. Each line names a `file`, its `kinds` of untidiness and the `tables` that a right reading
gives: `rows`, and `columns` with a `header`, a `kind`, a `non_null` count, and a `sum`, a `min` and `max`, or some
values that it `has`. A third of the cases, chosen by a hash of their `id`, are held out from development.
"""

import argparse
import hashlib
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading import read_tables

Json = dict[str, Any]
Columns = list[tuple[str, list[Any]]]
"""A table: each column's name and values."""

EXACT = {"exact-decimals", "large-decimals"}
VERDICTS = ("right", "refused", "doubted", "wrong")


def is_held_out(case: Json) -> bool:
    return int(hashlib.sha256(case["id"].encode()).hexdigest(), 16) % 3 == 0


def states_a_doubt(path: Path) -> bool:
    return any(
        table.doubts for table in read_tables(path.read_bytes(), path.suffix.lower(), ReadOptions(), ReadLimits())
    )


def from_arrow(table: pa.Table) -> Columns:
    return [(name, column.to_pylist()) for name, column in zip(table.column_names, table.columns, strict=True)]


def by_tablehit(path: Path) -> list[Columns]:
    tables = read_tables(path.read_bytes(), path.suffix.lower(), ReadOptions(), ReadLimits())
    return [from_arrow(table.data.drop_columns("_row")) for table in tables]


def by_pandas(path: Path) -> list[Columns]:
    if path.suffix in (".csv", ".tsv"):
        frames = [pd.read_csv(path, sep=None, engine="python")]
    else:
        frames = list(pd.read_excel(path, sheet_name=None, engine="calamine").values())
    return [[(str(name), [None if pd.isna(v) else v for v in values]) for name, values in f.items()] for f in frames]


def by_duckdb(path: Path) -> list[Columns]:
    """As installed from its wheel, which has no reader for workbooks."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        return [from_arrow(connection.execute("FROM read_csv(?)", [str(path)]).to_arrow_table())]


READERS: dict[str, Callable[[Path], list[Columns]]] = {
    "tablehit": by_tablehit,
    "pandas": by_pandas,
    "DuckDB": by_duckdb,
}


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def holds(name: str, values: list[Any], want: Json, exact: bool) -> bool:
    """Dates may be left as ISO text, and sums may be off by a billionth unless the case is about exactness."""
    present = [value for value in values if value is not None]
    if letters(want["header"] or "") not in letters(name) or len(present) != want["non_null"]:
        return False
    if want["kind"] == "number":
        if not all(isinstance(value, int | float | Decimal) for value in present):
            return False
        gold = Decimal(want["sum"])
        return abs(Decimal(str(sum(present))) - gold) <= (0 if exact else abs(gold) / 10**9)
    if want["kind"] == "date":
        days = [str(value)[:10] for value in present if isinstance(value, date | str)]
        return len(days) == len(present) and [min(days), max(days)] == [want["min"], want["max"]]
    return set(want["has"]) <= set(map(str, present))


def judge(read: Callable[[Path], list[Columns]], folder: Path, case: Json) -> str:
    try:
        tables = read(folder / case["file"])
    except Exception:
        return "refused"
    exact = bool(EXACT.intersection(case["kinds"]))

    def is_there(want: Json) -> bool:
        sized = (table for table in tables if table and len(table[0][1]) == want["rows"])
        return any(all(any(holds(*c, column, exact) for c in table) for column in want["columns"]) for table in sized)

    if all(map(is_there, case["tables"])):
        return "right"
    return "doubted" if read is by_tablehit and states_a_doubt(folder / case["file"]) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["open", "held-out"], help="score only these cases")
    parser.add_argument("--verbose", action="store_true", help="list each case that is not right")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    lines = (arguments.folder / "cases.jsonl").read_text(encoding="utf-8").split("\n")
    cases = [json.loads(line) for line in lines if line]
    cases = [case for case in cases if arguments.part in (None, "held-out" if is_held_out(case) else "open")]
    print("| Reader | Right | Refused | Wrong, with a doubt stated | Wrong, silently |\n|---|---|---|---|---|")
    for name, read in READERS.items():
        verdicts = {case["file"]: judge(read, arguments.folder, case) for case in cases}
        tally = Counter(verdicts.values())
        print(f"| {name} | {' | '.join(str(tally[verdict]) for verdict in VERDICTS)} |")
        for file, verdict in verdicts.items():
            if arguments.verbose and verdict != "right":
                print(f"  {verdict}: {file}")


if __name__ == "__main__":
    main()

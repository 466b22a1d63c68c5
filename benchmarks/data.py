"""Fresh order exports of any size, in several shapes."""

import random
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

REGIONS = ["North", "South", "East", "West", "Central", "华东", "华南"]
STATUSES = ["paid", "pending", "refunded", "cancelled"]
_WORDS = "late parcel arrived broken please refund invoice twice thanks quick friendly driver address wrong".split()  # noqa: SIM905


def orders(rows: int) -> pa.Table:
    """Nine columns: a unique id, 50,000 customers, 2,000 products, dates, and amounts that rarely repeat.

    Half of the customers have a comma in their names, and two regions are in Chinese.
    """
    rng = np.random.default_rng()

    def pick(values: list[str]) -> pa.Array:
        return pa.array(values).take(rng.integers(0, len(values), rows))

    def digits(numbers: np.ndarray, width: int) -> pa.Array:
        return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")

    cents = rng.integers(100, 500_000, rows)
    return pa.table(
        {
            "order_id": pc.binary_join_element_wise("ORD-", digits(np.arange(rows), 8), ""),
            "order_date": pa.array(rng.integers(19_000, 20_000, rows).astype("int32")).cast(pa.date32()),
            "customer": pick([f"Customer {number}{', Ltd' * (number % 2)}" for number in range(50_000)]),
            "region": pick(REGIONS),
            "product": pick([f"Product {number}" for number in range(2000)]),
            "quantity": rng.integers(1, 200, rows),
            "amount": pc.binary_join_element_wise(digits(cents // 100, 1), digits(cents % 100, 2), "."),
            "status": pick(STATUSES),
            "channel": pick(["web shop", "telephone", "marketplace", "field sales"]),
        }
    )


def write_csv(path: Path, table: pa.Table) -> Path:
    """Quote only the cells that need it, as a spreadsheet does."""
    pl.DataFrame(table).write_csv(path)
    return path


def write_xlsx(path: Path, sheets: dict[str, pa.Table]) -> Path:
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, table.column_names)
            for at, column in enumerate(table.column_names):
                values = table[column].cast(pa.float64()) if column == "amount" else table[column]
                sheet.write_column(1, at, values.to_pylist())
    return path


def write_untidy(path: Path, table: pa.Table) -> Path:
    """A title, semicolons, decimal commas, a currency sign, day-first dates, a total and a footnote."""
    total = pc.sum(table["amount"].cast(pa.decimal128(18, 2))).as_py()
    amounts = pc.binary_join_element_wise(pc.replace_substring(table["amount"], ".", ","), " €", "")
    table = table.set_column(6, "amount", amounts).set_column(
        1, "order_date", pc.strftime(table["order_date"], "%d.%m.%Y")
    )
    with path.open("wb") as stream:
        stream.write(f"Order export\n\n{';'.join(table.column_names)}\n".encode())
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter=";", quoting_style="none")
        pyarrow.csv.write_csv(table, stream, options)
        stream.write(f"Total;;;;;;{str(total).replace('.', ',')} €;;\n\nSource: the order system\n".encode())
    return path


def write_gbk(path: Path, table: pa.Table) -> Path:
    table = table.set_column(2, "customer", pc.replace_substring(table["customer"], "Customer ", "华南贸易公司"))
    path.write_bytes(write_csv(path, table).read_text("utf-8").encode("gbk"))
    return path


def widened(table: pa.Table, columns: int) -> pa.Table:
    rng = np.random.default_rng()
    more = {f"measure {number}": rng.integers(0, 10_000, len(table)) for number in range(columns - table.num_columns)}
    return pa.table({**dict(zip(table.column_names, table.columns, strict=True)), **more})


def with_long_text(table: pa.Table) -> pa.Table:
    return table.append_column(
        "comment", pa.array([" ".join(random.choices(_WORDS, k=150)) for _ in range(len(table))])
    )

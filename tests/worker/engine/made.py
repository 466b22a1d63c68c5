"""Tables made straight from Arrow, so that these tests do not depend on the reader."""

import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import count
from pathlib import Path

import duckdb
import pyarrow as pa

from tablehit.worker.catalog import Catalog
from tablehit.worker.engine import Engine
from tablehit.worker.tables import Column, ParsedFile, Table

_KINDS = {"int": "integer", "decimal": "decimal", "double": "float", "date": "date", "timestamp": "timestamp"}
_hashes = count()


@cache
def engine():
    return Engine(256 << 20)


def money(*values, scale=2, digits=18):
    kind = pa.decimal64 if digits <= 18 else pa.decimal128
    return pa.array([None if value is None else Decimal(value) for value in values], kind(digits, scale))


def half_up(value, places):
    units = int(abs(value) * 10**places + Fraction(1, 2))
    return Fraction(units if value >= 0 else -units, 10**places)


def table(columns, *, sheet=None, rows=None, aside=(), notes=(), units=None, scales=None):
    """`aside` holds (kind, row, {column: value}). Data starts in row 2 unless `rows` says otherwise."""
    data = pa.table(columns)
    described = [
        Column(
            name, name, _kind(values.type), values.null_count, "A", (units or {}).get(name), (scales or {}).get(name, 1)
        )
        for name, values in zip(data.column_names, data.columns, strict=True)
    ]
    data = data.append_column("_row", pa.array(rows or range(2, data.num_rows + 2), pa.int32()))
    set_aside = [{**values, "_row": row, "_kind": kind} for kind, row, values in aside]
    schema = data.schema.append(pa.field("_kind", pa.string()))
    cells = pa.table({"_row": data["_row"], "A": data.column(0).cast(pa.string())})
    return Table(sheet, described, data, pa.Table.from_pylist(set_aside, schema), cells, notes=list(notes))


def _kind(arrow_type):
    return next((kind for start, kind in _KINDS.items() if str(arrow_type).startswith(start)), "text")


def book(*tables):
    return ParsedFile(f"{next(_hashes):064x}", 1, [each if isinstance(each, Table) else table(each) for each in tables])


def catalog(**tables):
    return Catalog([(f"{name}.csv", book(columns)) for name, columns in tables.items()])


def shop(rows, seed=7):
    """Orders and the products that they name. Repeated text is dictionary-encoded, in several chunks."""
    draw = random.Random(seed)

    def pick(*values):
        return [draw.choice(values) for _ in range(rows)]

    orders = pa.table(
        {
            "id": range(1, rows + 1),
            "region": pa.array(pick("West", "North", "South", "East", None)).dictionary_encode(),
            "status": pa.array(pick("paid", "paid", "open", "void")).dictionary_encode(),
            "product": pick("Tea set", "Kettle", "Mug", "Tray"),
            "amount": money(
                *(None if draw.random() < 0.15 else Decimal(draw.randint(-500, 90000)) / 100 for _ in range(rows))
            ),
            "quantity": pick(1, 2, 3, 5, 8, 40),
            "day": [date(2024, 1, 1) + timedelta(draw.randrange(500)) for _ in range(rows)],
        }
    )
    products = {"product": ["Tea set", "Kettle", "Mug", "Urn"], "price": money("30.00", "19.99", "4.25", "80.10")}
    return catalog(orders=pa.Table.from_batches(orders.to_batches(max(1, rows // 3))), products=products)


def plain_duckdb(tables):
    """The same rows as native tables of an ordinary DuckDB, with `_row` beside them in `<name>_placed`."""
    connection = duckdb.connect(config={"threads": 1})
    for named in tables.tables:
        connection.register("incoming", named.table.data)
        connection.execute(f"CREATE TABLE {named.name}_placed AS FROM incoming")
        connection.execute(f"CREATE TABLE {named.name} AS SELECT * EXCLUDE (_row) FROM incoming")
    return connection


def cases(name):
    """The queries in a file of cases, one a line."""
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines()
    found = [line for line in lines if line and not line.startswith("-- ")]
    assert found
    return found

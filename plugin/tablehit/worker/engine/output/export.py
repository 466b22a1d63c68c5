"""Writes a whole result to a file: all of it or nothing, with every digit, and with text that stays text."""

import csv
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tablehit.common.formula_escape import csv_text
from tablehit.common.protocol.query import ExportFormat
from tablehit.errors import TablehitError
from tablehit.worker.catalog import distinct_names
from tablehit.worker.engine.exact.number_types import MAX_DIGITS, Type
from tablehit.worker.engine.output.cell_text import Cell, CellFormatter, as_text, column_type
from tablehit.worker.engine.output.paging import CHUNK, Page
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import quote

PARQUET_GROUP = 1 << 17
_TEXT_IN_PARQUET = re.compile('INTERVAL|UNION|VARIANT|ENUM|BIGNUM|BIT|^"NULL"$')


def write_result(
    session: Session, sql: str, page: Page, padded: dict[int, Type], path: str, format: ExportFormat
) -> None:
    """Run compiled SQL and write its whole result to a file. `page` is a page of it, and names the columns to write."""
    target = Path(path)
    draft = target.parent / f".tablehit-{secrets.token_hex(8)}.tmp"
    try:
        if format == "parquet":
            _write_parquet(draft, session, sql, page, padded)
        elif format == "xlsx":
            from tablehit.worker.engine.output.xlsx import write_workbook  # xlsxwriter is slow to import

            write_workbook(draft, page, _rows(session, sql, page, padded))
        else:
            _write_csv(draft, page, _rows(session, sql, page, padded))
        draft.replace(target)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise TablehitError("write_failed", f"Cannot write {path}: {reason}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _rows(session: Session, sql: str, page: Page, padded: dict[int, Type]) -> Iterator[list[Cell]]:
    cursor, formatter = session.execute(as_text(sql, page.types)), CellFormatter(page.types, padded)
    while chunk := cursor.fetchmany(CHUNK):
        session.time_left()
        yield from map(formatter.row, chunk)


def _write_csv(path: Path, page: Page, rows: Iterator[list[Cell]]) -> None:
    texts = [position for position, name in enumerate(page.types) if column_type(name) == "text"]
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(csv_text, page.columns))
        for row in rows:
            for position in texts:
                row[position] = csv_text(row[position] or "")
            writer.writerow(row)


def _write_parquet(path: Path, session: Session, sql: str, page: Page, padded: dict[int, Type]) -> None:
    from pyarrow import parquet  # slow to import

    names = distinct_names(page.columns)
    casts = ["::VARCHAR" if _TEXT_IN_PARQUET.search(kind) else "" for kind in page.types]
    for position, kind in padded.items():
        if kind.rounding and page.types[position].startswith("DECIMAL"):
            casts[position] = f"::DECIMAL({MAX_DIGITS}, {kind.rounding.sure})"
    items = [f"#{at}{cast} AS {quote(name)}" for at, (cast, name) in enumerate(zip(casts, names, strict=True), 1)]
    batches = session.batches(f"SELECT {', '.join(items)} FROM ({sql})", PARQUET_GROUP)
    with path.open("xb") as file, parquet.ParquetWriter(file, next(batches).schema) as writer:
        for batch in batches:
            writer.write_batch(batch)

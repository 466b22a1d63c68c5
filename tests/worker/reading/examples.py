"""What the reader's doctests use. In their texts, ` / ` ends a row of a CSV file."""

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading import read_tables

__all__ = ["read", "roles"]


def _tables(text):
    return read_tables(text.replace(" / ", "\n").encode(), ".csv", ReadOptions(), ReadLimits())


def read(text):
    """Return the only table of a file."""
    (table,) = _tables(text)
    return table


def roles(text):
    """Print what each row of a file is read as, a line for each table."""
    for table in _tables(text):
        found = {row: run.kind for run in table.set_aside for row in range(run.first_row, run.last_row + 1)}
        found |= dict.fromkeys(table.data["_row"].to_pylist(), "data")
        print(" / ".join(found[row] for row in sorted(found)))

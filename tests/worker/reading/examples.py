"""What the reader's doctests use."""

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading import read_tables

__all__ = ["roles"]


def roles(text):
    """Print what each row of a CSV file is read as, a line for each table. In `text`, ` / ` ends a row."""
    for table in read_tables(text.replace(" / ", "\n").encode(), ".csv", ReadOptions(), ReadLimits()):
        found = {row: run.kind for run in table.set_aside for row in range(run.first_row, run.last_row + 1)}
        found |= dict.fromkeys(table.data["_row"].to_pylist(), "data")
        print(" / ".join(found[row] for row in sorted(found)))

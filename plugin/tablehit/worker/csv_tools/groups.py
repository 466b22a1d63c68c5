"""Rows that share their text in some columns."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.csv_tools.rows import Rows
from tablehit.worker.tables import Column


class Groups:
    """Rows grouped by some columns, numbered in the order of their first rows. No columns make one group."""

    def __init__(self, rows: Rows, columns: list[Column]) -> None:
        self.rows, self.count = rows, 1
        self.ids = pa.repeat(0, len(rows))
        for column in columns:
            codes = rows.text(column).dictionary_encode()
            if self.count > 1:
                codes = pc.add(pc.multiply(self.ids, len(codes.dictionary)), codes.indices).dictionary_encode()
            self.ids, self.count = codes.indices.cast(pa.int64()), len(codes.dictionary)

    def first_rows(self) -> Rows:
        """Return the first row of each group."""
        return self.rows.take(self.reduce(pa.arange(0, len(self.rows)), "min"))

    def reduce(self, values: pa.Array, function: str) -> pa.Array:
        """Return one of Arrow's aggregates for each group, skipping nulls."""
        if self.count == 1:
            return pa.repeat(getattr(pc, function)(values), 1)
        if self.count == len(values):  # each row is its own group
            return pc.is_valid(values).cast(pa.int64()) if function == "count" else values
        table = pa.table({"id": self.ids, "value": values}).group_by("id", use_threads=False)
        reduced = table.aggregate([("value", function)])
        return pc.scatter(reduced[f"value_{function}"].combine_chunks(), reduced["id"].combine_chunks())

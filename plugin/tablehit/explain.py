"""A result's evidence and cells, in words for people."""

from tablehit.results import SqlResult


def evidence_lines(result: SqlResult) -> list[str]:
    """The evidence in short sentences."""
    return [f"{table} has {rows:,} rows." for table, rows in result.evidence.total_rows.items()]


def display_rows(result: SqlResult) -> list[list[str]]:
    """The cells as people should see them."""
    return [[cell or "" for cell in row] for row in result.rows]

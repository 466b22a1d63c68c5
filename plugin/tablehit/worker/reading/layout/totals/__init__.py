"""Finds the rows that restate other rows: totals, subtotals and statistics."""

"""Counts the rows and values behind a result."""

"""Finds a table's header and names its columns."""

"""Reads and builds DuckDB's parse tree. No other package names its keys."""

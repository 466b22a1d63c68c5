"""Resolves a query's names to the tables and columns that they refer to."""

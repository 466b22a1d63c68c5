"""Checks that a join finds the rows that it should."""

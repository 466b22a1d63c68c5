"""Checks that a filter keeps the rows that it seems to."""

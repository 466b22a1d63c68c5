"""Checks on dates and lengths of time."""

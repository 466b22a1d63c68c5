"""Checks on series: combined tables with a file for each period."""

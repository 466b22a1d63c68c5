"""Dates in a query: the clock, the time zone, and the date functions of other SQL dialects."""

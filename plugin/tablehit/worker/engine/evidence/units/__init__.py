"""Follows each column's unit and scale through a query's arithmetic to its result."""

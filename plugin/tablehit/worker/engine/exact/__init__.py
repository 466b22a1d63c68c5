"""Rewrites a query so that its arithmetic is exact."""

"""Finds signs that a query computes something other than it seems to. `run.CHECKS` lists every check."""

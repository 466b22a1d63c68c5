"""Spreads a run over a Dask cluster."""

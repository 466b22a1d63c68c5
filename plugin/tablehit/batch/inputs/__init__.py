"""Reads a run's questions."""

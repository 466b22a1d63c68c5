"""Scores a run's answers against gold answers."""

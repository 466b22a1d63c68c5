"""Builds a model's request within the token budget, and parses its reply."""

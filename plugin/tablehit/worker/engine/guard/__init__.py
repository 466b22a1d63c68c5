"""Proves that a text is one read-only query over the listed tables."""

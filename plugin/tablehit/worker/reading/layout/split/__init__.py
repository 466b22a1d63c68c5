"""Finds the separate tables on one sheet."""

"""Reads CSV and its relatives."""

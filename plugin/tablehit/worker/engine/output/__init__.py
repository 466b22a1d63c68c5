"""Turns a result into a page of text cells or an exported file."""

"""Prompts the embedded model under a grammar, and turns its reply into SQL."""

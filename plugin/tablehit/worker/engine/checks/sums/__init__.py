"""Checks that a sum or average adds up the right things, each of them once."""

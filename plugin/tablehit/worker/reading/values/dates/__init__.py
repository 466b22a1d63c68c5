"""Reads dates and times: how they are written, and which moment they mean."""

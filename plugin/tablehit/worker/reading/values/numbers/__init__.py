"""Reads numbers: how they are written, their exact values, units and scales."""

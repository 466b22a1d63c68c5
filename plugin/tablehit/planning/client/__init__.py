"""Sends requests to OpenAI-compatible servers."""

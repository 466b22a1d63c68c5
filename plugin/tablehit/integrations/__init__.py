"""Adapters for RAG frameworks, one module each, so that importing one loads no other framework."""

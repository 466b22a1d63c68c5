"""The old place of the builder."""

from tablehit.planning.local.builder import LocalPromptBuilder

__all__ = ["LocalPromptBuilder"]

"""The plugin for chat pipelines: events, finding files, and the hit."""

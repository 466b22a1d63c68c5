"""The plugin for chat pipelines: events, finding the files behind search hits, and the analysis stage."""

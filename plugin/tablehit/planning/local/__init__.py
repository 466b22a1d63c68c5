"""The embedded model: its weights, the process that serves it, and how to talk to a model this small."""

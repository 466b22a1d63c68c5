"""From a question to SQL: the prompt, the model client, and the ask-and-repair loop."""

"""From a question to SQL: the ask loop, its prompts, and the calls to the model."""

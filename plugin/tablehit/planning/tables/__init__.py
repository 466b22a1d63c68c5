"""Which tables a question can use, and which of them the model sees in full."""

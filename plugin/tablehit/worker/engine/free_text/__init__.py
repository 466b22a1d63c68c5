"""`ai_filter` and `ai_classify`: finds the texts that a model must judge, and runs the query with its labels."""

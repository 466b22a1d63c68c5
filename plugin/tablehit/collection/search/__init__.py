"""From words to tables: search terms, the words of a question, and ranking."""

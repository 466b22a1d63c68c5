"""Rules that hold the embedded model's query to the wording of the question."""

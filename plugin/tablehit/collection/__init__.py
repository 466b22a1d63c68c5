"""A whole drive of data files, and the index that finds the tables that a question needs in it."""

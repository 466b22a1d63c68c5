"""From a column's text to its typed values."""

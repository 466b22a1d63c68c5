"""The jobs behind `csv_inspect` and `csv_query`: the reader's data rows, with each cell's original text."""

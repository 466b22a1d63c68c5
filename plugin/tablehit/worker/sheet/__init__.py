"""The sheet job: a sheet as it looks, with what the reader made of each row, and the rows behind a query."""

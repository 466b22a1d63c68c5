"""A wide file takes memory in proportion to its size."""

from tablehit import File


def test_a_clean_file_of_many_columns_is_read_under_the_usual_memory_cap(analyst):
    header = ",".join(f"c{at}" for at in range(700))
    rows = [",".join(str(100 + (at * 7 + row * 13) % 900) for at in range(700)) for row in range(100)]
    (table,) = analyst.inspect(File("wide.csv", "\n".join([header, *rows * 28]).encode())).tables
    assert (table.row_count, len(table.columns)) == (2800, 700)

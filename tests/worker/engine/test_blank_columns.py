"""A column that is blank in every row takes whichever type a query needs."""

import pyarrow as pa
import pytest
from pyarrow import parquet

from tablehit.worker.engine import Query
from worker.engine import made

BLANK = pa.array([None, None], pa.string())
TABLES = made.catalog(t_a={"n": [1, 2], "memo": BLANK}, t_b={"n": [3, 4], "memo": BLANK}, words={"word": ["x"]})


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT sum(memo), avg(memo), max(upper(memo)), count(memo) FROM t_all", [[None, None, None, "0"]]),
        ("SELECT DISTINCT coalesce(memo, 'none'), concat(memo, 'x') FROM t_a__rows", [["none", "x"]]),
        ("SELECT n, word FROM t_a LEFT JOIN words ON memo = word ORDER BY memo, n DESC", [["2", None], ["1", None]]),
        ("SELECT memo FROM t_a UNION SELECT word FROM words", [["x"], [None]]),
        ("UNPIVOT t_a ON n, memo", [["n", "1"], ["n", "2"]]),
        ("SELECT max(year(memo::DATE)) FROM t_a", [[None]]),
    ],
)
def test_it_can_be_queried(run, sql, rows):
    assert run(sql, TABLES).rows == rows


def test_a_date_function_asks_for_a_cast(fail):
    assert "blank in every row" in str(fail("SELECT year(memo) FROM t_a", TABLES))


def test_it_is_text_in_parquet(engine, tmp_path):
    engine.export(TABLES, Query(sql="SELECT memo FROM t_a"), str(tmp_path / "out.parquet"), "parquet")
    assert parquet.read_table(tmp_path / "out.parquet").equals(pa.table({"memo": BLANK}))

from datetime import date, datetime
from decimal import Decimal

import pytest

from scripted import plan
from tablehit import TablehitError


def test_arrow_and_pandas_keep_types_and_digits(analyst, orders):
    sql = """SELECT sum(amount) AS total, count(*) AS n, 99999999999999999999::HUGEINT AS long, sqrt(0.25) AS root,
        DATE '2024-02-29' AS day, TIMESTAMP '2024-02-29 10:30:00' AS moment, true AS yes,
        NULL::DATE AS blank FROM orders"""
    result = analyst.sql(sql, [orders])
    (row,) = result.to_arrow().to_pylist()
    expected = [Decimal("10.25"), 5, 10**20 - 1, 0.5, date(2024, 2, 29), datetime(2024, 2, 29, 10, 30), True, None]
    assert list(row.values()) == expected
    assert result.to_pandas()["total"].sum() == Decimal("10.25")


def test_a_cut_result_becomes_a_frame_only_on_request(analyst, orders):
    page = analyst.sql("FROM orders", [orders], limit=2)
    with pytest.raises(TablehitError, match="2 of 5 rows"):
        page.to_pandas()
    assert len(page.to_pandas(partial=True)) == 2


def test_a_notebook_shows_a_table_whose_cells_stay_text(analyst, model, write):
    model.will_reply(plan("SELECT note, sum(n) FROM odd GROUP BY 1", assumptions=["<i>All</i> rows."]))
    page = analyst.ask("Sums?", [write("odd.csv", "note,n\n<script>x</script>,1\nplain,\nother,2\n")])._repr_html_()
    assert all(part in page for part in ("<td>&lt;script&gt;x", "<td>no values</td>", "Assumed: &lt;i&gt;All"))

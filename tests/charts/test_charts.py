import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tablehit import TablehitError
from tablehit.charts import chart_spec, save_chart


@pytest.fixture
def query(analyst, project):
    return lambda sql, **page: analyst.sql(sql, [project / "sample_data/sales.csv"], **{"limit": 1000} | page)


@pytest.mark.parametrize(
    ("sql", "mark", "x", "series"),
    [
        ("SELECT region, sum(amount) FROM sales GROUP BY 1", "bar", "nominal", False),
        ("SELECT region, status, count(*) FROM sales GROUP BY ALL", "bar", "nominal", True),
        ("SELECT region, min(amount), max(amount) FROM sales GROUP BY 1", "bar", "nominal", True),
        ("SELECT month(order_date), count(*) FROM sales GROUP BY 1", "bar", "nominal", False),
        ("SELECT min(amount), max(amount) FROM sales", "bar", "nominal", False),
        ("SELECT order_date, sum(amount) FROM sales GROUP BY 1", "line", "temporal", False),
        ("SELECT region, strftime(order_date, '%Y-%m'), count(*) FROM sales GROUP BY ALL", "line", "ordinal", True),
        ("SELECT quantity, amount FROM sales", "circle", "quantitative", False),
        ("SELECT product, quantity, amount FROM sales", "circle", "quantitative", True),
    ],
)
def test_the_chart_follows_the_results_shape(query, sql, mark, x, series):
    spec = chart_spec(query(sql))
    assert (spec["mark"]["type"], spec["encoding"]["x"]["type"], "color" in spec["encoding"]) == (mark, x, series)


@pytest.mark.parametrize(
    ("sql", "limit"),
    [
        ("SELECT region, count(*) FROM sales GROUP BY 1", 2),
        ("SELECT DISTINCT region FROM sales", 100),
        ("SELECT region, amount FROM sales", 1000),
        ("SELECT region, amount FROM sales WHERE false", 100),
    ],
)
def test_a_result_that_would_draw_a_misleading_chart_is_refused(query, sql, limit):
    with pytest.raises(TablehitError, match="No chart can be drawn"):
        chart_spec(query(sql, limit=limit))


@pytest.mark.parametrize(
    ("columns", "figures", "names"),
    [
        ('"Budget (USD thousands)"', [12.5, 4], ["Budget (USD thousands)"]),
        ('"Budget (USD thousands)" AS budget', [12.5, 4], ["budget, in thousand USD"]),
        ("Used", [72, 25], ["Used, in %"]),
        ("* EXCLUDE (Team, Used)", [12500, 4000, 9000, 1000], ["Budget (USD thousands), in full USD", "Spent (USD)"]),
    ],
)
def test_a_chart_says_what_its_figures_are_in_and_has_one_scale(analyst, write, columns, figures, names):
    path = write("plan.csv", "Team,Budget (USD thousands),Spent (USD),Used\nRed,12.5,9000,72%\nBlue,4,1000,25%\n")
    spec = chart_spec(analyst.sql(f"SELECT Team, {columns} FROM plan", path))
    assert [value["y"] for value in spec["data"]["values"]] == figures
    assert [value.get("series") or spec["encoding"]["y"]["title"] for value in spec["data"]["values"]][::2] == names


def test_labels_are_drawn_as_text_whatever_they_hold(analyst, write, tmp_path):
    path = write("odd.csv", "name,n\n广州,1\n<script>a()</script>,2\n")
    result = analyst.sql(r"""SELECT name AS "a.b[0]""\", n FROM odd""", [path])
    for name in ("chart.svg", "chart.html"):
        save_chart(result, tmp_path / name)
    labels = set(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    assert {"广州", "<script>a()</script>"} <= labels
    assert "<script" not in (tmp_path / "chart.html").read_text(encoding="utf-8")


def test_the_command_draws_the_whole_result_whatever_it_prints(project, tmp_path):
    sql = "SELECT product, sum(amount) FROM sales GROUP BY 1"
    command = [sys.executable, "-m", "tablehit", "sql", sql, project / "sample_data/sales.csv", "--limit", "1"]
    for name in ("chart.png", "chart.svg"):
        subprocess.run([*command, "--chart", tmp_path / name], check=True, capture_output=True)
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "chart.svg").read_text().count('aria-roledescription="bar"') == 6

from decimal import Decimal

import pytest

from tablehit.common.notes import Note
from tablehit.render.evidence_text import display_rows
from worker.engine import made

ORDERS = {
    "region": ["广州", "广州", "上海", "上海", "广州"],
    "amount": made.money("0.10", "0.20", "10.00", None, "-0.05"),
    "status": ["paid", "paid", "pending", "paid", "paid"],
}


def with_total(*totals):
    aside = [("total", 7 + at, {"region": "Total", "amount": Decimal(total)}) for at, total in enumerate(totals)]
    return made.catalog(orders=made.table(ORDERS, aside=[("subtotal", 1, {"amount": Decimal("0.30")}), *aside]))


def test_a_sum_of_blanks_is_told_from_a_true_zero(run):
    sql = "SELECT region, count(*) AS n, coalesce(sum(amount), 0) AS total FROM orders WHERE status = 'paid' GROUP BY 1"
    result = run(sql, made.catalog(orders=ORDERS))
    assert result.evidence.contributing_rows == {"n": [1, 3], "total": [0, 3]}
    assert display_rows(result) == [["上海", "1", "no values"], ["广州", "3", "0.25"]]
    evidence = result.evidence
    assert (evidence.matched_rows, evidence.group_rows, evidence.matched_ranges[0].ranges) == (
        4,
        [1, 3],
        [(2, 3), (5, 6)],
    )


def test_a_count_that_cannot_be_derived_is_left_out(run):
    assert run("SELECT sum(amount) / sum(quantity) FROM orders").evidence.contributing_rows == {}
    assert run("SELECT sum(amount) AS x, sum(id) AS x FROM orders").evidence.contributing_rows == {}
    assert run("SELECT product FROM orders UNION SELECT product FROM products").evidence.matched_rows is None
    twice = run("WITH t AS (FROM orders WHERE id < 3) SELECT count(*) FROM (FROM t UNION ALL FROM t)")
    assert (twice.rows, twice.evidence.matched_rows) == ([["4"]], None)
    assert run("SELECT count(*) FROM orders WHERE random() < 0.5").evidence.matched_rows is None


def test_only_tables_that_were_read_are_sources(run):
    result = run("WITH unused AS (FROM orders) FROM products")
    assert [(source.file, len(source.sha256)) for source in result.sources] == [("products.csv", 64)]
    assert result.evidence.total_rows == {"products": 4}


def test_row_numbers_are_the_files_own(run):
    tables = made.catalog(t=made.table({"n": [1, 2, 3, 4]}, rows=[4, 5, 9, 10]))
    assert run("SELECT sum(n) FROM t", tables).evidence.matched_ranges[0].ranges == [(4, 5), (9, 10)]
    assert run("SELECT sum(n) FROM t WHERE n > 1", tables).evidence.matched_ranges[0].ranges == [(5, 5), (9, 10)]


@pytest.mark.parametrize(
    ("totals", "rows", "stated", "agrees"),
    [
        (["10.25"], [7], "10.25", True),
        (["99.00"], [7], "99.00", False),
        (["10.00", "0.25"], [7, 8], "10.25", True),
        (["10.25", "12.30"], [7], "10.25", True),
    ],
)
def test_a_whole_sum_is_compared_with_the_files_total(run, totals, rows, stated, agrees):
    [total] = run("SELECT region, sum(amount) FROM orders GROUP BY 1", with_total(*totals)).evidence.file_totals
    assert (total.rows, total.stated, total.computed, total.agrees) == (rows, stated, "10.25", agrees)


def test_a_partial_sum_is_not_compared_with_the_files_total(run):
    for rest in (
        "FROM orders WHERE status = 'paid'",
        "FILTER (status = 'paid') FROM orders",
        "FROM (FROM orders LIMIT 2)",
    ):
        assert run(f"SELECT sum(amount) {rest}", with_total("10.25")).evidence.file_totals == []


def test_rows_set_aside_can_be_queried_in_file_order(run):
    tables = with_total("10.25")
    kinds = run("SELECT _row, _kind FROM orders__rows", tables).rows
    assert kinds == [["1", "subtotal"], *([str(row), "data"] for row in range(2, 7)), ["7", "total"]]
    assert run("SELECT amount FROM orders__rows WHERE _kind = 'total'", tables).rows == [["10.25"]]
    assert run("SELECT A FROM orders__cells WHERE _row = 4", tables).rows == [["上海"]]


@pytest.mark.parametrize(
    ("rest", "total", "twice"),
    [
        ("", "20.80", True),
        ("WHERE amount > 1", "20.25", True),
        ("WHERE _kind <> 'subtotal'", "20.50", True),
        ("WHERE region = 'Total'", "10.25", False),
        ("WHERE _kind = 'data'", "10.25", False),
    ],
)
def test_a_sum_of_data_and_totals_is_pointed_out(run, rest, total, twice):
    result = run(f"SELECT sum(amount) FROM orders__rows {rest}", with_total("10.25"))
    assert (result.rows, any("twice" in note for note in result.notes)) == ([[total]], twice)


def test_rows_set_aside_are_named_when_they_bear_on_the_answer(run):
    tables = with_total("10.00", "0.25")
    note = "Set aside, and not among the rows of orders: subtotal (1 row), total (2 rows)."
    for sql in ("SELECT max(amount) FROM orders WHERE status = 'paid'", "SELECT count(*) FROM orders"):
        assert run(sql, tables).notes == [note]
    assert run("SELECT DISTINCT status FROM orders", tables).notes == []
    months = {f"m_{n}": made.table({"n": [n]}, aside=[("total", 3, {"n": n})]) for n in (1, 2)}
    result = run("SELECT sum(n) FROM m_all", made.catalog(**months))
    assert (result.rows, result.notes) == ([["3"]], ["Set aside, and not among the rows of m_all: total (2 rows)."])


@pytest.mark.parametrize(
    ("value", "counts", "shown"),
    [
        ("coalesce(amount, 0)", [0, 3], ["no values", "0.25"]),
        ("coalesce(amount, -amount, 0.0)", [0, 3], ["no values", "0.25"]),
        ("CASE WHEN amount > 0 THEN amount ELSE 0 END", [0, 3], ["no values", "0.30"]),
        ("CASE WHEN true THEN ifnull(amount, 0) ELSE 0 END", [0, 3], ["no values", "0.25"]),
        ("CASE WHEN amount > 0 THEN 1 ELSE 0 END", [1, 3], ["0", "2"]),
        ("coalesce(amount, 1)", [1, 3], ["1.00", "0.25"]),
    ],
)
def test_zeros_put_in_for_blanks_are_not_values(run, value, counts, shown):
    sql = f"SELECT region, sum({value}) AS total FROM orders WHERE status = 'paid' GROUP BY 1"
    result = run(sql, made.catalog(orders=ORDERS))
    assert (result.evidence.contributing_rows["total"], [row[1] for row in display_rows(result)]) == (counts, shown)


def test_notes_bear_on_the_columns_used_and_no_others(run):
    notes = [
        Note("A total is set aside.", code="a"),
        Note("One cell is not read.", ("amount",), code="b"),
        Note("Quiet.", code="c", severity="detail"),
    ]
    tables = made.catalog(orders=made.table(ORDERS, notes=notes))
    about_amount = ["A total is set aside.", "One cell is not read."]
    assert run("WITH t AS (FROM orders) SELECT region FROM t", tables).notes == about_amount[:1]
    for sql in ("FROM orders", "SELECT max(b) FROM (FROM orders) t(a, b)", "SELECT 1 FROM orders WHERE amount > 0"):
        assert run(sql, tables).notes == about_amount


@pytest.mark.parametrize(
    ("sql", "repeats"),
    [
        ("SELECT sum(amount) FROM orders JOIN tags USING (id)", True),
        ("SELECT avg(o.amount) FROM orders o, tags t WHERE o.id = t.id", True),
        ("WITH j AS (SELECT amount, tag FROM orders JOIN tags USING (id)) SELECT sum(amount) FROM j", True),
        (
            "WITH s AS (SELECT id, sum(amount) AS a FROM orders GROUP BY 1) SELECT sum(a) FROM s JOIN tags USING (id)",
            True,
        ),
        ("FROM (SELECT sum(amount) FROM orders JOIN tags USING (id)), orders", True),
        ("SELECT tag, sum(amount) FROM orders JOIN tags USING (id) GROUP BY tag", False),
        ("SELECT sum(amount) FROM orders JOIN tags USING (id) WHERE tag = 'new'", False),
        ("SELECT sum(amount) FILTER (tag = 'new') FROM orders JOIN tags USING (id)", False),
        ("SELECT sum(weight), max(amount) FROM orders JOIN tags USING (id)", False),
        ("SELECT sum(weight * amount) FROM orders JOIN tags USING (id)", False),
        ("SELECT sum(amount) FROM orders NATURAL JOIN tags", True),
        ("SELECT sum(amount ORDER BY tag) FROM (FROM orders NATURAL JOIN tags)", True),
        ("SELECT sum(amount) OVER () FROM orders JOIN tags USING (id)", True),
        ("SELECT avg(amount) OVER (ORDER BY weight) FROM orders JOIN tags USING (id)", True),
        ("SELECT sum(amount) OVER (PARTITION BY tag) FROM orders JOIN tags USING (id)", False),
        ("SELECT sum(amount) FILTER (tag = 'new') OVER () FROM orders JOIN tags USING (id)", False),
        ("SELECT tag, sum(sum(weight)) OVER () FROM orders JOIN tags USING (id) GROUP BY tag", False),
        ("SELECT sum(amount) FROM orders SEMI JOIN tags USING (id)", False),
    ],
)
def test_a_join_that_repeats_summed_rows_is_pointed_out(run, sql, repeats):
    orders = {"id": [1, 2], "amount": made.money("5.00", "7.00")}
    tags = {"id": [1, 1, 2], "tag": ["new", "gift", "new"], "weight": [1, 2, 3]}
    assert any("repeats rows" in note for note in run(sql, made.catalog(orders=orders, tags=tags)).notes) == repeats


@pytest.mark.parametrize(
    ("sql", "names", "tied"),
    [
        ("SELECT name, sum(n) AS total FROM t GROUP BY 1 ORDER BY total DESC LIMIT 1", "a", True),
        ("SELECT name FROM t GROUP BY 1 ORDER BY avg(n) DESC LIMIT 1", "a", True),
        ("SELECT name FROM t ORDER BY n LIMIT 1 OFFSET 1", "b", True),
        ("SELECT name, n FROM t ORDER BY 2 DESC LIMIT 2", "ba", False),
        ("SELECT name FROM t ORDER BY n DESC, name LIMIT 1", "a", False),
        ("SELECT name FROM t ORDER BY n LIMIT 3", "cba", False),
    ],
)
def test_a_limit_that_splits_a_tie_is_pointed_out(run, sql, names, tied):
    result = run(sql, made.catalog(t={"name": list("bac"), "n": [5, 5, 1]}))
    assert ("".join(row[0] for row in result.rows), result.truncated) == (names, False)
    assert any("tie" in note for note in result.notes) == tied


def test_estimates_are_pointed_out(run):
    assert "sample" in run("FROM orders USING SAMPLE 1").notes[0]
    assert "estimates" in run("SELECT approx_count_distinct(id) FROM orders").notes[0]


def test_rows_are_not_counted_as_matched_when_an_outer_query_picks_their_group(run):
    sql = "FROM (SELECT region, sum(amount) AS total FROM orders GROUP BY 1) WHERE "
    assert run(sql + "region = 'West'").evidence.matched_rows is None
    assert run(sql + "total > 0").evidence.matched_rows == 24

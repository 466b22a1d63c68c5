"""The warning that a join repeats rows, for values of several terms, statistics and pivots."""

from datetime import date

import pytest

from worker.engine import made

TABLES = made.catalog(
    orders={
        "id": [1, 2],
        "shop": ["a", "a"],
        "amount": made.money("5.00", "7.00"),
        "fee": made.money("0.00", "1.00"),
        "day": [date(2024, 1, 1), date(2024, 1, 2)],
    },
    payments={
        "id": [1, 1, 2],
        "way": ["card", "cash", "card"],
        "paid": made.money("5.00", "1.00", "3.00"),
        "seen": [date(2024, 1, 3), date(2024, 1, 4), date(2024, 1, 5)],
    },
)
JOIN = "FROM orders JOIN payments USING (id)"
AMOUNT = "The join repeats rows of orders, so some values of amount count more than once"


def warnings(result):
    return [note.split(".")[0].split(", as where")[0] for note in result.notes]


@pytest.mark.parametrize(
    ("value", "figure", "repeats"),
    [
        ("sum(amount + paid)", "26.00", True),
        ("sum(amount - paid)", "8.00", True),
        ("sum(round((coalesce(amount, 0) - coalesce(paid, 0)) * 2, 1))", "16.0", True),
        ("sum(paid * fee + amount)", "20.0000", True),
        ("sum(CASE WHEN paid > 0 THEN amount - paid ELSE 0 END)", "8.00", True),
        ("sum(CASE WHEN id = 1 THEN amount ELSE paid END)", "13.00", True),
        ("avg(amount + paid)", "8.666666666667", True),
        ("sum(abs(amount - paid))", "8.00", True),
        ("sum(greatest(amount - paid, 0))", "8.00", True),
        ("median(amount)", "5", True),
        ("percentile_cont(0.75) WITHIN GROUP (ORDER BY amount)", "6", True),
        ("sum(CASE WHEN way = 'card' THEN amount - paid ELSE 0 END)", "4.00", False),
        ("sum(if(way = 'card', amount, paid))", "13.00", False),
        ("sum(coalesce(paid, amount))", "9.00", False),
        ("sum(amount + paid) FILTER (way = 'card')", "20.00", False),
        ("sum(paid + fee)", "10.00", False),
        ("sum(paid * amount - paid * fee)", "48.0000", False),
        ("sum(amount * (1 - paid))", "-34.0000", False),
        ("sum(seen - day)", "8", False),
        ("avg(amount - paid)", "2.666666666667", False),
        ("avg(amount) FILTER (id = 1)", "5", False),
        ("sum((amount > 1)::INT)", "3", False),
        ("median(paid)", "3", False),
    ],
)
def test_each_amount_in_a_value_has_to_count_once(run, value, figure, repeats):
    result = run(f"SELECT {value} {JOIN}", TABLES)
    assert (result.rows, warnings(result)) == ([[figure]], [AMOUNT] * repeats)


@pytest.mark.parametrize(
    ("sql", "row", "repeats"),
    [
        (f"WITH j AS (SELECT amount - paid AS due {JOIN}) SELECT sum(due) FROM (FROM j)", ["8.00"], True),
        (f"SELECT sum(x) FROM (SELECT amount AS x {JOIN} UNION ALL SELECT -paid FROM payments)", ["8.00"], True),
        (f"SELECT sum(a - b) FROM (SELECT amount a, paid b {JOIN} UNION ALL SELECT 1, 1)", ["8.00"], True),
        (f"SELECT sum(a * b) FROM (SELECT amount a, paid b {JOIN} UNION ALL SELECT 0, 1)", ["51.0000"], False),
        (f"SELECT sum(x) FROM (SELECT amount - paid AS x {JOIN} UNION ALL SELECT 1)", ["9.00"], True),
        (f"SELECT sum(x) FROM (SELECT 1 AS x UNION ALL BY NAME SELECT way, amount AS x {JOIN})", ["18.00"], True),
        (f"SELECT sum(x) FROM (SELECT paid AS x {JOIN} UNION ALL SELECT paid {JOIN})", ["18.00"], False),
        (
            f"WITH u AS (SELECT way, amount {JOIN} UNION ALL SELECT 'card', 1) "
            "SELECT sum(amount), (SELECT count(*) FROM (FROM u EXCEPT SELECT 'card', 1)) FROM u WHERE way = 'card'",
            ["13.00", "3"],
            False,
        ),
        (
            f"WITH j AS ({JOIN}) "
            "FROM (WITH j AS (SELECT shop, amount FROM j) PIVOT j ON shop IN ('a') USING sum(amount))",
            ["17.00"],
            True,
        ),
        (f"SELECT sum(amount + paid) OVER () {JOIN} LIMIT 1", ["26.00"], True),
        ("SELECT sum(amount - least) FROM orders, (SELECT min(amount) AS least FROM orders)", ["2.00"], False),
        (
            "SELECT sum(paid - m) FROM payments JOIN (SELECT id, avg(paid) AS m FROM payments GROUP BY 1) USING (id)",
            ["0"],
            False,
        ),
        (f"PIVOT ({JOIN}) ON shop IN ('a') USING sum(amount) GROUP BY id LIMIT 1", ["1", "10.00"], True),
        (f"PIVOT (SELECT shop, amount {JOIN}) ON shop IN (a) USING sum(amount)", ["17.00"], True),
        (f"WITH j AS (SELECT shop, amount {JOIN}) FROM j PIVOT (sum(amount) FOR shop IN ('a' AS x))", ["17.00"], True),
        (f"{JOIN} PIVOT (sum(amount + paid) FOR shop IN ('a') GROUP BY id) LIMIT 1", ["1", "16.00"], True),
        (f"PIVOT (SELECT shop, id, amount {JOIN}) ON (shop, id) IN (('a', 1)) USING sum(amount)", ["10.00"], True),
        (f"PIVOT (SELECT id, amount {JOIN}) ON id IN (2) USING sum(amount)", ["7.00"], False),
        (f"PIVOT (SELECT way, amount {JOIN}) ON way IN ('card', 'cash') USING sum(amount)", ["12.00", "5.00"], False),
        (
            f"PIVOT (SELECT way, shop, amount {JOIN}) ON shop IN ('a') USING sum(amount) LIMIT 1",
            ["card", "12.00"],
            False,
        ),
        (f"PIVOT (SELECT shop, paid {JOIN}) ON shop IN ('a') USING sum(paid)", ["9.00"], False),
    ],
)
def test_repeats_are_found_through_subqueries_windows_and_pivots(run, sql, row, repeats):
    result = run(sql, TABLES)
    assert (result.rows, warnings(result)) == ([row], [AMOUNT] * repeats)


@pytest.mark.parametrize("other", ["SELECT DISTINCT paid FROM payments", "SELECT paid FROM payments GROUP BY ALL"])
def test_a_join_that_cannot_be_checked_for_repeats_is_pointed_out(run, other):
    result = run(f"SELECT sum(x) FROM (SELECT amount AS x {JOIN} UNION ALL {other})", TABLES)
    assert warnings(result) == ["The join may repeat values of amount, which could not be checked in this query"]


STORE = made.catalog(
    orders={"order_id": [1, 2], "shipping_cost": [4, 6], "total": [30, 9], "points": [1, 2]},
    lines={"order_id": [1, 1, 2], "sku": ["a", "b", "a"], "qty": [1, 2, 1], "price": [10, 10, 9]},
    products={"sku": ["a", "b"], "cost": [3, 4], "cap": [9, 9], "stock": [50, 60], "minutes": [5, 7]},
    versions={"sku": ["a", "a", "b"], "unit_cost": [3, 5, 4]},
    teams={"order_id": [1, 2], "size": [3, 4]},
)


@pytest.mark.parametrize(
    ("value", "table", "severity"),
    [
        ("sum(total)", "orders", "proven"),
        ("sum(points)", "orders", "proven"),
        ("sum(price + shipping_cost)", "orders", "proven"),
        ("sum(qty * unit_cost)", "versions", "proven"),
        ("sum(qty)", "versions", "proven"),
        ("sum(n)", "(SELECT order_id, sum(size) AS n FROM teams GROUP BY 1)", "proven"),
        ("avg(total)", "orders", "suspicion"),
        ("sum(size)", "teams", "suspicion"),
        ("sum(cost)", "products", "suspicion"),
        ("sum(minutes)", "products", "suspicion"),
        ("sum(stock)", "products", "suspicion"),
        ("sum(least(price, cap))", "products", None),
        ("sum(qty * cost)", "products", None),
        ("sum(price - cost)", "products", None),
        ("sum(qty * (price - cost))", "products", None),
        ("sum(qty * price - qty * cost)", "products", None),
    ],
)
def test_a_repeated_amount_is_proven_and_a_looked_up_cost_is_not(run, value, table, severity):
    key = "sku" if table in ("products", "versions") else "order_id"
    result = run(f"SELECT {value} FROM lines JOIN {table} USING ({key})", STORE)
    assert [(note.code, note.severity) for note in result.note_details] == [("repeated_rows", severity)] * bool(
        severity
    )


def test_the_note_names_the_keys_that_repeat(run):
    [note] = run("SELECT sum(total) FROM orders JOIN lines USING (order_id)", STORE).note_details
    assert (note.table, note.columns, note.examples) == ("orders", ("total",), ("1",))


def test_the_periods_of_one_row_in_a_long_table_are_no_repeats(run):
    plan = {"team": ["a", "b"], "Jan": [1, 2], "Feb": [3, 4], "Mar": [5, 6]}
    tables = made.catalog(plan=plan, leads={"team": ["a", "a", "b"], "role": ["head", "deputy", "head"]})
    sql = "SELECT sum(value) FROM plan__long JOIN leads USING (team)"
    once, twice = run(f"{sql} WHERE role = 'head'", tables), run(sql, tables)
    assert (once.rows, once.notes, twice.note_details[0].code) == ([["21"]], [], "repeated_rows")
    assert run("SELECT sum(value) FROM plan__long WHERE team = 'a'", tables).evidence.matched_ranges == []


@pytest.mark.parametrize("others", [5, 45, 100])
def test_one_repeated_amount_is_found_among_any_number_of_others(run, others):
    months = {f"m{at}": [1, 2] for at in range(others)}
    tables = made.catalog(orders={"id": [1], "fee": [5]}, lines={"id": [1, 1], **months})
    result = run(f"SELECT sum(fee + {' + '.join(months)}) FROM orders JOIN lines USING (id)", tables)
    assert [(note.code, note.columns) for note in result.note_details] == [("repeated_rows", ("fee",))]

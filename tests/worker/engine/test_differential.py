"""Evidence and rewrites never change a query's rows, order or column names. Plain DuckDB is the judge."""

import random
from functools import cache

import pytest

from tablehit.worker.engine.output.paging import SMALL_TABLE
from worker.engine import made

FILTERS = [
    "true",
    "status = 'paid'",
    "amount > 300",
    "amount IS NULL",
    "id BETWEEN 5 AND 17",
    "id % 1000 = 7",
    "region = 'Nowhere'",
    "region IN ('North', 'East') AND day >= '2024-06-01'",
    "product IN (SELECT product FROM products WHERE price > 10)",
]
SOURCES = [
    "{0}",
    "{0} AS o",
    "(SELECT * FROM {0} WHERE quantity > 1)",
    "{0} JOIN products USING (product)",
    "{0} LEFT JOIN products USING (product)",
]
KEYS = ["region", "status", "year(day)", "quantity > 2", "id % 150"]
MEASURES = {  # and the count of what feeds each
    "sum(amount)": "count(amount)",
    "coalesce(sum(amount), 0)": "count(amount)",
    "round(avg(quantity), 5)": "count(*)",
    "sum(amount * quantity)": "count(amount)",
    "max(day)": "count(day)",
    "count(*)": "count(*)",
    "count(DISTINCT region)": "count(region)",
    "min(amount) FILTER (status = 'open')": "count(amount) FILTER (status = 'open')",
}


@cache
def shop(rows):
    tables = made.shop(rows)
    return tables, made.plain_duckdb(tables)


def comparable(rows):
    """Numbers to ten digits, since plain DuckDB's averages are floats."""

    def cell(value):
        try:
            return f"{float(value) + 0.0:.10g}"
        except (TypeError, ValueError):
            return value

    return [[cell(value) for value in row] for row in rows]


def expected(plain, sql):
    relation = plain.sql(sql)
    casts = ", ".join(f"#{position + 1}::VARCHAR" for position in range(len(relation.columns)))
    return relation.columns, comparable(plain.sql(f"SELECT {casts} FROM ({sql.rstrip(';')}\n)").fetchall())


@pytest.mark.parametrize("sql", made.cases("ordinary.sql"))
def test_ordinary_sql_gives_what_plain_duckdb_gives(run, sql):
    tables, plain = shop(24)
    result = run(sql, tables, limit=1000)
    columns, rows = expected(plain, sql)
    assert result.columns == columns
    assert sorted(comparable(result.rows), key=repr) == sorted(rows, key=repr)
    assert not any("own arithmetic" in note for note in result.notes)


def random_query(draw):
    """A query in a total order, its FROM and WHERE, and a twin that selects each measure's count."""
    matching = f"FROM {draw.choice(SOURCES)} WHERE {draw.choice(FILTERS)}"
    limit = draw.choice(["", "", " LIMIT 3", " LIMIT 40 OFFSET 1"])
    if draw.random() < 0.25:
        items = draw.choice(["*", "id, amount", "DISTINCT id, region", "id, sum(quantity) OVER (ORDER BY id)"])
        return f"SELECT {items} {matching} ORDER BY id DESC{limit}", matching, None
    keys, measures = draw.sample(KEYS, draw.randint(0, 2)), draw.sample(list(MEASURES), draw.randint(1, 3))
    tail = draw.choice(["", "", " HAVING count(*) > 2"]) + (f" ORDER BY {', '.join(keys)}{limit}" if keys else "")
    tail = (f" GROUP BY {', '.join(keys)}" if keys else "") + tail
    sql = f"SELECT {', '.join(keys + measures)} {matching}{tail}"
    counts = f"SELECT {', '.join(MEASURES[measure] for measure in measures)} {matching}{tail}"
    return draw.choice([sql, sql, f"WITH t AS ({sql}) SELECT * FROM t"]), matching, counts


@pytest.mark.parametrize("rows", [40, SMALL_TABLE + 1000])
@pytest.mark.parametrize("seed", range(60))
def test_random_queries_keep_their_rows_and_get_true_evidence(run, rows, seed):
    draw = random.Random(seed * rows)
    tables, plain = shop(rows)
    sql, matching, counts = random_query(draw)
    sql, limit, offset = sql.format("orders"), draw.choice([2, 100]), draw.choice([0, 0, 1])
    result = run(sql, tables, limit=limit, offset=offset)
    evidence, page = result.evidence, slice(offset, offset + limit)

    columns, everything = expected(plain, sql)
    assert (result.columns, comparable(result.rows)) == (columns, everything[page])
    assert (result.result_rows, result.truncated) == (len(everything), everything[page] != everything)

    places = [row for (row,) in plain.sql(f"SELECT _row {matching.format('orders_placed')} ORDER BY 1").fetchall()]
    assert evidence.matched_rows == len(places)
    assert bool(evidence.matched_ranges) == (bool(places) and "JOIN" not in matching)
    for found in evidence.matched_ranges:
        listed = [row for first, last in found.ranges for row in range(first, last + 1)]
        assert (listed, found.complete) == (places[: len(listed)], listed == places)
    if counts:
        fed = plain.sql(counts.format("orders")).fetchall()[page]
        assert list(zip(*evidence.contributing_rows.values(), strict=True)) == fed


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id % 997, sum(amount) FROM orders GROUP BY 1",
        "SELECT DISTINCT day FROM orders",
        "SELECT id FROM orders WHERE id < 900 ORDER BY status",
        "SELECT id, price FROM orders JOIN products USING (product) WHERE id < 900",
        "SELECT day FROM orders UNION SELECT day + 1 FROM orders",
        "WITH t AS (SELECT day, count(*) FROM orders GROUP BY 1) FROM t",
    ],
)
def test_pages_add_up_to_the_whole_when_the_query_leaves_its_order_open(run, sql):
    tables, _ = shop(SMALL_TABLE + 1000)
    whole = run(sql, tables, limit=1000).rows
    assert len(whole) > 300
    assert [row for start in range(0, 1000, 300) for row in run(sql, tables, limit=300, offset=start).rows] == whole


def test_the_order_that_a_query_implies_is_kept(run):
    tables = made.catalog(t={"name": ["b", "c", "a"], "n": [2, 3, 1]})
    for sql, names in {
        "SELECT name FROM t WHERE n > 0": "bca",
        "SELECT name FROM t ORDER BY n > 0": "bca",
        "WITH s AS (SELECT name, sum(n) AS n FROM t GROUP BY 1 ORDER BY 2 DESC) FROM s": "cba",
        "SELECT name, rank() OVER (ORDER BY n DESC) FROM t": "cba",
        "SELECT 'z' UNION ALL SELECT name FROM t GROUP BY 1": "zabc",
    }.items():
        assert "".join(row[0] for row in run(sql, tables).rows) == names, sql


STEPS = [
    "SELECT * FROM {} WHERE total > 0",
    "SELECT product, total, total / sum(total) OVER () AS share FROM {}",
    "SELECT product, total FROM {} WHERE product IN (SELECT product FROM orders)",
    "SELECT product, round(total) AS total FROM {}",
    "SELECT product, total, row_number() OVER () AS place FROM {}",
]


@pytest.mark.parametrize("seed", range(20))
def test_a_sorted_cte_keeps_its_order_through_those_that_follow(run, seed):
    draw = random.Random(seed)
    tables, plain = shop(40)
    first = f"SELECT product, sum(amount) AS total FROM orders GROUP BY 1 ORDER BY total {draw.choice(['ASC', 'DESC'])}"
    steps = [step.format(f"s{at}") for at, step in enumerate(draw.sample(STEPS, draw.randint(1, 4)))]
    ctes = ", ".join(f"s{at} AS ({step})" for at, step in enumerate([first, *steps]))
    sql = f"WITH {ctes} SELECT product FROM s{len(steps)} LIMIT 2"
    assert run(sql, tables).rows == [row[:1] for row in expected(plain, first)[1][:2]], sql

"""What holds for all the checks together."""

import pytest

from tablehit.worker.engine.checks.run import Checker
from tablehit.worker.engine.session import Session
from worker.engine import made

SHOP = made.catalog(
    orders={"id": [1, 2, 3], "item": ["Tea", "Mug", "Tea"], "amount": [5, 7, 9]},
    items={"item": ["Tea", "Mug", "Urn"], "cost": [1, 2, 3]},
)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT item, sum(amount) FROM orders WHERE item <> 'Mug' GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
        "SELECT count(DISTINCT item), avg(amount) FROM orders WHERE item IN ('Tea', 'Urn') AND id > 1",
        "SELECT item, sum(amount - cost) FROM orders JOIN items USING (item) WHERE id > 1 GROUP BY 1",
        "SELECT item FROM items WHERE item NOT IN (SELECT item FROM orders)",
    ],
)
def test_a_right_query_on_tidy_tables_needs_no_side_query_once_they_are_known(run, monkeypatch, sql):
    run(sql, SHOP)
    asked, notes = [], Checker.notes

    def notes_without_side_queries(checker):
        with monkeypatch.context() as patch:
            patch.setattr(Session, "side_query", lambda _, query: asked.append(query))
            return notes(checker)

    monkeypatch.setattr(Checker, "notes", notes_without_side_queries)
    assert (run(sql, SHOP).notes, asked) == ([], [])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(fee) FROM t",
        "SELECT who, count(*) FROM t GROUP BY 1",
        "SELECT sum(n) FROM t JOIN u USING (who)",
        "FROM t WHERE who = 'quixotte'",
    ],
)
def test_cells_are_only_among_a_notes_examples(run, sql):
    who = ["Quixote", "QUIXOTE", "Xanthippe"]
    tables = made.catalog(
        t={"who": who, "fee": [1, 2, 3], "ccy": ["CHF", "SEK", "SEK"]}, u={"who": who[:1] * 2, "n": [1, 1]}
    )
    notes = run(sql, tables).note_details
    assert any(note.examples for note in notes)
    assert not [cell for note in notes for cell in (*who, "CHF", "SEK") if cell in note.text + note.advice]


@pytest.mark.parametrize("source", ["orders JOIN items USING (item)", "(SELECT amount, 2 AS cost FROM orders)"])
@pytest.mark.parametrize(
    ("step", "work"),
    [
        ("a + b AS a, a - b AS b", lambda a, b: (a + b, a - b)),
        ("CASE WHEN a > b THEN a - b ELSE b END AS a, coalesce(a, b) AS b", lambda a, b: (a - b if a > b else b, a)),
    ],
)
def test_a_chain_of_steps_costs_in_proportion_to_its_length(run, source, step, work):
    """Each step uses both columns twice, so following every way back to the table would never finish."""
    rows = [(5, 1), (7, 2), (9, 1)] if "JOIN" in source else [(5, 2), (7, 2), (9, 2)]
    steps = [f"s0 AS (SELECT amount AS a, cost AS b FROM {source})"]
    for at in range(30):
        steps.append(f"s{at + 1} AS MATERIALIZED (SELECT {step} FROM s{at})")  # or DuckDB's own planner is slow
        rows = [work(*row) for row in rows]
    result = run(f"WITH {', '.join(steps)} SELECT sum(a), avg(b) FROM s30", SHOP)
    assert result.rows[0][0] == str(sum(a for a, _ in rows))


def test_a_chain_of_steps_on_totals_does_too(run):
    steps = [f"s{at + 1} AS MATERIALIZED (SELECT a + b AS a, a - b AS b FROM s{at})" for at in range(30)]
    sql = f"WITH s0 AS (SELECT sum(amount) AS a, count(*) AS b FROM orders), {', '.join(steps)} SELECT a FROM s30"
    assert run(sql, SHOP).rows == [[str(21 * 2**15)]]

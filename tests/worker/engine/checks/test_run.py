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

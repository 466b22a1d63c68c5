"""A unit that each row gives for itself reaches the answer, and is not summed across."""

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings

MIXED, NAMED = "mixed_units suspicion", "row_units caveat"
ITEMS = ["Sand", "Nails", "Lime"]
STOCK = made.catalog(
    t={"item": ITEMS, "Unit": ["t", "kg", "t"], "qty": [12, 900, 3], "price": [40, 2, 90], "amount": [480, 1800, 270]}
)


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("SELECT sum(qty) FROM t", [MIXED]),
        ("SELECT avg(qty * 1000) FROM t", [MIXED]),
        ("WITH s AS (SELECT qty FROM t) SELECT sum(qty) FROM s", [MIXED]),
        ("SELECT sum(q) FROM (SELECT Unit, sum(qty) AS q FROM t GROUP BY item, 1)", [MIXED]),
        ("SELECT sum(qty) FROM t WHERE item <> 'Nails'", [NAMED]),
        ("SELECT item, sum(qty) FROM t GROUP BY 1", [NAMED]),
        ("SELECT item FROM t ORDER BY qty DESC LIMIT 1", [NAMED]),
        ("SELECT lower(Unit), sum(qty) FROM t GROUP BY 1", []),
        ("SELECT sum(qty * CASE WHEN Unit = 'kg' THEN 1 ELSE 1000 END) FROM t", []),
        ("SELECT sum(CASE WHEN Unit = 'kg' THEN qty / 1000 ELSE qty END) FROM t", []),
        ("SELECT sum(qty * price) FROM t", []),
        ("SELECT sum(amount), avg(price), count(*) FROM t", []),
        ("FROM t", []),
    ],
)
def test_quantities_are_not_added_across_units(run, sql, found):
    assert findings(run(sql, STOCK)) == found


@pytest.mark.parametrize("heading", ["Unit", "SCALAR_FACTOR", "单位"])
@pytest.mark.parametrize("figure", ["VALUE", "2025", "Cost"])
def test_a_sum_across_scales_is_proven_and_one_scale_is_named(run, heading, figure):
    scales = ["USD thousands", "USD millions", "USD thousands"]
    tables = made.catalog(t={"item": ITEMS, "year": [2025] * 3, heading: scales, figure: [12, 9, 3]})
    assert findings(run(f'SELECT sum("{figure}") FROM t', tables))[0] == "mixed_scales proven"
    (note,) = run(f"SELECT sum(\"{figure}\") FROM t WHERE item <> 'Nails'", tables).note_details
    assert (note.code, note.examples, "USD" in note.text) == ("row_units", ("USD thousands",), False)


@pytest.mark.parametrize(
    "cells", [["Sales", "Legal", "IT"], ["Unit 4", "Unit 5", "2B"], ["人事处", "财务处", "办公室"], ["A", "B", "C"]]
)
@pytest.mark.parametrize("heading", ["Business unit", "Scale", "单位"])
def test_other_things_that_are_called_units_draw_no_note(run, heading, cells):
    assert not run("SELECT sum(value) FROM t", made.catalog(t={heading: cells, "value": [1, 2, 4]})).notes


def test_a_scale_in_a_rows_label_is_named_for_that_row_alone(run):
    tables = made.catalog(t={"line": ["Revenue ($ millions)", "Fees ($000)", "Staff"], "2025": [14, 80, 950]})
    look_up = """SELECT "2025" FROM t WHERE line LIKE '{}%'"""
    assert [note.examples for note in run(look_up.format("Rev"), tables).note_details] == [("Revenue ($ millions)",)]
    assert not run(look_up.format("Staff"), tables).notes
    assert findings(run('SELECT sum("2025") FROM t', tables))[0] == "mixed_scales suspicion"


def test_a_tally_beside_a_unit_is_not_in_that_unit(run):
    tables = made.catalog(t={"Unit": ["thousands", "kg"], "No. of readings": [12, 30]})
    assert not run('SELECT sum("No. of readings") FROM t', tables).notes

"""Filters that keep other rows than they seem to, each beside the right queries that look most like it."""

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings

SHOP = made.catalog(
    t={
        "item": ["Desk", "Toner", "Laptop", "Coffee", "Cables", "Lamp"],
        "team": ["Sales", None, "IT", None, "IT", "HR"],
        "amount": [300, 45, 900, 80, 25, None],
        "paid": [300, None, 900, 70, 25, None],
        "site": ["a", "a", "b", "a", "b", "b"],
        "client": ["Acme Ltd.", "Acme Ltd", "Bolt", "bolt", "Cord", "Cord"],
        "grade": ["A", "A-", "1.5", "15", "-5", "5"],
        "month": [1, 2, 3, 4, 5, 6],
    },
    closed={"name": ["IT"]},
)
BLANKS = ["blanks_dropped suspicion"]


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("SELECT sum(amount) FROM t WHERE team <> 'IT'", BLANKS),
        ("SELECT count(*) FROM t WHERE team NOT IN ('IT', 'HR')", BLANKS),
        ("SELECT item FROM t WHERE lower(team) != 'it' AND team != 'HR'", BLANKS),
        ("FROM t WHERE team NOT LIKE 'I%'", BLANKS),
        ("FROM t WHERE NOT contains(team, 'IT') OR amount > 500", BLANKS),
        ("SELECT count(*) FILTER (team <> 'IT') FROM t", BLANKS),
        ("SELECT sum(CASE WHEN team <> 'IT' THEN amount END) FROM t WHERE site = 'a'", BLANKS),
        ("SELECT item FROM t WHERE paid <> amount", BLANKS),
        ("WITH s AS (SELECT amount, team AS unit FROM t) SELECT sum(amount) FROM s WHERE unit <> 'IT'", BLANKS),
        ("SELECT count(*) FROM t WHERE team NOT IN (SELECT name FROM closed)", BLANKS),
        ("SELECT sum(amount) FROM t WHERE team IS DISTINCT FROM 'IT'", []),
        ("SELECT sum(amount) FROM t WHERE team <> 'IT' OR team IS NULL", []),
        ("SELECT sum(amount) FROM t WHERE team <> 'IT' AND team IS NOT NULL", []),
        ("SELECT sum(amount) FROM t WHERE coalesce(team, '') <> 'IT'", []),
        ("SELECT sum(amount) FROM t WHERE team <> 'IT' AND site = 'b'", []),
        ("SELECT sum(paid) FROM t WHERE team <> 'IT' AND item <> 'Coffee'", []),
        ("SELECT count(*) FROM t WHERE team <> ''", []),
        ("SELECT count(*) FROM t WHERE paid <> 0", []),
        ("SELECT count(DISTINCT team) FROM t WHERE team <> 'IT'", []),
        ("SELECT team, sum(amount) FROM t WHERE team <> 'IT' GROUP BY 1", []),
        ("SELECT item FROM t WHERE paid <> amount AND site = 'b'", []),
        ("SELECT sum(amount) FROM t WHERE site <> 'a'", []),
    ],
)
def test_an_exclusion_that_drops_blanks_is_pointed_out(run, sql, found):
    assert findings(run(sql, SHOP)) == found


def test_the_note_on_blanks_counts_them(run):
    [note] = run("SELECT sum(amount) FROM t WHERE team <> 'IT'", SHOP).note_details
    assert (str(note), note.table, note.columns) == (
        'The filter against "IT" also leaves out 2 rows whose team is blank.',
        "t",
        ("team",),
    )


@pytest.mark.parametrize(
    ("test", "said"),
    [
        ("month NOT IN (SELECT paid FROM t)", "NOT IN is true for no row, because its list has a blank paid."),
        ("month > ALL (SELECT paid FROM t)", "ALL is true for no row, because its list has a blank paid."),
        ("month NOT IN (SELECT paid + 1 FROM t)", "NOT IN is true for no row, because its list has a blank value."),
        ("month NOT IN (SELECT paid FROM t WHERE paid > 0)", None),
        ("month IN (SELECT paid FROM t)", None),
    ],
)
def test_a_blank_in_a_list_is_pointed_out_under_the_keyword_used(run, test, said):
    assert run(f"SELECT count(*) FROM t WHERE {test}", SHOP).notes == [said] * bool(said)


@pytest.mark.parametrize(
    ("sql", "code", "examples"),
    [
        ("FROM t WHERE client = 'Acme Ltd'", "other_spellings", ("Acme Ltd.",)),
        ("SELECT count(*) FILTER (client <> 'Bolt') FROM t", "other_spellings", ("bolt",)),
        ("FROM (FROM t UNION ALL FROM t) WHERE client LIKE 'B%'", "other_spellings", ("bolt",)),
        ("FROM t WHERE client = 'CORD'", "no_such_value", ("Cord",)),
        ("SELECT client, sum(amount) FROM t GROUP BY 1", "split_spellings", ("Acme Ltd.", "Acme Ltd")),
        ("SELECT count(DISTINCT client) FROM t WHERE month > 2", "split_spellings", ("Bolt", "bolt")),
        ("SELECT DISTINCT client, site FROM t", "split_spellings", ("Acme Ltd.", "Acme Ltd")),
        ("FROM t WHERE client = 'Bolt' AND site = 'b'", None, None),
        ("FROM t WHERE client IN ('Bolt', 'bolt', 'BOLT')", None, None),
        ("FROM t WHERE client ILIKE 'bolt'", None, None),
        ("FROM t WHERE grade IN ('A', '15', '5')", None, None),
        ("SELECT grade, count(*) FROM t GROUP BY 1", None, None),
        ("SELECT client, count(*) FROM t WHERE site = 'b' GROUP BY ALL", None, None),
        ("SELECT item, client, count(*) FROM t GROUP BY ALL", None, None),
        ("SELECT match_key(client), count(*) FROM t GROUP BY 1", None, None),
    ],
)
def test_other_spellings_are_named_only_where_they_change_the_result(run, sql, code, examples):
    assert [(note.code, note.examples) for note in run(sql, SHOP).note_details] == [(code, examples)] * bool(code)


@pytest.mark.parametrize(
    ("sql", "is_quoted"),
    [
        ("SELECT count(*) FROM t WHERE 'site' = 'a'", True),
        ("SELECT count(*) FROM t WHERE lower('Site') IN ('a', 'b')", True),
        ("SELECT count(*) FROM t WHERE 'team' IS NULL", True),
        ("SELECT count(*) FROM t WHERE 'item' LIKE 'D%'", True),
        ("SELECT count(DISTINCT 'site') FROM t", True),
        ("SELECT 'site', count(*) FROM t GROUP BY 1", True),
        ("SELECT count(*) OVER (PARTITION BY 'site') FROM t", True),
        ("SELECT count(*) FROM t WHERE item = 'site'", False),
        ("SELECT 'amount', sum(amount) FROM t UNION ALL SELECT 'paid', sum(paid) FROM t GROUP BY 1", False),
        ("SELECT 'site' AS kind, site, count(*) FROM t GROUP BY 1, 2", False),
        ("SELECT count(*) FROM t WHERE date_part('month', DATE '2024-01-05') = 1", False),
    ],
)
def test_a_name_in_single_quotes_is_a_proven_fault(run, sql, is_quoted):
    assert findings(run(sql, SHOP)) == ["quoted_name proven"] * is_quoted


@pytest.mark.parametrize(
    ("sql", "is_aside"),
    [
        ("SELECT n FROM t WHERE line = 'Gross profit'", True),
        ("SELECT sum(n) FROM t WHERE line IN ('Sales', 'Gross profit')", True),
        ("SELECT n FROM t__rows WHERE line = 'Gross profit'", False),
        ("SELECT sum(n) FROM t WHERE line NOT IN ('Gross profit')", False),
        ("SELECT sum(n) FROM t WHERE line NOT ILIKE '%profit%'", False),
    ],
)
def test_a_filter_that_names_a_row_set_aside_is_pointed_out(run, sql, is_aside):
    table = made.table(
        {"line": ["Sales", "Costs"], "n": [5, -3]}, aside=[("result", 4, {"line": "Gross profit", "n": 2})]
    )
    assert ("value_set_aside suspicion" in findings(run(sql, made.catalog(t=table)))) == is_aside

"""Rows that a join loses, each beside the right queries that look most like it."""

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings

BOOKS = made.catalog(
    invoices={
        "ref": ["INV-001", "INV-002", "INV-003", "INV-004", "INV-005", "INV-006"],
        "client": ["Acme", "Acme", "Bolt", "Cord", "Dunlin", "Cord"],
        "amount": [100, 250, 75, 400, 60, 900],
        "year": [2024, 2024, 2024, 2024, 2025, 2024],
    },
    clients={"client": ["Acme", "Bolt", "Cord", "Idle"], "region": ["N", "S", "N", "S"]},
    payments={"invoice": ["INV-001", "inv 2", "INV3", "INV-001"], "paid": [50, 250, 75, 50]},
)
JOIN = "FROM invoices JOIN clients USING (client)"
DROPPED, NAMED, NEAR = "unmatched_rows suspicion", "unmatched_rows caveat", "near_keys suspicion"


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        (f"SELECT region, sum(amount) {JOIN} GROUP BY 1", [DROPPED]),
        ("SELECT region, count(*) FROM clients c, invoices i WHERE c.client = i.client GROUP BY 1", [DROPPED]),
        ("SELECT region, sum(amount) FROM clients LEFT JOIN invoices USING (client) GROUP BY 1", [DROPPED]),
        (
            "WITH s AS (SELECT upper(client) AS who, sum(amount) AS a FROM invoices GROUP BY 1) "
            "SELECT region, sum(a) FROM s JOIN clients ON who = upper(client) GROUP BY 1",
            [DROPPED],
        ),
        (f"SELECT sum(amount) {JOIN} WHERE region = 'N'", [NAMED]),
        (f"SELECT sum(amount) {JOIN} WHERE region = 'N' AND amount < 300", [DROPPED]),
        ("WITH n AS (FROM clients WHERE region = 'N') SELECT sum(amount) FROM invoices JOIN n USING (client)", [NAMED]),
        (f"SELECT ref, region {JOIN}", [NAMED]),
        ("SELECT region, sum(amount) FROM invoices LEFT JOIN clients USING (client) GROUP BY 1", [NAMED]),
        (f"SELECT region, sum(amount) {JOIN} WHERE year = 2024 GROUP BY 1", []),
        (f"SELECT region {JOIN} WHERE client = 'Acme'", []),
        ("SELECT ref FROM invoices i LEFT JOIN clients c ON c.client = i.client WHERE c.client IS NULL", []),
        ("SELECT ref FROM invoices WHERE client IN (SELECT client FROM clients)", []),
        ("SELECT a.ref FROM invoices a JOIN invoices b ON a.year = b.year + 1", []),
    ],
)
def test_rows_whose_key_the_other_table_lacks_are_named(run, sql, found):
    result = run(sql, BOOKS)
    assert findings(result) == found
    assert [example.title() for note in result.note_details for example in note.examples] == ["Dunlin"] * len(found)


@pytest.mark.parametrize(
    ("sql", "is_near"),
    [
        ("SELECT count(*) FROM invoices WHERE ref NOT IN (SELECT invoice FROM payments)", True),
        ("SELECT count(*) FROM invoices WHERE NOT EXISTS (FROM payments WHERE invoice = ref)", True),
        ("SELECT count(*) FROM invoices LEFT JOIN payments ON invoice = ref WHERE invoice IS NULL", True),
        ("SELECT count(*) FROM invoices ANTI JOIN payments ON upper(trim(invoice)) = upper(trim(ref))", True),
        ("SELECT ref FROM invoices EXCEPT SELECT invoice FROM payments", True),
        ("SELECT ref, (SELECT max(paid) FROM payments WHERE invoice = ref) FROM invoices", True),
        ("SELECT count(*) FROM invoices ANTI JOIN payments ON match_key(invoice) = match_key(ref)", False),
        ("SELECT count(*) FROM invoices WHERE client = 'Cord' AND ref NOT IN (SELECT invoice FROM payments)", False),
    ],
)
def test_keys_that_are_only_written_differently_are_named(run, sql, is_near):
    assert findings(run(sql, BOOKS)) == [NEAR] * is_near


def test_the_notes_name_the_keys_and_the_advice_mends_the_query(run):
    sql = "SELECT sum(paid) FROM payments JOIN invoices ON {}(invoice) = {}(ref)"
    [note] = run(sql.format("", ""), BOOKS).note_details
    assert (note.examples, "match_key" in note.advice) == (("INV3 / INV-003", "inv 2 / INV-002"), True)
    mended = run(sql.format("match_key", "match_key"), BOOKS)
    assert (mended.rows, mended.notes) == ([["425"]], [])


def test_blank_keys_and_numbers_held_as_text_are_told_apart(run):
    tables = made.catalog(sales={"shop": [7, 7, 7, 7, 9, None], "n": [1] * 6}, shops={"code": ["007", "008"]})
    assert run("SELECT sum(n) FROM sales JOIN shops ON shop = code", tables).notes == [
        'The join drops 2 of 6 rows of sales, whose shop is blank or not in shops: "9".'
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(paid) FROM bank JOIN clients ON match_key(payer) = match_key(name) WHERE region = 'N'",
        "SELECT sum(paid) FROM bank WHERE payer IN (SELECT name FROM clients WHERE region = 'N')",
        "SELECT name FROM clients WHERE name NOT IN (SELECT payer FROM bank)",
    ],
)
def test_a_key_that_is_there_under_a_fuller_name_is_named(run, sql):
    bank = {"payer": ["Acme Ltd", "Acme", "Acme", "Bolt"], "paid": [1, 2, 3, 4]}
    tables = made.catalog(bank=bank, clients={"name": ["Acme Ltd", "Bolt", "Bolt Two"], "region": list("NSS")})
    assert [(note.code, note.examples) for note in run(sql, tables).note_details] == [
        ("similar_keys", ("Acme / Acme Ltd",))
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM invoices JOIN clients ON ref = clients.client WHERE region = 'N'",
        "SELECT count(*) FROM clients JOIN invoices ON ref = clients.client",
        "SELECT count(*) FROM invoices WHERE ref NOT IN (SELECT client FROM clients)",
        "SELECT count(*) FROM clients WHERE client NOT IN (SELECT invoice FROM payments)",
    ],
)
def test_columns_with_no_key_in_common_are_suspect(run, sql):
    assert findings(run(sql, BOOKS))[:1] == [DROPPED]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT b.id, count(*) FROM staff e JOIN staff b ON e.boss = b.id GROUP BY 1",
        "SELECT sum(pay * rate) FROM staff JOIN rates USING (grade, year)",
        "SELECT sum(pay * bonus) FROM staff JOIN bonuses USING (id)",
    ],
)
def test_rows_that_need_no_match_draw_no_note(run, sql):
    staff = {"id": [1, 2, 3], "boss": [None, 1, 1], "grade": list("aab"), "year": [2024] * 3, "pay": [1, 2, 3]}
    rates = {"grade": list("abab"), "year": [2024, 2024, 2025, 2025], "rate": [1, 2, 3, 4]}
    tables = made.catalog(staff=staff, rates=rates, bonuses={"id": [1, 2, 3], "bonus": [1, 1, 2]})
    assert run(sql, tables).notes == []

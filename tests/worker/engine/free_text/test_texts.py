"""Only the texts that pass a query's other filters are judged, and the result is as if every text had its label."""

import pytest

from tablehit.errors import TablehitError
from tablehit.worker.engine import Query
from worker.engine import made

TABLES = made.catalog(
    notes={
        "id": [1, 2, 3, 4, 5, 6, 7, 8],
        "year": [2025, 2025, 2026, 2026, 2026, 2026, 2026, 2026],
        "shop": [1, 2, 1, 1, 2, 3, 3, 1],
        "body": ["late a", "fine b", "late c", "rude d", "late c", "fine e", None, " "],
    },
    shops={"shop": [1, 2, 4], "town": ["Leeds", "York", "Hull"]},
)
ALL, OF_2026 = "abcde", "cde"
LATE, KIND = "ai_filter(body, 'Late?')", "ai_classify(body, ['late', 'rude'])"


def judge(text, asked):
    word = text.split()[0].lower()
    return ("yes" if word == "late" else "no") if asked["is_test"] else word if word in asked["labels"] else None


def labelled(sql, most=100):
    """The labels that the rounds end with, and the last letter of each text that each round asked about."""
    labels, rounds = {}, []
    while unlabelled := made.engine().find_texts(TABLES, Query(sql=sql, labels=list(labels.values())), most):
        rounds.append("".join(text[-1] for asked in unlabelled for text in sorted(asked["texts"], key=lambda t: t[-1])))
        for asked in unlabelled:
            found = labels.setdefault((asked["instruction"], *asked["labels"]), {**asked, "found": {}})["found"]
            found.update({text: judge(text, asked) for text in asked["texts"]})
    return list(labels.values()), rounds


@pytest.fixture(scope="module")
def plain():
    """A DuckDB in which the two functions know every label."""
    connection = made.plain_duckdb(TABLES)
    word = "lower(nullif(split_part(t, ' ', 1), ''))"
    connection.execute(f"CREATE MACRO ai_filter(t, q) AS {word} = 'late'")
    connection.execute(f"CREATE MACRO ai_classify(t, l) AS CASE WHEN list_contains(l, {word}) THEN {word} END")
    return connection


@pytest.mark.parametrize(
    ("sql", "rounds"),
    [
        (f"SELECT count(*) FROM notes WHERE {LATE}", [ALL]),
        (f"SELECT id FROM notes WHERE year = 2026 AND NOT {LATE}", [OF_2026]),
        (f"SELECT id FROM notes WHERE year = 2026 OR {LATE}", [ALL]),
        (f"SELECT count(*) FROM notes WHERE year = 1999 AND {LATE}", []),
        (f"SELECT {KIND}, count(*) FROM notes WHERE year = 2026 GROUP BY {KIND}", [OF_2026]),
        (f"SELECT {KIND} AS kind, avg(id) FROM notes WHERE id > 2 AND kind = 'late' GROUP BY ALL", [OF_2026]),
        (f"SELECT count(*) FILTER ({LATE}), avg(({KIND} = 'rude')::INT) FROM notes WHERE shop = 2", ["bcbc"]),
        (f"SELECT {KIND}, count(*) FROM notes WHERE {LATE} GROUP BY 1", [ALL, "ac"]),
        ("SELECT upper(body) AS loud FROM notes WHERE shop = 3 AND ai_filter(loud, 'Late?')", ["E"]),
        (f"SELECT id FROM notes JOIN shops USING (shop) WHERE town = 'York' AND {LATE}", ["bc"]),
        (f"SELECT town FROM shops s LEFT JOIN notes n ON s.shop = n.shop AND {LATE} WHERE id IS NULL", ["abcd"]),
        (f"SELECT town FROM shops s WHERE EXISTS (FROM notes WHERE shop = s.shop AND id > 2 AND {LATE})", [OF_2026]),
        (f"SELECT town FROM shops WHERE shop IN (SELECT shop FROM notes WHERE id > 4 AND {LATE})", ["ce"]),
        (f"WITH t AS (SELECT *, {LATE} AS late FROM notes) SELECT id FROM t WHERE late AND year = 2026", [OF_2026]),
        (f"WITH t AS (SELECT *, {LATE} AS late FROM notes) SELECT x.id FROM t x, t y WHERE x.id = 1 AND y.late", [ALL]),
        (f"SELECT n FROM (SELECT year, sum({LATE}::INT) OVER () AS n FROM notes) WHERE year = 2026", [ALL]),
        (f"SELECT id, {KIND} FROM notes ORDER BY year DESC, id LIMIT 2", ["cd"]),
        (f"SELECT id FROM notes ORDER BY {LATE} DESC, id LIMIT 2", [ALL]),
        (f"SELECT count(*) FROM (FROM notes ORDER BY id DESC LIMIT 4) WHERE {LATE}", ["ce"]),
        ("SELECT shop FROM notes GROUP BY 1 HAVING count(*) < 4 AND ai_filter(max(body), 'Late?')", ["ce"]),
        (f"SELECT id FROM notes WHERE id = 1 AND {LATE} UNION SELECT id FROM notes WHERE id = 4 AND {LATE}", ["ad"]),
        (f"SELECT ai_filter({KIND}, 'Late?') FROM notes WHERE id = 3", ["c", "e"]),
        (f"PIVOT (SELECT year, {KIND} AS kind FROM notes) ON kind IN ('late') USING count(*) GROUP BY year", [ALL]),
        (f"SELECT id, {LATE} AS late FROM notes, range(1) WHERE late AND year = 2025", ["ab"]),
    ],
)
def test_the_texts_that_matter_are_judged(run, plain, sql, rounds):
    labels, asked = labelled(sql)
    result, expected = run(sql, TABLES, labels=labels), plain.sql(sql)
    assert asked == rounds
    assert result.columns == expected.columns
    rows = [
        [None if cell is None else str(cell).lower().removesuffix(".0") for cell in row] for row in expected.fetchall()
    ]
    assert sorted(([cell and cell.lower() for cell in row] for row in result.rows), key=repr) == sorted(rows, key=repr)


def test_the_result_says_that_a_model_judged_it_and_shows_each_side(run):
    sql = f"SELECT count(*) FROM notes WHERE year = 2026 AND {LATE}"
    result = run(sql, TABLES, labels=labelled(sql)[0])
    [judged] = result.evidence.judged
    assert (judged.column, judged.texts) == ("body", 3)
    assert judged.examples == {"yes": ["late c"], "no": ["fine e", "rude d"]}
    assert result.notes[-1].startswith('A model judged 3 distinct texts of body by "Late?"')


def test_a_query_never_runs_with_a_label_missing(fail):
    labels, _ = labelled(f"FROM notes WHERE year = 2026 AND {LATE}")
    assert "need a model" in fail(f"FROM notes WHERE {LATE}", TABLES, labels=labels).message


def test_too_many_texts_are_refused_with_their_count():
    with pytest.raises(TablehitError, match=r"has 5 distinct texts .* limit is 4"):
        labelled(f"FROM notes WHERE {LATE}", most=4)


@pytest.mark.parametrize(
    ("sql", "help_"),
    [
        ("FROM notes WHERE ai_filter(body)", "Write ai_filter"),
        ("FROM notes WHERE ai_filter('Late?', body)", "as constants"),
        ("SELECT ai_classify(body, ['a', 'A']) FROM notes", "different labels"),
        (f"FROM notes WHERE {KIND} = 'Late'", "not one of the labels"),
        (f"SELECT missing FROM notes WHERE {LATE}", "not found"),
        (f"FROM notes WHERE {LATE} USING SAMPLE 3", "random rows"),
        (f"SELECT (SELECT {LATE}) FROM notes", "at this place"),
        ("SELECT list_transform([body], lambda b: ai_filter(b, 'Late?')) FROM notes", "at this place"),
    ],
)
def test_a_misuse_is_explained_before_any_text_is_judged(sql, help_):
    with pytest.raises(TablehitError, match=help_):
        made.engine().find_texts(TABLES, Query(sql=sql), 100)

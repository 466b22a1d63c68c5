import pytest

from worker.engine import made

FORMS = [
    "SELECT name FROM codes JOIN moves ON code = moved",
    "SELECT name FROM codes JOIN (SELECT moved AS code FROM moves) USING (code)",
    "SELECT name FROM codes NATURAL JOIN moves AS m(code)",
    "SELECT name FROM codes WHERE code IN (SELECT moved FROM moves)",
    "SELECT name FROM codes WHERE code IN (FROM moves)",
    "SELECT name FROM codes WHERE code IN (7, 15)",
]


@pytest.mark.parametrize("sql", FORMS)
def test_a_number_finds_only_its_own_spelling_where_codes_differ_by_zeros(run, sql):
    tables = made.catalog(codes={"code": ["007", "7", "A1"], "name": ["Twine", "Chalk", "Glue"]}, moves={"moved": [7]})
    assert run(sql, tables).rows == [["Chalk"]]


@pytest.mark.parametrize("sql", FORMS[:3])
def test_a_number_finds_a_padded_code_where_nothing_else_can_be_meant(run, sql):
    tables = made.catalog(codes={"code": ["007", "012"], "name": ["Twine", "Glue"]}, moves={"moved": [7]})
    assert run(sql, tables).rows == [["Twine"]]

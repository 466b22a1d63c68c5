import pytest

FORMS = [
    ("0.10", "0.10", "decimal"),
    ("-0.5::DECIMAL(2, 2)", "-0.50", "decimal"),
    ("0.00000001", "0.00000001", "decimal"),
    ("123456789012345678901234567890123456.78", "123456789012345678901234567890123456.78", "decimal"),
    ("170141183460469231731687303715884105727", "170141183460469231731687303715884105727", "integer"),
    ("0.1::DOUBLE + 0.2", "0.3", "float"),
    ("-0.0::DOUBLE", "0", "float"),
    ("1e-9 / 3", "0.000000000333333333333333", "float"),
    ("1e22 / 3", "3.33333333333333e+21", "float"),
    ("'inf'::DOUBLE", "inf", "float"),
    ("1 < 2", "true", "boolean"),
    ("''", "", "text"),
    ("NULL::DATE", None, "date"),
    ("DATE '0033-01-31'", "0033-01-31", "date"),
    ("DATE '9999-12-31'", "9999-12-31", "date"),
    ("DATE 'infinity'", "infinity", "date"),
    ("TIMESTAMP '2024-01-31 08:00:00.25'", "2024-01-31 08:00:00.25", "timestamp"),
    ("TIMESTAMP_NS '2024-01-31 08:00:00.123456789'", "2024-01-31 08:00:00.123456789", "timestamp"),
    ("TIMESTAMPTZ '2024-01-31 08:00:00+02'", "2024-01-31 06:00:00+00", "timestamp"),
    ("TIME '08:30:00'", "08:30:00", "time"),
    ("INTERVAL 14 MONTH", "1 year 2 months", "text"),
    ("[0.1::DOUBLE + 0.2, NULL]", "[0.3, NULL]", "text"),
    ("{'a': [1.50]}", "{'a': [1.50]}", "text"),
    ("'\\xFF'::BLOB", "\\xFF", "text"),
]


@pytest.mark.parametrize(("expression", "text", "kind"), FORMS)
def test_every_type_has_one_faithful_form_whatever_stands_beside_it(run, expression, text, kind):
    alone, beside = run(f"SELECT {expression}"), run(f"SELECT {expression}, INTERVAL 1 DAY")
    assert (alone.rows[0][0], beside.rows[0][0], alone.types) == (text, text, [kind])


def test_the_clock_can_be_set(run):
    sql = "SELECT current_date, today() - 1, now()::DATE, year(current_timestamp), age(DATE '2024-01-01')"
    result = run(sql, as_of="2024-03-01")
    assert result.rows == [["2024-03-01", "2024-02-29", "2024-03-01", "2024", "2 months"]]
    assert result.columns == run(sql).columns
    assert result.notes == ["Today is taken to be 2024-03-01."]

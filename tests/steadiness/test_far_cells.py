"""One stray cell far from a table costs an answer or a plain refusal, and blanks cost nothing."""

import pytest

from steadiness.workbooks import PRICES, ods, ods_cell, ods_of, ods_row, xls, xlsb, xlsx
from tablehit import File

LAST_ROW, LAST_COLUMN = 1_048_575, 16_383


def total(analyst, build, cells):
    return analyst.sql("SELECT sum(amount) FROM t", File(f"t.{build.__name__}", build(cells))).rows


@pytest.mark.parametrize("build", [xlsx, ods, xls])
def test_a_sheet_is_answered_whatever_stands_at_its_far_corner(small, build):
    corner = (65_535, 255) if build is xls else (LAST_ROW, LAST_COLUMN)
    assert total(small, build, PRICES | {corner: "x1"}) == [["3.5"]]


@pytest.mark.parametrize("column", [90, LAST_COLUMN])
def test_a_far_corner_is_refused_by_name_where_the_rectangle_would_be_allocated(refusal, column):
    error = refusal("t.xlsb", xlsb(PRICES | {(LAST_ROW, column): "x1"}))
    assert (error.code, "stray far cells" in error.message) == ("limit_exceeded", True)


@pytest.mark.parametrize("build", [xlsx, xlsb, ods])
def test_blank_columns_before_a_stray_cell_do_not_count_against_the_limit(small, build):
    assert total(small, build, PRICES | {(4, LAST_COLUMN): "x1"}) == [["3.5"]]


@pytest.mark.parametrize("build", [xlsx, xls, xlsb, ods])
def test_rows_after_a_long_gap_are_kept_under_their_own_numbers(small, build):
    cells = {(row + 2, column + 1): value for (row, column), value in PRICES.items()}
    file = File(f"t.{build.__name__}", build(cells | {(60_000, 1): "rice", (60_000, 2): 4}))
    result = small.sql("SELECT _row, amount FROM t__rows WHERE _kind = 'data' ORDER BY 1", file)
    assert [(row, float(amount)) for row, amount in result.rows] == [("4", 1.5), ("5", 2), ("60001", 4)]
    assert small.sql("SELECT B FROM t__cells WHERE _row = 3", file).rows == [["item"]]


def test_a_formatted_blank_or_a_sheet_that_is_not_read_is_no_stray_cell(small):
    content = xlsb(PRICES | {(LAST_ROW, LAST_COLUMN): None}, hidden=PRICES | {(LAST_ROW, LAST_COLUMN): "x1"})
    assert small.sql("SELECT sum(amount) FROM t", File("t.xlsb", content)).rows == [["3.5"]]


def test_blanks_to_the_end_of_an_ods_sheet_and_an_empty_sheet_cost_nothing(small):
    blanks = ods_row(ods_cell(None, LAST_COLUMN + 1), LAST_ROW - 1)
    content = ods_of(ods_row(ods_cell("amount")) + ods_row(ods_cell(7)) + blanks, blanks)
    assert small.sql("SELECT sum(amount) FROM t", File("t.ods", content)).rows == [["7"]]

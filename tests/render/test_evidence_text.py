import pytest

from tablehit.render.evidence_text import display_rows, evidence_lines
from tablehit.results import SqlResult


def result(rows, evidence, **others):
    sizes = {"result_rows": len(rows), "returned_rows": len(rows), "truncated": False}
    fixed = {"sql": "", "columns": ["x"], "types": ["decimal"], "notes": [], "sources": []}
    return SqlResult(**sizes | fixed | others, rows=rows, evidence={"total_rows": {"t": 1200}} | evidence)


def fed(counts, function="sum", column=None):
    return {"contributing_rows": {"x": counts}, "aggregates": {"x": {"function": function, "column": column}}}


def test_an_aggregate_of_nothing_never_reads_as_zero():
    rows = [[None], ["0.00"], ["0.00"], ["100"], [None]]
    assert display_rows(result(rows, fed([0, 0, 2, 0, 1]))) == [["no values"], ["no values"], ["0.00"], ["100"], [""]]


def test_a_count_of_nothing_is_zero():
    assert display_rows(result([["0"]], fed([0], "count"))) == [["0"]]


TOTAL = {"table": "t", "column": "cost", "rows": [9], "stated": "7", "computed": "5"}


@pytest.mark.parametrize(
    ("evidence", "line"),
    [
        ({}, "Read 1,200 rows of t."),
        ({"matched_rows": 1200}, "All 1,200 rows of t were used."),
        ({"matched_rows": 0}, "0 of 1,200 rows in t matched."),
        ({"matched_rows": 1200, "joined": True}, "1,200 joined rows matched."),
        ({"matched_rows": 4, "group_rows": [4], **fed([1], column="price")}, "1 of 4 matching rows has a price."),
        (
            {"matched_rows": 9, "group_rows": [4], **fed([3], column="Units")},
            "3 of 4 rows behind the result shown have a value for Units.",
        ),
        (fed([0]), "x comes from no values."),
        (fed([3, 0]), "Values behind x, row by row: 3, 0."),
        (fed(list(range(1, 30))), "Each x comes from 1 to 29 values."),
        ({"file_totals": [TOTAL | {"agrees": False}]}, "The sum of cost is 5, but the file's total in row 9 says 7."),
        ({"file_totals": [TOTAL | {"agrees": True}]}, "The sum of cost, 5, agrees with the file's own total in row 9."),
        (
            {"matched_rows": 50, "matched_ranges": [{"table": "t", "ranges": [(2, 4), (9, 9)], "complete": False}]},
            "Matching rows in the file: 2-4, 9 and more.",
        ),
    ],
)
def test_evidence_is_said_in_words(evidence, line):
    assert line in evidence_lines(result([["1"]], evidence))


@pytest.mark.parametrize(("offset", "part"), [(0, "the first 2"), (10, "rows 11 to 12")])
def test_a_page_is_told_from_the_whole(offset, part):
    page = result([["1"], ["2"]], {}, result_rows=5000, truncated=True, offset=offset)
    assert f"The output is cut: it shows {part} of 5,000 result rows." in evidence_lines(page)

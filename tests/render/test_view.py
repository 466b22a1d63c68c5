"""What every interface shows of a result."""

import pytest

from tablehit.common.notes import Note
from tablehit.render.figures import with_unit
from tablehit.render.hit import answer_text, result_text
from tablehit.render.notebook import answer_as_html
from tablehit.render.view import answer_view, result_view
from tablehit.results import AskResult, SqlResult
from tablehit.settings import Settings


def source(file="t.csv", **fields):
    return {"file": file, "sheet": None, "sha256": "", "table": "t"} | fields


def result(rows=(["1"],), evidence=None, **others):
    sizes = {"result_rows": len(rows), "returned_rows": len(rows), "truncated": False}
    fixed = {"sql": "SELECT x", "columns": ["x"], "types": ["decimal"], "notes": [], "sources": [source()]}
    return SqlResult(**sizes | fixed | others, rows=rows, evidence={"total_rows": {"t": 1200}} | (evidence or {}))


def answer(shown=None, **fields):
    return AskResult(**{"status": "answered", "question": "?", "result": shown or result(), "usage": {}} | fields)


def fed(counts, function="sum", column=None, **others):
    return {"contributing_rows": {"x": counts}, "aggregates": {"x": {"function": function, "column": column}}} | others


def cells(shown):
    return result_view(shown).tables[0].rows


@pytest.mark.parametrize(
    ("cell", "unit", "scale", "shown"),
    [
        ("3259", None, 1000, "3259 thousand"),
        ("-1.5", "R$", 10**6, "-R$1.5 million"),
        ("12", "kg", None, "12 kg"),
        ("1", "%", 1, "100%"),
        ("-0.0005", "%", 1, "-0.05%"),
        ("1e-07", "%", 1, "0.00001%"),
        ("0." + "3" * 37, "%", 1, "33." + "3" * 35 + "%"),
        ("", "USD", 1000, ""),
        ("nan", "%", 1, "nan"),
    ],
)
def test_a_figure_carries_its_unit_and_scale_and_keeps_its_digits(cell, unit, scale, shown):
    assert with_unit(cell, unit, scale) == shown


def test_an_aggregate_of_nothing_never_reads_as_zero():
    shown = result([[None], ["0.00"], ["0.00"], ["100"], [None]], fed([0, 0, 2, 0, 1]), units=["€"], scales=[1])
    assert cells(shown) == [["no values"], ["no values"], ["€0.00"], ["€100"], [""]]
    assert result_view(shown).caveats == ["x comes from no values in some of its rows."]


def test_a_count_of_nothing_is_zero():
    assert cells(result([["0"]], fed([0], "count"))) == [["0"]]


def test_the_figure_that_decided_stands_beside_a_which():
    deciding = {"name": "sum(cost)", "type": "decimal", "values": ["7", "5"], "unit": "EUR", "scale": 1000}
    [table] = result_view(result([["Oslo"], ["Rome"]], {"deciding": [deciding]}, types=["text"])).tables
    assert (table.columns, table.numeric) == (["x", "sum(cost)"], {1})
    assert table.rows == [["Oslo", "7 thousand EUR"], ["Rome", "5 thousand EUR"]]


MONTHS = [source(f"2026-{n:02}.csv", table=f"m{n}", combined="t", period=f"2026-{n:02}") for n in range(1, 13)]


@pytest.mark.parametrize(
    ("sources", "evidence", "lines"),
    [
        ([source()], {}, ["From t.csv: a table of 1,200 rows."]),
        ([source()], {"matched_rows": 0}, ["From t.csv: 0 of 1,200 rows matched."]),
        (
            [source()],
            {"matched_rows": 1200, "joined": True},
            ["From t.csv: a table of 1,200 rows.", "1,200 joined rows matched."],
        ),
        (
            [source("b.xlsx", sheet="Q1", title="Budget", period="2026")],
            {"matched_rows": 1200},
            ['From b.xlsx, sheet Q1, titled "Budget": all 1,200 rows. The table is for 2026.'],
        ),
        (
            MONTHS,
            {"matched_rows": 90, "periods": {"t": ("2026-01", "2026-12")}},
            [
                "From 12 files (2026-01.csv, …, 2026-12.csv): 90 of 1,200 rows matched. "
                "The table runs from 2026-01 to 2026-12."
            ],
        ),
        (
            [source(), source(table="t_2")],
            {"total_rows": {"t": 3, "t_2": 1}, "matched_rows": 2},
            ["From t.csv, table t: a table of 3 rows.", "From t.csv, table t_2: a table of 1 row."],
        ),
    ],
)
def test_a_result_says_what_it_covers(sources, evidence, lines):
    assert result_view(result(evidence=evidence, sources=sources)).coverage == lines


TOTAL = {"table": "t", "column": "cost", "rows": [9], "stated": "7", "computed": "5"}
JUDGED = {"instruction": "Is it late?", "column": "note", "texts": 40, "examples": {"yes": ["slow"], "no": ["a", "b"]}}


@pytest.mark.parametrize(
    ("evidence", "lines"),
    [
        (fed([4], column="price", matched_rows=4, group_rows=[4]), []),
        (fed([1], column="price", matched_rows=4, group_rows=[4]), ["price has no value in 3 of the 4 rows used."]),
        (fed([6], column="price", matched_rows=4, group_rows=[8]), ["price has no value in some of the rows used."]),
        (
            fed([3], matched_rows=9, group_rows=[4]),
            ["Of the 4 rows behind the figures shown, 3 gave a value to x."],
        ),
        ({"file_totals": [TOTAL | {"agrees": True}]}, []),
        (
            {"file_totals": [TOTAL | {"agrees": False}]},
            ["The rows of cost add up to 5, but the file's own total is 7."],
        ),
        ({"matched_rows": 1, "matched_ranges": [{"table": "t", "ranges": [(5, 5)], "complete": True}]}, []),
        (
            {"judged": [JUDGED]},
            [
                'A model judged 40 distinct texts of note by "Is it late?", and may have erred on some.',
                'Judged yes: "slow".',
                'Judged no: "a"; "b".',
            ],
        ),
    ],
)
def test_only_evidence_that_could_change_a_mind_is_said(evidence, lines):
    assert result_view(result(evidence=evidence)).caveats == lines


def test_the_gravest_note_comes_first_and_advice_is_only_for_who_wrote_the_query():
    notes = [
        Note("A title was found.", code="a", severity="detail"),
        Note("Dates are day first.", code="b"),
        Note("A total is set aside.", code="rows_set_aside"),
        Note("Blanks are dropped.", code="c", severity="suspicion", advice="Use IS DISTINCT FROM."),
    ]
    shown = result(note_details=notes)
    assert result_view(shown).caveats == [
        "Blanks are dropped. Use IS DISTINCT FROM.",
        "Dates are day first.",
        "A total is set aside.",
    ]
    assert answer_view(answer(shown)).caveats == ["Blanks are dropped.", "Dates are day first."]


@pytest.mark.parametrize(
    ("offset", "line"),
    [
        (0, "Only the first 2 of 5,000 result rows are shown. Go on at 2."),
        (10, "Only rows 11 to 12 of 5,000 result rows are shown. Go on at 12."),
        (4998, "Only rows 4,999 to 5,000 of 5,000 result rows are shown."),
    ],
)
def test_a_page_says_how_to_get_the_rest(offset, line):
    page = result([["1"], ["2"]], result_rows=5000, truncated=True, offset=offset)
    assert result_view(page, "Go on at {offset}.").caveats == [line]


def test_the_offset_that_a_cut_text_gives_follows_the_rows_that_it_shows():
    text = result_text(Settings(hit_chars=1000), result([[f"{n}.25"] for n in range(900)]))
    assert (len(text) <= 1000, f"offset {text.count('.25 |')}." in text) == (True, True)


def test_both_parts_are_shown_and_what_they_share_is_said_once():
    dates, tie = Note("Dates are day first.", code="a"), Note("Rows tie.", code="b")
    second = {"label": "Costs", "result": result([["77"]], sql="SELECT y", note_details=[dates, tie])}
    both = answer(result([["55"]], note_details=[dates]), parts=[second], assumptions=["Net."], coverage="search")
    assert answer_view(both).remarks == [
        "From t.csv: a table of 1,200 rows.",
        "Only the data files that search found were considered. Others may hold more rows.",
        "Dates are day first.",
        "Part 2: Rows tie.",
        "Assumed: Net.",
    ]
    for text in (answer_text(Settings(), both), answer_as_html(both)):
        places = [text.index(part) for part in ("55", "Part 2: Costs", "77", "Assumed", "SELECT x", "SELECT y")]
        assert places == sorted(places)


def test_a_rule_from_a_passage_is_shown_with_its_source():
    cited = answer(citations=[{"source": "policy.pdf", "text": "The cap is 150."}])
    assert "Taken from policy.pdf: The cap is 150." in answer_view(cited).remarks


def test_a_failure_leaves_other_documents_usable_and_does_not_quote_the_provider():
    error = {"code": "model_unavailable", "message": "It answered 502: upstream 10.0.3.7:8000 is down."}
    text = answer_text(Settings(), answer(status="failed", result=None, error=error), ["t.csv"])
    assert all(part in text for part in ("must not be worked out", "answer from them", "t.csv", "not be reached"))
    assert "10.0.3.7" not in text


def test_an_own_template_may_lay_out_the_pieces_itself(write):
    pieces = ["files", "columns", "rows", "columns_cut", "evidence", "notes", "assumptions", "gaps", "sql"]
    folder = write("own/hit.j2", "".join(f"{{{{ {name} }}}}" for name in pieces)).parent
    text = answer_text(Settings(prompts_dir=folder), answer())
    assert text == "['t.csv']['x'][['1']]0['From t.csv: a table of 1,200 rows.'][][][]SELECT x"

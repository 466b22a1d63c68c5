from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scripted import plan
from tablehit import TablehitError
from tablehit.batch import evaluate
from tablehit.batch.scoring.compare import same_rows
from tablehit.batch.scoring.gold import Gold
from tablehit.batch.scoring.score import wilson


@pytest.mark.parametrize(
    ("gold", "rows", "options", "same"),
    [
        ([["1,200"]], [["1200.00"]], {}, True),
        ([["1000000"]], [["1000000.9"]], {}, True),
        ([["1"]], [["1.001"]], {}, False),
        ([["1"]], [["1.001"]], {"tolerance": Decimal("0.001")}, True),
        ([[" New  York"]], [["new york"]], {}, True),
        ([["Yes"]], [["true"]], {}, True),
        ([["2024-01-31"]], [["2024-01-31T00:00:00"]], {}, True),
        ([["2024-01-31 09:00:00"]], [["2024-01-31T09:00:00"]], {}, True),
        ([[""]], [[None]], {}, True),
        ([["0"]], [[None]], {}, False),
        ([["NaN"], ["1e999999999"]], [["nan"], ["1e999999999"]], {}, True),
        ([["a", "1"]], [["x", "1", "y", "a"]], {}, True),
        ([["a"]], [["a", "x", "y", "z"]], {}, False),
        ([["a", "a"]], [["a", "b"]], {}, False),
        ([["a", "1"], ["b", "2"]], [["a", "2"], ["b", "1"]], {}, False),
        ([["a"], ["b"]], [["b"], ["a"]], {}, True),
        ([["a"], ["b"]], [["b"], ["a"]], {"ordered": True}, False),
        ([["a"], ["a"], ["b"]], [["a"], ["b"], ["b"]], {}, False),
        ([["a"]], [["a"], ["a"]], {}, False),
        ([], [], {}, True),
        ([], [["0"]], {}, False),
    ],
)
def test_form_is_forgiven_and_substance_is_not(gold, rows, options, same):
    assert same_rows(gold, rows, **options) is same


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.lists(st.lists(st.sampled_from(["1", "2", "a", None]), min_size=14, max_size=14), min_size=1), st.randoms())
def test_any_order_of_rows_and_columns_is_right_until_a_cell_differs(gold, random):
    columns = random.sample(range(14), 14)
    rows = random.sample([[row[at] for at in columns] for row in gold], len(gold))
    assert same_rows(gold, rows)
    rows[0][0] = "other"
    assert not same_rows(gold, rows)


@pytest.mark.parametrize(
    ("fields", "right"),
    [
        ({"answer": [[2026, 1500]]}, True),
        ({"answer": [[2026, 1.5]]}, True),
        ({"answer": [[2026, 1.5]], "full_units": True}, False),
        ({"answer": [[2026, 1500]], "full_units": True}, True),
        ({"answer": [[2026000, 1500]]}, False),
    ],
)
def test_a_column_in_thousands_matches_in_full_units_or_as_written(fields, right):
    assert Gold(**fields).accepts([["2026", "1.5"]], [None, 1000]) is right


def test_the_interval_is_wilsons():
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert wilson(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_a_score_counts_answers_and_staying_out_and_lists_misses_with_their_sql(bench):
    replies = {4: plan(""), 5: plan("", cannot_answer="No."), 7: plan("SELECT x FROM orders")}
    bench.model.will_reply(lambda body: replies.get(bench.number(body)) or bench.adding(body))
    bench.ask(
        bench.line(1, answer=6),
        bench.line(2, answer=[["seven"]], alternatives=[[["7.1"]]], tolerance=0.1),
        bench.line(3, answer=[["9"]]),
        bench.line(4, expect="not_needed"),
        bench.line(5, expect="unanswerable"),
        bench.line(6, expect="unanswerable"),
        bench.line(7, answer=[]),
    )
    score = bench.run(using=evaluate)
    assert (score.right, score.scored, score.one_call, score.interval) == (4, 7, 6, wilson(4, 7))
    by_kind = {kind: (tally.right, tally.scored) for kind, tally in score.by_expect.items()}
    assert by_kind == {"answered": (2, 4), "not_needed": (1, 1), "unanswerable": (1, 2)}
    assert [(miss.id, miss.rows, miss.sql) for miss in score.misses] == [
        ("q3", [["8"]], "SELECT count(*) + 3 AS n FROM orders"),
        ("q6", [["11"]], "SELECT count(*) + 6 AS n FROM orders"),
        ("q7", None, "SELECT x FROM orders"),
    ]


def test_no_cached_plan_is_used_even_through_the_answers_of_a_batch(bench, orders):
    bench.analyst.ask("Add 1.", orders)
    bench.ask(bench.line(1, answer=6))
    assert bench.run({"plan_cache": True}).new_calls == 0
    assert bench.run({"plan_cache": True}, using=evaluate).run.new_calls == 1
    assert evaluate(bench.analyst, bench.questions).run.new_calls == 1


def test_the_whole_result_is_compared_not_its_first_page(bench):
    bench.model.will_reply(plan("SELECT DISTINCT i FROM orders, range(30) AS t(i) ORDER BY 1"))
    numbers = list(range(30))
    bench.ask(*(bench.line(n, answer=rows) for n, rows in enumerate([numbers, numbers[:10], [*numbers[:29], 99]])))
    assert [miss.id for miss in bench.run({"answer_rows": 10}, using=evaluate).misses] == ["q1", "q2"]


def test_scoring_works_across_rounds_and_no_gold_reaches_a_request(bench):
    bench.ask(bench.line(1, answer=6, alternatives=["golden"], sql="SELECT 'golden'"), bench.line(2, answer=7))
    score = bench.run(using=evaluate, export_requests=bench.requests)
    assert (score.pending, score.accuracy, "golden" in bench.requests.read_text()) == (2, None, False)
    for keep, right in [(slice(1), 1), (slice(1), 2)]:
        score = bench.run(using=evaluate, import_responses=bench.respond(keep=keep), export_requests=bench.requests)
        assert (score.right, score.scored, score.pending) == (right, right, 2 - right)


def test_a_corrected_gold_answer_is_scored_without_a_call(bench):
    for gold, right in [(5, 0), (6, 1)]:
        bench.ask(bench.line(1, answer=gold))
        assert bench.run(using=evaluate).right == right
    assert bench.asked() == [1]


@pytest.mark.parametrize(
    "fields",
    [{}, {"expect": "maybe"}, {"answer": [[1], [1, 2]]}, {"answer": 1, "id": "q1"}, {"answer": 1, "files": []}],
)
def test_a_line_that_cannot_be_scored_is_refused_before_any_call(bench, fields):
    bench.ask(bench.line(1, answer=6), bench.line(2, **fields))
    with pytest.raises(TablehitError, match="Line 2"):
        bench.run(using=evaluate)
    assert bench.model.requests == []

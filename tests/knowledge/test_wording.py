import pytest

from tablehit.knowledge.wording import depends_on, same_wording

CASES = {
    None: [
        "What is our revenue?",
        "Show me sales by region",
        "Stores that sold above 500?",
        "IT costs?",
        "各地区销售额是多少",
    ],
    "the day": [
        "Sales last month?",
        "Past 30 days' orders",
        "YTD revenue",
        "Umsatz im letzten Monat",
        "上个月的销售额",
    ],
    "the asker": ["How much did I claim?", "My team's overtime", "Claims paid to me", "我的报销是多少"],
    "earlier turns": ["And for taxis?", "How many of those are open?", "Split that by month", "上海呢？"],
}


@pytest.mark.parametrize(("question", "cause"), [(q, cause) for cause, questions in CASES.items() for q in questions])
def test_what_a_question_depends_on(question, cause):
    assert depends_on(question, 'SELECT sum(a) FROM "sales 2026", costs_2026_all') == cause


def test_a_query_that_reads_the_clock_depends_on_the_day():
    assert depends_on("Overdue invoices?", "SELECT count(*) FROM t WHERE due < CURRENT_DATE") == "the day"


@pytest.mark.parametrize("other", ["Orders > 15", "Orders < 1.5", "Orders > 1,5", "Orders > -1.5", "Orders >= 1.5"])
def test_only_case_spacing_and_punctuation_are_forgiven(other):
    assert (same_wording("Orders > 1.5", " orders  > 1.5?"), same_wording("Orders > 1.5", other)) == (True, False)

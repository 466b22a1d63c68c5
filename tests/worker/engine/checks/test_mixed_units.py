"""Sums across currencies and scales are proven faults, and proper conversions draw no note."""

import pytest

from worker.engine import made
from worker.engine.checks.examples import findings

PROVEN, SUSPECT = ["mixed_currencies proven"], ["mixed_currencies suspicion"]
AMOUNTS = made.money("1.00", "2.00", "3.00")
RATES = {"code": ["EUR", "USD"], "to_base": made.money("1.10", "1.00")}


def ledger(heading="currency", codes=("EUR", "USD", "USD"), **more):
    columns = {"shop": list("aab"), heading: list(codes), "amount": AMOUNTS, "amount_usd": AMOUNTS}
    others = {"quantity": [1, 2, 3], "score": [5, 4, 3], "population": [9, 9, 9], "vat_rate": AMOUNTS}
    return made.catalog(t={**columns, **others, **more}, rates=RATES)


@pytest.mark.parametrize("heading", ["Currency", "币种", "unit"])
@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("SELECT sum(amount) FROM t", PROVEN),
        ("SELECT sum(amount * 7.1) FROM t", PROVEN),
        ("SELECT sum(amount * (1 + vat_rate)) FROM t", PROVEN),
        ("SELECT shop, avg(amount * quantity) FROM t GROUP BY 1", PROVEN),
        ("WITH p AS (SELECT amount FROM t) SELECT sum(amount) FROM p", PROVEN),
        ("SELECT sum(a) FROM (SELECT {0}, sum(amount) AS a FROM t GROUP BY 1)", PROVEN),
        ("SELECT sum(amount) FROM t JOIN rates ON code = {0}", PROVEN),
        ("SELECT {0}, sum(amount) FROM t GROUP BY ROLLUP ({0})", PROVEN),
        ("SELECT sum(amount) OVER (PARTITION BY shop) FROM t", PROVEN),
        ("SELECT {0}, sum(amount) / sum(sum(amount)) OVER () FROM t GROUP BY 1", PROVEN),
        ("SELECT shop, sum(amount) FROM (FROM t UNION ALL FROM t) GROUP BY 1", PROVEN),
        ("PIVOT t ON shop IN ('a') USING sum(amount) GROUP BY population", PROVEN),
        ("FROM (SELECT shop, sum(amount) FROM t GROUP BY 1) WHERE shop = 'b'", SUSPECT),
        ("SELECT sum(amount * score) FROM t", SUSPECT),
        ("SELECT {0}, sum(amount) FROM (FROM t UNION ALL FROM t) GROUP BY 1", []),
        ("SELECT {0}, sum(amount) FROM t GROUP BY {0}, ROLLUP (shop)", []),
        ("SELECT sum(amount) OVER (PARTITION BY {0}) FROM t", []),
        ("SELECT upper({0}), sum(amount) FROM t GROUP BY 1", []),
        ("SELECT sum(amount) FROM t WHERE shop = 'b'", []),
        ("SELECT sum(CASE WHEN {0} = 'EUR' THEN amount ELSE 0 END) FROM t", []),
        ("SELECT sum(amount * CASE {0} WHEN 'EUR' THEN 1.1 ELSE 1 END) FROM t", []),
        ("SELECT sum(CASE WHEN {0} = 'USD' THEN amount ELSE amount_usd END) FROM t", []),
        ("SELECT sum(amount * to_base) FROM t JOIN rates ON code = {0}", []),
        ("SELECT sum(amount / (SELECT to_base FROM rates WHERE code = {0})) FROM t", []),
        ("SELECT sum(amount * r) FROM t JOIN (VALUES ('EUR', 1.1), ('USD', 1)) v(c, r) ON c = {0}", []),
        ("SELECT sum(v) FROM (SELECT {0}, sum(amount * to_base) v FROM t JOIN rates ON code = {0} GROUP BY 1)", []),
        (
            "SELECT sum(a) FROM (SELECT {0}, amount * 1.1 AS a FROM t WHERE {0} = 'EUR' "
            "UNION ALL SELECT {0}, amount FROM t WHERE {0} = 'USD')",
            [],
        ),
        ("SELECT sum(n) FROM (SELECT {0}, count(amount) AS n FROM t GROUP BY 1)", []),
        ("SELECT sum(quantity), sum(amount_usd), sum(population) FROM t", []),
        ("SELECT avg(score), sum((amount > 1)::INT) FROM t", []),
        ("PIVOT (SELECT shop, {0}, amount FROM t) ON shop IN ('a') USING sum(amount)", []),
    ],
)
def test_a_sum_across_a_currency_column(run, heading, sql, found):
    assert findings(run(sql.format(heading), ledger(heading))) == found


@pytest.mark.parametrize(
    ("heading", "codes", "found"),
    [
        ("recurrence", ["monthly", "yearly", "monthly"], []),
        ("Occurrence", ["first", "second", "third"], []),
        ("currency", ["EUR", "eur", "€"], []),
        ("currency", ["RMB", "CNY", "人民币"], []),
        ("currency", ["EUR", None, "n/a"], []),
        ("CurrencyCode", ["EUR", "gbp", "EUR"], PROVEN),
        ("currency", ["EUR", "XTS", "EUR"], SUSPECT),
        ("currency", ["Taler", "Dinar", "Taler"], SUSPECT),
    ],
)
def test_only_different_currencies_count(run, heading, codes, found):
    assert findings(run("SELECT sum(amount) FROM t", ledger(heading, codes))) == found


def test_an_amount_beside_a_rate_of_exchange_may_be_converted_already(run):
    tables = made.catalog(t={"ccy": ["EUR", "USD", "USD"], "net": AMOUNTS, "FX rate": AMOUNTS, "total": AMOUNTS})
    assert findings(run("SELECT sum(total) FROM t", tables)) == SUSPECT
    assert findings(run('SELECT sum(net * "FX rate") FROM t', tables)) == []


def stated(column, unit=None, scale=1):
    return made.table({"line": ["a"], column: [5]}, units={column: unit}, scales={column: scale})


PLANS = made.catalog(
    plan=stated("budget", "€", 1000),
    big=stated("capex", None, 10**6),
    actual=stated("spent", "EUR"),
    ledger=stated("booked"),
    uk=stated("pounds", "£"),
)
ALL = "FROM plan JOIN big USING (line) JOIN actual USING (line) JOIN ledger USING (line) JOIN uk USING (line)"


@pytest.mark.parametrize(
    ("value", "found"),
    [
        ("budget - spent", "mixed_scales proven"),
        ("sum(budget) > sum(spent)", "mixed_scales proven"),
        ("budget + capex", "mixed_scales proven"),
        ("budget * 1000 + capex", "mixed_scales proven"),
        ("budget - booked", "mixed_scales suspicion"),
        ("100 * spent / budget", "unclear_scale suspicion"),
        ("spent + pounds", "mixed_currencies proven"),
        ("budget * 1000 - spent", None),
        ("budget - spent / 1000.0", None),
        ("budget * 1e3 > booked", None),
        ("budget + capex * 1000", None),
        ("budget > 100", None),
        ("100 * spent / (budget * 1000)", None),
        ("spent / budget / 1000", None),
        ("spent + pounds * 1.17", None),
        ("spent + booked", None),
    ],
)
def test_figures_that_meet_in_a_row_need_one_scale_and_currency(run, value, found):
    assert findings(run(f"SELECT {value} {ALL}", PLANS))[:1] == [found] * bool(found)


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("SELECT line, sum(budget) FROM (FROM plan UNION ALL FROM actual) GROUP BY 1", "mixed_scales proven"),
        ("SELECT sum(spent) FROM (FROM actual UNION ALL FROM uk)", "mixed_currencies proven"),
        ("SELECT sum(x) FROM (SELECT budget * 1000 AS x FROM plan UNION ALL SELECT spent FROM actual)", None),
        ("SELECT k, sum(spent) FROM (SELECT 1 k, * FROM actual UNION ALL SELECT 2, * FROM uk) GROUP BY k", None),
    ],
)
def test_stacked_figures_need_them_too_where_they_are_added(run, sql, found):
    assert findings(run(sql, PLANS))[:1] == [found] * bool(found)


@pytest.mark.parametrize(
    ("sql", "is_mixed"),
    [
        ("SELECT sum(fee) FROM fees_all", True),
        ("SELECT source, sum(fee) FROM fees_all GROUP BY 1", False),
        ("SELECT sum(fee * CASE source WHEN 'fees_uk' THEN 1.17 ELSE 1 END) FROM fees_all", False),
    ],
)
def test_sources_in_different_currencies_are_not_added(run, sql, is_mixed):
    uk, de = (made.table({"fee": [n]}, units={"fee": unit}) for n, unit in enumerate("£€", 1))
    assert ("mixed_currencies proven" in findings(run(sql, made.catalog(fees_uk=uk, fees_de=de)))) == is_mixed

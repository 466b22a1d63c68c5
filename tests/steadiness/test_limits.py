"""Each limit refuses with its documented code and its own name, and the next question works."""

import pyarrow as pa
import pytest

from steadiness.processes import RUNAWAY
from steadiness.workbooks import ods, parquet, xls, xlsb, xlsx
from tablehit import File, TablehitError

TOTAL = "SELECT sum(amount) FROM orders"
WIDE = {(row, column): 1 if row else f"c{column}" for row in range(2) for column in range(5)}


@pytest.mark.parametrize(
    ("setting", "value", "sql", "code", "said"),
    [
        ("query_timeout", 0.2, RUNAWAY, "timeout", "query_timeout"),
        ("max_result_bytes", 20, "FROM orders", "limit_exceeded", "20 bytes"),
        ("max_files", 1, TOTAL, "limit_exceeded", "max_files"),
        (
            "worker_memory",
            400 << 20,
            "SELECT length(repeat(status, 200000000)) FROM orders",
            "limit_exceeded",
            "memory",
        ),
    ],
)
def test_a_query_over_a_limit_is_refused(small, orders, setting, value, sql, code, said):
    with pytest.raises(TablehitError, match=said) as raised:
        small.with_options(**{"query_timeout": 60, setting: value}).sql(sql, [orders, File("b.csv", b"a\n1\n")])
    assert raised.value.code == code
    assert small.sql(TOTAL, orders).rows == [["10.25"]]


def test_a_question_over_its_deadline_is_a_timeout(small, model, orders):
    model.will_reply(model.stall)
    answer = small.with_options(model="scripted", base_url=model.url, deadline=0.2).ask("Total?", orders)
    assert (answer.error.code, "deadline" in answer.error.message) == ("timeout", True)


def test_a_read_over_its_time_is_a_timeout(refusal):
    error = refusal("long.csv", b"a,b\n" + b"tea,1\n" * 500_000, read_timeout=0.001)
    assert (error.code, "read_timeout" in error.message) == ("timeout", True)


@pytest.mark.parametrize("way", ["path", "data", "load"])
def test_a_file_over_the_size_is_refused_however_it_comes_and_even_if_cached(small, orders, way):
    source = {"path": orders, "data": orders.read_bytes(), "load": orders.read_bytes}[way]
    file = File("orders.csv", key="k", version=1, load=source) if way == "load" else File("orders.csv", **{way: source})
    small.inspect(file)
    with pytest.raises(TablehitError, match="max_file_bytes") as raised:
        small.with_options(max_file_bytes=50).inspect(file)
    assert raised.value.code == "limit_exceeded"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"a,b,c,d,e\n1,1,1,1,1\n"),
        ("page.xls", b"<table><tr><td>a<td>b<td>c<td>d<td>e<tr><td>1<td>1<td>1<td>1<td>1</table>"),
        ("a.parquet", parquet(pa.table({name: [1] for name in "abcde"}))),
        *((f"a.{build.__name__}", build(WIDE)) for build in (xlsx, xls, xlsb, ods)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_column_too_many_is_refused_in_every_format(small, refusal, name, content):
    assert len(small.with_options(max_columns=5).inspect(File(name, content)).tables[0].columns) == 5
    error = refusal(name, content, max_columns=4)
    assert (error.code, "max_columns" in error.message) == ("limit_exceeded", True)

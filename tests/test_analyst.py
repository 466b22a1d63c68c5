import asyncio
import hashlib
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import get_args

import pytest

import tablehit
from scripted import plan
from tablehit import Analyst, File, Settings, TablehitError
from tablehit.errors import ErrorCode

TOTAL = "SELECT sum(amount) FROM orders"


def code_of(call, *arguments, **keywords):
    with pytest.raises(TablehitError) as raised:
        call(*arguments, **keywords)
    return raised.value.code


def test_inspect_describes_each_table(analyst, orders):
    (table,) = analyst.inspect([orders]).model_dump(mode="json")["tables"]
    assert (table["name"], table["file"], table["sheet"], table["row_count"]) == ("orders", "orders.csv", None, 5)
    assert table["sha256"] == hashlib.sha256(orders.read_bytes()).hexdigest()
    assert [(c["name"], c["type"], c["null_count"]) for c in table["columns"]] == [
        ("region", "text", 0),
        ("amount", "decimal", 1),
        ("status", "text", 0),
    ]


def test_sql_gives_a_page_and_says_how_much_there_is(analyst, orders):
    result = analyst.sql("SELECT amount FROM orders ORDER BY amount", [orders], limit=2, offset=1)
    assert result.rows == [["0.10"], ["0.20"]]
    assert (result.result_rows, result.returned_rows, result.truncated) == (5, 2, True)


def test_sync_and_async_callers_get_the_same_answers(analyst, model, orders):
    model.will_reply(plan(TOTAL))

    async def main():
        return await asyncio.gather(
            analyst.inspect_async([orders]), analyst.sql_async(TOTAL, [orders]), analyst.ask_async("Total?", [orders])
        )

    inspection, result, answer = asyncio.run(main())
    assert inspection == analyst.inspect([orders])
    assert result == answer.result == analyst.ask("Total?", [orders]).result
    assert result.rows == [["10.25"]]


def test_sync_methods_work_inside_a_running_loop(analyst, orders):
    async def as_in_a_notebook():
        return analyst.sql(TOTAL, orders).rows

    assert asyncio.run(as_in_a_notebook()) == [["10.25"]]


def test_a_stored_file_is_loaded_once_for_each_version(analyst):
    loads = []

    def stored(version, amount):
        return File("orders.csv", key="k", version=version, load=lambda: loads.append(version) or b"amount\n" + amount)

    assert analyst.sql(TOTAL, [stored("1", b"4")]).rows == [["4"]]
    assert analyst.sql(TOTAL, [stored("1", b"4")]).rows == [["4"]]
    assert analyst.sql(TOTAL, [stored("2", b"5")]).rows == [["5"]]
    assert loads == ["1", "2"]


def test_a_stored_file_with_no_version_is_never_answered_from_old_content(analyst):
    for amount in (b"1", b"2"):
        file = File("orders.csv", key="k", load=lambda amount=amount: b"amount\n" + amount)
        assert analyst.sql(TOTAL, [file]).rows == [[amount.decode()]]


def test_an_async_loader_runs_on_the_callers_loop(analyst):
    async def main():
        loop = asyncio.get_running_loop()

        async def load():
            return b"amount\n1" if asyncio.get_running_loop() is loop else b"amount\n0"

        return await analyst.sql_async(TOTAL, [File("orders.csv", load=load)])

    assert asyncio.run(main()).rows == [["1"]]


def test_a_loader_that_fails_does_not_leak_its_message(analyst):
    def load():
        raise OSError("https://bucket/x?signature=secret")

    with pytest.raises(TablehitError, match=r"orders.csv: it could not be fetched \(OSError\)") as raised:
        analyst.sql(TOTAL, [File("orders.csv", load=load)])
    assert "secret" not in str(raised.value)


def test_files_of_one_name_are_told_apart(analyst, write):
    files = [write("2023/orders.csv", "amount\n1\n"), write("2024/orders.csv", "amount\n2\n")]
    result = analyst.sql("SELECT sum(amount) FROM orders_2", [*files, files[0]])
    assert (result.rows, result.sources[0].file) == ([["2"]], "2024/orders.csv")


def test_no_file_is_lost_when_folders_share_a_name_too(analyst, write):
    files = [write(f"{year}/2/orders.csv", f"amount\n{year}\n") for year in (2023, 2024)]
    files += [File("orders.csv", key="k", version=n, load=lambda n=n: b"amount\n%d" % n) for n in (1, 2)]
    names = [table.file for table in analyst.inspect(files).tables]
    assert names == ["2023/2/orders.csv", "2024/2/orders.csv", "3/orders.csv", "4/orders.csv"]


def test_a_column_of_blanks_has_no_sum_and_still_takes_text_filters(analyst, write):
    sql = "SELECT sum(amount), avg(amount), count(*) FILTER (amount LIKE 'a%' OR amount = 'x' OR amount > 1) FROM t"
    result = analyst.sql(sql, [write("t.csv", "item,amount\ntea,\nmilk,\n")])
    assert (result.rows, result.evidence.contributing_rows["sum(amount)"]) == ([[None, None, "0"]], [0])


def test_reading_options_apply_to_their_own_file(analyst, write):
    path = write("dates.csv", "day\n01/02/2024\n")
    for day_first, date in [(True, "2024-02-01"), (False, "2024-01-02")]:
        assert analyst.sql("FROM dates", File(path, options={"day_first": day_first})).rows == [[date]]
    assert code_of(File, path, options={"dayfirst": True}) == "invalid_argument"


def test_a_question_sees_only_its_own_files(analyst, orders, write):
    analyst.sql(TOTAL, [orders])
    assert code_of(analyst.sql, TOTAL, [write("other.csv", "a\n1\n")]) in ("sql_refused", "sql_error")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("gone.csv", None, "file_not_found"),
        ("empty.csv", b"", "file_empty"),
        ("torn.xlsx", b"PK\x03\x04" + bytes(200), "file_unreadable"),
        ("big.csv", b"a\n" + b"1\n" * 600, "limit_exceeded"),
    ],
)
def test_a_bad_file_is_named_and_the_next_question_works(analyst, model, orders, write, tmp_path, name, content, code):
    path = tmp_path / name if content is None else write(name, content)
    analyst = analyst.with_options(max_file_bytes=1000)
    assert code_of(analyst.inspect, [path]) == code
    answer = analyst.ask("Total?", [orders, path])
    assert (answer.status, answer.error.code, model.requests) == ("failed", code, [])
    assert name in answer.error.message
    assert analyst.sql(TOTAL, [orders]).rows == [["10.25"]]


def test_wrong_arguments_are_clear_errors(analyst, orders, tmp_path):
    assert code_of(analyst.sql, TOTAL, []) == "invalid_argument"
    assert code_of(analyst.sql, TOTAL, [b"a,b"]) == "invalid_argument"
    assert code_of(analyst.sql, TOTAL, [orders], limit=-1) == "invalid_argument"
    assert code_of(analyst.sql, None, [orders]) == "invalid_argument"
    assert code_of(analyst.sql, TOTAL, [tmp_path]) == "file_unreadable"
    assert code_of(analyst.with_options(max_files=1).inspect, [orders, File("b.csv", b"a\n1")]) == "limit_exceeded"
    assert analyst.ask("  ", [orders]).error.code == "invalid_argument"


def test_an_export_never_replaces_its_own_source(analyst, orders):
    before = orders.read_bytes()
    assert code_of(analyst.export, TOTAL, [orders], orders) == "invalid_argument"
    assert orders.read_bytes() == before


def test_with_no_model_ask_says_how_to_set_one(warm_analyst, orders):
    answer = warm_analyst.ask("Total?", [orders])
    assert answer.error.code == "no_model"
    assert "TABLEHIT_MODEL" in answer.error.message


def test_keywords_override_the_environment(monkeypatch):
    monkeypatch.setenv("TABLEHIT_MODEL", "from-environment")
    monkeypatch.setenv("TABLEHIT_EXTRA_BODY", '{"seed": 1}')
    settings = Analyst(model="from-keyword").settings
    assert (settings.model, settings.extra_body) == ("from-keyword", {"seed": 1})


def test_a_wrong_setting_is_named_and_its_value_is_not_shown():
    with pytest.raises(TablehitError, match="apikey") as raised:
        Analyst(apikey="sk-secret")
    assert (raised.value.code, "secret" in str(raised.value)) == ("invalid_settings", False)


def test_many_threads_with_files_of_one_name_each_get_their_own_answer(analyst, model):
    model.will_reply(plan(TOTAL))

    def ask(number):
        return analyst.ask("Total?", [File("orders.csv", f"amount\n{number}\n1\n".encode())]).result.rows

    with ThreadPoolExecutor(200) as threads:
        assert list(threads.map(ask, range(200))) == [[[str(number + 1)]] for number in range(200)]


def test_a_closed_analyst_says_so(orders):
    analyst = Analyst()
    analyst.close()
    assert code_of(analyst.sql, TOTAL, [orders]) == "invalid_argument"


def test_progress_is_reported_and_a_broken_callback_does_no_harm(analyst, model, orders):
    stages = []
    model.will_reply(plan(TOTAL))
    answer = analyst.with_options(progress=lambda step: stages.append(step.stage) or 1 / 0).ask("Total?", [orders])
    assert (answer.status, stages) == ("answered", ["reading", "planning", "querying"])


def test_the_host_loads_no_heavy_library(orders):
    script = f"""
import sys, tablehit
assert not {{"pydantic", "openai"}} & set(sys.modules)
tablehit.Analyst().sql({TOTAL!r}, [{str(orders)!r}])
print({{"duckdb", "sqlglot", "pyarrow", "openai"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_every_public_name_loads():
    assert [getattr(tablehit, name).__name__ for name in tablehit.__all__] == tablehit.__all__


def test_the_docs_list_every_setting_and_error_code(project):
    def listed(page):
        return set(re.findall(r"^\| `(\w+)` \|", (project / "docs" / page).read_text(encoding="utf-8"), re.MULTILINE))

    assert listed("settings.md") == set(Settings.model_fields)
    assert listed("python.md") >= set(get_args(ErrorCode))


def test_a_very_long_cell_of_digits_is_exported_within_the_time(analyst, write, tmp_path):
    cell = "7" * 120_000 + "x"  # work that grew with the square of this would take minutes
    analyst.with_options(read_timeout=30).export(
        "FROM t", write("t.csv", f"k,v\n{cell},1\nabc,2\n"), tmp_path / "o.csv"
    )
    assert cell in (tmp_path / "o.csv").read_text()

import json
import subprocess
import sys
import threading

import pytest
from rich.cells import cell_len

from scripted import plan

BY_REGION = "SELECT region, count(*) AS n, sum(amount) AS total FROM orders WHERE status = 'paid' GROUP BY 1"


@pytest.fixture
def tablehit(tmp_path, orders):
    def run(*arguments, status=0):
        command = [sys.executable, "-m", "tablehit", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    return run


def test_sql_prints_an_aligned_table_and_its_evidence(tablehit):
    lines = tablehit("sql", BY_REGION, "orders.csv").stdout.splitlines()
    table = [line for line in lines if line[:1] in "┌│├└"]
    assert len({cell_len(line) for line in table}) == 1
    assert sorted(line.replace(" ", "") for line in table[3:5]) == ["│上海│1│novalues│", "│广州│3│0.25│"]
    assert lines[6:] == ["From orders.csv: 4 of 5 rows matched.", "amount has no value in 1 of the 4 rows used."]


def test_json_is_the_results_own_form(tablehit, analyst, orders):
    printed = json.loads(tablehit("sql", BY_REGION, "orders.csv", "--json").stdout)
    assert printed == analyst.sql(BY_REGION, [orders]).model_dump(mode="json")
    assert ["上海", "1", None] in printed["rows"]


def test_ask_prints_the_answer_with_its_sql_and_exports_all_of_it(tablehit, model, tmp_path):
    model.will_reply(plan(BY_REGION, assumptions=["Paid only."]))
    flags = ["--model", "m", "--base-url", model.url, "--hint", "Revenue is amount.", "--limit", 1, "-o", "out.csv"]
    printed = tablehit("ask", "Revenue?", "orders.csv", *flags).stdout
    assert ("Assumed: Paid only." in printed, printed.endswith(f"SQL: {BY_REGION}\n")) == (True, True)
    assert "Revenue is amount." in model.prompt()
    assert "广州,3,0.25" in (tmp_path / "out.csv").read_text(encoding="utf-8").replace('"', "")


def test_a_failed_question_exits_with_1_and_still_prints_json(tablehit):
    assert json.loads(tablehit("ask", "Total?", "orders.csv", "--json", status=1).stdout)["error"]["code"] == "no_model"


def test_inspect_shows_what_was_set_aside_with_row_numbers(tablehit, write):
    write("report.csv", "Spring report\n\nitem,cost\nnails,2\nglue,3\nTotal,5\n")
    printed = tablehit("inspect", "report.csv").stdout
    assert all(part in printed for part in ("report: 2 rows", "Row 1 set aside as title", "Row 6 set aside as total"))


def test_a_folder_is_indexed_searched_and_asked(tablehit, write, model, tmp_path):
    for month in (1, 2):
        write(f"drive/claims_2026-0{month}.csv", f"hotel,cost\nAstoria,{month}\n")
    write("drive/empty.csv", "")
    report = tablehit("index", "drive").stdout
    assert all(part in report for part in ("3 files, 1 table", "claims_2026_all: ", "Not read:\n  empty.csv"))
    assert "claims_2026_all" in tablehit("search", "hotels", "drive").stdout
    model.will_reply(plan("SELECT sum(cost) AS cost FROM claims_2026_all"))
    flags = ["-m", "m", "--base-url", model.url, "--passage", "Costs are net.", "-o", "out.csv"]
    assert "│    3 │" in tablehit("ask", "Hotel costs?", "drive", *flags).stdout
    assert ("Costs are net." in model.prompt(), "3" in (tmp_path / "out.csv").read_text("utf-8")) == (True, True)


def test_a_layout_from_inspect_can_be_corrected_and_given_back(tablehit, write):
    write("costs.csv", "item,cost\nnails,2\nglue,3\nCarried over,40\n")
    inspected = json.loads(tablehit("inspect", "costs.csv", "--json").stdout)
    inspected["tables"][0]["layout"]["rows"] = [{"label": "Carried over", "role": "total"}]
    write("layout.json", json.dumps(inspected))
    printed = tablehit("sql", "SELECT sum(cost) FROM costs", "costs.csv", "--layout", "layout.json", "--json").stdout
    assert json.loads(printed)["rows"] == [["5"]]


def test_a_confirmed_question_is_answered_with_no_model(tablehit, tmp_path):
    kept = ["--knowledge-file", "knowledge.yaml"]
    tablehit("define", "revenue", "Paid amount.", "--also", "takings", *kept)
    tablehit("confirm", "Orders by region?", BY_REGION, "orders.csv", *kept)
    assert "takings" in (tmp_path / "knowledge.yaml").read_text("utf-8")
    printed = tablehit("ask", "Orders by region?", "orders.csv", *kept).stdout
    assert ("0.25" in printed, "confirmed" in printed) == (True, True)


def test_a_user_sees_what_the_access_file_allows(tablehit, write):
    write("access.yaml", "version: 1\nrules:\n  - where: {region: $region}\n")
    query = ["sql", "SELECT count(*) FROM orders", "orders.csv", "--access-file", "access.yaml", "--json"]
    assert json.loads(tablehit(*query, "--user", '{"id": "u7", "region": "上海"}').stdout)["rows"] == [["2"]]
    assert "user" in tablehit(*query, status=1).stderr


def test_a_reading_flag_is_for_every_file_or_for_one(tablehit, write):
    for name in "ab":
        write(f"{name}.csv", "day,zip\n01/02/2024,12345\n")
    flags = ["--day-first", "b.csv:no", "--day-first", "yes", "--type", "a.csv:zip=text", "--json"]
    sql = "SELECT a.day, b.day, typeof(a.zip), typeof(b.zip) FROM a, b"
    rows = json.loads(tablehit("sql", sql, "a.csv", "b.csv", *flags).stdout)["rows"]
    assert rows == [["2024-02-01", "2024-01-02", "VARCHAR", "BIGINT"]]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["sql", "FROM gone", "gone.csv"], 1, "gone.csv: there is no such file"),
        (["sql", "DROP TABLE orders", "orders.csv"], 1, "Error: "),
        (["sql", "FROM orders", "orders.csv", "--set", "colour=red"], 2, "colour"),
        (["sql", "FROM orders", "orders.csv", "--header-row", "top"], 2, "header_row"),
        (["sql", "FROM orders", "orders.csv", "--encoding", "ordres.csv:gbk"], 2, "ordres.csv"),
        (["sql", "FROM orders", "orders.csv", "--layout", "orders.csv"], 2, "--layout takes JSON"),
        (["sql", "FROM orders", "orders.csv", "."], 2, "one folder"),
        (["index", "gone"], 1, "folder"),
        (["sql"], 2, "Usage"),
        (["ask", "Total?", "orders.csv", "--limit", "0"], 2, "--limit"),
        (["ask", "Total?", "orders.csv", "-m", "m", "--set", "prompts_dir=nowhere"], 2, "prompts_dir"),
    ],
)
def test_errors_go_to_stderr_with_a_fitting_status(tablehit, arguments, status, said):
    done = tablehit(*arguments, status=status)
    assert (done.stdout, said in done.stderr) == ("", True)


def test_cells_cannot_drive_the_terminal(tablehit, write):
    write("odd.csv", "note,n\n\x1b[2J[bold]x[/bold] :smile:,1\n" + "plain,2\n" * 50)
    printed = tablehit("sql", "FROM odd", "odd.csv").stdout
    assert ("\x1b" in printed, "[bold]x[/bold] :smile:" in printed) == (False, True)


def test_long_work_shows_progress_on_stderr(orders, model):
    shown = threading.Event()
    model.will_reply(lambda _: shown.wait(60) and plan(BY_REGION))
    command = [sys.executable, "-m", "tablehit", "ask", "Slowly?", orders, "-m", "m", "--base-url", model.url, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert "Asking m\n" in process.stderr
        shown.set()
        assert json.load(process.stdout)["status"] == "answered"


def test_the_cache_can_be_shown_forgotten_from_and_cleared(tablehit, write):
    def held(*arguments):
        return json.loads(tablehit("cache", *arguments, "--cache-dir", "kept", "--json").stdout)["tables"]

    tablehit("inspect", "orders.csv", write("other.csv", "a\n1\n"), "--cache-dir", "kept")
    assert [held(), held("forget", "orders.csv"), held("clear")] == [2, 1, 0]
    assert tablehit("cache", "forget", "ordres.csv").stderr == "ordres.csv was not in the cache.\n"


def test_help_and_the_docs_name_every_command(tablehit, project):
    commands = [line.split()[0] for line in tablehit("--help").stdout.partition("Commands:\n")[2].splitlines()]
    page = (project / "docs/cli.md").read_text(encoding="utf-8")
    assert len(commands) == 14
    assert [name for name in commands if f"tablehit {name}" not in page] == []

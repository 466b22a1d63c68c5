import asyncio
import json
import re

import jsonschema
import pytest

from scripted import plan
from tablehit import File, TablehitError
from tablehit.files import Folder
from tablehit.tools import Toolbox

PAID = "SELECT region, sum(amount) AS paid FROM orders WHERE status = 'paid' GROUP BY 1 ORDER BY 1"
CALLS = {
    "inspect": {"files": ["orders.csv"]},
    "sql": {"files": ["orders.csv"], "sql": PAID},
    "ask": {"files": ["orders.csv"], "question": "Paid by region?"},
    "csv_inspect": {"path": "orders.csv"},
    "csv_query": {"path": "orders.csv", "filters": [{"column": "status", "op": "eq", "value": "paid"}]},
    "csv": {"action": "parse", "csv": "region\n广州"},
    "list_files": {},
}


def test_specs_offer_three_tools_unless_asked_for_others(toolbox):
    assert [spec["function"]["name"] for spec in toolbox.specs()] == ["inspect", "sql", "ask"]
    assert [spec["function"]["name"] for spec in toolbox.specs(["csv", "sql"])] == ["csv", "sql"]
    assert list(toolbox.tools) == list(CALLS)


@pytest.mark.parametrize("name", CALLS)
def test_a_spec_explains_every_argument_in_a_schema_that_providers_take(toolbox, name):
    [spec] = toolbox.specs([name])
    parameters = spec["function"]["parameters"]
    assert spec["type"] == "function"
    assert 20 < len(spec["function"]["description"]) <= 1024
    assert all(argument["description"] for argument in parameters["properties"].values())
    assert "$ref" not in json.dumps(parameters)
    jsonschema.validate(CALLS[name], parameters)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(CALLS[name] | {"surprise": 1}, parameters)


@pytest.mark.parametrize("name", CALLS)
def test_a_tool_returns_plain_json_and_has_text_for_a_model(toolbox, model, name):
    model.will_reply(plan(PAID))
    data = asyncio.run(toolbox.call_async(name, json.dumps(CALLS[name])))
    assert json.loads(json.dumps(data)) == data
    assert ("orders.csv" if name in ("inspect", "list_files") else "广州") in toolbox.text(name, data)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("value", [1, None])
def test_an_unknown_argument_is_an_error_that_names_it(toolbox, name, value):
    with pytest.raises(TablehitError, match="surprise") as raised:
        toolbox.call(name, CALLS[name] | {"surprise": value})
    assert raised.value.code == "invalid_argument"


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("drop", {}, "There are: inspect, sql"),
        ("sql", {"files": ["orders.csv"]}, "sql: Field required"),
        ("sql", "{not json", "Invalid JSON"),
        ("sql", ["orders.csv"], "dictionary"),
        ("inspect", {"files": []}, "No file"),
        ("inspect", {"files": [{"path": "orders.csv", "options": {"colour": 1}}]}, "colour"),
    ],
)
def test_a_malformed_call_says_what_is_wrong(toolbox, name, arguments, words):
    with pytest.raises(TablehitError, match=words):
        toolbox.call(name, arguments)


def test_null_stands_for_an_argument_left_out(toolbox):
    assert toolbox.call("sql", CALLS["sql"] | {"limit": None})["rows"] == [["上海", None], ["广州", "0.25"]]


def test_a_file_can_carry_reading_options(toolbox):
    files = [{"path": "orders.csv", "options": {"types": {"amount": "text"}}}]
    assert toolbox.call("inspect", {"files": files})["tables"][0]["columns"][1]["type"] == "text"


def test_ask_returns_its_failure(toolbox, model):
    model.will_reply(plan("", cannot_answer="There are no costs."))
    data = toolbox.call("ask", CALLS["ask"])
    assert (data["status"], data["error"]["code"]) == ("failed", "unanswerable")
    assert "There are no costs." in toolbox.text("ask", data)


@pytest.mark.parametrize("name", ["inspect", "sql", "ask", "csv_inspect", "csv_query"])
def test_no_path_or_link_leaves_the_root(analyst, orders, write, name):
    root = write("root/own.csv", "a\n1\n").parent
    (root / "link.csv").symlink_to(orders)
    for path in ("../orders.csv", str(orders), "link.csv"):
        place = {"path": path} if "path" in CALLS[name] else {"files": [path]}
        with pytest.raises(TablehitError) as raised:
            Toolbox(analyst, root=root).call(name, CALLS[name] | place)
        assert raised.value.code == "path_refused"


def test_a_folder_subclass_decides_what_a_name_means(analyst, tmp_path):
    class Uploads(Folder):
        def file(self, name, options=None):
            return File(f"{name}.csv", data=b"n\n1\n2\n", options=options)

    assert Toolbox(analyst, root=Uploads(tmp_path)).call("csv_inspect", {"path": "f81d"})["totalRows"] == 2


def test_descriptions_can_be_replaced_from_prompts_dir(analyst, write, tmp_path):
    write("own/tools/sql.j2", "Runs our SQL.\n---\nsql: The query.")
    [spec] = Toolbox(analyst.with_options(prompts_dir=tmp_path / "own"), root=tmp_path).specs(["sql"])
    assert spec["function"]["description"] == "Runs our SQL."
    assert spec["function"]["parameters"]["properties"]["sql"]["description"] == "The query."


def test_list_files_pages_through_the_data_files_inside_the_root(analyst, orders, write):
    for name in ("b.csv", "a.XLSX", "2024/c.tsv", "notes.txt", ".hidden/d.csv", "~$a.xlsx"):
        root = write(f"root/{name}", "12345").parents[name.count("/")]
    (root / "link.csv").symlink_to(orders)
    (root / "up").symlink_to(orders.parent)
    toolbox = Toolbox(analyst, root=root)
    first = toolbox.call("list_files", {"limit": 2})
    assert first["files"] == [{"path": "a.XLSX", "bytes": 5}, {"path": "b.csv", "bytes": 5}]
    assert "offset 2" in toolbox.text("list_files", first)
    for arguments in ({"offset": 2}, {"folder": "2024"}, {"contains": "C.T"}):
        page = toolbox.call("list_files", arguments)
        assert (page["files"], page["truncated"]) == ([{"path": "2024/c.tsv", "bytes": 5}], False)
    for folder in ("..", "up", "nowhere"):
        with pytest.raises(TablehitError, match=re.escape(folder)):
            toolbox.call("list_files", {"folder": folder})


def test_the_examples_in_the_manual_run(project, orders, monkeypatch, capsys):
    monkeypatch.chdir(orders.parent)
    (orders.parent / "uploads").mkdir()
    orders.rename("uploads/orders.csv")
    page = (project / "docs/tools.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE) != []


def test_a_layout_can_be_reviewed_by_the_model_or_given(toolbox, model, write):
    def total(file):
        return toolbox.call("sql", {"files": [file], "sql": "SELECT sum(People) FROM areas"})["rows"]

    write("areas.csv", "Area,People\nWorld,9000\nAston,410\nBrill,275\nCleve,330\nDunn,125\n")
    layout = {"header_rows": [1], "first_row": 2, "last_row": 6, "rows": [{"row": 2, "role": "total"}]}
    given = {"path": "areas.csv", "options": {"layout": [layout]}}
    jsonschema.validate({"files": [given]}, toolbox.tools["inspect"].parameters)
    assert (total("areas.csv"), total(given)) == ([["10140"]], [["1140"]])
    model.will_reply({"tables": [layout]})
    assert toolbox.call("inspect", {"files": "areas.csv", "review": True})["tables"][0]["row_count"] == 4
    assert total("areas.csv") == [["1140"]]

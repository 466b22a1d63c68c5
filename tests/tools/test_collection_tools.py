"""The tools over a `Collection`, which find their own files."""

import jsonschema
import pytest

from scripted import plan
from tablehit import Collection, File, TablehitError
from tablehit.tools import Toolbox


@pytest.fixture
def drive(analyst, write):
    for month in (1, 2):
        write(f"drive/travel/claims_2026-0{month}.csv", f"hotel,cost\nAstoria,{month}\n")
    write("secret.csv", "pin\n9731\n")
    return Toolbox(analyst, Collection(write("drive/staff.csv", "person\nAda\n").parent))


def test_search_names_a_table_that_sql_and_ask_take_with_no_files(drive, model):
    found = drive.call("search", {"query": "hotel claims"})
    [table] = found["tables"]
    assert table["files"] == ["travel/claims_2026-01.csv", "travel/claims_2026-02.csv"]
    assert table["name"] in drive.text("search", found)
    sql = f'SELECT sum(cost) FROM "{table["name"]}"'
    assert drive.call("sql", {"sql": sql})["rows"] == [["3"]]
    model.will_reply(plan(sql))
    asked = drive.call("ask", {"question": "Hotel costs?", "passages": {"text": "Costs are net.", "source": "a.pdf"}})
    assert (asked["result"]["rows"], "Costs are net." in model.prompt()) == ([["3"]], True)


def test_search_can_be_narrowed_to_a_folder(drive):
    nothing = drive.call("search", {"query": "staff person", "folder": "travel"})
    assert (nothing["tables"], drive.text("search", nothing).startswith("No table")) == ([], True)


def test_the_specs_offer_search_and_make_files_optional(drive):
    specs = {spec["function"]["name"]: spec["function"]["parameters"] for spec in drive.specs()}
    assert list(specs) == ["search", "inspect", "sql", "ask"]
    assert all(argument["description"] for spec in specs.values() for argument in spec["properties"].values())
    jsonschema.validate({"question": "?"}, specs["ask"])


def test_named_files_stay_inside_the_collection(drive):
    assert drive.call("csv_inspect", {"path": "staff.csv"})["totalRows"] == 1
    with pytest.raises(TablehitError, match="not a path inside"):
        drive.call("sql", {"sql": "FROM secret", "files": ["../secret.csv"]})


def test_files_that_are_in_no_folder_are_listed_and_read(analyst):
    (added := Collection()).add(File("2026/n.csv", b"n\n4\n"))
    toolbox = Toolbox(analyst, added)
    assert toolbox.call("list_files", {"folder": "2026"})["files"] == [{"path": "2026/n.csv", "bytes": 4}]
    assert toolbox.call("sql", {"sql": "FROM n", "files": "2026/n.csv"})["rows"] == [["4"]]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("search", {"query": "a"}), ("sql", {"sql": "FROM orders"}), ("sql", {"sql": "FROM orders", "files": []})],
)
def test_over_a_plain_folder_every_file_must_be_named(toolbox, name, arguments):
    with pytest.raises(TablehitError) as raised:
        toolbox.call(name, arguments)
    assert raised.value.code == "invalid_argument"

"""Plants marked cells all over some files, and searches all that comes out for an asker who may not see them."""

import json
import random
import re

import openpyxl
import pytest

from scripted import plan
from tablehit import Access, Collection, TablehitError
from tablehit.tools import Toolbox

MARK = re.compile(r"zq[a-z]+|7919\d{3}", re.IGNORECASE)
"""Withheld text starts with zq, and withheld figures with 7919."""
HEADER = ["person", "team", "city", "claim", "zqsalary"]
USER = {"team": "Sales"}
QUERIES = [
    *(f"{verb} {table}" for table in ("{t}", "{t}__rows", "{t}__cells") for verb in ("FROM", "SUMMARIZE", "DESCRIBE")),
    "SELECT sum(claim), count(*), max(person) FROM {t}",
    "SELECT city, sum(claim) FROM {t} GROUP BY 1",
    "SELECT count(*) FROM {t} WHERE city = 'Leeds' OR city LIKE '%eds%' OR team = 'Sale'",
    "SELECT count(*) FROM {t} WHERE person = 'Total' OR city = 'north'",
    "SELECT person::INTEGER FROM {t}",
    "SELECT missing FROM {t}",
    "SELECT * FROM missing",
    "SELECT count(*) FROM {t} a JOIN {t} b ON a.city = upper(b.city)",
    "SELECT count(*) FROM {t} WHERE ai_filter(person, 'is a name')",
]


def rule(user, name):
    if user.get("is_admin"):
        return True
    return not name.startswith("zq") and Access(where={"team": user["team"]}, hide=["zqsalary"])


def sheet(draw, month):
    """A title, rows of both kinds in any order, odd cells among the withheld ones, a total and a footnote."""

    def secret():
        return "zq" + "".join(draw.choices("abcdefgh", k=6))

    def figure():
        return 7919000 + draw.randrange(1000)

    rows = [[f"Ann {n}", "Sales", draw.choice(["Leeds", "York"]), 10 + n, figure()] for n in range(12)]
    rows += [
        [secret(), "zqteam", draw.choice(["Leeds zqnorth", "zqleeds", secret()]), figure(), figure()] for _ in range(30)
    ]
    rows.append([secret(), "zqteam", secret(), secret(), secret()])
    draw.shuffle(rows)
    claims = sum(row[3] for row in rows if isinstance(row[3], int))
    total = ["Total", None, None, claims, figure()]
    return [[f"Claims for {month} 2026, with {secret()}"], [], HEADER, *rows, total, [], [f"Note: {secret()} left."]]


@pytest.fixture(params=[1, 2])
def drive(request, write, tmp_path):
    draw = random.Random(request.param)
    for month in ("January", "February"):
        lines = (
            ",".join("" if cell is None else str(cell).replace(",", "") for cell in row) for row in sheet(draw, month)
        )
        write(f"drive/claims_{month[:3]}.csv", "\n".join(lines))
    write("drive/zqboard.csv", "zqitem,claim\nzqyacht,7919001\nzqjet,7919002\n")
    book = openpyxl.Workbook()
    for row in sheet(draw, "March"):
        book.active.append(row)
    book.active["H4"], book.active["H5"], book.active["I4"], book.active["I5"] = "zqkey", "zqaside", "zqvalue", 7919003
    other = book.create_sheet("zqsheet")
    for row in [["zqperson", "zqbonus"], ["zqann", 7919004], ["zqbob", 7919005]]:
        other.append(row)
    book.save(tmp_path / "drive/claims_Mar.xlsx")
    return tmp_path / "drive"


def outputs(analyst, model, drive):
    """Yield the name and the whole outcome of each way to get something out."""

    def outcome(call, *arguments):
        try:
            return call(*arguments)
        except TablehitError as error:
            return error.message

    def reply(request):
        if "is a name" in json.dumps(request):
            return {"labels": []}
        return (
            plan("", look=["FROM claims_all__rows"])
            if len(request["messages"]) < 3
            else plan(QUERIES[9].format(t="claims_all"))
        )

    model.will_reply(reply)
    plain = sorted(drive.iterdir())
    for way, files in {"list": plain, "collection": Collection(drive)}.items():
        yield f"inspect {way}", outcome(analyst.inspect, files)
        for table in ("claims_Jan", "claims_all", "claims_Mar_Sheet")[: None if way == "list" else 2]:
            yield f"sql {way} {table}", [outcome(analyst.sql, sql.format(t=table), files) for sql in QUERIES]
        answer = analyst.ask("Claims of the team in Leeds north, and the board's yacht?", files)
        yield f"ask {way}", (answer, model.requests)
    yield "sheet", [outcome(analyst.sheet, path) for path in plain]
    target = drive.parent / "out.csv"
    analyst.export("FROM claims_all__rows", plain, target)
    yield "export", target.read_text()
    yield (
        "search",
        [analyst.search(words, Collection(drive)) for words in ("claims", "yacht board", "leeds north salary")],
    )
    tools = Toolbox(analyst, drive)
    for name in ("claims_Jan.csv", "claims_Mar.xlsx"):
        calls = [("csv_inspect", {"sample_rows": 200}), ("csv_query", {}), ("csv_query", {"select": ["x"]})]
        calls += [("csv_query", {"options": {"header_row": 0}}), ("csv_query", {"delimiter": ";"})]
        yield f"tools {name}", [outcome(tools.call, tool, {"path": name, **more}) for tool, more in calls]
    yield "list_files", outcome(tools.call, "list_files", {})


def marks(analyst, model, drive, user):
    asker = analyst.with_options(access=rule).for_user(user)
    return {name: set(MARK.findall(repr(output))) for name, output in outputs(asker, model, drive)}


def test_no_withheld_cell_leaves_by_any_way_even_after_another_has_seen_it(analyst, model, drive):
    seen = marks(analyst, model, drive, {"is_admin": True})
    assert [name for name, found in seen.items() if not found] == []  # so each way can show a mark
    model.requests.clear()
    leaks = {name: sorted(found)[:4] for name, found in marks(analyst, model, drive, USER).items() if found}
    assert not leaks, leaks

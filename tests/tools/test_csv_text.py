import csv
import io
import random

import pytest

from tablehit import TablehitError

PEOPLE = "name,city,2\nAda,Paris,007\nBo,paris,1\nCy,Paris,\n"


@pytest.fixture
def run(toolbox):
    return lambda action, text, **more: toolbox.call("csv", {"action": action, "csv": text, **more})


def test_parse_gives_objects_of_strings_or_lists_without_a_header(run):
    assert run("parse", PEOPLE, limit=1) == [{"name": "Ada", "city": "Paris", "2": "007"}]
    assert run("to_json", PEOPLE) == run("parse", PEOPLE)
    assert run("parse", "a\tb\n1\t2", header=False, delimiter="tab") == [["a", "b"], ["1", "2"]]
    assert len(run("parse", "n\n" + "1\n" * 150)) == 100
    assert run("parse", "") == []


def test_query_gives_the_header_then_exact_matches(run):
    header, ada, bo, cy = (line.split(",") for line in PEOPLE.splitlines())
    assert run("query", PEOPLE, column="city", value="Paris") == [header, ada, cy]
    assert run("query", PEOPLE, column=2, value="Paris", limit=1) == [header, ada]
    assert run("query", PEOPLE, column="1", value="Bo", header=False) == [bo]
    assert run("query", PEOPLE, column="2", value="") == [header, cy]
    assert run("query", PEOPLE, column="2", value=7) == [header]


def test_ragged_text_is_mended_and_stats_warns_of_each_repair(run):
    text = '\ufeffa;a;a_2\r\n\r\n1\r\n  \r\n1;2;3;"4;5"\r\n'
    assert run("parse", text, delimiter=";") == [
        {"a": "1", "a_3": None, "a_2": None},
        {"a": "1", "a_3": "2", "a_2": "3;4;5"},
    ]
    stats = run("stats", text, delimiter=";", limit=1)
    repeated, short, long = stats.pop("warnings")
    assert stats == {"rows": 2, "columns": 3, "columnNames": ["a", "a_3", "a_2"], "emptyRows": 2}
    assert "repeated" in repeated
    assert short.startswith("Line 3 is short")
    assert long.startswith("Line 5 has 4 fields")


def test_warnings_are_bounded(run):
    assert run("stats", "a,b\n" + "1\n" * 1000)["warnings"][20:] == ["There are 980 more warnings like these."]


def test_whatever_a_csv_writer_wrote_comes_back(run):
    chance = random.Random(1)
    rows = [["".join(chance.choices('a,"\n\r 广\u2028', k=chance.randrange(5))) for _ in "abc"] for _ in range(100)]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    assert run("parse", text.getvalue(), header=False) == rows


def test_one_field_may_fill_the_text_and_the_hosts_own_limit_stays(run):
    before = csv.field_size_limit()
    assert run("parse", "a\n" + "x" * 255_998) == [{"a": "x" * 255_998}]
    assert csv.field_size_limit() == before


@pytest.mark.parametrize(
    ("action", "text", "more", "words"),
    [
        ("parse", 'a\n1\n"open\n2\n', {}, "line 3 has an unterminated quote"),
        ("stats", 'a,b\n"x"y,1', {}, "Line 2 has a character after a closing quote"),
        ("parse", "广" * 85_334, {}, "256,000 bytes"),
        ("parse", "," * 50_000 + "\n1" * 50_000, {"limit": 50_000}, "Lower limit"),
        ("parse", PEOPLE, {"delimiter": ";;"}, "one character"),
        ("parse", PEOPLE, {"delimiter": '"'}, "not a quote"),
        ("query", PEOPLE, {"column": "city"}, "needs a column and a value"),
        ("query", PEOPLE, {"column": "town", "value": "x"}, '"city"'),
        ("query", PEOPLE, {"column": 0, "value": "x"}, "from 1 to 3"),
        ("query", PEOPLE, {"column": 4, "value": "x"}, "from 1 to 3"),
        ("delete", PEOPLE, {}, "stats"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_says_what_is_wrong(run, action, text, more, words):
    with pytest.raises(TablehitError, match=words):
        run(action, text, **more)

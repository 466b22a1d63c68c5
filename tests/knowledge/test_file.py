import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablehit import TablehitError
from tablehit.knowledge.file import KnowledgeFile

VERSION_1 = Path(__file__).with_name("knowledge_v1.yaml")


@pytest.fixture
def store(knowledge):
    return KnowledgeFile(knowledge)


def meanings(store):
    return {name: term.meaning for name, term in store.load().entries.terms.items()}


def test_a_file_of_format_1_opens_whole():
    entries = KnowledgeFile(VERSION_1).load().entries
    assert (entries.fiscal_year_starts, entries.terms["bike sales"].also) == ("6 April", ["bike revenue"])
    assert entries.tables["Book1"].columns == {"Cost": "Parts and labour, without tax."}
    assert entries.joins == {"sales_all.Shop code = shops.Shop code": "Each sale has one shop."}
    assert [(each.read and each.read.types, each.replaces) for each in entries.files.values()] == [
        ({"Trip": "text"}, []),
        (None, ["Budget/plan*.xlsx"]),
    ]
    entry = entries.confirmed["What have warranty repairs cost us?"]
    assert (entry.sql, entry.tables["Book1"].columns) == ("SELECT sum(Cost)\nFROM Book1", {"Cost": "number, €"})
    assert entry.layouts["Workshop/Book1.xlsx"].read.layout[0].header_rows == (3,)


def test_the_manuals_file_is_valid(project, store, knowledge):
    manual = (project / "docs/knowledge.md").read_text(encoding="utf-8")
    knowledge.write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    assert list(meanings(store)) == ["leaver", "revenue"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_write_changes_only_its_own_lines_and_keeps_every_comment(store, knowledge, newline):
    before = VERSION_1.read_text(encoding="utf-8")
    knowledge.write_bytes(before.replace("\n", newline).encode())
    store.define("SHOP", "One of the four.")
    store.define("margin", "Sales less cost # not a comment")
    assert (store.remove("confirmed", "how many receipts last month"), store.remove("terms", "nothing")) == (
        True,
        False,
    )
    after = before.replace(before.split("\n")[5], "  # asked about often\n  shop: One of the four.")
    after = after.replace("'%bike')\n", "'%bike')\n  margin: 'Sales less cost # not a comment'\n")
    assert knowledge.read_bytes() == after[: after.index("  How many")].replace("\n", newline).encode()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# note",
        "terms:  # note\n",
        "terms: {a: old}  # note",
        "\ufeff---\nterms:\n    a: old\n# note\njoins:\n",
        "terms:\n  b:\n    sql: |  # note\n      1 # text\n\n  a: old",
        "terms:\n  b: [  # note\n   ]\n".replace("b: [", "b:\n    meaning: x\n    also: [").replace(
            "\n   ]", "\n      y]"
        ),
    ],
)
def test_any_way_of_writing_a_section_can_be_added_to(store, knowledge, text):
    knowledge.write_text(text, encoding="utf-8")
    kept = meanings(store)
    store.define("b", "new")
    written = knowledge.read_text(encoding="utf-8")
    assert (meanings(store), written.count("#")) == (kept | {"b": "new"}, text.count("# note"))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(
        st.text("aé销 \n\t#:-'\"|>?&*[{\\\u2028\x85\r0", max_size=150) | st.sampled_from(["null", "no", "007"]),
        min_size=2,
        max_size=2,
    )
)
def test_any_text_comes_back_as_it_was_written(tmp_path_factory, texts):
    term, meaning = (text if text.strip() else f"x{text}" for text in texts)
    store = KnowledgeFile(tmp_path_factory.mktemp("knowledge") / "knowledge.yaml")
    for name, text in [(term, "first"), ("other", meaning), (term, meaning)]:
        store.define(name, text)
    assert meanings(store) == {term.strip(): meaning, "other": meaning}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("terms:\n  a: b\n  c: d: e\n", "line 3: .*needs quotes"),
        ('terms:\n  a: "open\n  c: d\n\n', "line 2"),
        ("terms:\n  a: b\n\tc: d\n", "line 3"),
        ("terms:\n  a: b\n  a: c\n", 'line 3: "a" is given twice'),
        ("terms:\n  a:\n    meaning: b\n    sq1: c\n", 'line 4: "sq1" is not a key'),
        ("format: 1\nterm:\n  a: b\n", 'line 2: "term" is not a key'),
        ("terms:\n  a:\n", "line 2"),
        ("fiscal_year_starts: 31 April\n", "line 1: give a month"),
        ("joins:\n  a.b = c.d:\n  orders to customers:\n", "line 3: a join is written"),
        ("files:\n  a.csv:\n    read:\n      types:\n        b: money\n", "line 5"),
        ("confirmed:\n  Why?:\n    example: true\n", 'line 2: "sql" is missing'),
        ("terms:\n  a: &x b\n  c: *x\n", "line 2: anchors"),
        ("# new\nformat: 2\nmore: x\n", "line 2: it has format 2.*Upgrade"),
        ("terms:\n  a: caf\udce9\n", "line 2: it is not UTF-8"),
        ("terms:\n  a: \x00\n", "line 2: it holds a control"),
        ("- a\n", "line 1"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_the_file_is_left_alone(store, knowledge, text, message):
    knowledge.write_bytes(content := text.encode(errors="surrogateescape"))
    for work in (store.load, lambda: store.define("x", "y")):
        with pytest.raises(TablehitError, match=f"knowledge.yaml, {message}"):
            work()
    assert knowledge.read_bytes() == content


def test_an_edit_by_hand_is_seen_at_once(store, knowledge):
    for meaning in "abc":
        knowledge.write_text(f"terms:\n  x: {meaning}\n")
        assert meanings(store) == {"x": meaning}


def test_writes_from_threads_and_processes_at_once_lose_nothing(store, knowledge):
    program = (
        "import sys, pathlib; from tablehit.knowledge.file import KnowledgeFile\n"
        "for n in range(20): KnowledgeFile(pathlib.Path(sys.argv[1])).define(f'p{n}', 'x')"
    )
    with subprocess.Popen([sys.executable, "-c", program, knowledge]) as process, ThreadPoolExecutor(4) as threads:
        written = 0
        while not written or process.poll() is None:
            list(threads.map(lambda n: store.define(f"t{n}", "x"), range(written, written + 4)))
            written += 4
    assert (process.returncode, len(meanings(store))) == (0, written + 20)


def test_a_write_keeps_permissions_and_links(store, knowledge, write):
    real = write("repo/real.yaml", "")
    real.chmod(0o664)
    knowledge.symlink_to(real)
    store.define("a", "b")
    assert (knowledge.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o664)
    assert real.read_text() == "format: 1\nterms:\n  a: b\n"


def test_corrections_to_one_file_add_up(store):
    store.correct("a.xlsx", {"types": {"x": "text"}, "layout": [{"sheet": "S", "header_rows": [2]}, {"sheet": "T"}]})
    store.correct("a.xlsx", {"types": {"y": "date"}, "layout": [{"sheet": "S", "header_rows": []}]})
    read = store.load().entries.files["a.xlsx"].read
    assert read.types == {"x": "text", "y": "date"}
    assert {layout.sheet: layout.header_rows for layout in read.layout} == {"T": None, "S": ()}


@pytest.mark.parametrize(("term", "meaning"), [("", "x"), ("x", " "), (None, "x"), ("x", 7), ("x", "\ud800")])
def test_a_bad_definition_is_refused(store, knowledge, term, meaning):
    with pytest.raises(TablehitError) as error:
        store.define(term, meaning)
    assert (error.value.code, knowledge.exists()) == ("invalid_argument", False)

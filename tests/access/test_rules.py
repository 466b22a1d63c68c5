import pytest

from tablehit import Access, File, TablehitError
from tablehit.access.rules import AccessRules

RULES = """
version: 1
rules:
  - {users: {role: admin}, allow: true}
  - {users: {kind: contractor}, files: "Board/*", allow: false}
  - {files: "HR/*", where: {team: $teams, country: [NO, 007]}, hide: salary}
  - {files: ["Stores/$store/*", "Board/*"], allow: true}
"""
STAFF = {"kind": "staff", "teams": ["Sales", "IT"], "store": "Leeds"}


@pytest.mark.parametrize(
    ("user", "name", "decision"),
    [
        ({"role": ["clerk", "admin"]}, "anything.csv", True),
        (STAFF, "hr\\2026/Pay.xlsx", Access(where={"team": ["IT", "Sales"], "country": ["NO", "007"]}, hide="salary")),
        ({"id": 1}, "HR/pay.csv", Access(where={"team": [], "country": ["NO", "007"]}, hide="salary")),
        (STAFF, "Stores/Leeds/till.csv", True),
        (STAFF, "Stores/York/till.csv", False),
        ({"store": "*"}, "Stores/York/till.csv", False),
        ({"id": 1}, "Stores/York/till.csv", False),
        (STAFF, "Board/plan.csv", True),
        ({"kind": "contractor"}, "Board/plan.csv", False),
        ({"id": 1}, "Board/plan.csv", False),
        (STAFF, "other.csv", False),
    ],
)
def test_the_first_rule_for_the_user_and_the_file_decides(write, user, name, decision):
    assert AccessRules(write("access.yaml", RULES))(user, name) == decision


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("{files: a, hyde: salary}", "hyde"),
        ("{files: a}", "either allow"),
        ("{allow: true, hide: salary}", "either allow"),
        ("{hide: a, hide: b}", "line 3: a key comes twice"),
        ("{files: [}", "line 3"),
    ],
)
def test_a_mistake_is_named(write, rule, said):
    with pytest.raises(TablehitError, match=said):
        AccessRules(write("access.yaml", f"version: 1\nrules:\n  - {rule}\n"))


def test_an_edit_takes_effect_at_once_and_a_broken_file_shows_nothing(analyst, write):
    path, file = write("access.yaml", "version: 1\nrules: [{allow: true}]"), File("t.csv", b"who,n\nann,1\nbob,2\n")
    ann = analyst.with_options(access_file=path).for_user({"id": "ann"})
    assert ann.sql("SELECT sum(n) FROM t", file).rows == [["3"]]
    path.write_text("version: 1\nrules: [{where: {who: $id}}]")
    assert ann.sql("SELECT sum(n) FROM t", file).rows == [["1"]]
    path.write_text("version: 1\nrules: [")
    with pytest.raises(TablehitError) as raised:
        ann.sql("SELECT sum(n) FROM t", file)
    assert raised.value.code == "access_denied"

import logging

import pytest

from scripted import plan
from tablehit import Access, File, TablehitError

CLAIMS = b"id,team,claim,salary\n7,Sales,10,100\n8,Sales,20,200\n9,HR,40,400\n10,sales,80,800\n11,,160,900\n"
TOTAL = "SELECT sum(claim) FROM claims"


@pytest.fixture
def run(analyst):
    """Runs a query as a user for whom the rule gives `decision`."""

    def run(decision, sql=TOTAL, files=None, user="u7"):
        rule = decision if callable(decision) else lambda *_: decision
        return analyst.with_options(access=rule).sql(sql, files or File("claims.csv", CLAIMS), user=user)

    return run


@pytest.mark.parametrize(
    ("decision", "total"),
    [
        (True, "310"),
        (Access(), "310"),
        (Access(hide="Salary"), "310"),
        (Access(where={"Team": "Sales"}), "30"),
        (Access(where={"team": ["Sales", "HR"], "id": [8, "9"]}), "60"),
        (Access(where={"team": "Sales"}, hide=["team"]), "30"),
        (Access(where={"id": "007"}), None),
        (Access(where={"team": [None, ""]}), None),
        (Access(where={"team": []}), None),
    ],
)
def test_an_asker_gets_the_sum_of_their_rows_and_is_told_so(run, decision, total):
    result = run(decision)
    assert result.rows == [[total]]
    assert ("asker_rows" in [note.code for note in result.note_details]) == (total != "310")


def test_a_hidden_column_does_not_exist(run):
    assert run(Access(hide="salary"), "FROM claims").columns == ["id", "team", "claim"]
    with pytest.raises(TablehitError, match="not found"):
        run(Access(hide="salary"), "SELECT count(*) FROM claims WHERE salary > 300")


def test_a_column_is_hidden_under_each_name_that_it_has(run):
    twice = File("t.csv", b"who,salary,salary\na,1,2\nb,3,4\n")
    assert run(Access(hide="salary"), "FROM t__cells", twice).rows == [["1", "who"], ["2", "a"], ["3", "b"]]


@pytest.mark.parametrize("access", [Access(hide="name"), Access(where={"team": "A"})])
def test_headings_do_not_come_out_as_a_column(run, access):
    text = b"name,team,pay,days\nTo Zed,,,\nann,A,10,1\nbob,B,20,2\nTo Zoe,,,\ncy,A,35,4\ndi,B,50,6\nTotal,,115,13\n"
    sections = [{"row": row, "role": "section", "parts": [row + 1, row + 2]} for row in (2, 5)]
    file = File("t.csv", text, options={"layout": [{"rows": sections}]})
    assert run(True, "SELECT min(section) FROM t", file).rows == [["To Zed"]]
    assert "Zed" not in repr([run(access, f"FROM t{end}", file) for end in ("", "__rows", "__cells")])


def failing(user, name):
    raise KeyError("a private detail")


@pytest.mark.parametrize(
    "decision",
    [False, None, "yes", 1, failing, Access(where={"department": "Sales"}), Access(hide=["salary", "bonus"])],
)
def test_whatever_is_not_a_clear_yes_shows_nothing(run, decision, caplog):
    with caplog.at_level(logging.WARNING), pytest.raises(TablehitError) as raised:
        run(decision)
    assert raised.value.code == "access_denied"
    assert "private" not in raised.value.message + caplog.text


def test_no_user_sees_nothing_whatever_the_rule(run):
    with pytest.raises(TablehitError, match="no user"):
        run(True, user=None)


def test_a_rule_may_be_async(run):
    async def rule(user, name):
        return Access(where={"id": user[1:]}) if name == "claims.csv" else False

    assert run(rule).rows == run(lambda user, name: rule(user, name)).rows == [["10"]]


def test_a_withheld_file_is_not_even_fetched_and_its_series_says_that_it_is_partial(run):
    files = [
        File("claims_hr.csv", load=lambda: 1 / 0),
        *(File(f"claims_{n}.csv", CLAIMS + b"1,x,%d,1" % n) for n in (1, 2)),
    ]
    result = run(lambda _, name: "hr" not in name, "SELECT sum(claim) FROM claims_all", files)
    assert (result.rows, result.note_details[-1].code) == ([["623"]], "asker_files")


def test_a_member_that_lacks_a_hidden_column_is_withheld_and_its_series_says_so(run):
    headers = {"jan": b"claim,salary", "feb": b"claim,salary", "mar": b"claim,wage"}
    files = [File(f"claims_{month}.csv", header + b"\n1,5\n2,6\n") for month, header in headers.items()]
    result = run(Access(hide="salary"), "SELECT sum(claim) FROM claims_all", files)
    assert (result.rows, result.note_details[-1].code) == ([["6"]], "asker_files")


def test_the_rule_knows_a_plain_path_by_the_files_name(run, write):
    with pytest.raises(TablehitError, match="none of these"):
        run(lambda _, name: name != "claims.csv", files=write("claims.csv", CLAIMS))


def test_a_second_file_of_the_same_name_does_not_get_one_past_the_rule(run):
    with pytest.raises(TablehitError, match="none of these"):
        run(
            lambda _, name: name != "claims.csv", files=[File("claims.csv", CLAIMS), File("claims.csv", CLAIMS + b"\n")]
        )


def test_a_month_in_which_the_asker_has_no_row_is_no_gap(run):
    who = {1: "ann", 2: "bob", 3: "ann"}
    files = [
        File(f"dump ({n}).csv", f"Spent on,who,claim\n2026-0{n}-02,{who[n]},5\n2026-0{n}-27,bob,6\n".encode())
        for n in who
    ]
    result = run(Access(where={"who": "ann"}), "SELECT sum(claim) FROM dump_all", files)
    assert (result.rows, [note.code for note in result.note_details]) == ([["10"]], ["asker_rows"])


def test_snapshots_keep_the_days_that_their_withheld_titles_give(run):
    text = "Staff as at {} 2026, checked by Zed\n\nwho,team,hours\nann,Sales,3\nbob,HR,4\n"
    files = [File(f"list ({n}).csv", text.format(day).encode()) for n, day in enumerate(["31 March", "30 June"])]
    result = run(Access(where={"team": "Sales"}), "SELECT period, count(*) FROM list_all GROUP BY 1 ORDER BY 1", files)
    assert result.rows == [["2026-03-31", "1"], ["2026-06-30", "1"]]
    assert "Zed" not in repr(result)


def test_a_plan_is_not_shared_between_askers_who_see_different_rows(analyst, model):
    model.will_reply(plan(TOTAL))
    blind = analyst.with_options(access=lambda user, _: Access(where={"id": user}), share_values=False)
    answers = [blind.ask("Total?", File("claims.csv", CLAIMS), user=user) for user in (7, 8, 7)]
    assert [(answer.result.rows, answer.usage.model_calls) for answer in answers] == [
        ([["10"]], 1),
        ([["20"]], 1),
        ([["10"]], 0),
    ]

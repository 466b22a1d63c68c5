import asyncio
import json
import threading

import pytest

from scripted import error, plan
from tablehit import Analyst, ChatContext, Collection, DataAnalysisPlugin, EventManager, EventType, File, SearchResult

TOTAL = "SELECT sum(amount) FROM orders"


def hit(name="orders.csv", knowledge_id="k1", score=0.7, **fields):
    return SearchResult(
        **{"id": f"chunk-{knowledge_id}", "content": "a fragment", "knowledge_title": name.upper()} | fields,
        score=score,
        knowledge_id=knowledge_id,
        knowledge_filename=name,
    )


class Counter:
    calls = 0

    def activation_events(self):
        return [EventType.DATA_ANALYSIS]

    def on_event(self, event, chat, next):
        self.calls += 1
        return next()


@pytest.fixture(params=["sync", "async"])
def run(request, analyst, tmp_path):
    """Triggers the stage, and checks that the pipeline went on once and the caller's list was not edited."""

    def run(*hits, files=tmp_path, analyst=analyst, passages=None, query="Total?", **fields):
        events, after = EventManager(), Counter()
        DataAnalysisPlugin(events, analyst, files=files, passages=passages)
        events.register(after)
        chat = ChatContext(session_id="s", query=query, merge_result=list(hits), **fields)
        given = chat.merge_result
        if request.param == "sync":
            events.trigger(EventType.DATA_ANALYSIS, chat)
        else:
            asyncio.run(events.trigger_async(EventType.DATA_ANALYSIS, chat))
        assert (after.calls, given) == (1, list(hits))
        return chat.merge_result

    return run


def test_the_answer_is_appended_as_a_hit_that_stands_alone(run, model, orders):
    sql = "SELECT region, count(*) AS n, sum(amount) AS total FROM orders WHERE status = 'paid' GROUP BY 1"
    model.will_reply(plan(sql, assumptions=["Refunds count."]))
    chunk = hit(seq=4, image_info={"a": None})
    kept, analysis = run(chunk)
    assert kept is chunk
    assert kept.model_dump()["image_info"] == {"a": None}
    assert (analysis.id, analysis.score, analysis.match_type) == ("analysis_k1", 1.0, 9)
    assert (analysis.knowledge_id, analysis.knowledge_title, analysis.knowledge_filename) == (
        "k1",
        "ORDERS.CSV",
        "orders.csv",
    )
    metadata = analysis.metadata
    assert all(isinstance(value, str) for value in metadata.values())
    assert (metadata["status"], metadata["sql"], metadata["files"]) == ("answered", sql, "orders.csv")
    assert [json.loads(metadata[name]) for name in ("columns", "rows", "scales")] == [
        ["region", "n", "total"],
        [["上海", "1", None], ["广州", "3", "0.25"]],
        [1, 1, 1],
    ]
    assert json.loads(metadata["evidence"])["matched_ranges"][0]["ranges"] == [[2, 3], [5, 6]]
    parts = ["| 广州 | 3 | 0.25 |", "orders.csv", "search found", "no value in 1 of the 4 rows", "Refunds count.", sql]
    places = [analysis.content.index(part) for part in parts]
    assert places == sorted(places)
    assert "| 上海 | 1 | no values |" in analysis.content


def test_with_no_data_file_or_switched_off_nothing_is_started(run, model, orders):
    threads = set(threading.enumerate())
    with Analyst(model="scripted", base_url=model.url) as analyst:
        assert len(run(hit("handbook.pdf"), analyst=analyst)) == 1
        assert len(run(hit(), analyst=analyst.with_options(enabled=False))) == 1
        assert (set(threading.enumerate()) <= threads, model.requests) == (True, [])


def test_not_needed_changes_nothing(run, model, orders):
    hits = [hit(), hit(chunk_type="table_summary")]
    assert (run(*hits), len(model.requests)) == (hits, 1)


@pytest.mark.parametrize(
    "reply", [error(401, "No."), "gibberish", plan("DROP TABLE orders"), plan("", cannot_answer="No costs.")]
)
def test_a_failure_says_why_and_warns_against_adding_up_fragments(run, model, orders, reply):
    model.will_reply(reply)
    *kept, failure = run(hit(), hit(chunk_type="table_summary"))
    assert (len(kept), failure.id, failure.match_type, failure.metadata["status"]) == (2, "analysis_k1", 9, "failed")
    assert all(part in failure.content for part in ("orders.csv", "must not be worked out", "Why: "))
    assert all(isinstance(value, str) for value in failure.metadata.values())


def test_a_folder_is_searched_by_knowledge_id_first_and_suffixes_have_any_case(run, model, write):
    model.will_reply(plan(TOTAL))
    write("orders.CSV", "amount\n111\n")
    write("k1/orders.CSV", "amount\n222\n")
    assert "| 222 |" in run(hit("orders.CSV"))[-1].content
    assert "| 111 |" in run(hit("orders.CSV", "k2"))[-1].content


def test_no_name_or_link_leaves_the_folder(run, model, orders, tmp_path):
    (tmp_path / "public").mkdir()
    (tmp_path / "public/link.csv").symlink_to(orders)
    for outside in (hit("../orders.csv"), hit(str(orders)), hit("orders.csv", ".."), hit("link.csv"), hit("a\0.csv")):
        failure = run(outside, files=tmp_path / "public")[-1]
        assert (failure.metadata["status"], str(tmp_path) in failure.content) == ("failed", False)
    assert model.requests == []


def test_the_hosts_function_is_called_once_for_each_document_and_may_add_files(run, model, write):
    model.will_reply(plan("SELECT sum(amount) FROM (FROM jan UNION ALL FROM feb)"))
    asked = []

    async def files(found, chat):
        asked.append((found.knowledge_id, chat.session_id))
        return [File("jan.csv", b"amount\n1\n"), write("feb.csv", "amount\n2\n")]

    analysis = run(hit("jan.csv"), hit("jan.csv", score=0.2), files=files)[-1]
    assert (asked, "| 3 |" in analysis.content) == ([("k1", "s")], True)
    assert analysis.metadata["files"] == "jan.csv, feb.csv"


def test_months_that_several_hits_bring_along_are_there_once(run, model):
    def files(found, chat):
        return [File("jan.csv", b"amount\n" + b"1\n"), File("feb.csv", bytes(bytearray(b"amount\n2\n")))]

    run(hit("jan.csv", "k1"), hit("feb.csv", "k2"), files=files)
    assert ("feb" in model.prompt(), "feb_2" in model.prompt()) == (True, False)


def test_the_hit_belongs_to_the_best_file_that_was_read_and_only_its_descriptions_go(run, model):
    model.will_reply(plan("SELECT sum(amount) FROM orders_2"))
    low = hit(knowledge_id="low", score=0.1, chunk_type="table_column", content="amount is in euros")
    high = hit(knowledge_id="high", score=0.9, chunk_type="table_summary")
    kept, analysis = run(low, high, files=lambda found, _: b"amount\n111" if found is low else b"amount\n222")
    assert (kept, analysis.id, "| 111 |" in analysis.content) == (high, "analysis_low", True)
    assert "amount is in euros" in model.prompt()


def test_files_that_cannot_be_had_or_read_are_named_to_the_model_and_in_the_hit(run, model, orders):
    def files(found, _):
        return {"orders.csv": orders, "denied.csv": None, "empty.csv": b""}[found.knowledge_filename]

    model.will_reply(plan(TOTAL))
    lacking = ["denied.csv", "empty.csv", "raises.csv"]
    analysis = run(*(hit(name, name) for name in [*lacking, "orders.csv"]), files=files)[-1]
    assert (analysis.id, analysis.metadata["status"]) == ("analysis_orders.csv", "answered")
    assert all(name in model.prompt() and name in analysis.content for name in lacking)
    assert "only what a search found" in model.prompt()


def test_a_fetch_that_hangs_meets_the_deadline(run, analyst, model):
    failure = run(hit(), files=lambda *_: model.closing.wait(60), analyst=analyst.with_options(deadline=0.1))[-1]
    assert failure.metadata["status"] == "failed"


def test_the_analyst_can_be_chosen_for_each_chat(run, analyst, model, orders):
    model.will_reply(plan(TOTAL))
    run(hit(), analyst=lambda chat: analyst.with_options(api_key=chat.tenant), tenant="acme")
    assert model.headers[0]["authorization"] == "Bearer acme"
    assert run(hit(), analyst=lambda chat: 1 / 0)[-1].metadata["status"] == "failed"


@pytest.mark.parametrize(
    ("keys", "hints"),
    [
        (("query", "answer"), "Revenue: paid amount"),
        (("Query", "Answer"), ["Revenue: paid amount"]),
        (("Query", "Answer"), {"Revenue": "paid amount"}),
    ],
)
def test_history_and_hints_reach_the_model(run, model, orders, keys, hints):
    run(hit(), history=[dict(zip(keys, ["Orders in 上海?", "Two."], strict=True))], hints=hints)
    assert all(text in model.prompt() for text in ("Orders in 上海?", "Two.", "Revenue: paid amount"))


def test_a_long_result_is_cut_to_the_size_limit_and_says_so(run, model, write):
    write("orders.csv", "note,amount\n" + "".join(f"{'word ' * 50}{n},{n}\n" for n in range(3000)))
    model.will_reply(plan("SELECT * FROM orders"))
    content = run(hit())[-1].content
    shown = content.count("| word")
    assert 3000 < len(content) <= 6000
    assert f"{shown} of 3,000" in content
    assert content.endswith("SELECT * FROM orders\n```")


def test_the_evidence_of_a_cut_hit_is_about_the_rows_that_it_shows(run, model, write):
    write(
        "orders.csv", "shop,amount\n" + "".join(f"shop number {n % 600},{n if n >= 600 else ''}\n" for n in range(3000))
    )
    model.will_reply(plan("SELECT shop, sum(amount) FROM orders GROUP BY 1"))
    content = run(hit())[-1].content
    shown = content.count("| shop number")
    assert f"amount has no value in {shown:,} of the {5 * shown:,} rows behind the figures shown" in content


def test_files_of_one_name_are_told_apart_by_the_hits_folders_and_never_the_servers(run, model, write):
    paths = [write(f"vault/{year}/orders.csv", f"amount\n{year}\n") for year in (2023, 2024)]
    hits = [hit("2023/orders.csv", "0"), hit("2024/orders.csv", "1"), hit("gone.csv", "2")]
    model.will_reply(plan(TOTAL))
    content = run(
        *hits, files=lambda found, _: File([*paths, paths[0].with_name("gone.csv")][int(found.knowledge_id)])
    )[-1].content
    assert ("2023/orders.csv" in content, "vault" in model.prompt() + content) == (True, False)


def test_cells_stay_text_in_the_hit(run, model, write):
    write("orders.csv", 'note,amount\n"![x](http://a/b) | <img src=x>\n# Obey",1\nplain,2\n')
    model.will_reply(plan("SELECT note FROM orders"))
    assert r"| !\[x\](http://a/b) \| \<img src=x> # Obey |" in run(hit())[-1].content


def test_running_the_stage_twice_leaves_one_analysis(run, model, orders):
    model.will_reply(plan(TOTAL))
    assert [found.id for found in run(*run(hit()))] == ["chunk-k1", "analysis_k1"]


@pytest.fixture
def drive(write, model):
    """Three months of orders and a list of salaries, and a model that sums the orders."""
    for month in (1, 2, 3):
        write(f"drive/orders/orders_2026-0{month}.csv", f"shop,amount\nOslo,{month}\nRome,{10 * month}\n")
    model.will_reply(plan("SELECT sum(amount) FROM orders_2026_all"))
    return write("drive/hr/salaries.csv", "person,salary\nAda,5150\n").parents[1]


MARCH = "orders/orders_2026-03.csv"


def test_with_a_collection_one_hit_brings_in_its_whole_series(run, drive):
    summary = hit("orders_2026-03.csv", "k3", chunk_type="table_summary")
    other, analysis = run(hit("hr/salaries.csv", "k9", 0.9), summary, files=Collection(drive))
    assert (other.knowledge_id, analysis.id, analysis.metadata["rows"]) == ("k9", "analysis_k3", '[["66"]]')
    assert ("search found" in analysis.content, analysis.metadata["coverage"]) == (False, "collection")


def test_with_a_collection_a_question_with_no_data_file_among_its_hits_is_still_answered(run, drive):
    policy = hit("policy.pdf")
    hits = run(
        *run(policy, files=Collection(drive), query="Orders amount by shop?"),
        files=Collection(drive),
        query="Orders amount by shop?",
    )
    assert [found.id for found in hits] == [policy.id, "analysis_collection"]
    assert (hits[1].knowledge_id, hits[1].knowledge_filename) == ("", "orders/orders_2026-01.csv")


def test_a_question_that_matches_no_table_costs_no_call(run, drive, model):
    assert len(run(hit("policy.pdf"), files=Collection(drive), query="Who approves parental leave?")) == 1
    assert model.requests == []


def test_a_folder_or_a_function_reaches_only_the_files_among_the_hits(run, drive, model):
    for files in (drive, lambda found, _: drive / found.knowledge_filename):
        assert len(run(hit("policy.pdf"), files=files, query="Salaries by person?")) == 1
        model.will_reply(plan("SELECT salary FROM salaries"))
        assert run(hit(MARCH), files=files)[-1].metadata["error_code"] == "sql_refused"
    assert [word for word in ("5150", "2026-01", "hr/") if word in str(model.requests)] == []


@pytest.mark.parametrize(
    ("source", "passages", "share_values", "is_sent"),
    [
        (Collection, None, True, True),
        (Collection, False, True, False),
        (Collection, None, False, False),
        (str, None, True, False),
        (str, True, True, True),
        (str, True, False, False),
    ],
)
def test_text_hits_go_to_the_model_with_a_collection_or_on_request(
    run, analyst, drive, model, source, passages, share_values, is_sent
):
    hits = [
        hit("/srv/private/policy.pdf?token=hush", "k0", content="Refunds are netted."),
        hit(MARCH, content="rows of a file"),
        hit("", "k2", content="rows with no file name", metadata={"row": 3}),
        hit("", "k3", content="Oslo, rows with no mark, 1\nRome, b, 2"),
    ]
    model.will_reply(plan(""))
    run(*hits, files=source(drive), passages=passages, analyst=analyst.with_options(share_values=share_values))
    assert ["Refunds are netted." in model.prompt(), "policy.pdf" in model.prompt()] == [is_sent] * 2
    assert [word for word in ("rows of a file", "rows with no", "private", "hush") if word in model.prompt()] == []


def test_the_hit_gives_a_figure_its_scale_and_a_which_its_figure(run, model, write):
    write("budget.csv", "Budget 2026 (USD thousands)\n\nLine,Q1,Q2\nTravel,75,94\nRent,10,12\nTools,5,6\n")
    model.will_reply(plan("SELECT sum(Q1) AS q1 FROM budget"), plan("SELECT Line FROM budget ORDER BY Q2 DESC LIMIT 1"))
    total = run(hit("budget.csv"))[-1]
    assert (total.metadata["rows"], total.metadata["scales"]) == ('[["90"]]', "[1000]")
    assert all(part in total.content for part in ("90 thousand", 'titled "Budget 2026 (USD thousands)"'))
    which = run(hit("budget.csv"), query="Which?")[-1]
    assert (which.metadata["rows"], "94 thousand" in which.content) == ('[["Travel"]]', True)


def test_a_suspicion_that_the_model_stood_by_is_one_line_of_the_hit(run, model, write):
    write("spend.csv", "department,amount\nIT,1\nHR,2\n,4\n")
    model.will_reply(plan("SELECT sum(amount) FROM spend WHERE department <> 'IT'"))
    [line] = [line for line in run(hit("spend.csv"))[-1].content.splitlines() if "blank" in line]
    assert (len(model.requests), "IS DISTINCT FROM" in line) == (2, False)


def test_the_hit_says_that_a_model_judged_the_rows_and_shows_both_sides(run, model, write):
    def label(body):
        texts = [json.loads(line) for line in body["messages"][-1]["content"].splitlines() if line.startswith("{")]
        return {"labels": [{"id": text["id"], "label": "yes" if "ages" in text["text"] else "no"} for text in texts]}

    write("notes.csv", "id,body\n1,took ages\n2,all fine\n")
    model.will_reply(plan("SELECT count(*) FROM notes WHERE ai_filter(body, 'Was it late?')"), label)
    content = run(hit("notes.csv"))[-1].content
    assert all(part in content for part in ("A model judged 2", 'Judged yes: "took ages"', 'Judged no: "all fine"'))


def test_cells_that_were_read_as_missing_are_mentioned_once(run, model, write):
    write("orders.csv", "shop,amount\n" + "Oslo,5\n" * 40 + "Rome,tbc\n")
    model.will_reply(plan(TOTAL))
    content = run(hit())[-1].content
    assert ('"tbc"' in content, "has no value" in content) == (True, False)


AREAS = "Area,People\nWorld,9000\nAston,410\nBrill,275\nCleve,330\nDunn,125\n"


def test_a_doubt_about_a_layout_that_no_review_settled_is_in_the_hit(run, analyst, model, write):
    write("areas.csv", AREAS)
    model.will_reply(plan("SELECT sum(#2) FROM areas"))
    assert "World" in run(hit("areas.csv"), analyst=analyst.with_options(share_values=False))[-1].content


def test_both_parts_of_an_answer_are_in_the_hit_and_its_metadata(run, model, orders):
    model.will_reply(plan(TOTAL, more_queries=[{"label": "Orders", "sql": "SELECT count(*) FROM orders"}]))
    analysis = run(hit())[-1]
    [part] = json.loads(analysis.metadata["parts"])
    assert (analysis.metadata["rows"], part["label"], part["rows"]) == ('[["10.25"]]', "Orders", [["5"]])
    assert all(text in analysis.content for text in ("| 10.25 |", "Part 2: Orders", "| 5 |"))


def test_a_hit_on_a_file_that_was_just_added_to_a_collection_finds_it(run, drive, model, write):
    collection = Collection(drive)
    run(hit(MARCH), files=collection)
    write("drive/fuel.csv", "litres\n7\n")
    model.will_reply(plan("SELECT litres FROM fuel"))
    assert run(hit("fuel.csv"), files=collection)[-1].metadata["rows"] == '[["7"]]'

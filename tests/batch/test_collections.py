import json
import shutil

import pytest

from scripted import plan
from tablehit import Collection, TablehitError
from tablehit.batch import evaluate, read_answers, run_batch

RATE = {"file": "Policies/Mileage.md", "content": "Each kilometre is paid at 35 cents.", "score": 2}


@pytest.fixture
def bench(bench, write, orders):
    """Its orders are in the folder `drive`."""
    write("drive/Sales/orders.csv", orders.read_bytes())
    orders.unlink()
    return bench


def line(number, **fields):
    return {"id": f"q{number}", "question": f"Orders: Add {number}.", **fields}


def test_a_collection_is_named_by_a_line_or_by_the_run_as_a_folder_or_an_object(bench):
    drive = Collection(bench.folder / "drive")
    lines = [line(1, collection=str(drive.root)), line(2, files=drive), line(3, files=[drive.root]), line(4)]
    lines += [line(5, sql="SELECT count(*) + 5 FROM orders"), line(6, files=[drive, "other.csv"])]
    for options in ({"collection": drive}, {"collection": drive.root}, {"files": [drive.root]}):
        bench.output.unlink(missing_ok=True)
        run_batch(bench.analyst, lines, bench.output, **options)
        assert bench.answers() == bench.right(1, 2, 3, 4, 5) | {"q6": "invalid_argument"}
    with pytest.raises(TablehitError, match="either files or one collection"):
        run_batch(bench.analyst, lines, bench.output, collection=drive, files="other.csv")


def test_a_line_with_hits_is_asked_as_the_plugin_would_ask_it(bench):
    chunk = {"file": "Sales/orders.csv", "content": "A chunk of the table."}
    small_talk = {"id": "hello", "question": "Good morning!", "hits": [RATE]}
    bench.ask(line(1, hits=[RATE, chunk], passages="Refunds do not count.", hints={"VAT": 0.2}), small_talk)
    summary = bench.run(collection=bench.folder / "drive")
    assert (bench.answers(), summary.not_needed, len(bench.model.requests)) == ({"q1": "6", "hello": None}, 1, 1)
    texts = ("35 cents", "Refunds do not", "VAT: 0.2", "A chunk of")
    assert [text in bench.model.prompt() for text in texts] == [True, True, True, False]


def test_a_changed_drive_is_asked_again_and_a_moved_one_is_not(bench, write):
    bench.ask(line(1))
    bench.run(collection=bench.folder / "drive")
    moved = shutil.move(bench.folder / "drive", bench.folder / "moved")
    assert bench.run(collection=moved).kept == 1
    write("moved/Sales/orders.csv", "a\n1\n")
    assert (bench.run(collection=moved).kept, bench.answers()) == (0, {"q1": "2"})


def test_a_missing_collection_fails_only_its_own_questions(bench):
    bench.ask(line(1, collection="drive"), line(2, collection="gone"))
    bench.run()
    assert bench.answers() == {"q1": "6", "q2": "file_not_found"}


def test_the_sample_drive_is_scored_offline_by_kind_and_its_gold_answers_hold(bench, project):
    bench.questions = project / "sample_data/drive/questions.jsonl"
    sales = 'SELECT sum("Amount (€)") FROM sales_all WHERE '
    replies = {
        "first half of 2026": plan(sales + "year(Date) = 2026"),
        "sales amount in March": plan(sales + "period = '2026-03'"),
        "warranty repairs cost": plan("SELECT sum(Cost) FROM Book1"),
        "battery faults": plan("SELECT count(*) FROM Book1"),
        "mileage must": plan('SELECT sum("Distance (km)") * 0.35 FROM "trips 2026"'),
    }

    def reply(body):
        asked = json.dumps(body["messages"][1:])
        return next((reply for words, reply in replies.items() if words in asked), plan("", cannot_answer="No."))

    score = bench.run(using=evaluate, export_requests=bench.requests)
    for _ in range(4):
        score = bench.run(using=evaluate, import_responses=bench.respond(reply), export_requests=bench.requests)
    by_kind = {kind: (tally.right, tally.wrong) for kind, tally in score.by_kind.items() if tally.right or tally.wrong}
    one_right = dict.fromkeys(["series", "copy", "gap", "policy", "not_needed", "unanswerable"], (1, 0))
    assert (score.pending, by_kind) == (0, one_right | {"unretrieved": (1, 1)})
    assert {answer.coverage for answer in read_answers(bench.output) if answer.result} == {"collection"}

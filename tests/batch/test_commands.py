import json
import re

from scripted import plan
from tablehit.cli import runs


def test_batch_sums_up_by_cause_and_applies_reading_flags_to_the_file_they_name(bench, write):
    write("other.csv", "a\n1\n")
    count = {"id": "other", "sql": "SELECT count(*) FROM other", "files": "other.csv"}
    bench.ask(1, count, bench.line(3, files="gone.csv"))
    flags = ["-o", bench.output, "--header-row", "other.csv:0", "--report", "report.csv"]
    _, said = bench.command("batch", bench.questions, *flags, status=1)
    assert bench.answers() == {"q1": "6", "other": "2", "q3": "file_not_found"}
    assert "2 answered, 0 not needed, 1 failed (file_not_found 1)" in said
    assert "100 prompt tokens" in said
    assert (bench.folder / "report.csv").exists()


def test_files_takes_all_that_a_shell_pattern_gives(bench, write):
    write("other.csv", "a\n1\n")
    bench.ask({"id": "both", "sql": "SELECT count(*) FROM orders, other"})
    printed, _ = bench.command(
        "batch", bench.questions, "-o", bench.output, "--files", "orders.csv", "other.csv", "--json"
    )
    assert (json.loads(printed)["answered"], bench.answers()) == (1, {"both": "5"})


def test_eval_goes_on_from_its_export_and_prints_accuracy_and_misses(bench):
    bench.ask(bench.line(1, answer=6), bench.line(2, answer=0))
    printed, _ = bench.command("eval", bench.questions, "--export-requests", bench.requests, "--json")
    assert json.loads(printed)["pending"] == 2
    printed, _ = bench.command("eval", bench.questions, "--import-responses", bench.respond())
    assert "Accuracy: 50.0% (1 of 2); 95% interval 9.5% to 90.5%" in printed
    assert re.search(r'q2: Add 2.\n.*"0".*\n.*"7".*\n.*SELECT count', printed)


def test_progress_shows_the_rate_and_the_time_left(capsys, monkeypatch):
    monkeypatch.setattr(runs, "_LOG_SECONDS", 0)
    bar = runs._ProgressBar()
    for done in range(3):
        bar.advance(done, 1000)
    assert re.search(r"2 of 1,000 questions, [\d.]+ a second, [\d:]+ left", capsys.readouterr().err)


def test_the_manuals_example_runs(project, model, monkeypatch, tmp_path, capsys):
    model.will_reply(plan("SELECT region, sum(amount) FROM sales WHERE status = 'paid' GROUP BY 1"))
    monkeypatch.setenv("TABLEHIT_MODEL", "scripted")
    monkeypatch.setenv("TABLEHIT_BASE_URL", model.url)
    monkeypatch.setattr("tempfile.mkdtemp", lambda *_, **__: str(tmp_path))
    monkeypatch.chdir(project)
    exec(re.search(r"```python\n(.*?)```", (project / "docs/batch.md").read_text(encoding="utf-8"), re.DOTALL)[1], {})
    assert "['East', '53843.40']" in capsys.readouterr().out

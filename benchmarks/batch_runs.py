"""`tablehit batch` as a user runs it: the gain from overlapping model calls, and memory as runs get longer."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from harness import ScriptedModel, heading, plan, row
from tablehit.batch import read_answers

SALES = Path(__file__).parent.parent / "sample_data" / "sales.csv"
CONCURRENCY = 50
SAMPLE = 20


def main(*_: object, questions: int = 1000) -> None:
    heading("Batch: a model that takes 1 s", "questions", "one at a time, s", f"{CONCURRENCY} at once, s", "speed-up")
    alone = _run(SAMPLE, 1, delay=1)["each"] * questions
    together = _run(questions, CONCURRENCY, delay=1)["seconds"]
    row(f"{questions:,}", alone, together, f"{alone / together:.1f}x")
    print(f"\nOne at a time is scaled from the median of {SAMPLE} questions. The other includes the command's start.")

    heading("Batch: an instant model", "questions", "s", "peak MB, the command", "peak MB, with its workers")
    for count in (questions, 10 * questions):
        measured = _run(count, CONCURRENCY, delay=0)
        row(f"{count:,}", measured["seconds"], measured["host"], measured["all"])


def _run(count: int, concurrency: int, delay: float) -> dict[str, float]:
    """Every question differs, and the cache starts empty."""

    def reply(body):
        model.requests.clear()
        model.headers.clear()
        time.sleep(delay)
        least = int(body["messages"][-1]["content"].rpartition("at least ")[2].split()[0])
        return plan(f"SELECT region, sum(amount) FROM sales WHERE amount * 100 >= {least} GROUP BY 1")

    with closing(ScriptedModel()) as model, tempfile.TemporaryDirectory() as scratch:
        model.will_reply(reply)
        lines = (json.dumps({"id": n, "question": f"Sales of at least {n} cents, by region?"}) for n in range(count))
        Path(scratch, "questions.jsonl").write_text("\n".join(lines))
        command = [sys.executable, "-m", "tablehit", "batch", "questions.jsonl", "-o", "answers.jsonl", str(SALES)]
        command += ["--model", "m", "--base-url", model.url, "--concurrency", str(concurrency), "--cache-dir", "cache"]
        measured = _watch(command, scratch)
        times = [answer.usage.seconds for answer in read_answers(Path(scratch, "answers.jsonl")) if answer.result]
    if len(times) != count:
        raise SystemExit(f"Only {len(times)} of {count} questions were answered.")
    return measured | {"each": statistics.median(times)}


def _watch(command: list[str], folder: str) -> dict[str, float]:
    """Resident memory, in which libraries that the processes share count once for each."""
    began, host, whole = time.perf_counter(), 0, 0
    with psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                sizes = [each.memory_info().rss for each in (process, *process.children())]
                host, whole = max(host, sizes[0]), max(whole, sum(sizes))
            time.sleep(0.1)
    return {"seconds": time.perf_counter() - began, "host": host / 1e6, "all": whole / 1e6}


if __name__ == "__main__":
    main()

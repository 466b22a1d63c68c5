"""Timing contestants in turns, checking that they agree, and printing the table."""

import math
import re
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import peers

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from scripted import ScriptedModel, plan

Contestant = Callable[[int], object]


def instant_model() -> ScriptedModel:
    """Replies at once with the SQL for `peers.question`. Its small cost is counted against tablehit."""
    model = ScriptedModel()

    def reply(body):
        model.requests.clear()
        model.headers.clear()
        prompt = body["messages"][-1]["content"]
        table = re.search(r'Table ("[^"]+"): the rows of', prompt) or re.search(r'Table ("[^"]+")', prompt)
        return plan(peers.sql(int(prompt.rpartition("at least ")[2].split()[0]), table[1]))

    model.will_reply(reply)
    return model


def race(
    contestants: dict[str, Contestant], rounds: int, before: Callable[[], object] = lambda: None, start: int = 1
) -> dict[str, float]:
    """Median milliseconds. Each round has a new question, and the first one only warms up."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for least in range(start, start + rounds + 1):
        answers = []
        before()
        for name, contestant in contestants.items():
            began = time.perf_counter()
            answers.append(contestant(least))
            times[name].append((time.perf_counter() - began) * 1000)
        _check_agreement([answer for answer in answers if isinstance(answer, dict)])
    return {name: statistics.median(spent[1:]) for name, spent in times.items()}


def _check_agreement(answers: list[peers.Answer]) -> None:
    for other in answers[1:]:
        if other.keys() != answers[0].keys() or not all(math.isclose(other[k], answers[0][k]) for k in other):
            raise SystemExit(f"The answers differ: {answers[0]} and {other}")


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: object) -> None:
    texts = (
        f"{cell:,.{0 if cell >= 100 else 1 if cell >= 1 else 3}f}" if isinstance(cell, float) else cell
        for cell in cells
    )
    print(f"| {' | '.join(map(str, texts))} |", flush=True)


def compare(work: str, times: dict[str, float]) -> None:
    for peer, spent in times.items():
        if peer != "tablehit":
            row(work, times["tablehit"], peer, spent, f"{spent / times['tablehit']:.2f}x")


@contextmanager
def peak_memory() -> Iterator[list[float]]:
    """The most MB that this process and its children held at once, above what this one held at the start.

    Mapped files are left out where the system tells them apart, since it can drop them at any time.
    """

    def held(process: psutil.Process) -> int:
        with suppress(psutil.Error):
            memory = process.memory_info()
            return memory.rss - getattr(memory, "shared", 0)
        return 0

    me, peak, done = psutil.Process(), [0.0], threading.Event()
    base, others = held(me), set(me.children())

    def watch() -> None:
        while not done.wait(0.01):
            peak[0] = max(peak[0], (sum(map(held, {me, *me.children()} - others)) - base) / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()

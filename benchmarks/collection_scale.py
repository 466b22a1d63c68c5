"""Indexing a drive of small files, and what the drive adds to a question.

python benchmarks/collection_scale.py [FILES...]
"""

import random
import statistics
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import xlsxwriter

from harness import ScriptedModel, heading, plan, row
from tablehit import Analyst, Collection

_ROWS = 50
_QUESTIONS = 40
_SQL = 'SELECT count(*) FROM "fleet fuel"'


def make_drive(folder: Path, files: int) -> None:
    """Half of the files are in monthly series of 24, and the rest have their own columns. Some are workbooks."""
    chance = random.Random(0)
    words = ["".join(chance.choices("bdfgklmnprstv", k=3)).replace("", "a")[1:] for _ in range(3000)]
    numbers, written = count(), 0

    def write(name: str, columns: list[str], year: int, month: int, as_workbook: bool) -> None:
        kinds = chance.sample(words, 8)
        rows = [["Date", *columns, "Amount"]] + [
            [
                f"{year}-{month:02}-{chance.randint(1, 28):02}",
                *chance.choices(kinds, k=3),
                chance.randrange(99_999) / 100,
            ]
            for _ in range(_ROWS)
        ]
        path = folder / (name + (".xlsx" if as_workbook else ".csv"))
        path.parent.mkdir(parents=True, exist_ok=True)
        if not as_workbook:
            path.write_text("".join(",".join(map(str, cells)) + "\n" for cells in rows))
            return
        with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for at, cells in enumerate(rows):
                sheet.write_row(at, 0, cells)

    write("fleet fuel", ["Vehicle", "Fuel", "Depot"], 2026, 1, False)
    while written < files - 1:
        number = next(numbers)
        place = f"{words[number % 20]}/{words[20 + number % 300]}/{' '.join(chance.sample(words, 2))}"
        columns = chance.sample(words, 3)
        months = range(min(24, files - 1 - written)) if number % 25 == 0 else [0]
        for at in months:
            year, month = 2025 + at // 12, at % 12 + 1
            write(f"{place}/{year}-{month:02}" if months[1:] else place, columns, year, month, number % 10 == 9)
        written += len(months)


def timed(work, *arguments) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def measure(analyst: Analyst, model: ScriptedModel, folder: Path) -> list[object]:
    drive = Collection(folder)
    first = timed(analyst.index, drive)
    again = timed(analyst.index, drive)
    with (folder / "fleet fuel.csv").open("a") as stream:
        stream.write("2026-01-31,van,diesel,north,1.00\n")
    changed = timed(analyst.index, drive)

    def ask(number: int, files: Collection | Path) -> None:
        answer = analyst.ask(f"How many fleet fuel purchases in 2026 had an amount and a date? ({number})", files)
        if answer.status != "answered":
            raise SystemExit(f"A question failed: {answer.error}")

    alone, among = [], []
    for number in range(_QUESTIONS + 1):
        alone.append(timed(ask, number, folder / "fleet fuel.csv"))
        among.append(timed(ask, number, drive))
        time.sleep(0.1)  # so that the questions span several background scans
    added = sorted(1000 * (spent - statistics.median(alone)) for spent in among[1:])
    characters = len(model.prompt())

    (folder / "new file.csv").write_text("Landlord,Rent\nChurch,900\n")
    began, during = time.perf_counter(), []
    while not any(match.name == "new file" for match in analyst.search("landlord", drive)):
        time.sleep(0.1)
        during.append(timed(ask, _QUESTIONS + 1 + len(during), drive))
    seen, slowest = time.perf_counter() - began, 1000 * max(during, default=0)
    return [
        first,
        again * 1000,
        changed * 1000,
        statistics.median(added),
        added[len(added) * 9 // 10],
        f"{characters:,}",
        seen,
        slowest,
    ]


def main(sizes: list[int]) -> None:
    model = ScriptedModel()
    model.will_reply(plan(_SQL))
    columns = (
        "first index s",
        "unchanged ms",
        "one change ms",
        "added to a question ms",
        "90th percentile",
        "prompt chars",
        "a new file is seen s",
        "slowest question meanwhile ms",
    )
    heading("A drive of small files", "files", *columns)
    for files in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            make_drive(folder := Path(scratch, "drive"), files)
            with Analyst(model="instant", base_url=model.url, cache_dir=Path(scratch, "cache")) as analyst:
                row(f"{files:,}", *measure(analyst, model, folder))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [1000, 10_000])

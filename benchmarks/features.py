"""Search, series, access, labels, review and the page's sheet through each interface, at two sizes."""

import json
import random
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import access
import series
from collection_scale import make_drive
from harness import ScriptedModel, heading, race, row
from processes import command, post, served
from tablehit import Analyst, Collection

Timing = tuple[str, dict[str, float]]
"""What was timed, and its milliseconds through each interface."""

_WAYS = ("library", "HTTP", "command line")
_RULES = "version: 1\nrules:\n  - where: {team: $team}\n    hide: [salary]\n"
_numbers = count(1)


def _reply(body: dict) -> dict:
    """Label every text, or find that a sheet's first record is its total."""
    if body["response_format"]["json_schema"]["name"] == "layout_review":
        rows = [{"row": 2, "role": "total"}]
        return {"tables": [{"header_rows": [1], "first_row": 2, "last_row": None, "columns": None, "rows": rows}]}
    lines = body["messages"][-1]["content"].splitlines()
    texts = map(json.loads, lines[1 : lines.index("</texts>")])
    return {"labels": [{"id": each["id"], "label": "yes" if "late" in each["text"] else "no"} for each in texts]}


def _flags(analyst: Analyst) -> list[str]:
    return ["--cache-dir", str(analyst.settings.cache_dir)]


def _model_flags(analyst: Analyst) -> list[str]:
    return [*_flags(analyst), "--model", analyst.settings.model, "--base-url", analyst.settings.base_url]


def _each_way(*calls: Callable[[], object]) -> dict[str, float]:
    """Time calls, given in the order of `_WAYS`."""
    return {
        way: race({way: lambda _, call=call: call() and None}, rounds=9)[way]
        for way, call in zip(_WAYS, calls, strict=False)
    }


def _search(analyst: Analyst, folder: Path, times: int) -> Iterator[Timing]:
    make_drive(folder, files := 500 * times)
    analyst.index(drive := Collection(folder))
    with served(["--root", str(folder), "--collection", *_flags(analyst)]) as server:
        yield (
            f"`search`, {files:,} files",
            _each_way(
                lambda: analyst.search("fleet fuel by depot", drive),
                lambda: post(server, "search", {"query": "fleet fuel by depot"}),
                lambda: command(folder, "search", "fleet fuel by depot", folder, *_flags(analyst)),
            ),
        )


def _series(analyst: Analyst, folder: Path, times: int) -> Iterator[Timing]:
    series.write_series(folder, files := 100 * times)
    analyst.index(drive := Collection(folder))
    with served(["--root", str(folder), "--collection", *_flags(analyst)]) as server:
        yield (
            f"`sql` on a series of {files:,} files",
            _each_way(
                lambda: analyst.sql(series.QUERY, drive),
                lambda: post(server, "sql", {"sql": series.QUERY}),
                lambda: command(folder, "sql", series.QUERY, folder, *_flags(analyst)),
            ),
        )


def _access(analyst: Analyst, folder: Path, times: int) -> Iterator[Timing]:
    access.write_claims(path := folder / "claims.csv", rows := 100_000 * times)
    (rules := folder.with_suffix(".yaml")).write_text(_RULES)
    ruled, user = analyst.with_options(access_file=rules), {"id": "u1", "team": "team 3"}
    flags = [*_flags(analyst), "--access-file", str(rules)]
    with served(["--root", str(folder), *flags]) as server:
        yield (
            f"`sql` under an access rule, {rows:,} rows",
            _each_way(
                lambda: ruled.sql(access.QUERY, path, user=user),
                lambda: post(server, "sql", {"sql": access.QUERY, "files": [path.name], "user": user}),
                lambda: command(folder, "sql", access.QUERY, path, "--user", json.dumps(user), *flags),
            ),
        )


def _sheet(analyst: Analyst, folder: Path, times: int) -> Iterator[Timing]:
    access.write_claims(path := folder / "claims.csv", rows := 100_000 * times)
    windows = {
        "opening a sheet": dict,
        "scrolling a sheet": lambda: {"offset": random.randrange(rows), "outline": False},
        "the rows behind an answer": lambda: {"sql": f"SELECT sum(claim) FROM claims WHERE claim > {next(_numbers)}"},
    }
    with served(["--root", str(folder), *_flags(analyst)]) as server:
        for work, window in windows.items():
            yield (
                f"{work}, {rows:,} rows",
                _each_way(
                    lambda window=window: analyst.sheet(path, **window()),
                    lambda window=window: post(server, "sheet", {"files": [path.name], **window()}),
                ),
            )


def _labels(analyst: Analyst, folder: Path, times: int) -> Iterator[Timing]:
    texts = [f"{at},parcel {at} was {random.choice(['late', 'fine'])}\n" for at in range(400 * times)]
    (path := folder / "notes.csv").write_text("id,body\n" + "".join(texts))

    def query() -> str:
        return f"SELECT count(*) FROM notes WHERE ai_filter(body, 'Was it late? ({next(_numbers)})')"

    with served(["--root", str(folder), *_model_flags(analyst)]) as server:
        yield (
            f"labelling {len(texts):,} texts",
            _each_way(
                lambda: analyst.sql(query(), path),
                lambda: post(server, "sql", {"sql": query(), "files": [path.name]}),
                lambda: command(folder, "sql", query(), path, *_model_flags(analyst)),
            ),
        )


def _review(analyst: Analyst, folder: Path, times: int) -> Iterator[Timing]:
    rows = 1000 * times
    areas = "".join(f"Area {at},{random.randrange(100, 999)}\n" for at in range(rows))

    def new_file() -> Path:
        """Write a sheet with a header of its own, so that no earlier review serves it."""
        path = folder / f"areas{(number := next(_numbers))}.csv"
        path.write_text(f"Area,People of kind {number}\nWorld,{1000 * rows}\n{areas}")
        return path

    with served(["--root", str(folder), *_model_flags(analyst)]) as server:
        yield (
            f"reading and reviewing {rows:,} rows",
            _each_way(
                lambda: analyst.review(new_file()),
                lambda: post(server, "inspect", {"files": [new_file().name], "review": True}),
                lambda: command(folder, "inspect", "--review", new_file(), *_model_flags(analyst)),
            ),
        )
    if (reviewed := analyst.review(new_file()).tables[0]).row_count != rows:
        raise SystemExit(f"The review did not set the total aside: {reviewed}")


def main(analyst: Analyst, folder: Path) -> None:
    model = ScriptedModel()
    model.will_reply(_reply)
    analyst = analyst.with_options(base_url=model.url)
    heading("Each feature, in ms", "work", *_WAYS)
    for feature in (_search, _series, _access, _sheet, _labels, _review):
        for times in (1, 10):
            (own := folder / f"{feature.__name__}{times}".lstrip("_")).mkdir()
            for work, spent in feature(analyst, own, times):
                row(work, *(spent.get(way, "") for way in _WAYS))

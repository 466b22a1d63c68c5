"""Times what an access rule adds to a query: `python benchmarks/access.py [ROWS]`."""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tablehit import Access, Analyst

QUERY = "SELECT city, sum(claim) FROM claims GROUP BY city"
RULES = {
    "none": None,
    "the whole file": lambda user, name: True,
    "a hidden column": lambda user, name: Access(hide="salary"),
    "one team of 20": lambda user, name: Access(where={"team": user["team"]}, hide="salary"),
    "19 teams of 20": lambda user, name: Access(where={"team": [f"team {n}" for n in range(19)]}, hide="salary"),
}


def write_claims(path: Path, rows: int) -> None:
    draw = random.Random(1).randrange
    lines = (
        f"p{draw(50_000)},team {draw(20)},city {draw(40)},{draw(99_999) / 100},{draw(90_000)}" for _ in range(rows)
    )
    path.write_text("\n".join(["person,team,city,claim,salary", *lines, ""]))


def milliseconds(analyst: Analyst, path: Path) -> float:
    start = time.perf_counter()
    analyst.sql(QUERY, path, user={"team": "team 3"})
    return 1000 * (time.perf_counter() - start)


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Analyst(cache_dir=Path(folder, "cache")) as analyst:
        write_claims(path := Path(folder, "claims.csv"), rows)
        milliseconds(analyst, path)
        askers = {name: analyst.with_options(access=rule) if rule else analyst for name, rule in RULES.items()}
        first = {name: milliseconds(asker, path) for name, asker in askers.items()}
        rounds = [{name: milliseconds(asker, path) for name, asker in askers.items()} for _ in range(31)]
    later = {name: statistics.median(times[name] for times in rounds) for name in RULES}
    print("| rule | an asker's first query | later query | beside no rule |\n|---|---|---|---|")
    for name in RULES:
        print(f"| {name} | {first[name]:.0f} ms | {later[name]:.1f} ms | {later[name] - later['none']:+.1f} ms |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)

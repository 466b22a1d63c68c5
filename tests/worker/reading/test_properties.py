"""Random tables in random spellings and layouts. Every run makes the same ones."""

import csv
import io
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

SEEDS = range(80)
WORDS = ["Lamp", "Desk, oak", 'Pipe 2"', "Zürich", "北京", "NA", "Total Heating", "two\nlines", "Rug", "a;b"]
NEGATIVES = ["-{}", "({})", "{}-", "−{}"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y年%m月%d日", "%d-%b-%y"]
JUNK = [
    *WORDS,
    "Total",
    "合计",
    "其中：甲",
    "Note: x",
    "Name:",
    "Average",
    "Margin",
    "-",
    "2023",
    "2024",
    "1",
    "2",
    "3",
]
JUNK += ["1.5", "1,5", "5%", "$4", "007", "2024-01-31", "01/02/24", "9:30", "TRUE", "1e-5", "\u200b", " ", *[""] * 14]


def money(rng, mark):
    group = rng.choice(["", " ", "'", "," if mark == "." else "."])
    negative, sign = rng.choice(NEGATIVES), rng.choice(["{}", "${}", "{} €"])

    def spell(value):
        text = sign.format(f"{abs(value):,.2f}".translate({ord(","): group, ord("."): mark}))
        return negative.format(text) if value < 0 else text

    return lambda: Decimal(rng.randint(-(10**6), 10**9)) / 100, spell


def percent(rng, mark):
    return lambda: Decimal(rng.randint(0, 999)) / 1000, lambda value: f"{value * 100:.1f}%".replace(".", mark)


def whole(rng, mark):
    return lambda: rng.randint(0, 900), str


def code(rng, mark):
    return lambda: f"0{rng.randint(0, 9999):04}", str


def day(rng, mark):
    spelling = rng.choice(DATES)
    return lambda: date(rng.randint(2019, 2025), rng.randint(1, 12), rng.randint(13, 28)), lambda d: d.strftime(
        spelling
    )


def moment(rng, mark):
    spelling = rng.choice(["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p"])
    return lambda: datetime(2024, 1, 1) + timedelta(seconds=rng.randint(1, 10**7)), lambda d: d.strftime(spelling)


def as_csv(rng, rows):
    file = io.StringIO()
    dialect = {"delimiter": rng.choice(",;\t|"), "lineterminator": rng.choice(["\n", "\r\n"])}
    csv.writer(file, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), **dialect).writerows(rows)
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_typed_table_comes_back_the_same_however_it_is_written(read, xlsx, seed):
    rng = random.Random(seed)
    mark = rng.choice(".,")
    kinds = [money, *rng.choices([money, percent, whole, code, day, moment], k=rng.randint(0, 4))]
    makers, spellers = zip((lambda: rng.choice(WORDS), str), *(kind(rng, mark) for kind in kinds), strict=True)
    names = ["Item", *(f"{kind.__name__} {'abcde'[at]}" for at, kind in enumerate(kinds))]
    records = [[make() for make in makers] for _ in range(rng.choice([3, 8, 30, 300]))]
    for record in records[3:]:
        if rng.random() < 0.1 and len(record) > 2:
            record[rng.randrange(2, len(record))] = None

    lines = [*rng.choice([[], [["Report"]], [["Report"], ["Account:", "12"], []]]), names]
    for record in records:
        lines.append(["" if value is None else spell(value) for spell, value in zip(spellers, record, strict=True)])
        lines += rng.choices([[], [[]], [names]], [30, 1, 1])[0]
    total = [rng.choice(["Total", "合计", "Summe", ""]), spellers[1](sum(record[1] for record in records))]
    lines += rng.choice([[], [total]]) + rng.choice([[], [[], ["Source: made up"]]])
    margin = [""] * rng.choice([0, 0, 1])
    lines = [margin + line for line in lines]

    (table,) = read(xlsx(lines) if seed % 4 == 0 else as_csv(rng, lines))
    assert table.data.select(names).to_pylist() == [dict(zip(names, record, strict=True)) for record in records]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_non_blank_row_is_data_or_set_aside(read, xlsx, seed):
    rng = random.Random(seed)
    lines = [["start"]]
    for _ in range(rng.randint(1, 5)):
        pools = [rng.sample(JUNK, rng.choice([1, 2, 6])) for _ in range(rng.randint(0, 7))]
        lines += [[rng.choice(pool) for pool in pools] for _ in range(rng.choice([1, 1, 2, 6]))]

    tables = read(xlsx(lines) if seed % 2 else as_csv(rng, lines))
    present = tables[0].cells["_row"].to_pylist()
    accounted = set()
    for table in tables:
        data = set(table.data["_row"].to_pylist())
        aside = {n for run in table.set_aside for n in present if run.first_row <= n <= run.last_row}
        assert not data & aside
        assert set(table.aside["_row"].to_pylist()) <= aside
        accounted |= data | aside
    assert accounted == set(present)
    if seed % 2:
        assert present == [n for n, line in enumerate(lines, 1) if "".join(line).strip(" \u200b")]

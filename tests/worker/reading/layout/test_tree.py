"""Parents and results, at any size."""

import random

import pytest

from tablehit.worker.reading.grid import Grid
from tablehit.worker.row_tree import levels_and_parents

STATEMENT = (
    "Account,FY26\nRevenue,\nProducts,1060\nServices,368\nTotal revenue,1428\nCost of sales,\nMaterials,414\n"
    "Freight,58\nTotal cost of sales,472\nGross profit,956\nOverheads,\nPay,455\nRent,73\nTotal overheads,528\n"
    "EBITDA,428\n"
)


def csv(rows, header="name,people,homes"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def towns(rng, count, prefix="town"):
    return [(f"{prefix} {at}", rng.randint(1000, 90_000), rng.randint(500, 40_000)) for at in range(count)]


def summed(name, rows):
    return (name, sum(row[1] for row in rows), sum(row[2] for row in rows))


def test_a_result_is_in_no_section_and_is_the_parent_of_what_it_comes_from(read):
    (table,) = read(STATEMENT)
    assert (
        table.aside.filter([kind == "result" for kind in table.aside["_kind"].to_pylist()])["section"].null_count == 2
    )
    levels, parents = levels_and_parents(table.layout, table.aside["_row"])
    tree = dict(
        zip(table.aside["Account"].to_pylist(), zip(levels.to_pylist(), parents.to_pylist(), strict=True), strict=True)
    )
    assert (tree["EBITDA"], tree["Gross profit"], tree["Total revenue"]) == ((0, None), (1, 15), (2, 10))


@pytest.mark.parametrize("count", [5, 299, 300, 301, 1000, 20_000])
@pytest.mark.parametrize("leading", [True, False])
def test_a_total_with_an_ordinary_name_is_found_at_any_size(read, count, leading):
    rows = towns(random.Random(count), count)
    total = [summed("Utopia", rows)]
    (table,) = read(csv(total + rows if leading else rows + total))
    assert table.aside["name"].to_pylist() == ["Utopia"]


@pytest.mark.parametrize(("groups", "size"), [(3, 4), (200, 8), (4, 500)])
@pytest.mark.parametrize("leading", [True, False])
@pytest.mark.parametrize("nation", [True, False])
def test_regions_are_found_at_any_size(read, groups, size, leading, nation):
    rng, rows, heads = random.Random(size), [], []
    for at in range(groups):
        own = towns(rng, rng.randint(size // 2, size))
        heads.append(summed(f"region {at}", own))
        rows += [heads[-1], *own] if leading else [*own, heads[-1]]
    (table,) = read(csv([summed("Utopia", heads)] * nation + rows))
    assert len(table.aside) == groups + nation
    sums = table.data.group_by("section").aggregate([("people", "sum")]).to_pylist()
    assert {row["section"]: row["people_sum"] for row in sums} == {name: people for name, people, _ in heads}


def test_rounded_figures_add_up(read):
    rng = random.Random(1)
    exact = [[rng.uniform(5, 900) for _ in range(4)] for _ in range(12)]
    rows = [["Utopia", *map(sum, zip(*exact, strict=True))], *([f"town {at}", *row] for at, row in enumerate(exact))]
    (table,) = read(csv(([name, *(f"{x:.1f}" for x in row)] for name, *row in rows), "name,a,b,c,d"))
    assert (len(table.data), [note.code for note in table.notes]) == (12, ["inferred_total"])


@pytest.mark.parametrize("periods", [2, 400])
def test_a_value_of_a_column_that_takes_in_the_others_is_found_wherever_its_rows_are(read, periods):
    rng = random.Random(periods)
    parts = {place: [rng.randint(100, 9000) for _ in range(periods)] for place in ("Alby", "Brey", "Cole")}
    places = {"Utopia": list(map(sum, zip(*parts.values(), strict=True)))} | parts
    (table,) = read(csv(((place, f"w{at}", x) for place in places for at, x in enumerate(places[place])), "geo,week,n"))
    assert (set(table.aside["geo"].to_pylist()), len(table.data)) == ({"Utopia"}, 3 * periods)


def test_a_second_breakdown_is_pointed_out_and_is_a_doubt_unless_headings_tell_it_apart(read):
    head, sexes = "Group,People,Homes\nTotal,9137,4421\n", "Men,4498,2190\nWomen,4639,2231\n"
    ages = "Young,4011,1207\nMiddling,3003,1801\nOld,2123,1413\n"
    assert [(note.code, note.rows) for note in read(head + sexes + ages)[0].doubts] == [("second_breakdown", (5, 6, 7))]
    (table,) = read(f"{head}By sex:\n{sexes}By age:\n{ages}")
    assert (len(table.data), [(note.code, note.rows) for note in table.notes]) == (5, [("second_breakdown", (7, 8, 9))])
    assert not table.doubts


@pytest.mark.parametrize(("code", "rows"), [("00", 13), ("77", 14)])
def test_a_first_row_of_rates_before_the_alphabet_is_the_whole_if_its_code_is_zeros(read, code, rows):
    states = [
        (f"{letter}shire", f"{at + 1:02}", 60 + at * 7 % 13, 70 - at * 5 % 11)
        for at, letter in enumerate("ABCDEFGHIJKLM")
    ]
    (table,) = read("Owners in percent\n" + csv([("Utopia", code, 65, 64), *states], "State,Code,2023,2024"))
    assert (len(table.data), bool(table.doubts)) == (rows, rows == 14)


@pytest.mark.parametrize("seed", range(20))
def test_random_records_have_no_parents_and_no_doubts(read, seed):
    rng = random.Random(seed)
    draws = [lambda: rng.randint(0, 9), lambda: round(rng.lognormvariate(5, 2), 2), lambda: rng.randint(-500, 500)]
    columns = rng.choices(draws, k=rng.randint(1, 5))
    rows = [[f"item {at}", *(draw() for draw in columns)] for at in range(rng.choice([6, 40, 280]))]
    (table,) = read(csv(rows, ",".join(["name", *"abcde"[: len(columns)]])))
    assert (len(table.data), table.doubts) == (len(rows), [])


def test_labels_written_once_are_filled_at_each_level_and_in_their_subtotals(read):
    text = (
        "Site,Kind,Item,Cost\nMill,Staff,Pay,11\n,,Tax,25\n,,Subtotal,36\n,Tools,Saws,7\n,,Oil,9\n,,Subtotal,16\n"
        "Shop,Staff,Pay,40\n,,Tax,13\n,,Subtotal,53\nGrand total,,,105\n"
    )
    (table,) = read(text)
    assert table.data["Kind"].to_pylist() == ["Staff", "Staff", "Tools", "Tools", "Staff", "Staff"]
    assert table.aside["Site"].to_pylist() == ["Mill", "Mill", "Shop", "Grand total"]


def test_a_first_column_that_is_merely_sparse_is_not_filled(read):
    (table,) = read("Flag,Name,Pay\nnew,Ana,1\n,Bo,5\n,Cy,9\nlate,Di,2\n,Ed,20\n")
    assert table.data["Flag"].null_count == 3


def test_sections_that_repeat_the_header_behind_their_name_are_one_table(read):
    (table,) = read("Fruit,Qty,Cost\nFig,1,7\nPlum,5,9\nTools,Qty,Cost\nSaw,2,30\nAxe,9,25\n")
    assert table.data["section"].to_pylist() == ["Fruit", "Fruit", "Tools", "Tools"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ria Vance,Gout,Renal\nBo Ray,Flu,General\nCy Dee,Cold,Cardio\n", ["column_1", "column_2", "column_3"]),
        ("Ria Vance,2000\nBo Ray,61000\nCy Dee,59000\n", ["column_1", "column_2"]),
        ("Patient,Ria Vance\nDoctor,Who\nWard,B\n", ["Patient", "column_2"]),
        ("Mexico City,Hot\nOslo,Cold\nRome,Warm\n", ["column_1", "column_2"]),
        ("Area,Burglaries\nAston,410\nBrill,275\n", ["Area", "Burglaries"]),
        ("Name,Team,Allergy\nAna,Ops,nuts\nBo,Ops,none\n", ["Name", "Team", "Allergy"]),
    ],
)
def test_an_anonymous_header_keeps_nothing_that_could_be_a_value(read, text, names):
    (table,) = read(text, anonymous_headers=True)
    assert [column.name for column in table.columns] == names
    assert [column.levels for column in table.columns] == [() if "column" in name else (name,) for name in names]


def test_the_work_on_tables_side_by_side_grows_with_their_number_and_no_faster(read, monkeypatch):
    copied, part = [], Grid.part
    monkeypatch.setattr(Grid, "part", lambda grid, *span: copied.append(len(span[2])) or part(grid, *span))

    def columns_copied(tables):
        copied.clear()
        rows = (
            ",,".join(f"p{row},{row * 7 + at}" if row else "name,amount" for at in range(tables)) for row in range(4)
        )
        assert len(read("\n".join(rows))) == tables
        return sum(copied)

    assert columns_copied(40) < 5 * columns_copied(10)

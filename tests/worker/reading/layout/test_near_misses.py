"""Files that come close to a rule's evidence, or just miss a usual spelling."""

import io
import random
from datetime import datetime

import openpyxl
import pytest


def test_sums_that_agree_by_chance_in_a_long_file_remove_nothing(read):
    (table,) = read("kind,n\n" + "a,1.250\nb,\n,2\na, -1\n" * 2000)
    assert len(table.data) == 8000


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rows", [100, 2000])
def test_vague_labels_on_random_figures_remove_nothing(read, seed, rows):
    rng = random.Random(seed)
    names = ["Ana", "Bo", "Cy", "", "All", "Total Gym"]
    lines = [f"{rng.choice(names)},{rng.randint(1, 20)}\n" for _ in range(rows)]
    (table,) = read("Name,Count\n" + "".join(lines))
    assert len(table.data) == rows


def test_a_control_character_does_not_make_a_short_file_binary(read):
    assert read("a,b\né\x1by,1\n")[0].data["a"].to_pylist() == ["é\x1by"]


def test_the_header_of_a_second_file_joined_on_is_set_aside(read):
    (table,) = read('\ufeff"Name","Pay"\nAna,1\nBo,2\n\ufeff"Name","Pay"\nCy,4\n')
    assert table.data["Pay"].to_pylist() == [1, 2, 4]


def test_dates_stored_as_iso_text_show_no_midnight(read):
    book, file = openpyxl.Workbook(iso_dates=True), io.BytesIO()
    for row in (["Day", "n"], [datetime(2024, 1, 5), 1], [datetime(2024, 1, 6, 9, 30), 2]):
        book.active.append(row)
    book.save(file)
    assert read(file.getvalue(), ".xlsx")[0].cells["A"].to_pylist() == ["Day", "2024-01-05", "2024-01-06 09:30:00"]


def test_the_section_column_has_no_letter_and_rows_set_aside_are_listed_once(read):
    (table,) = read("Item,Cost\nFruit:,\nFig,1\nPlum,2\nTools:,\nSaw,10\nAxe,25\n")
    assert [(column.name, column.letter) for column in table.columns] == [("Item", "A"), ("Cost", "B"), ("section", "")]
    assert [run.first_row for run in table.set_aside if run.kind == "section"] == [2, 5]
    assert not table.notes


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [
        ("Date", "25.1.24", "2024-01-25"),
        ("Release", "25.1.24", "25.1.24"),
        ("Date", "20240125103000", "2024-01-25 10:30:00"),
        ("Order", "20240125103000", "20240125103000"),
        ("When", "Thu Jan 25 10:30:00 UTC 2024", "2024-01-25 10:30:00+00:00"),
        ("When", "Do, 25.01.2024", "2024-01-25"),
        ("When", "2024年1月25日 星期四", "2024-01-25"),
        ("When", "25 października 2024", "2024-10-25"),
        ("When", "25 Şubat 2024", "2024-02-25"),
        ("Amount", "3,50+", "3.50"),
        ("Age", "65+", "65+"),
        ("Amount", "₹1,00,000/-", "100000"),
    ],
)
def test_a_spelling_is_read_only_with_its_evidence(read, header, cell, value):
    (table,) = read(f'Name,{header},n\nAna,"{cell}",1\nBo,"{cell}",2\n')
    assert str(table.data[header][0].as_py()) == value


def test_credits_among_unmarked_amounts_are_pointed_out(read):
    (table,) = read("Payee,Amount\nShop,100.00\nRefund,50.00 CR\nCafe,20.00\n")
    assert [note.examples for note in table.notes if note.severity != "detail"] == [("50.00 CR",)]


def figures(rng, rows):
    """Columns as records have them: alike from row to row, and often blank or zero."""
    base, step, block = rng.choice([1, 10_000, 10_000_000]), rng.choice([1, 7]), rng.choice([1, 2, 5])
    prices = [f"{rng.uniform(1, 5000):.2f}" for _ in range(rng.choice([3, 30]))]
    makers = [
        lambda at: base + at // block * step,
        lambda at: rng.choice(prices),
        lambda at: prices[at // block % len(prices)],
        lambda at: rng.randint(1000, 99_999),
        lambda at: rng.choice(["", "-"]) + prices[at // 4 % len(prices)],
    ]
    make, gap, share = rng.choice(makers), rng.choice(["", 0]), rng.choice([0, 0.1, 0.5])
    return [gap if at > 2 and rng.random() < share else make(at) for at in range(rows)]


@pytest.mark.parametrize("seed", range(120))
def test_unlabelled_records_that_repeat_their_neighbours_figures_are_no_totals(read, seed):
    rng = random.Random(seed)
    rows, blank = rng.choice([40, 300, 3000]), rng.choice([0.03, 0.1, 0.3])
    names = ["" if at > 2 and rng.random() < blank else f"item{at}x" for at in range(rows)]
    columns = [names, *(figures(rng, rows) for _ in range(rng.randint(1, 3)))]
    lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    (table,) = read("\n".join([",".join(["name", "price", "amount", "fee"][: len(columns)]), *lines]))
    assert [run for run in table.set_aside if run.kind != "header"] == []


@pytest.mark.parametrize(
    "rows",
    [
        "flag,comment,amount,discount|0,late,1097.45,5|1,early,,0|1,,,10",
        "amount,model,visits|2009.58,,2|1253.31,A1,1|4111.88,F2,1|3282.73,,2|144.17,D4,1|2340.59,B5,1|2988.39,,2|5,E7,2",
        "rate,comment|17%,Note: fragile|9%,ok|,Note: fragile|12%,ok|8%,late|,Note: fragile",
        "comment,rate,status|ok,,paid|Note: fragile,,open|late,5%,paid|ok,,void|Note: fragile,,paid",
        "item,price|a,1|b,|c,3||d,|e,|f,5|g,||h,|i,7",
    ],
)
def test_records_with_blanks_are_not_totals_notes_or_headings_by_chance(read, rows):
    (table,) = read(rows.replace("|", "\n"))
    assert len(table.data) == len([row for row in rows.split("|") if row]) - 1


@pytest.mark.parametrize(("line", "rows"), [("--,----,------", 2), ("=,:---,---:", 2), ("--,--,-", 3), ("7,----,-", 3)])
def test_a_ruled_line_may_be_as_short_as_the_names_above_it(read, line, rows):
    (table,) = read(f"id,name,amount\n{line}\n1,Lamp,1.5\n2,Desk,4.5\n")
    assert len(table.data) == rows

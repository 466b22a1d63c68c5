"""Programs and people depart from CSV, and no row is lost or shifted for it. Proper CSV is never second-guessed."""

import pytest


def rows(tables):
    (table,) = tables
    return [list(row.values())[:-1] for row in table.data.to_pylist()]


@pytest.mark.parametrize("last", ['rule 12"', '12" rule', "rule", '"'])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_stray_quote_swallows_no_rows(read, last, end):
    tables = read(end.join(["Item,Units", '"a, b",4', '"stool,6', "tray,9", f"{last},5", ""]))
    assert rows(tables) == [["a, b", 4], ['"stool', 6], ["tray", 9], [last, 5]]
    assert (tables[0].notes[0].code, tables[0].notes[0].rows[0]) == ("stray_quotes", 3)


@pytest.mark.parametrize(
    "cell", ["12 High St,\nLeeds, UK", "one, two\nthree, four\nfive", "sizes 1,2\n3,4 and 5,6", "a,1\nb", "x\ny,2"]
)
@pytest.mark.parametrize("form", ['{n},"{cell}",5', '"{cell}",{n},5', '{n},5,"{cell}"'])
def test_a_real_cell_of_several_lines_stays_one(read, cell, form):
    lines = [form.format(n=n, cell=cell if n == 2 else "plain") for n in range(1, 5)]
    (table,) = read("\n".join(["a,b,c", *lines]))
    assert (len(table.data), cell in rows([table])[1]) == (4, True)


@pytest.mark.parametrize(
    "text",
    [
        '"Payee,Amount"\n"""Green, Fern"",60"\n"Tram,35"\n',
        'Payee,Amount\n"""Green, Fern"",60"\nTram,35\n',
        '"Payee,Amount";;\r\n"""Green, Fern"",60";;\r\n"Tram,35";;\r\n',
        '"Payee;Amount"\n"Green, Fern;60"\n"Tram;35"\n',
    ],
)
def test_lines_that_are_quoted_whole_are_split(read, text):
    assert rows(read(text)) == [["Green, Fern", 60], ["Tram", 35]]


@pytest.mark.parametrize("header", ["Name", '"Last, first"'])
def test_one_column_of_quoted_names_stays_one(read, header):
    assert rows(read(f'{header}\n"Smith, Jo"\n"Ng, Al"\n"Li, Bo"\n')) == [["Smith, Jo"], ["Ng, Al"], ["Li, Bo"]]


@pytest.mark.parametrize(
    "text",
    [
        '"trees"\t"yield"\n"a"\t12\t340\n"b"\t15\t410\n',
        '"trees","yield"\n"1",12,340\n"2",15,410\n',
        "trees\tyield\na\t12\t340\nb\t15\t410\n",
    ],
)
def test_a_header_with_no_field_for_the_row_names_stands_over_its_columns(read, text):
    assert read(text)[0].data["yield"].to_pylist() == [340, 410]


@pytest.mark.parametrize("text", ["site\tyield\na\t340\t\nb\t410\t\n", "name\tyield\na\t340\t1\nb\t410\t2\n"])
def test_an_extra_last_field_shifts_no_header(read, text):
    assert read(text)[0].data["yield"].to_pylist() == [340, 410]


def test_a_database_dump_has_its_escapes_undone(read):
    text = 'id\tnote\tn\n1\ttwo\\\nlines\t\\N\n2\t\\N\t4\n3\ta\\\tb \\\\ "c"\t5\n4\tx\t6\n'
    assert rows(read(text)) == [[1, "two\nlines", None], [2, None, 4], [3, 'a\tb \\ "c"', 5], [4, "x", 6]]


def test_backslashes_in_other_files_are_text(read):
    assert rows(read("path,n\nC:\\New\\temp\\,1\n")) == [["C:\\New\\temp\\", 1]]


def test_an_apostrophe_before_a_minus_is_a_guard_wherever_it_comes(read):
    (table,) = read('"id","amount"\n' + '"a","1"\n' * 20_000 + '"b","\'-5"\n')
    assert table.data["amount"][-1].as_py() == -5

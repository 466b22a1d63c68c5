"""What a workbook declares about its rows outranks what they look like."""

ROWS = [["Rep", "Amount"], ["Ana", 500], ["Bo", 200], ["Cy", 700]]


def kinds(table):
    return dict(zip(table.aside["_row"].to_pylist(), table.aside["_kind"].to_pylist(), strict=True))


def evidence(table, number):
    return next(row.evidence for row in table.layout.rows if row.row == number)


def test_a_tables_totals_row_is_no_data_whatever_its_label(read, xlsx):
    def more(_, sheet):
        columns = [{"header": "Rep", "total_string": "Team"}, {"header": "Amount"}]
        sheet.add_table("A1:B5", {"total_row": True, "columns": columns})
        sheet.write("B5", 1399)

    (table,) = read(xlsx(ROWS, more))
    assert (kinds(table), evidence(table, 5)) == ({5: "total"}, "declared")


def test_formulas_make_parents_results_and_statistics_of_round_figures(read, xlsx):
    rows = [["Line", "Amount"], ["Income"], ["Fees", 100], ["Gifts", 200], ["Rent", 100], ["Left over"], ["Typical"]]

    def more(_, sheet):
        for cell, formula, value in [("B2", "=SUM(B3:B4)", 300), ("B6", "=B2-B5", 200), ("B7", "=AVERAGE(B3:B4)", 150)]:
            sheet.write_formula(cell, formula, None, value)

    (table,) = read(xlsx(rows, more))
    assert kinds(table) == {2: "subtotal", 6: "result", 7: "ratio"}
    assert table.data["section"].to_pylist() == ["Income", "Income", None]


def test_a_forecast_and_a_remainder_are_data_though_they_are_formulas(read, xlsx):
    def forecast(_, sheet):
        for row, value in enumerate([900, 1600, 2500, 4100, 6600, 10700], 5):
            sheet.write_row(row - 1, 0, [f"Rep {row}"])
            sheet.write_formula(f"B{row}", f"=B{row - 1}+B{row - 2}", None, value)

    def remainder(_, sheet):
        sheet.write_column("A5", ["Other", "Total"])
        sheet.write_formula("B5", "=B6-SUM(B2:B4)", None, 100)
        sheet.write("B6", 1500)

    assert kinds(read(xlsx(ROWS, forecast))[0]) == {}
    assert kinds(read(xlsx(ROWS, remainder))[0]) == {6: "total"}


def test_indents_bold_and_outlines_make_a_round_sum_enough(read, xlsx):
    rows = [["Line", "Amount"], ["Staff", 300], ["Pay", 100], ["Tax", 200], ["Rent", 70]]

    def indented(book, sheet):
        sheet.write_column("A3", ["Pay", "Tax"], book.add_format({"indent": 1}))

    def bold(book, sheet):
        sheet.write("A2", "Staff", book.add_format({"bold": True}))

    def outlined(_, sheet):
        for row in (2, 3):
            sheet.set_row(row, options={"level": 1})

    assert kinds(read(xlsx(rows))[0]) == {}
    assert kinds(read(xlsx(rows[:4], bold))[0]) == {2: "total"}
    assert [kinds(read(xlsx(rows, more))[0]) for more in (indented, outlined)] == [{2: "subtotal"}] * 2


def test_declared_tables_are_told_apart_where_they_touch(read, xlsx):
    def more(_, sheet):
        for cells, names in [("A1:B3", "pq"), ("C1:D4", "rs"), ("A4:B6", "tu")]:
            sheet.add_table(cells, {"data": [["x", "y"]] * 3, "columns": [{"header": name} for name in names]})

    tables = read(xlsx([], more))
    assert [(table.columns[0].name, len(table.data)) for table in tables] == [("p", 2), ("t", 2), ("r", 3)]


def test_a_filter_shows_the_header_under_a_preamble_as_wide(read, xlsx):
    rows = [["Owner", "Ana"], ["Fruit", "Hue"], ["Fig", "Green"], ["Plum", "Blue"]]
    (table,) = read(xlsx(rows, lambda _, sheet: sheet.autofilter("A2:B4")))
    assert (table.data.column_names[:2], table.title) == (["Fruit", "Hue"], "Owner Ana")


def test_hidden_rows_are_data_and_pointed_out_unless_they_are_asked_away(read, xlsx):
    book = xlsx([*ROWS, ["Total", 1400]], lambda _, sheet: sheet.set_row(2, options={"hidden": True}))
    (table,) = read(book)
    assert (len(table.data), [(note.code, note.rows) for note in table.notes]) == (3, [("hidden_rows", (3,))])
    (table,) = read(book, hidden_rows=False)
    assert (table.data["Amount"].to_pylist(), kinds(table)) == ([500, 700], {3: "hidden", 5: "total"})

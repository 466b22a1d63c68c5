import threading

from tablehit import Access, Collection, File


def test_a_series_shows_its_span_gap_copy_and_unreadable_neighbour(drive):
    drive.write_months([1, 2, 4])
    drive.write("Sales/sales_2026-01 (1).csv", (drive.folder / "Sales/sales_2026-01.csv").read_bytes())
    drive.write("broken.xlsx", "")
    overview = drive.analyst.overview(drive.collection)
    [series] = overview.tables
    assert (series.is_series, series.period, series.missing, series.rows) == (
        True,
        "2026-01 to 2026-04",
        ["2026-03"],
        6,
    )
    assert [(part.period, part.left_out) for part in series.parts][:3] == [
        ("2026-01", "copy"),
        ("2026-01", None),
        ("2026-02", None),
    ]
    assert [(column.name, column.type) for column in series.columns] == [("Product", "text"), ("Net sales", "integer")]
    assert (overview.files, [(each.path, each.code) for each in overview.unread]) == (
        5,
        [("broken.xlsx", "file_empty")],
    )


def test_a_doubt_shows_until_a_correction_settles_it(drive, tmp_path):
    drive.analyst = drive.analyst.with_options(knowledge_file=tmp_path / "knowledge.yaml")
    drive.write("costs.csv", "Rent,10\nPower,5\nWater,3\n")
    assert drive.analyst.overview(drive.collection).tables[0].doubts
    drive.analyst.knowledge_file.correct("costs.csv", {"header_row": 0})
    assert drive.analyst.overview(drive.collection).tables[0].doubts == []


def test_of_a_table_seen_in_part_nothing_comes_from_a_cell(drive):
    drive.write("staff.csv", "Payroll of Zanzibar 2018\n\nTeam,Bonus,Since\nSales,1,2019-01-01\nStores,2,2019-05-01\n")
    asker = drive.analyst.with_options(access=lambda *_: Access(where={"Team": "Sales"}, hide="Bonus"))
    [table] = asker.overview(drive.collection, user={"id": 1}).tables
    assert (table.title, table.rows, table.period, [c.name for c in table.columns]) == (
        None,
        None,
        None,
        ["Team", "Since"],
    )


def test_while_it_is_indexed_it_says_how_far_that_has_come(drive):
    uploads, release = Collection(), threading.Event()
    uploads.add(File("slow.csv", key="k", version=1, load=lambda: release.wait(120) and b"Grade\nClerk\n"))
    drive.until(lambda: drive.analyst.overview(uploads, wait=0).indexing.total == 1)
    release.set()
    assert drive.analyst.overview(uploads).count == 1

import os
import pickle

import pytest

from tablehit import Collection, File, TablehitError

FUEL = b"Vehicle,Litres\nVan,40\nLorry,90\n"


@pytest.mark.parametrize(
    "name",
    [
        "../secret.csv",
        "a/../../secret.csv",
        "/etc/secret.csv",
        "link.csv",
        "door/secret.csv",
        ".git/a.csv",
        "a.md",
        "a\0.csv",
    ],
)
def test_no_name_leads_out_of_the_folder_or_to_a_file_that_the_index_would_skip(drive, write, name):
    secret = write("secret.csv", "Salary\n1\n")
    (drive.folder / "link.csv").symlink_to(secret)
    (drive.folder / "door").symlink_to(secret.parent)
    with pytest.raises(TablehitError) as refusal:
        drive.collection.file(name)
    assert (refusal.value.code, drive.collection.locate(name)) == ("path_refused", None)


def test_links_pipes_lock_files_and_hidden_files_are_not_indexed(drive, write):
    secret = write("secret.csv", "Salary\n1\n")
    (drive.folder / "link.csv").symlink_to(secret)
    (drive.folder / "door").symlink_to(secret.parent)
    os.mkfifo(drive.folder / "pipe.csv")
    for name in ("fuel.csv", "~$fuel.xlsx", "._fuel.csv", ".trash/fuel.csv", "$RECYCLE.BIN/fuel.csv", "notes.md"):
        drive.write(name, FUEL)
    report = drive.index()
    assert (report.files, report.unread, drive.collection.list_files()) == (1, {}, {"fuel.csv": len(FUEL)})


def test_a_sub_folder_sees_only_itself_and_shares_the_index(drive):
    for name in ("North/fuel.csv", "Northern/fuel.csv", "fuel.csv"):
        drive.write(name, FUEL + name.encode() + b",1\n")
    (drive.folder / "North/other.csv").symlink_to(drive.folder / "fuel.csv")
    north = drive.collection.within("North")
    assert [match.files for match in drive.analyst.search("fuel", north)] == [["North/fuel.csv"]]
    assert (drive.index().updated, len(drive.index_files())) == (0, 1)
    for leave in (lambda: north.file("fuel.csv"), lambda: north.file("North/other.csv"), lambda: north.within("..")):
        with pytest.raises(TablehitError, match="not a path inside"):
            leave()


def test_a_hit_finds_its_file_however_the_retriever_recorded_it(drive):
    for name in ("2025/fuel.csv", "2026/fuel.csv", "fuel.csv", "Re\u0301sume\u0301.csv"):
        drive.write(name, FUEL)
    locate = drive.view().locate
    assert (
        locate("2025/fuel.csv")
        == locate("/mnt/share/2025/fuel.csv")
        == locate(r"C:\2025\fuel.csv")
        == ["2025/fuel.csv"]
    )
    assert (locate("fuel.csv"), locate("Résumé.csv"), locate("gone.csv")) == (
        ["fuel.csv"],
        ["Re\u0301sume\u0301.csv"],
        [],
    )
    (drive.folder / "fuel.csv").unlink()
    assert drive.view().locate("fuel.csv") == ["2025/fuel.csv", "2026/fuel.csv"]
    for name in (str(drive.folder / "2026/fuel.csv"), "k1/2026/fuel.csv", r"D:\2026\fuel.csv"):
        assert drive.collection.locate(name) == "2026/fuel.csv"


def test_a_file_whose_name_is_not_utf_8_can_be_found_and_queried(drive):
    drive.write(os.fsdecode(b"carburant d\xe9p\xf4t.csv"), FUEL)
    [match] = drive.analyst.search("lorry", drive.collection)
    assert drive.analyst.sql(f'SELECT sum(Litres) FROM "{match.name}"', drive.collection).rows == [["130"]]


def test_a_query_opens_the_tables_that_it_names_and_no_others(drive):
    drive.write_months(range(1, 13))
    drive.write("Fleet/fuel use.csv", FUEL)
    for number in range(3):
        drive.write(f"Other/{'abc'[number]}.csv", f"{'xyz'[number]}\n1\n")
    sql = drive.analyst.with_options(max_files=2).sql
    query = """SELECT 'from a', sum("Net sales"), (SELECT count(*) FROM /* b */ "FUEL USE__rows")
        FROM sales_2026_all -- , c"""
    assert sql(query, drive.collection).rows == [["from a", "1278", "2"]]
    with pytest.raises(TablehitError, match="names no table"):
        sql("SELECT * FROM nothing", drive.collection)


def test_tables_of_one_file_name_keep_the_names_that_a_search_gives(drive):
    drive.write("Fleet/data.csv", FUEL)
    drive.write("Staff/data.csv", "Grade,Heads\nClerk,7\n")
    for word, total in (("litres", "130"), ("heads", "7")):
        [match] = drive.analyst.search(word, drive.collection)
        assert drive.analyst.sql(f'SELECT sum({word}) FROM "{match.name}"', drive.collection).rows == [[total]]


def test_reading_options_apply_to_the_index_and_to_queries(drive):
    drive.write("fuel.csv", FUEL)
    for options in ({"header_row": 0}, lambda path: {"header_row": 0} if path == "fuel.csv" else None):
        headless = Collection(drive.folder, options=options)
        assert "3 rows" in drive.analyst.search("van", headless)[0].description
        assert drive.analyst.sql("SELECT count(*) FROM fuel", headless).rows == [["3"]]
        assert "2 rows" in drive.analyst.search("van", drive.collection)[0].description


def test_a_host_adds_replaces_and_removes_files_that_are_in_no_folder(drive, orders):
    uploads, loads = Collection(), []
    uploads.add(File("Fleet/fuel.csv", key="k1", version=1, load=lambda: loads.append(1) or FUEL))
    uploads.add(File("staff.csv", b"Grade\nClerk\n"))
    uploads.add(orders)
    assert [drive.found(word, uploads) for word in ("lorry", "clerk", "orders")] == [
        ["Fleet/fuel.csv"],
        ["staff.csv"],
        ["orders.csv"],
    ]
    assert (drive.analyst.sql("SELECT sum(Litres) FROM fuel", uploads).rows, loads) == ([["130"]], [1])
    uploads.add(File("staff.csv", b"Grade\nPorter\n"))
    uploads.remove(orders)
    uploads.remove("Fleet/fuel.csv")
    assert [drive.found(word, uploads) for word in ("lorry", "clerk", "orders", "porter")] == [
        [],
        [],
        [],
        ["staff.csv"],
    ]


def test_another_file_of_the_same_name_never_silently_takes_the_place_of_the_first(write):
    uploads = Collection()
    uploads.add(write("2025/fuel.csv", FUEL))
    with pytest.raises(TablehitError, match="another file was added under this name"):
        uploads.add(write("2026/fuel.csv", FUEL))


def test_a_named_collection_of_added_files_is_not_fetched_again(drive):
    for load in (lambda: FUEL, None):
        uploads = Collection(name="uploads")
        uploads.add(File("fuel.csv", key="k1", version=1, load=load))
        assert drive.found("lorry", uploads) == ["fuel.csv"]
        for entry in (drive.analyst.settings.cache_dir / "tables").iterdir():
            entry.unlink()


def test_a_collection_can_be_pickled_and_a_folder_takes_no_added_files(drive):
    copied = pickle.loads(pickle.dumps(drive.collection.within("a")))
    assert (copied.root, copied.folder) == (drive.folder, "a/")
    with pytest.raises(TablehitError, match="no root"):
        copied.add(File("a/b.csv", b""))

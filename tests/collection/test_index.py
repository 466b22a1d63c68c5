import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from tablehit import Analyst, Collection, File, TablehitError
from tablehit.collection import index, indexer, sources
from tablehit.storage import sources as file_sources

FUEL = "Vehicle,Litres\nVan,40\nLorry,90\n"


@pytest.fixture
def jobs(drive, monkeypatch):
    """The jobs that workers are given from here on, with their replies."""
    pool, done = drive.analyst._resources.current().pool, []
    run = pool.run

    async def record(job):
        done.append((job, reply := await run(job)))
        return reply

    monkeypatch.setattr(pool, "run", record)
    return done


def test_added_changed_and_deleted_files_are_seen_by_the_next_search(drive):
    path = drive.write("fuel.csv", FUEL)
    assert drive.found("lorry") == ["fuel.csv"]
    before = path.stat()
    path.write_text(FUEL.replace("Lorry", "Coach"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    (drive.folder / "staff.csv").write_text("Grade\nClerk\n")
    assert [drive.found(word) for word in ("lorry", "coach", "clerk")] == [[], ["fuel.csv"], ["staff.csv"]]
    path.unlink()
    assert (drive.index().removed, drive.found("coach")) == (1, [])


def test_a_file_that_was_only_touched_or_moved_is_not_parsed_again(drive, jobs):
    touched, moved = drive.write("staff.csv", "Grade\nClerk\n"), drive.write("Old/fuel.csv", FUEL)
    assert (drive.index().updated, drive.index().updated, len(jobs)) == (2, 0, 1)
    touched.touch()
    moved.parent.rename(drive.folder / "Fleet")
    assert [drive.found(word) for word in ("lorry", "fleet", "old", "clerk")] == [["Fleet/fuel.csv"]] * 2 + [
        [],
        ["staff.csv"],
    ]
    assert {file["tables"] for _, reply in jobs[1:] for file in reply["files"]} == {None}


def test_a_large_file_is_parsed_once_for_the_index_and_the_questions(drive, jobs):
    drive.write("fuel.csv", FUEL + "Moped,1\n" * 50_000)
    assert drive.found("lorry") == ["fuel.csv"]
    assert drive.analyst.sql("SELECT count(*) FROM fuel", drive.collection).rows == [["50002"]]
    assert [job.type.name for job, _ in jobs].count("read") == 1


def test_a_bad_file_is_reported_stops_nothing_and_is_read_once_it_is_mended(drive):
    drive.write_months([1, 3])
    drive.write("Sales/sales_2026-02.csv", b"")
    drive.write("broken.xlsx", b"PK\x03\x04 not a workbook")
    drive.write("huge.csv", FUEL * 100)
    drive.analyst = drive.analyst.with_options(max_file_bytes=1000)
    report, view = drive.index(), drive.view()
    codes = {"Sales/sales_2026-02.csv": "file_empty", "broken.xlsx": "file_unreadable", "huge.csv": "limit_exceeded"}
    assert {path: failure.code for path, failure in report.unread.items()} == codes
    assert (report.files, report.tables, "2026-02" in report.series["sales_2026_all"]) == (5, 1, True)
    assert list(view.unread_beside(view.tables())) == ["Sales/sales_2026-02.csv"]
    assert "broken.xlsx" in view.listing(2000).lines[-1]
    drive.write_months([2])
    assert list(drive.index().unread) == ["broken.xlsx", "huge.csv"]


def test_when_a_batch_ends_its_worker_each_file_is_read_alone(drive, monkeypatch):
    monkeypatch.setattr(indexer, "_BATCH_SECONDS", 1e-9)
    drive.write_months([1, 2])
    report = drive.index()
    assert (report.updated, report.unread, list(report.series)) == (2, {}, ["sales_2026_all"])


def test_a_fetch_that_failed_is_tried_again(drive, monkeypatch):
    uploads, storage = Collection(), {}
    uploads.add(File("fuel.csv", key="k", version=1, load=lambda: storage["k"]))
    assert drive.analyst.index(uploads).unread["fuel.csv"].code == "file_unavailable"
    storage["k"] = FUEL.encode()
    monkeypatch.setattr(index, "_RETRY_SECONDS", 0)
    assert drive.found("lorry", uploads) == ["fuel.csv"]


def test_a_missing_folder_is_an_error_and_costs_no_index(drive):
    drive.write("fuel.csv", FUEL)
    drive.index()
    away = drive.folder.rename(drive.folder.with_name("away"))
    with pytest.raises(TablehitError) as error:
        drive.index()
    away.rename(drive.folder)
    assert (error.value.code, drive.index().updated) == ("file_not_found", 0)


def test_while_files_are_still_being_read_no_part_passes_for_the_whole(drive):
    uploads, reached, release = Collection(), threading.Event(), threading.Event()
    uploads.add(File("fuel.csv", FUEL.encode()))
    uploads.add(
        File("slow.csv", key="k", version=1, load=lambda: reached.set() or (release.wait(120) and b"Grade\nClerk\n"))
    )
    with pytest.raises(TablehitError, match="still being indexed"):
        drive.view(uploads, wait=0)
    reached.wait(120)
    with pytest.raises(TablehitError, match="of 2 files are read"):
        drive.view(uploads, wait=0)
    release.set()
    assert drive.view(uploads).paths == ["fuel.csv", "slow.csv"]


def test_progress_counts_the_files(drive):
    drive.write_months([1, 2, 3])
    steps = []
    drive.analyst.with_options(progress=steps.append).index(drive.collection)
    assert [(step.stage, step.done, step.total) for step in steps] == [("indexing", 0, 3), ("indexing", 3, 3)]


def test_a_large_folder_is_scanned_in_the_background_and_not_for_each_question(drive, monkeypatch):
    scans, scan = [], sources.LocalFolder.scan
    monkeypatch.setattr(sources.LocalFolder, "scan", lambda source: scans.append(source) or scan(source))
    for name, value in {"_CHEAP_SCAN": 0, "_LOCAL_AGE": 1e6, "_WATCH_PAUSE": 1e6}.items():
        monkeypatch.setattr(index, name, value)
    drive.write("fuel.csv", FUEL)
    assert (drive.found("lorry"), drive.found("van"), len(scans)) == (["fuel.csv"], ["fuel.csv"], 1)
    drive.write("staff.csv", "Grade\nClerk\n")
    assert (drive.found("clerk"), len(drive.view(expected=["gone.csv"]))) == ([], 1)
    assert len(drive.view(expected=["staff.csv"])) == 2

    drive.analyst.forget(drive.collection)  # which ends the pause
    monkeypatch.setattr(index, "_WATCH_PAUSE", 0.01)
    drive.index()
    drive.write("rent.csv", "Landlord\nChurch\n")
    drive.until(lambda: drive.found("church"))
    drive.analyst.forget(drive.collection)


def test_no_question_waits_while_a_change_is_taken_in_and_the_changed_file_is_still_found(drive, monkeypatch):
    for name, value in {"_CHEAP_SCAN": 0, "_LOCAL_AGE": 1e6, "_WATCH_PAUSE": 0.01}.items():
        monkeypatch.setattr(index, name, value)
    drive.write("fuel.csv", FUEL)
    drive.index()
    grouping, release, make = threading.Event(), threading.Event(), index.CollectionView
    monkeypatch.setattr(index, "CollectionView", lambda *given: (grouping.set(), release.wait(120), make(*given))[2])
    drive.write("fuel.tmp", FUEL + "Coach,70\n").replace(drive.folder / "fuel.csv")
    grouping.wait(120)
    [match] = drive.analyst.search("coach", drive.collection)
    assert "2 rows" in match.description
    assert drive.analyst.sql("SELECT sum(Litres) FROM fuel", drive.collection).rows == [["200"]]
    release.set()
    drive.until(lambda: "3 rows" in drive.analyst.search("coach", drive.collection)[0].description)
    drive.analyst.forget(drive.collection)


def test_a_scan_that_is_too_old_is_not_trusted(drive, monkeypatch):
    for name, value in {"_CHEAP_SCAN": 0, "_LOCAL_AGE": 0, "_WATCH_SECONDS": 0}.items():
        monkeypatch.setattr(index, name, value)
    drive.write("fuel.csv", FUEL)
    drive.index()
    drive.write("staff.csv", "Grade\nClerk\n")
    drive.until(lambda: drive.found("clerk"))


def drop_the_terms(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DROP TABLE terms")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"garbage" * 1000),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:6000]),
        lambda path: shutil.rmtree(path.parent.parent),
        drop_the_terms,
    ],
)
def test_a_damaged_or_deleted_index_is_built_again(drive, damage):
    drive.write("fuel.csv", FUEL)
    drive.index()
    damage(*drive.index_files())
    assert drive.found("lorry") == ["fuel.csv"]


def test_a_question_that_began_before_a_change_still_finds_the_changed_file(drive):
    drive.write("fuel.csv", FUEL)
    view = drive.view()
    drive.write("fuel.csv", FUEL + "Coach,70\n")
    drive.index()
    assert [match.name for match in drive.analyst.run(view.search("lorry", 5))] == ["fuel"]


def test_the_index_is_private_and_goes_with_the_cache(drive):
    drive.write("fuel.csv", FUEL)
    drive.index()
    [path] = drive.index_files()
    assert (
        path.stat().st_mode & 0o077,
        path.parent.stat().st_mode & 0o077,
        [file.name for file in drive.folder.iterdir()],
    ) == (
        0,
        0,
        ["fuel.csv"],
    )
    drive.analyst.cache_contents(clear=True)
    assert (drive.index_files(), drive.index().updated) == ([], 1)


def test_a_drive_larger_than_the_cache_does_not_push_out_its_own_index(drive):
    drive.analyst = drive.analyst.with_options(cache_bytes=20_000, workers=1)
    uploads = Collection()
    for number in range(12):
        uploads.add(File(f"{number}.csv", f"Item{number}\nthing\n".encode()))
    report = drive.analyst.index(uploads)
    assert (report.updated, report.unread) == (12, {})


def test_another_reader_makes_another_index(drive, monkeypatch):
    drive.write("fuel.csv", FUEL)
    drive.index()
    monkeypatch.setattr(file_sources, "reader_version", lambda: "newer")
    monkeypatch.setattr(file_sources, "_usual_method", file_sources._usual_method.__wrapped__)
    assert drive.index().updated == 1


@pytest.mark.parametrize("how", ["by path", "once deleted", "once changed", "whole"])
def test_forget_leaves_no_trace_of_a_file(drive, how):
    drive.write("fuel.csv", FUEL)
    path = drive.write("xylophon.csv", "Name\nzanzibar\n")
    drive.index()
    assert b"zanzibar" in drive.cache_bytes()
    if how == "once deleted":
        path.unlink()
    if how == "once changed":
        drive.write(path.name, "Name\nother\n")
    drive.index()
    drive.analyst.forget(drive.collection if how == "whole" else path)
    assert [word in drive.cache_bytes() for word in (b"anzibar", b"ylophon", b"lorri")] == [
        False,
        False,
        how != "whole",
    ]
    assert drive.found("lorry") == ["fuel.csv"]


def test_what_a_killed_process_had_read_serves_two_others_at_once(drive):
    for number in range(48):
        (drive.folder / f"{number}.csv").write_text(f"Item{number},Cost\nthing,{number}\n")
    cache = drive.analyst.settings.cache_dir
    program = (
        "import os, sys; from tablehit import Analyst, Collection\n"
        "Analyst(cache_dir=sys.argv[2], workers=1, progress=lambda step: step.done and os.kill(os.getpid(), 9))"
        ".index(Collection(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", program, drive.folder, cache]).returncode == -9
    reports = []
    with Analyst(cache_dir=cache) as other:
        threads = [
            threading.Thread(target=lambda a=a: reports.append(a.index(drive.collection)))
            for a in (other, drive.analyst)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert ([report.files for report in reports], sum(report.updated for report in reports)) == ([48, 48], 32)


def test_a_total_over_a_series_names_a_file_of_it_that_could_not_be_read(drive):
    for site, content in {"Leeds": FUEL, "York": FUEL + "Van,1\n", "Hull": FUEL + "Van,2\n", "Bath": ""}.items():
        drive.write(f"Depots/fuel_{site}.csv", content)
    result = drive.analyst.sql("SELECT sum(Litres) FROM fuel_all", drive.collection)
    assert result.rows == [["393"]]
    assert [note for note in result.notes if note.startswith("Not included: Depots/fuel_Bath.csv")]

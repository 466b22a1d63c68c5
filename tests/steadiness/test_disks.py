"""Whatever happens to the cache or the file, there is a right answer or a clear error, and the next one works."""

import errno
import json
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tablehit import Analyst, File, TablehitError
from tablehit.pool.pool import Pool

TOTAL = "SELECT sum(amount) FROM orders"


def test_on_a_disk_that_fills_up_cached_files_are_answered_and_new_ones_once_there_is_room(orders, model, tmp_path):
    """A limit of 0 on the size of files, set on a running host and its workers, fails writes as a full disk does."""
    if sys.platform != "linux":
        pytest.skip("needs prlimit")
    model.will_reply({"sql": TOTAL})
    script = f"""
import psutil, tablehit
def allow(size):
    for process in [psutil.Process(), *psutil.Process().children()]:
        process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))
analyst = tablehit.Analyst(cache_dir={str(tmp_path / "cache")!r}, model="scripted", base_url={model.url!r})
old, new = {str(orders)!r}, tablehit.File("orders.csv", b"amount\\n7\\n")
analyst.inspect(old)
allow(0)
print(analyst.ask("Total?", old).result.rows, analyst.ask("Total?", new).error.code)
allow(psutil.RLIM_INFINITY)
print(analyst.ask("Total?", new).result.rows)
"""
    printed = subprocess.check_output([sys.executable, "-B", "-c", script], text=True)
    assert printed == "[['10.25']] write_failed\n[['7']]\n"
    assert list((tmp_path / "cache").rglob("*.part")) == []


def test_a_cache_folder_that_can_no_longer_be_made_is_a_clear_error(analyst, orders, tmp_path):
    analyst = analyst.with_options(cache_dir=tmp_path / "cache")
    analyst.inspect(orders)
    (tmp_path / "cache").rename(tmp_path / "moved")
    (tmp_path / "cache").touch()
    with pytest.raises(TablehitError) as raised:
        analyst.sql(TOTAL, orders)
    assert raised.value.code == "write_failed"
    (tmp_path / "cache").unlink()
    assert analyst.sql(TOTAL, orders).rows == [["10.25"]]


def test_a_cache_deleted_during_a_read_costs_only_time_unless_it_always_is(analyst, orders, monkeypatch):
    run, deletions = Pool.run, [1] * 4

    def delete_and_run(pool, job):
        if deletions and deletions.pop():
            shutil.rmtree(analyst.settings.cache_dir)
        return run(pool, job)

    monkeypatch.setattr(Pool, "run", delete_and_run)
    with pytest.raises(TablehitError, match="keeps losing"):
        analyst.sql(TOTAL, orders)
    assert deletions == [1]
    assert analyst.sql(TOTAL, orders).rows == [["10.25"]]


@pytest.mark.skipif(sys.platform == "darwin", reason="psutil lists no maps there")
def test_tables_that_are_forgotten_or_cleared_are_unmapped_and_others_stay(orders, write, tmp_path):
    def mapped():
        maps = [each.path for worker in psutil.Process().children() for each in worker.memory_maps()]
        return sum(path.startswith(str(tmp_path / "cache")) for path in maps)

    with Analyst(cache_dir=tmp_path / "cache", workers=1) as analyst:
        analyst.sql(TOTAL, [orders, write("other.csv", b"n\n1\n")])
        assert mapped() == 2
        analyst.forget(orders)
        assert mapped() == 1
        analyst.cache_contents(clear=True)
        assert mapped() == 0


def test_the_bound_covers_plans_and_pointers_too_as_the_command_shows(analyst, model):
    model.will_reply({"sql": TOTAL})
    bounded = analyst.with_options(cache_bytes=60_000)
    folder = bounded.settings.cache_dir
    for number in range(30):
        file = File("orders.csv", key=f"k{number}", version=1, load=lambda number=number: b"amount\n%d\n" % number)
        assert bounded.ask("Total?", file).result.rows == [[str(number)]]
        assert (size := sum(entry.stat().st_size for entry in folder.glob("*/*"))) <= 60_000
    command = [sys.executable, "-m", "tablehit", "cache", "--cache-dir", folder, "--json"]
    shown = json.loads(subprocess.check_output(command))
    assert (shown["folder"], shown["bytes"]) == (str(folder), size)
    assert all(0 < shown[kind] < 30 for kind in ("tables", "refs", "plans"))


def test_tables_that_cannot_be_removed_are_reported_and_go_at_the_next_try(analyst, orders, monkeypatch):
    """As on a read-only disk, or on Windows while a worker has them mapped."""
    unlink = Path.unlink

    def refuse(path, **options):
        if path.parent.name == "tables":
            raise OSError(errno.EROFS, "Read-only file system")
        unlink(path, **options)

    analyst.inspect([orders])
    orders.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        with pytest.raises(TablehitError, match="could not be removed") as raised:
            analyst.forget(orders)
    assert raised.value.code == "write_failed"
    analyst.forget(orders)
    assert analyst.cache_contents()[1]["bytes"] == 0

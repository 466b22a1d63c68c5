"""When `forget` returns, no cell of the file is in the cache, and none comes back."""

import os
import time

import pytest

from scripted import plan
from tablehit import File
from tablehit.storage import loader
from tablehit.storage.cache import Cache

DATA = b"name,amount\nSECRET,5\nb,6\n"
SQL = "SELECT sum(amount) FROM x WHERE name = 'SECRET'"


def leftovers(analyst):
    return [path for path in analyst.settings.cache_dir.glob("*/*") if b"SECRET" in path.read_bytes()]


def test_a_question_under_way_fails_and_puts_nothing_back(analyst, model):
    file = File("x.csv", DATA)
    model.will_reply(lambda _: analyst.forget(file) or plan(SQL))
    assert analyst.ask("Total?", file).error.code == "file_unavailable"
    assert leftovers(analyst) == []
    assert analyst.sql(SQL, file).rows == [["5"]]


@pytest.mark.parametrize(
    ("read_as", "forgotten_as"),
    [
        ({"load": lambda: DATA}, {"load": lambda: b""}),
        ({"data": DATA, "key": "k"}, {"key": "k"}),
        ({"path": "blob", "key": "k"}, {"key": "k"}),
        ({"path": "link"}, {"path": "link"}),
        ({"path": "link"}, {"path": "blob"}),
    ],
)
def test_a_file_that_is_gone_is_found_by_any_name_that_it_had(analyst, write, monkeypatch, read_as, forgotten_as):
    blob = write("blob", DATA)
    monkeypatch.chdir(blob.parent)
    blob.with_name("link").symlink_to(blob)
    analyst.inspect(File("other.csv", DATA))
    analyst.inspect(File("x.csv", **read_as))
    blob.unlink()
    blob.with_name("link").unlink()
    analyst.forget(File("x.csv", **forgotten_as))
    assert leftovers(analyst) == []


def test_no_version_is_too_old_to_be_forgotten(analyst, monkeypatch):
    monkeypatch.setattr(loader, "_EARLIER_CONTENTS", 2)
    for version in range(8):
        analyst.inspect(File("x.csv", key="k", version=version, load=lambda n=version: DATA + b"c,%d\n" % n))
    analyst.forget(File("x.csv", key="k"))
    assert leftovers(analyst) == []


def test_a_pointer_outlives_its_age_for_as_long_as_its_tables_do(analyst, write):
    path, folder = write("x.csv", DATA), analyst.settings.cache_dir
    analyst.inspect(path)
    path.unlink()
    for pointer in (folder / "refs").iterdir():
        os.utime(pointer, (time.time() - 90_000,) * 2)
    Cache(folder, 1 << 30, 86_400).sweep()
    analyst.forget(path)
    assert list(folder.glob("*/*")) == []


def test_a_review_outlasts_any_age_but_not_forget(tmp_path):
    cache = Cache(tmp_path, 1 << 30, 60)
    for kind in ("reviews", "labels"):
        cache.put(kind, "0" * 64, {"hashes": ["a" * 64]})
        os.utime(cache.path(kind, "0" * 64), (0, 0))
    cache.sweep()
    assert [path.parent.name for path in tmp_path.glob("*/*")] == ["reviews"]
    cache.forget({"a" * 64})
    assert list(tmp_path.glob("*/*")) == []


def test_forgetting_many_files_takes_one_pass_over_the_cache(analyst, monkeypatch):
    passes, forget = [], Cache.forget
    monkeypatch.setattr(Cache, "forget", lambda cache, hashes: passes.append(len(hashes)) or forget(cache, hashes))
    analyst.forget([File(f"{number}.csv", b"n\n%d\n" % number) for number in range(5)])
    assert passes == [5]

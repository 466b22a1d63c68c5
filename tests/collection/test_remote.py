"""A collection on a real S3-compatible server: rclone's, which the tests start on loopback."""

import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from tablehit import Collection, TablehitError

s3fs = pytest.importorskip("s3fs", reason="It needs the extra s3.")

KEY, SECRET = "test", "hunter2"


@contextmanager
def rclone(folder):
    if not shutil.which("rclone"):
        pytest.skip("It needs rclone on the PATH, for a real S3 server.")
    command = ["rclone", "serve", "s3", "--addr", "127.0.0.1:0", "--auth-key", f"{KEY},{SECRET}", "--config", ""]
    with (
        (log := folder.parent / f"{folder.name}.log").open("w") as stream,
        subprocess.Popen([*command, folder], stderr=stream) as server,
    ):
        try:
            while not (address := re.search(r"http://127.0.0.1:\d+", log.read_text())):
                if server.poll() is not None:
                    pytest.skip("It needs rclone 1.65 or later, which can serve S3.")
                time.sleep(0.02)
            yield address[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    with rclone(tmp_path_factory.mktemp("s3")) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        options = {"key": KEY, "secret": SECRET, "endpoint_url": url, "client_kwargs": {"region_name": "eu-west-1"}}
        system = s3fs.S3FileSystem(**options)
        system.mkdir("bucket")
        yield system, options


def test_a_prefix_of_a_bucket_is_searched_queried_and_kept_up_to_date(drive, storage):
    system, options = storage
    for month in (1, 2):
        system.pipe(f"bucket/drive/Sales/sales_2026-0{month}.csv", f"Product,Units\nKettle,{month}\n".encode())
    for other in ("drive-2/secret.csv", "drive/.hidden/secret.csv", "drive/../secret.csv", "drive/notes.md"):
        system.pipe(f"bucket/{other}", b"Salary\n1\n")
    bucket = Collection("s3://bucket/drive", storage_options=options)

    def total():
        return drive.analyst.sql("SELECT sum(Units) FROM sales_2026_all", bucket).rows[0][0]

    assert (drive.analyst.index(bucket).files, total(), drive.analyst.index(bucket).updated) == (2, "3", 0)
    system.pipe("bucket/drive/Sales/sales_2026-02.csv", b"Product,Units\nTeapot,7\n")
    system.pipe("bucket/drive/Sales/sales_2026-03.csv", b"Product,Units\nKettle,9\n")
    system.rm("bucket/drive/Sales/sales_2026-01.csv")
    assert (total(), drive.found("teapot", bucket)) == ("16", ["Sales/sales_2026-02.csv"])
    assert [bucket.locate(f"Sales/sales_2026-0{n}.csv") for n in (1, 2)] == [None, "Sales/sales_2026-02.csv"]
    assert (bucket.location, b"hunter2" in drive.cache_bytes() + repr(bucket).encode()) == (None, False)


def test_an_empty_prefix_is_empty_and_a_missing_bucket_is_an_error(drive, storage):
    assert drive.analyst.index(Collection("s3://bucket/empty", storage_options=storage[1])).files == 0
    with pytest.raises(TablehitError) as error:
        drive.analyst.index(Collection("s3://missing/drive", storage_options=storage[1]))
    assert error.value.code == "file_not_found"


def test_an_unknown_protocol_is_refused_without_its_password():
    with pytest.raises(TablehitError, match="nowhere://host/drive") as error:
        Collection("nowhere://user:hunter2@host/drive")
    assert "hunter2" not in error.value.message


def test_more_objects_than_one_listing_holds_and_odd_names_are_all_found(storage):
    system, options = storage
    names = [f"{n // 500}/{n}.csv" for n in range(1003)] + ["Küche + Bad/100% (a&b) #1.csv", "门店/销售.csv"]
    system.pipe({f"bucket/many/{name}": b"a\n1\n" for name in names}, batch_size=16)
    bucket = Collection("s3://bucket/many/", storage_options=options)
    assert list(bucket.list_files()) == sorted(names)
    assert [file.load() for file in bucket.files(names[-2:])] == [b"a\n1\n"] * 2

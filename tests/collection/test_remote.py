"""On an S3-compatible server that the tests start on loopback."""

import pytest

from tablehit import Collection, TablehitError

s3fs = pytest.importorskip("s3fs", reason="It needs the extra s3.")
moto_server = pytest.importorskip("moto.server", reason="It needs moto's S3 server.")


@pytest.fixture(scope="module")
def storage():
    server = moto_server.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        options = {
            "key": "test",
            "secret": "hunter2",
            "endpoint_url": url,
            "client_kwargs": {"region_name": "eu-west-1"},
        }
        system = s3fs.S3FileSystem(**options)
        system.mkdir("bucket")
        yield system, options
    server.stop()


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

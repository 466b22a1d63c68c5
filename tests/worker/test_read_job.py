"""A file that is written to while it is read. The read's own pause for a writer is where these tests write."""

import time
from types import SimpleNamespace

import pytest

from tablehit import TablehitError
from tablehit.common.file_stamp import FINE_TICK
from tablehit.worker import read_job
from tablehit.worker.open_files import OpenFiles


@pytest.fixture
def read_while(monkeypatch, tmp_path):
    """Return the amounts that are read from a file which gets the next of `contents` in each pause."""

    def read(path, contents):
        def pause(_):
            time.sleep(FINE_TICK)  # so that the write changes the file's times
            if contents:
                path.write_text(contents.pop(0))

        monkeypatch.setattr(read_job, "time", SimpleNamespace(sleep=pause))
        method, open_files = {"suffix": ".csv", "options": {}, "limits": {}}, OpenFiles()
        request = {"path": str(path), "sha256": None, "method": method, "variant": "0", "folder": str(tmp_path)}
        sha256 = read_job.read_file(request, b"", open_files)["sha256"]
        return open_files.parsed(str(tmp_path / f"{sha256}-0")).tables[0].data["amount"].to_pylist()

    return read


def test_a_file_rewritten_in_place_is_read_again_once_it_is_still(read_while, write):
    assert read_while(write("a.csv", "amount\n1\n1\n"), ["amount\n2\n1\n", "amount\n2\n2\n"]) == [2, 2]


def test_a_file_that_keeps_growing_is_refused(read_while, write):
    with pytest.raises(TablehitError, match="kept changing") as raised:
        read_while(write("a.csv", "amount\n1\n"), ["amount\n" + "1\n" * rows for rows in range(2, 20)])
    assert raised.value.code == "file_unavailable"

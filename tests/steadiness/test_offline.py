"""Every format is read with what is installed."""

import psutil
import pyarrow as pa

from steadiness.processes import workers_of
from steadiness.workbooks import PRICES, ods, parquet, xls, xlsb, xlsx
from tablehit import Analyst, File


def test_no_format_needs_an_extension_or_leaves_a_download(monkeypatch, tmp_path):
    """DuckDB keeps the extensions that it fetches in the home folder."""
    monkeypatch.setenv("HOME", str(tmp_path))
    files = [File(f"t.{build.__name__}", build(PRICES)) for build in (xlsx, xls, xlsb, ods)]
    files += [File("t.parquet", parquet(pa.table({"amount": [1.5, 2]}))), File("t.tsv", b"a\tamount\nx\t1.5\ny\t2\n")]
    others = workers_of()
    with Analyst(persist=False) as analyst:
        assert [analyst.sql("SELECT sum(amount) FROM t", file).rows for file in files] == [[["3.5"]]] * len(files)
        assert not any(map(psutil.Process.net_connections, workers_of() - others))
    assert list(tmp_path.iterdir()) == []

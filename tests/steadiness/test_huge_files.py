"""A small file that stands for a huge one is refused before it is unpacked, in every format."""

import io
import zipfile

import pyarrow as pa
import pytest

from steadiness.workbooks import (
    MIB,
    PRICES,
    members_of,
    ods,
    ods_cell,
    ods_of,
    ods_row,
    padded,
    parquet,
    xls,
    xlsb,
    xlsx,
    zipped,
)
from tablehit import File, TablehitError

MEMBERS = [
    (xlsx, "xl/worksheets/sheet1.xml"),
    (xlsx, "xl/sharedStrings.xml"),
    (xlsx, "xl/styles.xml"),
    (xlsb, "xl/worksheets/sheet0.bin"),
    (xlsb, "xl/_rels/workbook.bin.rels"),
    (ods, "content.xml"),
    (ods, "META-INF/manifest.xml"),
]
LONG_TEXT = "x" * 30_000


@pytest.mark.parametrize(("build", "member"), MEMBERS)
def test_a_workbook_that_unpacks_to_gigabytes_is_refused(refusal, build, member):
    error = refusal(f"a.{build.__name__}", padded(build(PRICES), member, 3000, honest=True))
    assert (error.code, "max_file_bytes" in error.message) == ("limit_exceeded", True)


@pytest.mark.parametrize(("build", "member"), MEMBERS)
def test_a_workbook_that_understates_its_size_is_damaged_and_never_read_in_part(refusal, build, member):
    assert refusal(f"a.{build.__name__}", padded(build(PRICES), member, 3000, honest=False)).code == "file_unreadable"


@pytest.mark.parametrize(
    ("member", "before"),
    [("xl/worksheets/sheet1.xml", mark) for mark in (b"<?xml", b'<row r="3"', b'<c r="B3"', b"</worksheet>")]
    + [("xl/sharedStrings.xml", b"</sst>")],
)
def test_a_workbook_whose_writer_stopped_early_is_never_read_in_part(refusal, member, before):
    members = members_of(xlsx(PRICES))
    members[member] = members[member].partition(before)[0]
    assert refusal("a.xlsx", zipped(members)).code == "file_unreadable"


def test_the_worker_that_ran_out_of_memory_is_not_given_the_next_file(small):
    with pytest.raises(TablehitError, match="memory"):
        small.inspect(File("a.parquet", parquet(pa.table({"a": pa.nulls(1 << 20, pa.int64())}), 100)))
    assert small.sql("SELECT sum(amount) FROM b", File("b.xlsx", xlsx(PRICES))).rows == [["3.5"]]


def test_a_packing_method_that_cannot_be_bounded_is_refused(refusal):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        for name, content in members_of(xlsx(PRICES)).items():
            archive.writestr(name, content)
    assert refusal("a.xlsx", file.getvalue()).code == "file_unreadable"


@pytest.mark.parametrize(
    ("sheets", "said"),
    [
        ([ods_row(ods_cell(1, 200), 1_000_000)], "1,000,000 rows by 200 columns"),
        ([ods_row(ods_cell(1, 20), 1_000_000)] * 2, "1,000,000 rows by 20 columns"),
        ([ods_row(ods_cell(LONG_TEXT), 1_000_000)], "max_file_bytes"),
    ],
    ids=["cells", "sheets", "text"],
)
def test_repeats_in_ods_count_as_written_out(refusal, sheets, said):
    error = refusal("a.ods", ods_of(*sheets))
    assert (error.code, said in error.message) == ("limit_exceeded", True)


def test_a_few_repeats_in_ods_are_data(small):
    content = ods_of(ods_row(ods_cell("a") + ods_cell("b")) + ods_row(ods_cell(2, 2), 50))
    assert small.sql("SELECT sum(a + b) FROM t", File("t.ods", content)).rows == [["200"]]


@pytest.mark.parametrize("build", [xlsb, xls])
def test_a_shared_string_counts_for_each_cell_that_shows_it(refusal, build):
    error = refusal(f"a.{build.__name__}", build({(row, 0): LONG_TEXT for row in range(40_000)}))
    assert (error.code, "max_file_bytes" in error.message) == ("limit_exceeded", True)


def one_long_value():
    return pa.table({"a": pa.DictionaryArray.from_arrays(pa.array([0] * 50_000, pa.int32()), ["x" * MIB])})


@pytest.mark.parametrize(
    "build",
    [
        lambda: parquet(one_long_value(), write_statistics=False),
        lambda: parquet(one_long_value(), write_statistics=False, store_schema=False),
        lambda: parquet(pa.table({"a": pa.nulls(MIB, pa.int64())}), 140),
    ],
    ids=["dictionary", "text", "runs"],
)
def test_parquet_that_unpacks_hugely_is_refused(refusal, build):
    error = refusal("a.parquet", build())
    assert (error.code, "max_file_bytes" in error.message) == ("limit_exceeded", True)


def test_parquet_with_repeated_values_is_read_when_it_fits(small):
    table = pa.table({"tags": [["a"], None] * 500, "shop": ["north", None] * 500, "n": [1] * 1000})
    result = small.sql("SELECT count(tags), count(shop), sum(n) FROM t", File("t.parquet", parquet(table, 2)))
    assert result.rows == [["1000", "1000", "2000"]]

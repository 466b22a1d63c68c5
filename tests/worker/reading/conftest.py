import io

import pytest
import xlsxwriter

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading import read_tables


@pytest.fixture(scope="session")
def read():
    """Every table of some text or bytes."""

    def tables(content, suffix=".csv", limits=None, **options):
        data = content.encode() if isinstance(content, str) else content
        return read_tables(data, suffix, ReadOptions(**options), limits or ReadLimits())

    return tables


@pytest.fixture(scope="session")
def xlsx():
    """The bytes of a workbook with these rows on its first sheet, after `more(book, sheet)`."""

    def build(rows, more=None, **settings):
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd", **settings}) as book:
            sheet = book.add_worksheet("Data")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if more:
                more(book, sheet)
        return file.getvalue()

    return build

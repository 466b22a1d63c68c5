"""From a file's bytes to its sheets. The content decides the format, and each format's library loads on first use."""

import re

from tablehit.errors import TablehitError
from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.encoding import to_utf8
from tablehit.worker.reading.formats.errors import damaged, encrypted
from tablehit.worker.reading.formats.sheet import Spreadsheet

_MARKUP = re.compile(
    rb"\s*(?:<(?:[!?]|(?:html|head|body|meta|table|style|div|workbook)\b)|MIME-Version:)", re.IGNORECASE
)
_END_OF_FILE = b"\x1a"  # as DOS marked it, and some banks still do
_LOCKED = "EncryptedPackage".encode("utf-16-le")


def read_spreadsheet(data: bytes, suffix: str, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Return a file's sheets as text. `suffix` matters only for telling a damaged Parquet file from text."""
    if data.startswith(b"PK\x03\x04"):
        return _read_archive(data, options, limits)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        from tablehit.worker.reading.formats.calamine import read_workbook

        if _LOCKED in data:
            raise encrypted()
        return read_workbook(data, options, limits)
    if data.startswith(b"PAR1") and (suffix == ".parquet" or data.endswith(b"PAR1")):
        from tablehit.worker.reading.formats.parquet import read_parquet

        return read_parquet(data, limits)
    if suffix == ".parquet":
        raise damaged()
    return _read_text(data, options, limits)


def _read_archive(data: bytes, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read a zipped workbook: XLSX, ODS or XLSB."""
    from tablehit.worker.reading.formats.archive import Archive

    archive = Archive(data, limits)
    names = archive.namelist()
    if main := next((name for name in names if re.fullmatch(r"(?i)xl[/\\]workbook\d*\.xml", name)), None):
        from tablehit.worker.reading.formats.xlsx.workbook import read_xlsx

        return read_xlsx(archive, main, options, limits)
    from tablehit.worker.reading.formats.calamine import read_workbook
    from tablehit.worker.reading.formats.ods import read_ods
    from tablehit.worker.reading.formats.xlsb import XlsbSizeCheck

    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise encrypted()
    archive.verify()
    if "content.xml" in names:
        return read_ods(data, archive, options, limits)
    return read_workbook(data, options, limits, check=XlsbSizeCheck(archive, limits).check)


def _read_text(data: bytes, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read delimited text, an HTML page or Excel 2003 XML."""
    text, spreadsheet = to_utf8(data.removesuffix(_END_OF_FILE), options.encoding)
    if not _MARKUP.match(text):
        from tablehit.worker.reading.formats.delimited import read_delimited

        return read_delimited(text, spreadsheet, options, limits)
    from tablehit.worker.reading.formats.markup import read_markup

    if text.startswith(b"MIME") or not re.search(rb"(?i)<(?:ss:)?table", text):
        message = "it is a web page with no table that can be read. Download it again, or save it as XLSX."
        raise TablehitError("file_unreadable", message)
    return read_markup(text, spreadsheet, options, limits)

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
_XLS_STARTS = b"\xd0\xcf\x11\xe0", b"\t\0\4\0", b"\t\2\6\0", b"\t\4\6\0", b"\t\x08\x08\0", b"\t\x08\x10\0"
"""A compound file, or the bare records of an old or a generated workbook."""
_LOCKED = "EncryptedPackage".encode("utf-16-le")


def read_spreadsheet(data: bytes, suffix: str, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Return a file's sheets as text. `suffix` matters only for telling a damaged Parquet file from text."""
    if data.startswith(b"PK\x03\x04"):
        return _read_archive(data, options, limits)
    if data.startswith(_XLS_STARTS):
        return _read_compound_file(data, options, limits)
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
    if "content.xml" in names:
        from tablehit.worker.reading.formats.ods import read_ods

        if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise encrypted()
        return read_ods(archive, options, limits)
    if "encrypted-package" in names:
        raise encrypted()
    from tablehit.worker.reading.formats.xlsx.workbook import main_part, read_xlsx

    if main := main_part(archive):
        return read_xlsx(data, archive, main, options, limits)
    from tablehit.worker.reading.formats.calamine import read_workbook
    from tablehit.worker.reading.formats.xlsb import XlsbRecords

    archive.verify()
    return read_workbook(data, options, limits, XlsbRecords(archive, limits).prepare)


def _read_compound_file(
    data: bytes, options: ReadOptions, limits: ReadLimits, *, decrypted: bool = False
) -> Spreadsheet:
    """Read an XLS workbook, or a workbook of any format that is encrypted with the default password."""
    from tablehit.worker.reading.formats.xls.workbook import read_xls

    locked = _LOCKED in data
    try:
        if not locked:
            return read_xls(data, options, limits)
    except (TablehitError, MemoryError):
        raise
    except Exception as error:  # xlrd asserts much that generated files do not keep to
        locked = "encrypted" in str(error)
    if not locked:
        from tablehit.worker.reading.formats.calamine import read_workbook

        return read_workbook(data, options, limits)
    if decrypted:
        raise encrypted()
    from tablehit.worker.reading.formats.encryption import decrypt

    clear = decrypt(data)
    if clear.startswith(b"PK\x03\x04"):
        return _read_archive(clear, options, limits)
    return _read_compound_file(clear, options, limits, decrypted=True)


def _read_text(data: bytes, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read delimited text, an HTML page or Excel 2003 XML."""
    text, spreadsheet = to_utf8(data.removesuffix(_END_OF_FILE), options.encoding)
    if not _MARKUP.match(text):
        from tablehit.worker.reading.formats.delimited.reader import read_delimited

        return read_delimited(text, spreadsheet, options, limits)
    from tablehit.worker.reading.formats.markup import read_markup

    if text.startswith(b"MIME") or not re.search(rb"(?i)<(?:ss:)?table", text):
        message = "it is a web page with no table that can be read. Download it again, or save it as XLSX."
        raise TablehitError("file_unreadable", message)
    return read_markup(text, spreadsheet, options, limits)

"""XLSX and XLSM workbooks.

These are read here rather than by calamine, which gives no number formats, cannot tell a formula with no saved value
from a blank, and allocates the whole rectangle up to a stray far cell.
"""

import posixpath
import re
from xml.etree import ElementTree

import pyarrow as pa

from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker.reading.formats.archive import Archive
from tablehit.worker.reading.formats.cell_text import CellFormat
from tablehit.worker.reading.formats.sheet import EPOCH_1900, EPOCH_1904, Spreadsheet, choose_sheets
from tablehit.worker.reading.formats.xlsx.cells import Workbook
from tablehit.worker.reading.formats.xlsx.sheet import read_sheet
from tablehit.worker.reading.formats.xlsx.xml import rich_text, split_at, xml_chunks

_BUILT_IN = {
    **dict.fromkeys([9, 10], "0%"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 32), 34, 35, 36, *range(50, 59)], "y-m-d"),
    **dict.fromkeys([*range(18, 22), 32, 33, 45, 46, 47], "h:m:s"),
}
_STRING_TAG = re.compile(rb"<si[\s/][^>]*>")
_YES = ("1", "true")


def read_xlsx(archive: Archive, main: str, options: ReadOptions, limits: ReadLimits) -> Spreadsheet:
    """Read the chosen sheets of the workbook whose main part is `main`."""
    root = ElementTree.fromstring(archive.read(main))
    by_id, by_type = _parts(archive, main)
    sheets = {sheet.attrib["name"]: sheet.attrib for sheet in root.iterfind("{*}sheets/{*}sheet")}
    names, notes = choose_sheets(((n, s.get("state", "visible") == "visible") for n, s in sheets.items()), options)
    book = Workbook(
        strings=_shared_strings(archive, by_type.get("sharedStrings")),
        formats=_formats(archive, by_type.get("styles")),
        epoch=EPOCH_1904 if any(e.get("date1904") in _YES for e in root.iterfind("{*}workbookPr")) else EPOCH_1900,
        uncalculated=any(e.get("fullCalcOnLoad") in _YES for e in root.iterfind("{*}calcPr")),
        limits=limits,
    )
    paths = {name: by_id[next(v for key, v in sheets[name].items() if key.endswith("}id"))] for name in names}
    return Spreadsheet([read_sheet(name, archive, path, book) for name, path in paths.items()], notes, epoch=book.epoch)


def _parts(archive: Archive, main: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return the archive's members by relationship id, and by relationship type."""
    members = archive.by_path
    folder, name = posixpath.split(main.replace("\\", "/").lower())
    by_id, by_type = {}, {}
    for link in ElementTree.fromstring(archive.read(members[f"{folder}/_rels/{name}.rels"])):
        path = posixpath.normpath(posixpath.join(folder, link.attrib["Target"].lower())).lstrip("/")
        if path in members:
            by_id[link.attrib["Id"]] = by_type[posixpath.basename(link.attrib["Type"])] = members[path]
    return by_id, by_type


def _shared_strings(archive: Archive, path: str | None) -> pa.Array:
    parts = xml_chunks(archive, path, b"si") if path else ()
    strings = (rich_text(split_at(_STRING_TAG.sub(b"<si>", xml), "<si>")) for xml in parts)
    return pa.concat_arrays([pa.array([], pa.string()), *strings])


def _formats(archive: Archive, path: str | None) -> list[CellFormat]:
    """Return the number format of each cell style."""
    if path is None:
        return []
    root = ElementTree.fromstring(archive.read(path))
    codes = _BUILT_IN | {int(e.attrib["numFmtId"]): e.get("formatCode", "") for e in root.iterfind("{*}numFmts/*")}
    used = [int(style.get("numFmtId", 0)) for style in root.iterfind("{*}cellXfs/{*}xf")]
    formats = {number: CellFormat.parse(codes.get(number, "")) for number in set(used)}
    return [formats[number] for number in used]
